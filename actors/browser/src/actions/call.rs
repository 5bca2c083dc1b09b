//! A call of an action, and its outcome. Both are data: the server puts an outcome into words.

use std::time::Duration;

use super::{Action, ActionResult, Response, ScriptValue};
use crate::error::Result;
use crate::files::{Placement, StoredFile};
use crate::page::{DialogPolicy, Monitor, Note, PageView, ResolvedTarget};
use crate::snapshot::size_of;
use crate::text::Passwords;

#[derive(Clone, Debug)]
pub struct Call {
    pub action: Action,
    pub options: CallOptions,
}

impl From<Action> for Call {
    fn from(action: Action) -> Self {
        Self { action, options: CallOptions::default() }
    }
}

/// How an action is done and shown.
#[derive(Clone, Debug, Default)]
pub struct CallOptions {
    pub dialogs: DialogPolicy,
    pub view: ViewPolicy,
    /// The client will not get the page that this call sees, so no later reply may say "as before" of it.
    pub is_unread: bool,
    /// These take the place of the settings' timeouts.
    pub timeout_action: Option<Duration>,
    pub timeout_navigation: Option<Duration>,
    pub save: Option<SaveAs>,
    /// Each target is reported with a Playwright locator, because a test is being recorded.
    pub wants_locators: bool,
    /// Each target is reported with a description, from which a flow could find it again.
    pub wants_descriptions: bool,
    pub monitor: Monitor,
}

/// Puts the result in a file, which then stands in for it.
///
/// The file is written as part of the action, since the next step of a bulk call may need it, and must not run if
/// it could not be written.
#[derive(Clone, Debug)]
pub struct SaveAs {
    pub name: String,
    pub placement: Placement,
    /// The server's way of turning a result into a file's text, given the passwords to mask and the reply budget.
    pub format: fn(&ActionResult, Passwords, usize) -> String,
}

/// Whether the outcome has a view of the page.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ViewPolicy {
    /// The page or its changes, as suits the action.
    #[default]
    Usual,
    /// The action's own changes are left for the next call to show.
    Deferred,
    /// The client never looks at the page, so nothing is compared.
    Never,
}

#[derive(Debug)]
pub struct Outcome {
    pub result: Result<ActionResult>,
    pub notes: Vec<Note>,
    pub view: Option<PageView>,
    /// The elements that the action's selectors turned out to mean.
    pub targets: Vec<ResolvedTarget>,
}

#[derive(Debug)]
pub enum SessionResult {
    FileSaved(StoredFile),
    StateSaved {
        cookies: usize,
        origins: usize,
        tabs: usize,
        /// The origins whose storage could not be read, or not all of it.
        partial: Vec<String>,
    },
    Closed {
        had_browser: bool,
    },
    Fetched(Response),
}

impl From<Result<ActionResult>> for Outcome {
    fn from(result: Result<ActionResult>) -> Self {
        Self { result, notes: Vec::new(), view: None, targets: Vec::new() }
    }
}

impl From<Result<SessionResult>> for Outcome {
    fn from(result: Result<SessionResult>) -> Self {
        result.map(ActionResult::Session).into()
    }
}

impl Outcome {
    /// Whether the action failed or, in a bulk call, any of its steps did. A script that threw has failed too.
    pub fn failed(&self) -> bool {
        match &self.result {
            Ok(ActionResult::Bulk(steps)) => steps.done.iter().any(|step| step.outcome.failed()),
            Ok(ActionResult::RunCode(ran)) => ran.failure.is_some(),
            result => result.is_err(),
        }
    }

    /// About how many bytes of page text the outcome holds, where that can be many.
    pub fn size(&self) -> usize {
        let view = match &self.view {
            Some(PageView::Snapshot(snapshot)) => size_of(&snapshot.nodes),
            Some(PageView::Changes(changes)) => changes.nodes.size(),
            None => 0,
        };
        view + self.result.as_ref().map_or(0, ActionResult::size)
    }
}

impl ActionResult {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Evaluate(ScriptValue::Json(text)) => text.len(),
            Self::Snapshot(snapshot) => size_of(&snapshot.nodes),
            Self::Scroll(scrolled) => size_of(&scrolled.in_view),
            Self::ExtractRows(records) => records.table.size(),
            Self::Find(found) => found.size(),
            Self::Read(reading) => reading.size(),
            Self::Extract(extracted) => extracted.text.len(),
            Self::Console(log) => log.size(),
            Self::Requests(log) => log.size(),
            Self::Request(details) => details.size(),
            Self::Expected(response) => response.body.len(),
            Self::RunCode(ran) => ran.size(),
            Self::Storage(result) => result.size(),
            Self::Bulk(steps) => steps.done.iter().map(|step| step.outcome.size()).sum(),
            _ => 0,
        }
    }
}
