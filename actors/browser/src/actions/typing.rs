//! Types into a field.

use std::time::Duration;

use serde::Deserialize;

use super::Partial;
use super::clipboard::paste;
use super::code_editor::CodeEditor;
use super::dismiss::when_uncovered;
use super::keys::{focus_in, focused_frame};
use super::keystrokes::{Delivery, keystrokes};
use super::place::{Place, Selection};
use super::pointer::click_ref;
use super::read_back::read_back;
use super::secrets;
use super::widgets::type_into_widget;
use crate::engine::Surface;
use crate::error::{Error, Fault, Result};
use crate::model::{Clipping, Element, Frame};
use crate::page::{Located, NoReply, Page, Paint, Show, operations};
use crate::selector::Selector;
use crate::text::{SecretValue, clip};

#[derive(Clone, Debug)]
pub struct Typing {
    /// Without a target, the text goes to the field that has the focus.
    pub target: Option<Selector>,
    /// The text, or the name of a secret.
    pub text: String,
    pub place: Place,
    pub submit: bool,
    pub key_by_key: bool,
    /// The pause after each key.
    pub delay: Duration,
}

impl Typing {
    /// Replaces all the text of a field.
    pub fn new(target: Selector, text: String) -> Self {
        Self { target: Some(target), ..Self::at_focus(text) }
    }

    pub fn at_focus(text: String) -> Self {
        Self { target: None, text, place: Place::Whole, submit: false, key_by_key: false, delay: Duration::ZERO }
    }
}

#[derive(Clone, Debug)]
pub struct Typed {
    pub element: Element,
    pub submitted: bool,
}

