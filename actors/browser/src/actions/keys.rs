//! Presses a key where the focus is.

use super::Partial;
use super::clipboard::{can_paste_natively, paste_last_copy};
use crate::engine::input::Chord;
use crate::error::{Fault, Result};
use crate::model::{Ability, Element, Frame};
use crate::page::{Begin, NoReply, Page, Paint, Show, operations};
use crate::selector::Selector;

#[derive(Clone, Debug)]
pub struct Press {
    pub chord: Chord,
    /// An element to give the focus first.
    pub target: Option<Selector>,
    pub times: usize,
}

impl Press {
    pub fn once(chord: Chord, target: Option<Selector>) -> Self {
        Self { chord, target, times: 1 }
    }
}

#[derive(Clone, Debug)]
pub struct Pressed {
    pub chord: Chord,
    pub times: usize,
    /// The element that the key moved the focus to.
    pub focus: Option<Element>,
    /// The key typed a character into a password field, so nothing may name it.
    pub is_secret: bool,
}

operations! {
    pub(super) focused: Focused {} -> Option<Element>;
    editableBody: EditableBody {} -> Option<Element>;
    pub(super) focusOn: FocusOn { pub target: u64 } -> NoReply;
    /// Says whether a key event has reached the document since the action began.
    sawKey: SawKey {} -> bool;
}

pub(super) async fn press(page: &mut Page<'_>, press: Press, partial: &mut Partial<'_, Pressed>) -> Result<Pressed> {
    let Press { chord, target, times } = press;
    if let Some(target) = target {
        page.record_baseline().await?;
        page.when_ready(&target, async |page, located| {
            page.script.run(located.frame(), FocusOn { target: located.number() }).await
        })
        .await?;
    }
    page.begin_on_page().await?;
    let (frame, focus_before) = focused_frame(page).await;
    if !frame.is_top() {
        page.script.run(&frame, Begin {}).await?;
    }

    let typed = chord.character().unwrap_or_default().repeat(times);
    let is_in_field = focus_before.as_ref().is_some_and(|focus| focus.role == "textbox");
    let is_in_password = is_in_field && remember_password(page, &frame, &typed).await;
    let is_secret = is_in_password && !typed.is_empty();

    partial.sending_input(Pressed { chord: chord.clone(), times, focus: None, is_secret });
    page.report.steps_remain |= times > 1;
    if chord.pastes() && !can_paste_natively(page) {
        for _ in 0..times {
            paste_last_copy(page, &frame).await?;
        }
    } else {
        page.send(&frame.clone().into(), &chord.events(times)).await?;
        if !key_arrived(page, &frame).await {
            return Err(Fault::InputSwallowed.into());
        }
    }
    page.settle(&frame, if chord.scrolls() { Paint::Wait } else { Paint::Skip }).await?;
    if is_in_password {
        remember_password(page, &frame, "").await;
    }

    let (_, focus) = focused_frame(page).await;
    let has_moved = |now: &Element| focus_before.is_none_or(|before| before.number != now.number);
    page.report.show = Show::Changes;
    Ok(Pressed { chord, times, focus: focus.filter(has_moved), is_secret })
}

/// If the focus is in a password field, has replies mask what that will hold once `typed` is in it, and says so.
async fn remember_password(page: &Page<'_>, frame: &Frame, typed: &str) -> bool {
    let remembering = page.browser.remember_password(frame, typed, &page.session.passwords);
    page.script.bounded(remembering).await.unwrap_or_default()
}

pub(super) async fn focus_in(page: &Page<'_>, frame: &Frame) -> Option<Element> {
    let script = page.script.with_short_timeout();
    let focus = script.call(frame, Focused {}).await.ok()?;
    // Where input is not routed, a frame may have the focus only because the driver has visited it.
    let is_in_use = page.engine().has(Ability::RoutedInput) || page.state.typed_in.as_ref() == Some(frame);
    if focus.is_some() || !is_in_use {
        return focus;
    }
    script.call(frame, EditableBody {}).await.ok()?
}

/// The frame that has the keyboard, and the element in it.
pub(super) async fn focused_frame(page: &Page<'_>) -> (Frame, Option<Element>) {
    let mut frame = page.top();
    while let Some(focus) = focus_in(page, &frame).await {
        if focus.role != "iframe" {
            return (frame, Some(focus));
        }
        match page.script.child_frame(&frame, focus.number).await {
            Ok(inner) => frame = inner,
            Err(_) => break,
        }
    }
    // WebKit's driver moves the focus between frames whenever it visits one, which breaks that chain.
    if let Some(last) = &page.state.typed_in
        && last.tab == frame.tab
        && !frame.is_top()
        && let Some(focus) = focus_in(page, last).await
    {
        return (last.clone(), Some(focus));
    }
    (frame, None)
}

/// A document that has gone, or is too busy to say, is taken to have got its key.
async fn key_arrived(page: &Page<'_>, frame: &Frame) -> bool {
    page.is_leaving(frame) || page.script.with_short_timeout().call(frame, SawKey {}).await.unwrap_or(true)
}
