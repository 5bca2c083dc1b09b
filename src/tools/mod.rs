//! The vocabularies. A tool is a type whose fields are its schema, and it only translates.

mod arguments;
mod browser;
mod catalog;
mod schema;
pub mod words;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use troupe_actors::SessionId;
use troupe_actors::session::Request;
use troupe_browser::{Action, Navigation, Tabs};

pub use self::catalog::Catalog;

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
}

#[derive(Debug)]
pub enum Command {
    Browser(Request),
    NewSession,
    ListSessions,
    CloseSession,
}

impl From<Action> for Command {
    fn from(action: Action) -> Self {
        Self::Browser(Request::Act(action))
    }
}

impl Command {
    /// Whether it makes sense as the first call of a new session.
    pub fn opens_a_page(&self) -> bool {
        fn opens(action: &Action) -> bool {
            match action {
                Action::Bulk(bulk) => bulk.steps.first().is_some_and(|step| opens(&step.action)),
                other => matches!(other, Action::Navigate(Navigation::To(_)) | Action::Tabs(Tabs::Open { .. })),
            }
        }
        matches!(self, Self::Browser(Request::Act(action)) if opens(action))
            || matches!(self, Self::Browser(Request::Load(_)))
    }
}

/// A call, translated.
pub struct Invocation {
    pub command: Command,
    pub session: Option<SessionId>,
    /// Lines that go before the reply.
    pub preface: Vec<String>,
}