operations! {
    /// Scrolls the field into view, and fails if it cannot be typed into.
    checkField: CheckField { target: u64 } -> NoReply;
    /// Gives the field the focus and selects the place. A date, colour or range gets `text` as its value at once.
    prepareField: PrepareField { target: u64, text: String, place: Place } -> PreparedField;
    /// Gives the focus to one of a row of one-character fields, and says whether there is such a one.
    focusBox: FocusBox { target: u64, index: usize, secret: bool } -> bool;
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct PreparedField {
    field: Element,
    kind: FieldKind,
    password: bool,
    /// The value that the field was given whole.
    set: Option<String>,
    /// In a code editor, nothing is selected yet.
    selection: Selection,
    /// The target is only one line or token of a code editor, and this is its text.
    line: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(super) enum FieldKind {
    /// An input.
    Line,
    /// A text area.
    Lines,
    /// The first of a row of inputs that take one character each, as for a one-time code.
    Boxes,
    /// Editable content, whose text is all in the document.
    Rich,
    /// Editable content that holds code.
    Preformatted,
    /// An editor with a model of its own.
    Code,
    /// A hidden field that hands its keys on, and keeps nothing.
    Terminal,
}

/// A field that has been typed into, and what it should now hold.
pub(super) struct EnteredText {
    pub frame: Frame,
    pub field: Element,
    pub kind: FieldKind,
    pub text: String,
    /// `text` is only what stands before the caret, since the rest of the field is unknown.
    pub ends_at_caret: bool,
    /// A password field must hold the very text, where any other may reformat it.
    pub is_password_field: bool,
    /// The field is a password field, or the text was one of the operator's secrets.
    pub is_secret: bool,
}

impl EnteredText {
    pub fn code_editor(&self) -> CodeEditor {
        CodeEditor { frame: self.frame.clone(), field: self.field.clone() }
    }
}

pub(super) async fn type_text(page: &mut Page<'_>, typing: Typing, partial: &mut Partial<'_, Typed>) -> Result<Typed> {
    if typing.place == Place::Whole
        && let Some(target) = &typing.target
        && let Some(typed) = type_into_widget(page, target, &typing.text, typing.submit, partial).await?
    {
        return Ok(typed);
    }
    let entered = enter_text(page, &typing, partial).await?;
    let typed = Typed { element: entered.field.clone(), submitted: typing.submit };
    page.report.show = Show::Changes;

    if typing.submit {
        read_back(page, &entered).await?;
        partial.sending_input(typed.clone());
        page.report.steps_remain = false;
        page.press_key(&entered.frame, "Enter").await?;
        page.settle(&entered.frame, Paint::Skip).await?;
        return Ok(typed);
    }

    page.settle(&entered.frame, Paint::Skip).await?;
    let may_move_on = typing.key_by_key && !matches!(entered.kind, FieldKind::Boxes | FieldKind::Code);
    let has_moved_on = may_move_on && has_left_field(page, &entered).await;
    if !has_moved_on {
        read_back(page, &entered).await?;
        page.report.show = Show::ChangesIfAny;
    }
    Ok(typed)
}

/// Key by key, the text may be spread over several fields, or end in a newline that submits it.
async fn has_left_field(page: &Page<'_>, entered: &EnteredText) -> bool {
    entered.text.ends_with('\n')
        || focus_in(page, &entered.frame).await.is_none_or(|focus| focus.number != entered.field.number)
}

/// Replaces a field's text and checks it, as one step of another action.
pub(super) async fn set_text(page: &mut Page<'_>, target: Selector, text: String) -> Result<()> {
    let entered = enter_text(page, &Typing::new(target, text), &mut Partial::ignored()).await?;
    page.settle(&entered.frame, Paint::Skip).await?;
    read_back(page, &entered).await
}

/// Sends the text to the field, without waiting for what follows.
pub(super) async fn enter_text(
    page: &mut Page<'_>,
    typing: &Typing,
    partial: &mut Partial<'_, Typed>,
) -> Result<EnteredText> {
    let secret = page.session.passwords.secret(&typing.text)?;
    let text = secret.as_ref().map_or(&typing.text, |secret| &secret.text).replace("\r\n", "\n");
    let (frame, prepared) = prepare_field(page, typing, &text, secret.as_ref(), partial).await?;
    let PreparedField { field, kind, password, set, mut selection, line } = prepared;

    let is_secret = password || secret.is_some();
    if is_secret {
        page.session.passwords.add(&text);
    }
    page.state.typed_in = Some(frame.clone());
    let ends_at_caret = kind == FieldKind::Code && typing.place == Place::Caret;
    let mut entered = EnteredText { frame, field, kind, text, ends_at_caret, is_password_field: password, is_secret };

    if kind == FieldKind::Code {
        let line = line.filter(|_| typing.place == Place::Whole);
        let place = line.map_or(typing.place.clone(), Place::Phrase);
        selection = entered.code_editor().select(page, &place).await?;
    }
    partial.sending_input(Typed { element: entered.field.clone(), submitted: false });
    page.report.steps_remain |= typing.submit || typing.key_by_key;
    if let Some(value) = set {
        return Ok(EnteredText { text: value, ..entered });
    }

    let text = fit_to_field(&entered.text, kind, typing);
    entered.text = selection.result_of(&text);
    if password {
        page.session.passwords.add(&entered.text);
    }
    let input = selection.input_for(&text);
    if secret.is_some_and(|secret| secret.is_bound()) {
        secrets::insert(page, &entered.frame, entered.field.number, &input, kind == FieldKind::Boxes).await?;
    } else if !input.is_empty() {
        send_text(page, &entered, &input, typing).await?;
    } else if !selection.split.selected.is_empty() {
        page.press_key(&entered.frame, "Backspace").await?;
    }
    Ok(entered)
}

/// Takes out the line breaks that a field cannot hold, and one that would press Enter a second time.
fn fit_to_field(text: &str, kind: FieldKind, typing: &Typing) -> String {
    match kind {
        FieldKind::Line | FieldKind::Boxes if !typing.key_by_key => text.trim_end_matches('\n').replace('\n', " "),
        FieldKind::Terminal if typing.submit => text.trim_end_matches('\n').to_owned(),
        _ => text.to_owned(),
    }
}

async fn send_text(page: &mut Page<'_>, entered: &EnteredText, text: &str, typing: &Typing) -> Result<()> {
    let delivery = match entered.kind {
        FieldKind::Boxes if text.chars().count() > 1 => return fill_boxes(page, entered, text).await,
        _ if typing.key_by_key => Delivery::KeyByKey,
        // An editor would indent each line that came as keys, and close each bracket.
        FieldKind::Code => return paste(page, &entered.frame, Clipping::of_text(text)).await,
        // The browser would make a block of each line, where the page expects line breaks.
        FieldKind::Preformatted if text.contains('\n') => {
            return paste(page, &entered.frame, Clipping::of_text(text)).await;
        }
        // A terminal may hear nothing but keys.
        FieldKind::Terminal => Delivery::KeyByKey,
        // A page that echoes its field must not show a password less its last character, which is not masked.
        _ if entered.is_secret => Delivery::AllAtOnce,
        _ => Delivery::EndingInKey,
    };
    let surface = Surface::from(entered.frame.clone());
    for events in keystrokes(text, delivery) {
        page.send(&surface, &events).await?;
        if !typing.delay.is_zero() {
            tokio::time::sleep(typing.delay).await;
        }
    }
    Ok(())
}

/// The target, or else the element that has the focus.
pub(super) async fn target_of(page: &Page<'_>, typing: &Typing) -> Result<Selector> {
    if let Some(target) = &typing.target {
        return Ok(target.clone());
    }
    let (_, focus) = focused_frame(page).await;
    focus.map(|element| Selector::of_ref(element.number)).ok_or(Error::NoFocus)
}

/// Waits until the field has the focus, with the place for the text selected.
async fn prepare_field(
    page: &mut Page<'_>,
    typing: &Typing,
    text: &str,
    secret: Option<&SecretValue>,
    partial: &mut Partial<'_, Typed>,
) -> Result<(Frame, PreparedField)> {
    let selector = target_of(page, typing).await?;
    let prepare = async |page: &mut Page<'_>, located: &Located| {
        page.script.run(located.frame(), CheckField { target: located.number() }).await?;
        secrets::check_frame(page, located.frame(), secret).await?;
        page.record_baseline().await?;
        // Only fields that take a value whole need to see the text, and their values are short.
        let text = clip(text, 100).into();
        let request = PrepareField { target: located.number(), text, place: typing.place.clone() };
        let prepared = page.script.with_double_timeout().call(located.frame(), request).await?;
        Ok((located.frame().clone(), prepared))
    };
    let mut prepared = when_uncovered(page, &selector, prepare).await;

    // An editor in a frame of its own is typed into through that frame's body.
    if let Some(Fault::NotEditable { target }) = prepared.as_ref().err().and_then(Error::fault)
        && target.role == "iframe"
        && let Ok(body) = format!("e{} >> body", target.number).parse()
    {
        prepared = page.when_ready(&body, prepare).await;
    }
    // Some fields, and in WebKit all those of another site's frame, take the focus only from a click.
    if let Some(Fault::Unfocusable { target }) = prepared.as_ref().err().and_then(Error::fault) {
        partial.sending_input(Typed { element: target.clone(), submitted: false });
        click_ref(page, target.number).await?;
        prepared = page.when_ready(&selector, prepare).await;
    }
    prepared
}

async fn fill_boxes(page: &mut Page<'_>, entered: &EnteredText, text: &str) -> Result<()> {
    let EnteredText { frame, field: first, .. } = entered;
    let surface = Surface::from(frame.clone());
    for (index, events) in keystrokes(text, Delivery::KeyByKey).into_iter().enumerate() {
        if page.script.call(frame, FocusBox { target: first.number, index, secret: entered.is_secret }).await? {
            page.send(&surface, &events).await?;
        }
    }
    Ok(())
}
