//! Several actions in one call, with one look at the page at the end.

use tokio::time::Instant;

use super::run::run_step;
use super::wait::shows_text;
use super::{Action, ActionResult, CallOptions, Outcome, Read};
use crate::error::{Error, Result};
use crate::page::{Page, Show};
use crate::text::LARGEST_RESULT;

const MOST_REPEATS: usize = 100;

#[derive(Clone, Debug)]
pub struct Bulk {
    pub steps: Vec<Step>,
    pub stop_on_error: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    /// Of these, only the view and the file count. The rest are the whole call's.
    pub options: CallOptions,
    /// The action is repeated until the page shows this text.
    pub until: Option<String>,
    /// The page's changes are shown after this step, and not only at the end.
    pub shown: bool,
}

#[derive(Debug)]
pub struct Steps {
    pub done: Vec<StepOutcome>,
    /// How many steps there were, including those that were not run.
    pub total: usize,
}

#[derive(Debug)]
pub struct StepOutcome {
    pub outcome: Outcome,
    /// How often the step ran, if it had a condition.
    pub times: Option<usize>,
    /// Its result was dropped, because those before it had filled the reply.
    pub is_left_out: bool,
}

pub(super) async fn bulk(page: &mut Page<'_>, bulk: Bulk) -> Result<Steps> {
    let total = bulk.steps.len();
    let mut done = Vec::new();
    let mut unshown = Show::Nothing;
    let mut room = LARGEST_RESULT;
    let start = Instant::now();
    let reads_whole_page = |read: &Read| read.target.is_none() && read.query.is_none() && read.uri.is_none();
    let is_to_end_in_read =
        bulk.steps.last().is_some_and(|step| matches!(&step.action, Action::Read(read) if reads_whole_page(read)));
    for step in bulk.steps {
        let is_shown = step.shown;
        let (result, show, times) = repeat(page, step).await;
        let ends_the_call = matches!(result, Err(Error::Crashed | Error::PersonInControl | Error::ChangedByPerson));
        let must_stop = ends_the_call || (result.is_err() && bulk.stop_on_error);

        let mut view = None;
        match (show, &result) {
            (Show::Nothing, _) => {}
            (show, _) if is_shown => {
                view = page.view(if unshown == Show::Page { Show::Page } else { show }).await;
                unshown = Show::Nothing;
            }
            // A script is not expected to change the page, so it is no news if it has not.
            (show, Ok(ActionResult::Evaluate(_))) => unshown = unshown.max(show),
            (show, _) => unshown = unshown.max(show).max(Show::Changes),
        }

        let notes = std::mem::take(&mut page.report.notes);
        let targets = std::mem::take(&mut page.report.targets);
        let mut outcome = Outcome { result, notes, view, targets };
        let is_left_out = outcome.size() > room;
        if is_left_out {
            page.forget_shown_page();
            outcome.view = None;
            outcome.result = outcome.result.map(|_| ActionResult::Nothing);
        }
        room -= outcome.size();
        done.push(StepOutcome { outcome, times, is_left_out });
        if must_stop {
            break;
        }
    }

    let ends_in_snapshot = done.last().is_some_and(|step| matches!(step.outcome.result, Ok(ActionResult::Snapshot(_))));
    let ends_in_read = is_to_end_in_read
        && done.len() == total
        && done.last().is_some_and(|step| matches!(step.outcome.result, Ok(ActionResult::Read(_))));
    let is_new_page = page.read_tab(|tab| tab.committed_since(start)) == Some(true);
    page.report.show = if ends_in_snapshot || (ends_in_read && is_new_page) { Show::Nothing } else { unshown };
    Ok(Steps { done, total })
}

/// Runs a step once or, if it has a condition, until that holds, which may be before the first run.
async fn repeat(page: &mut Page<'_>, step: Step) -> (Result<ActionResult>, Show, Option<usize>) {
    let Some(text) = step.until else {
        let (result, show) = run_step(page, step.action, &step.options).await;
        return (result, show, None);
    };
    let mut result = Ok(ActionResult::Nothing);
    let mut show = Show::Nothing;
    for times in 0..=MOST_REPEATS {
        let is_shown = match page.browser.dialog() {
            Some(_) => Ok(false),
            None => page.interruptibly(async |page| shows_text(page, &text).await).await,
        };
        match is_shown {
            Ok(true) => return (result, show, Some(times)),
            Ok(false) if times == MOST_REPEATS => break,
            Ok(false) => (result, show) = run_step(page, step.action.clone(), &step.options).await,
            Err(error) => result = Err(error),
        }
        if result.is_err() {
            return (result, Show::ChangesIfAny, Some(times));
        }
    }
    (Err(Error::NeverShown { text, times: MOST_REPEATS }), Show::ChangesIfAny, None)
}
