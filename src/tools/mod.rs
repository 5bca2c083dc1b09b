//! The vocabularies. A tool is a type whose fields are its schema, and it only translates.

mod arguments;
mod browser;
mod catalog;
mod playwright;
mod query;
mod schema;
mod simple;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use troupe_actors::SessionId;
use troupe_actors::pool::PoolTarget;
use troupe_actors::session::Request;
use troupe_browser::Navigation;
use troupe_browser::actions::{Action, Tabs};

pub use self::browser::{FlowCommand, FlowSource, step_tool};
pub use self::catalog::{Catalog, Role, Signature, shell_capabilities};
pub use self::playwright::{RecordingCommand, RecordingOptions, literal as js_literal};
use crate::config::{Capability, Selection, Vocabulary};
use crate::reply::Wording;

/// Its doc comment is its description.
trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect;
    const EXTRAS: &[Extra] = &[];

    /// The error says what is wrong with the arguments.
    fn command(self, catalog: &Catalog) -> Result<Command, String>;
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    /// Changes only the browser.
    Moves,
    /// Can do whatever a person at the page could.
    Acts,
}

/// Arguments that many tools share, which the catalog handles for them.
#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Cursor,
    Filename,
    /// A description for a permission prompt, under this name. The server has no use for it.
    Description(&'static str),
    /// The arguments of `--caps query`.
    Query,
    /// It takes no session, having nothing to do with one.
    Sessionless,
}

/// What a tool call asks of the server.
pub enum Command {
    Browser(Box<BrowserCommand>),
    /// The next part of an earlier reply, by its cursor.
    Continue(String),
    Recording(RecordingCommand),
    Flow(FlowCommand),
    NewSession,
    ForkSession,
    ListSessions,
    CloseSession,
    /// The status of one pool, or of all.
    PoolStatus(Option<usize>),
    Settings,
    /// Asks for a person, waits for one to hand back, or both.
    Handoff {
        reason: Option<String>,
        wait: Option<std::time::Duration>,
    },
}

/// A request for a session's browser, and what to do with the answer.
pub struct BrowserCommand {
    pub request: Request,
    pub wording: Wording,
    /// The same call in `@playwright/test`, for a tool that says that itself.
    pub test_code: Option<String>,
    /// The name under which the call's screenshot becomes a resource.
    pub screenshot_name: Option<String>,
}

impl BrowserCommand {
    fn new(request: impl Into<Request>, wording: Wording) -> Self {
        Self { request: request.into(), wording, test_code: None, screenshot_name: None }
    }

    /// Whether it makes sense as the first call of a new session.
    pub fn may_come_first(&self) -> bool {
        fn opens(action: &Action) -> bool {
            match action {
                Action::Bulk(bulk) => bulk.steps.first().is_some_and(|step| opens(&step.action)),
                Action::Tabs(Tabs::Open { .. }) | Action::UserAgent(_) => true,
                other => matches!(other.navigation(), Some(Navigation::To(_))),
            }
        }
        matches!(self.request, Request::Load(_) | Request::Fetch(_)) || self.request.action().is_some_and(opens)
    }
}

impl From<BrowserCommand> for Command {
    fn from(command: BrowserCommand) -> Self {
        Self::Browser(command.into())
    }
}

impl From<Request> for Command {
    fn from(request: Request) -> Self {
        BrowserCommand::new(request, Wording::default()).into()
    }
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Request::from(action).into()
    }
}

/// A call, translated.
pub struct Invocation {
    pub command: Command,
    pub session: Option<SessionId>,
    pub pool_target: Option<PoolTarget>,
    /// Lines that go before the reply.
    pub preface: Vec<String>,
}
