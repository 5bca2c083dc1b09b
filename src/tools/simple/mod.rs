//! The `simple` vocabulary: the tools of doucej/playwright-mcp-server, on one page whose state is kept.

mod input;
mod output;
mod page;
mod state;

use troupe_actors::session::Request;
use troupe_browser::{Action, Manner, Outcome, Said, Selector};

use crate::tools::Command;
use crate::tools::advice::unaided;
use crate::tools::arguments::Parsed;
use crate::tools::catalog::Definition;
use crate::tools::words::{Asides, head};

pub(in crate::tools) fn tools() -> Vec<Definition> {
    [page::tools(), input::tools(), output::tools(), state::tools()].concat()
}

fn in_words(request: Request) -> Result<Command, String> {
    let voice = |outcome: &Outcome, asides: &mut Asides| {
        Some(Said::Head(unaided(&head(std::mem::take(&mut asides.preface), outcome))))
    };
    Ok(Command::Browser(request, Some(Box::new(voice))))
}

/// Its reply says what it did, and what changed.
fn act(action: Action) -> Result<Command, String> {
    in_words(Request::Act(Action::Scripted(action.into(), Manner { shows: true, ..Manner::default() })))
}

/// Its reply is the data and nothing else, for a program to read.
fn ask(action: Action) -> Result<Command, String> {
    let is_script = matches!(action, Action::Evaluate { .. });
    let voice = move |outcome: &Outcome, asides: &mut Asides| {
        if outcome.failed() {
            return Some(Said::Failure(unaided(&head(std::mem::take(&mut asides.preface), outcome))));
        }
        asides.put_off();
        let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(outcome.text()).is_ok();
        Some(Said::Blocks(vec![if is_script && !is_json() { "null" } else { outcome.text() }.into()]))
    };
    Ok(Command::Browser(Request::Act(Action::Scripted(action.into(), Manner::default())), Some(Box::new(voice))))
}

impl Parsed<Selector> {
    pub(in crate::tools) fn first(self) -> Selector {
        self.0.first_match()
    }
}
