//! The small looks and inputs that a script needs, and that no tool offers.

use super::evaluate::evaluate_in;
use super::keys::focused_frame;
use super::{Partial, ScriptValue, check_result_size};
use crate::engine::input::Input;
use crate::error::{Error, Result};
use crate::model::Frame;
use crate::page::{Page, Paint, Show, operations};
use crate::selector::Selector;
use crate::text::PageText;

operations! {
    readProperty: ReadProperty { targets: Vec<u64>, property: String, name: String } -> PageText;
}

/// Which of a locator's matches are meant.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Which {
    /// The only one, which is waited for.
    One,
    /// The only one, if there is one now.
    OneIfAny,
    All,
}

#[derive(Clone, Debug)]
pub struct Survey {
    pub target: Selector,
    pub which: Which,
    /// One of the readers in `strict.js`, and the attribute or style that it is to read.
    pub property: String,
    pub name: String,
}

#[derive(Clone, Debug)]
pub struct EvaluateOn {
    pub target: Selector,
    pub which: Which,
    /// A function, which gets the elements as its arguments.
    pub script: String,
}

/// Returns a list in JSON, with a value for each element.
pub(super) async fn survey(page: &mut Page<'_>, Survey { target, which, property, name }: Survey) -> Result<PageText> {
    loop {
        let (frame, targets) = find_targets(page, &target, which).await?;
        if targets.is_empty() {
            return Ok("[]".into());
        }
        match page.script.call(&frame, ReadProperty { targets, property: property.clone(), name: name.clone() }).await {
            // The page has replaced an element between the two steps.
            Err(error) if error.is_retryable() && page.began.elapsed() < page.script.timeout() => {}
            read => return read.and_then(|json| check_result_size(json.len()).map(|()| json)),
        }
    }
}

pub(super) async fn evaluate_on(
    page: &mut Page<'_>,
    EvaluateOn { target, which, script }: EvaluateOn,
    partial: &mut Partial<'_, ScriptValue>,
) -> Result<ScriptValue> {
    let (frame, targets) = find_targets(page, &target, which).await?;
    evaluate_in(page, frame, targets, script, page.settings.timeout_navigation, partial).await
}

async fn find_targets(page: &mut Page<'_>, target: &Selector, which: Which) -> Result<(Frame, Vec<u64>)> {
    let found = match which {
        Which::One => return page.locate(target).await.map(|one| (one.frame().clone(), vec![one.number()])),
        Which::OneIfAny => {
            let located = page.across_documents(async |page| page.locate_now(target).await).await;
            located.map(|one| (one.frame().clone(), vec![one.number()]))
        }
        Which::All => {
            let matched = page.across_documents(async |page| page.match_strictly(target).await).await;
            matched.map(|(path, matches)| (path.frame, matches.refs))
        }
    };
    match found {
        Err(Error::NoMatch { .. }) => Ok((page.top(), Vec::new())),
        found => found,
    }
}

/// Sends one event of the keyboard as it is, such as a key that goes down and stays down.
pub(super) async fn send_key_event(page: &mut Page<'_>, event: KeyEvent) -> Result<()> {
    page.begin_on_page().await?;
    let (frame, _) = focused_frame(page).await;
    page.send(&frame.clone().into(), &[event.0]).await?;
    page.report.show = Show::Changes;
    page.settle(&frame, Paint::Skip).await
}

#[derive(Clone, Debug)]
pub struct KeyEvent(pub(super) Input);
