//! One record of every tool call, and the subscribers that keep or use it.

mod arguments;
mod flow_test;
mod log;
mod recordings;
mod screenshots;
mod session_log;
mod test_code;
mod timeline;
mod trace;

use std::time::Duration;

use actix::Recipient;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use tokio::time::Instant;
use troupe_actors::SessionId;
use troupe_actors::session::AddToTrace;
use troupe_browser::actions::{Action, ActionResult, Outcome};
use troupe_browser::{Element, Note, StoredFile};

pub use self::flow_test::test_of_flow;
pub use self::log::CallLog;
pub use self::recordings::Recordings;
pub use self::screenshots::Screenshots;
pub use self::session_log::SessionLog;
pub use self::timeline::{Timeline, TimelineEntry};
use self::trace::TraceFeed;
use crate::reply::Renderer;

/// A record keeps a call's arguments and actions only if they hold at most this much text.
pub const LARGEST_ARGUMENTS: usize = 4 << 20;

/// What a call was, and what came of it. Its arguments hold what was typed, so only `--save-session` and the
/// console show them.
#[derive(Serialize)]
pub struct CallRecord {
    pub tool: &'static str,
    pub arguments: Option<Value>,
    /// The connection that the call came over.
    pub connection: Option<SessionId>,
    pub ended: Timestamp,
    pub took: Duration,
    pub outcome: CallOutcome,
    /// The reply's text, which is masked.
    pub reply: String,
    /// The one action that the call ran or, for a bulk call, each of its steps.
    pub actions: Vec<ActionRecord>,
    /// The same call in `@playwright/test`, if its tool can say that itself.
    pub test_code: Option<String>,
    /// The name under which the client wants the call's screenshot as a resource.
    pub screenshot_name: Option<String>,
    #[serde(skip)]
    pub began: Instant,
    #[serde(skip)]
    pub screenshot: Option<StoredFile>,
    #[serde(skip)]
    pub downloads: Vec<StoredFile>,
    #[serde(skip)]
    pub trace: Option<Recipient<AddToTrace>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CallOutcome {
    Succeeded,
    Failed,
    /// The call never reached a browser, because of its arguments or a limit, or it was stopped there.
    Refused,
    Cancelled,
}

#[derive(Serialize)]
pub struct ActionRecord {
    #[serde(skip)]
    pub action: Action,
    pub targets: Vec<TargetRecord>,
    pub succeeded: bool,
    /// A step with a condition may run any number of times.
    pub times: usize,
}

/// The element that a selector resolved to.
#[derive(Serialize)]
pub struct TargetRecord {
    pub selector: String,
    pub role: String,
    pub name: String,
    /// A Playwright locator, while a test is being recorded.
    pub locator: Option<String>,
    #[serde(skip)]
    pub element: Element,
}

pub trait Subscriber {
    fn on_call(&mut self, record: &CallRecord);
}

/// The subscribers of one session.
pub struct SessionSubscribers {
    pub timeline: Timeline,
    pub recordings: Recordings,
    pub screenshots: Screenshots,
    pub log: Option<SessionLog>,
}

impl SessionSubscribers {
    pub fn new(renderer: Renderer, log: Option<SessionLog>) -> Self {
        Self {
            timeline: Timeline::new(renderer),
            recordings: Recordings::default(),
            screenshots: Screenshots::default(),
            log,
        }
    }
}

impl Subscriber for SessionSubscribers {
    fn on_call(&mut self, record: &CallRecord) {
        self.timeline.on_call(record);
        self.recordings.on_call(record);
        self.screenshots.on_call(record);
        if let Some(log) = &mut self.log {
            log.on_call(record);
        }
        TraceFeed.on_call(record);
    }
}

impl CallRecord {
    /// A call counts as cancelled until it has come to something else.
    pub fn begin(tool: &'static str, arguments: Option<Value>, connection: Option<SessionId>) -> Self {
        Self {
            tool,
            arguments,
            connection,
            ended: Timestamp::now(),
            took: Duration::ZERO,
            outcome: CallOutcome::Cancelled,
            reply: String::new(),
            actions: Vec::new(),
            test_code: None,
            screenshot_name: None,
            began: Instant::now(),
            screenshot: None,
            downloads: Vec::new(),
            trace: None,
        }
    }

    /// Adds what came of the call's action. A very large action is not kept.
    pub fn add_outcome(&mut self, action: Option<Action>, outcome: &Outcome, renderer: &Renderer) {
        if let Ok(ActionResult::Screenshot(picture)) = &outcome.result {
            self.screenshot.clone_from(&picture.file);
        }
        if let Some(given) = &mut self.arguments
            && arguments::has_secret_key(outcome)
        {
            arguments::hide_keys(given);
        }
        for note in &outcome.notes {
            if let Note::Downloaded(file) = note {
                self.downloads.push(file.clone());
            }
        }
        match (action, &outcome.result) {
            (Some(Action::Bulk(bulk)), Ok(ActionResult::Bulk(steps))) => {
                for (step, done) in bulk.steps.into_iter().zip(&steps.done) {
                    self.actions.push(ActionRecord::new(step.action, &done.outcome, done.times.unwrap_or(1), renderer));
                }
            }
            (Some(action), _) => self.actions.push(ActionRecord::new(action, outcome, 1, renderer)),
            (None, _) => {}
        }
    }
}

impl ActionRecord {
    fn new(action: Action, outcome: &Outcome, times: usize, renderer: &Renderer) -> Self {
        let targets = outcome.targets.iter().map(|target| TargetRecord {
            selector: target.selector.clone(),
            role: target.element.role.clone(),
            name: renderer.prose(&target.element.name),
            locator: target.locator.as_ref().map(|locator| renderer.prose(locator)),
            element: target.element.clone(),
        });
        Self { action, targets: targets.collect(), succeeded: !outcome.failed(), times }
    }
}
