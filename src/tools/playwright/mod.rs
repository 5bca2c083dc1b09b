//! The `playwright` vocabulary: the tools of executeautomation/mcp-playwright, with its wording.

mod codegen;
mod http;
mod input;
mod output;
mod page;
pub mod resources;
mod responses;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use troupe_actors::session::{Notebook, Request};
use troupe_browser::{Action, Error, Manner, Note, Outcome, Said, Selector};

use self::codegen::Recordings;
use super::advice::{failure, unaided};
use super::arguments::{Parsed, decode};
use super::catalog::{Definition, Entry};
use super::words::Asides;
use super::{Command, Effect, Extra};

pub const SCREENSHOT: &str = "playwright_screenshot";

type Target = Parsed<Selector>;

/// A tool that a recording can turn into a test's step. Its doc comment is its description.
trait Step: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const EFFECT: Effect;
    const EXTRAS: &[Extra] = &[];

    fn plan(self) -> Result<Plan, String>;
}

/// The texts of a result, or of a failure. None leaves an error to the usual words.
type Wording = Box<dyn FnOnce(&Outcome, &mut Notebook) -> Option<Result<Vec<String>, String>> + Send>;

struct Plan {
    request: Request,
    /// The same in `@playwright/test`.
    code: String,
    wording: Wording,
}

impl Plan {
    fn new(
        request: Request,
        code: String,
        wording: impl FnOnce(&Outcome, &mut Notebook) -> Option<Result<Vec<String>, String>> + Send + 'static,
    ) -> Self {
        Self { request, code, wording: Box::new(wording) }
    }

    /// For an action whose success always reads the same.
    fn saying(action: Action, code: String, words: String) -> Result<Self, String> {
        Self::reading(action, code, |_| vec![words])
    }

    /// For one whose success is told from its content.
    fn reading(
        action: Action,
        code: String,
        words: impl FnOnce(&str) -> Vec<String> + Send + 'static,
    ) -> Result<Self, String> {
        Ok(Self::new(Request::Act(scripted(action)), code, |outcome, _| {
            outcome.result.is_ok().then(|| Ok(words(outcome.text())))
        }))
    }
}

fn scripted(action: Action) -> Action {
    Action::Scripted(action.into(), Manner::default())
}

/// For an action that fails at once if its element is not there.
fn impatient(action: Action) -> Request {
    Request::Act(Action::Scripted(
        action.into(),
        Manner { timeout_action: Some(Default::default()), ..Manner::default() },
    ))
}

fn is_missing(outcome: &Outcome) -> bool {
    matches!(outcome.result, Err(Error::NoMatch { .. }))
}

/// A JavaScript literal.
fn literal(value: impl serde::Serialize) -> String {
    serde_json::json!(value).to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// The first match, as a locator of the test's.
fn locator(target: &Target) -> String {
    format!("page.locator({}).first()", literal(target.0.to_string()))
}

fn step<T: Step>() -> Definition {
    fn translate<T: Step>(arguments: Map<String, Value>) -> Result<Command, String> {
        let Plan { request, code, wording } = decode::<T>(arguments.clone())?.plan()?;
        let prefix = if matches!(request, Request::Fetch(_)) { "API operation" } else { "Operation" };
        let voice = move |outcome: &Outcome, asides: &mut Asides| {
            let usual =
                || Err(format!("{prefix} failed: {}", outcome.result.as_ref().err().map(failure).unwrap_or_default()));
            let worded = wording(outcome, asides.notebook).unwrap_or_else(usual);
            if !code.is_empty() {
                asides.notebook.page::<Recordings>().note(T::NAME, arguments, worded.is_ok().then_some(code));
            }
            let lines = asides.lines(|note| {
                matches!(
                    note,
                    Note::Downloaded(_) | Note::DownloadFailed { .. } | Note::DialogDismissed(_) | Note::PageRecovered
                )
            });
            Some(match worded {
                Ok(texts) => Said::Blocks([texts, lines].concat()),
                Err(text) => Said::Failure([vec![unaided(&text)], lines].concat().join("\n")),
            })
        };
        Ok(Command::Browser(request, Some(Box::new(voice))))
    }
    (T::NAME, || Entry::new::<T>(T::NAME, T::EFFECT, T::EXTRAS, |arguments, _| translate::<T>(arguments)))
}

pub(super) fn tools() -> Vec<Definition> {
    [page::tools(), input::tools(), output::tools(), responses::tools(), http::tools(), codegen::tools()].concat()
}
