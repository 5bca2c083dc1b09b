//! Closes the popup that a field has opened, such as a calendar or a list of suggestions.

use serde::{Deserialize, Serialize};

use super::aim::point_at;
use super::pointer::click_ref;
use crate::engine::Surface;
use crate::engine::input::Input;
use crate::error::{Error, Fault, Result};
use crate::model::{Button, Element, Point};
use crate::page::{Located, NoReply, Page, Paint, operations};
use crate::selector::Selector;

/// What opened the popup. After typing, Escape may undo the text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opened {
    ByTyping,
    ToChoose,
}

operations! {
    /// Records what the page shows, so that a popup can be told from it later.
    pub(super) noteBeforeTyping: NoteBeforeTyping {} -> NoReply;
    /// Finds a safe way to close the field's popup, if one is open.
    wayToDismiss: WayToDismiss { target: u64, typed: bool, tried: Vec<Way> } -> Option<Dismissal>;
    /// Finds the field whose popup the cover is, if it is one.
    fieldOfPopup: FieldOfPopup { cover: u64 } -> Option<Element>;
    pub(super) dropFocus: DropFocus {} -> NoReply;
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
enum Way {
    Blur,
    Escape,
    ClickBeside,
    /// A second click on the widget.
    Toggle,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Dismissal {
    way: Way,
    /// A blank place near the field.
    point: Option<Point>,
}

/// Like [`Page::when_ready`], but it also closes the popup of the focused field if that is what covers the target.
pub(super) async fn when_uncovered<T>(
    page: &mut Page<'_>,
    target: &Selector,
    mut attempt: impl AsyncFnMut(&mut Page<'_>, &Located) -> Result<T>,
) -> Result<T> {
    let mut has_tried_closing = false;
    page.when_ready(target, async |page, located| {
        let result = attempt(page, located).await;
        let Some(Fault::Covered { cover, .. }) = result.as_ref().err().and_then(Error::fault) else { return result };
        if has_tried_closing {
            return result;
        }
        let request = FieldOfPopup { cover: cover.number };
        let Some(element) = page.script.call(located.frame(), request).await? else { return result };

        has_tried_closing = true;
        page.record_baseline().await?;
        let field = Located { path: located.path.clone(), element };
        Box::pin(close_popup(page, &field, Opened::ByTyping)).await?;
        attempt(page, located).await
    })
    .await
}

/// Tries one way after another until the popup has gone, and says whether there was one.
///
/// A popup that no safe way closes is left open, and the reply shows it.
pub(super) async fn close_popup(page: &mut Page<'_>, field: &Located, opened: Opened) -> Result<bool> {
    let frame = field.frame();
    let mut request = WayToDismiss { target: field.number(), typed: opened == Opened::ByTyping, tried: Vec::new() };
    while let Some(Dismissal { way, point }) = page.script.call(frame, request.clone()).await.unwrap_or(None) {
        request.tried.push(way);
        let attempt = match (way, point) {
            (Way::Blur, _) => page.script.run(frame, DropFocus {}).await,
            (Way::Escape, _) => page.press_key(frame, "Escape").await,
            (Way::ClickBeside, Some(point)) => click_in_frame(page, field, point).await,
            (Way::ClickBeside | Way::Toggle, _) => click_ref(page, field.number()).await,
        };
        match attempt {
            Err(error) if matches!(error.fault(), Some(Fault::InputSwallowed)) => return Err(error),
            Ok(()) | Err(Error::Page(_)) => page.settle(frame, Paint::Wait).await?,
            Err(error) => return Err(error),
        }
    }
    Ok(!request.tried.is_empty())
}

/// Clicks a point of the viewport of the field's frame.
async fn click_in_frame(page: &mut Page<'_>, field: &Located, point: Point) -> Result<()> {
    let surface = if field.frame().is_top() {
        Surface::from(field.frame().clone())
    } else {
        point_at(page, &Selector::of_ref(field.number())).await?.1.surface
    };
    let on_page = Point { x: point.x + surface.origin.x, y: point.y + surface.origin.y };
    let (button, clicks) = (Button::Left, 1);
    page.send(&surface, &[Input::Move(on_page), Input::Press { button, clicks }, Input::Release { button, clicks }])
        .await
}
