//! Clicks and hovers, with trusted input at a point that reaches the element.

use super::Partial;
use super::aim::{Approach, PointerPosition, Purpose, Spot, is_out_of_reach};
use super::dismiss::when_uncovered;
use crate::engine::input::{Input, Modifier, holding};
use crate::error::{Error, Fault, Result};
use crate::model::{Button, Element, Point};
use crate::page::{Located, NoReply, Note, Page, Paint, Show, operations};
use crate::selector::Selector;

#[derive(Clone, Debug)]
pub struct Click {
    pub target: Selector,
    /// In CSS pixels from the element's top left.
    pub position: Option<Point>,
    pub button: Button,
    pub count: u8,
    pub modifiers: Vec<Modifier>,
}

impl From<Selector> for Click {
    fn from(target: Selector) -> Self {
        Self { target, position: None, button: Button::Left, count: 1, modifiers: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Clicked {
    pub element: Element,
    pub button: Button,
    pub count: u8,
}

#[derive(Clone, Debug)]
pub struct Hover {
    pub target: Selector,
    /// In CSS pixels from the element's top left.
    pub position: Option<Point>,
}

impl From<Selector> for Hover {
    fn from(target: Selector) -> Self {
        Self { target, position: None }
    }
}

operations! {
    /// Says whether the click reached only a frame's element, and not the document in it.
    wasStoppedAtFrame: WasStoppedAtFrame {} -> bool;
    /// Says whether the page offers the control to screen readers and keyboards alone.
    isReaderOnly: IsReaderOnly { target: u64 } -> bool;
    activateAsReader: ActivateAsReader { target: u64 } -> NoReply;
}

impl Click {
    /// A double click selects a word, so it goes to the words that named its element.
    fn spot(&self) -> Option<Spot> {
        match self.position {
            Some(position) => Some(Spot::Position(position)),
            None if self.count > 1 => self.target.words().cloned().map(Spot::Words),
            None => None,
        }
    }

    fn events_at(&self, point: Point) -> Vec<Input> {
        let button = self.button;
        let press = |clicks| [Input::Press { button, clicks }, Input::Release { button, clicks }];
        let mut events = vec![Input::Move(point)];
        events.extend(holding(&self.modifiers, (1..=self.count).flat_map(press)));
        events
    }

    fn on(&self, located: &Located) -> Clicked {
        Clicked { element: located.element.clone(), button: self.button, count: self.count }
    }

    /// Whether it is no more than a screen reader can do.
    fn is_plain(&self) -> bool {
        self.button == Button::Left && self.count == 1 && self.modifiers.is_empty() && self.position.is_none()
    }
}

/// A click that was sent, and is not known to have missed. Nothing that fails from here on is a reason to click again.
struct Landed {
    clicked: Clicked,
    settled: Result<()>,
}

pub(super) async fn click(page: &mut Page<'_>, click: Click, partial: &mut Partial<'_, Clicked>) -> Result<Clicked> {
    let Landed { clicked, settled } = land(page, &click, partial).await?;
    settled?;
    page.report.show = Show::Changes;
    Ok(clicked)
}

/// Clicks until a click lands, for as long as waiting could help.
async fn land(page: &mut Page<'_>, click: &Click, partial: &mut Partial<'_, Clicked>) -> Result<Landed> {
    let mut approach = Approach::new(Purpose::Click(click.button), click.spot());
    if let Some((located, position)) = approach.try_at_once(page, &click.target).await? {
        match press(page, click, &located, position, partial).await {
            Err(error) if error.is_retryable() => {}
            pressed => return pressed,
        }
    }
    when_uncovered(page, &click.target, async |page, located| match approach.attempt(page, located).await {
        Ok(position) => press(page, click, located, position, partial).await,
        Err(error) if click.is_plain() && is_out_of_reach(&error) && is_reader_only(page, located).await? => {
            page.record_baseline().await?;
            let clicked = click.on(located);
            partial.sending_input(clicked.clone());
            activate_as_reader(page, located).await?;
            Ok(Landed { clicked, settled: page.settle(located.frame(), Paint::Skip).await })
        }
        Err(error) => Err(error),
    })
    .await
}

/// Sends the click to where it was aimed, and waits for its effects. It fails if the click did not land.
async fn press(
    page: &mut Page<'_>,
    click: &Click,
    located: &Located,
    PointerPosition { surface, point }: PointerPosition,
    partial: &mut Partial<'_, Clicked>,
) -> Result<Landed> {
    let clicked = click.on(located);
    partial.sending_input(clicked.clone());
    page.send(&surface, &click.events_at(point)).await?;
    let settled = page.settle_click(&surface.frame).await;
    let fault = match settled.as_ref().err().and_then(Error::fault) {
        Some(fault @ (Fault::Moving { .. } | Fault::InputSwallowed)) => fault.clone(),
        _ => return Ok(Landed { clicked, settled }),
    };
    partial.withdraw();
    if matches!(fault, Fault::InputSwallowed) && was_stopped_at_frame(page, located).await {
        return Err(Fault::Moving { target: clicked.element }.into());
    }
    Err(fault.into())
}

/// The browser routes input by what it last painted, which may not have had the element's frame.
async fn was_stopped_at_frame(page: &Page<'_>, located: &Located) -> bool {
    let script = page.script.with_short_timeout();
    for (parent, _) in &located.path.parents {
        if script.call(parent, WasStoppedAtFrame {}).await.unwrap_or(false) {
            return true;
        }
    }
    false
}

async fn is_reader_only(page: &Page<'_>, located: &Located) -> Result<bool> {
    page.script.call(located.frame(), IsReaderOnly { target: located.number() }).await
}

async fn activate_as_reader(page: &mut Page<'_>, located: &Located) -> Result<()> {
    page.report.add(Note::ActivatedAsReader);
    match page.script.run(located.frame(), ActivateAsReader { target: located.number() }).await {
        // The click itself may have left the document.
        Err(Error::DocumentGone) => Ok(()),
        activated => activated,
    }
}

/// Clicks the element with this ref, as one step of another action.
pub(super) async fn click_ref(page: &mut Page<'_>, number: u64) -> Result<()> {
    click(page, Selector::of_ref(number).into(), &mut Partial::ignored()).await.map(drop)
}

pub(super) async fn hover(page: &mut Page<'_>, hover: Hover, partial: &mut Partial<'_, Element>) -> Result<Element> {
    let approach = Approach::new(Purpose::Point, hover.position.map(Spot::Position));
    let (located, position) = approach.wait_for(page, &hover.target).await?;
    partial.sending_input(located.element.clone());
    page.send(&position.surface, &[Input::Move(position.point)]).await?;
    page.settle(&position.surface.frame, Paint::Wait).await?;
    page.report.show = Show::Changes;
    Ok(located.element)
}
