//! Runs a client's script in the page's own world.

use std::time::Duration;

use tokio::time::timeout;

use super::{Partial, check_result_size, script_forms};
use crate::engine::World;
use crate::error::{Error, Result};
use crate::journal::Tab;
use crate::model::Frame;
use crate::offload::off_thread_if_large;
use crate::page::{NoReply, Page, Paint, Show, Unfinished, operations, stop_runaway_script};
use crate::selector::Selector;
use crate::text::{PageText, clip};

const LONGEST_ERROR: usize = 2000;

#[derive(Clone, Debug)]
pub struct Evaluate {
    /// A function, an expression, or statements.
    pub script: String,
    /// The element that a function gets as its argument.
    pub target: Option<Selector>,
    pub limit: Option<Duration>,
}

#[derive(Debug)]
pub enum ScriptValue {
    Json(PageText),
    /// The page navigated before the script returned.
    Navigated,
    /// The script is held up by a dialog.
    Unfinished,
}

operations! {
    /// Hands the targets to the page's world, and marks the work that follows as the script's doing.
    beginScript: BeginScript { targets: Vec<u64> } -> NoReply;
    /// Says whether the script has left the document as it was, with no work pending.
    isUntouched: IsUntouched {} -> bool;
}

pub(super) async fn evaluate(
    page: &mut Page<'_>,
    evaluate: Evaluate,
    partial: &mut Partial<'_, ScriptValue>,
) -> Result<ScriptValue> {
    let (frame, target) = page.locate_root(evaluate.target.as_ref()).await?;
    let limit = evaluate.limit.unwrap_or(page.settings.timeout_navigation);
    evaluate_in(page, frame, Vec::from_iter(target), evaluate.script, limit, partial).await
}

/// A function gets the targets as its arguments.
pub(super) async fn evaluate_in(
    page: &mut Page<'_>,
    frame: Frame,
    targets: Vec<u64>,
    script: String,
    limit: Duration,
    partial: &mut Partial<'_, ScriptValue>,
) -> Result<ScriptValue> {
    page.across_documents(async |page| {
        page.record_baseline().await?;
        page.script.run(&frame, BeginScript { targets: targets.clone() }).await
    })
    .await?;

    partial.begun(ScriptValue::Unfinished);
    page.report.steps_remain = true;
    page.state.unfinished = Some(Unfinished::Script);
    let ran = timeout(limit, run_script(page, &frame, script)).await;
    page.state.unfinished = None;
    let Ok(ran) = ran else {
        return Err(Error::ScriptTimedOut { limit, stopped: stop_runaway_script(&page.browser).await });
    };
    page.report.steps_remain = false;
    let value = match ran {
        Ok(json) => {
            check_result_size(json.len())?;
            ScriptValue::Json(json.into())
        }
        Err(Error::DocumentGone) => ScriptValue::Navigated,
        Err(error) => return Err(error),
    };

    // Most scripts only read, and are spared the settling and the comparison.
    let is_staying = |tab: &Tab| tab.leaving.is_empty() && !tab.committed_since(page.began);
    let stays = page.journal().read_tab(&frame.tab, is_staying) == Some(true);
    if !(stays && page.script.call(&frame, IsUntouched {}).await.unwrap_or(false)) {
        page.settle(&frame, Paint::Skip).await?;
        page.report.show = Show::ChangesIfAny;
    }
    Ok(value)
}

/// The source goes in as code, which a page's CSP cannot forbid. The page answers `=` and a value, or `!` and an error.
async fn run_script(page: &Page<'_>, frame: &Frame, source: String) -> Result<String> {
    let threw = |message: &str| Error::Threw(clip(message, LONGEST_ERROR).as_ref().into());
    let expressions = off_thread_if_large(source.len(), move || script_forms::expressions(&source)).await;
    let mut syntax_error = PageText::default();
    for expression in expressions {
        match page.engine().evaluate(frame, World::Page, &expression).await {
            Ok(mut reply) if reply.starts_with('=') => {
                reply.remove(0);
                return Ok(reply);
            }
            Ok(reply) => return Err(threw(reply.strip_prefix('!').unwrap_or_default())),
            // What the script throws is caught in the page, so this form did not parse, and did not run.
            Err(Error::Threw(error)) => syntax_error = error,
            Err(error) => return Err(error),
        }
    }
    Err(threw(syntax_error.as_str()))
}
