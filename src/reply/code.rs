//! Words what came of a script: its result, its logs, and after a failure what it had done.

use troupe_browser::actions::{ActionResult, Ran, ScriptFailure};
use troupe_browser::{Error, LARGEST_RESULT, Passwords, SCRIPT_MEMORY, inert};

use super::Renderer;
use super::errors::seconds;
use super::renderer::{counted, file};
use super::results::Worded;

/// An action's error with its advice, as a script gets it.
pub fn failure_text(error: &Error, passwords: Passwords) -> String {
    Renderer::new(passwords).failure(error)
}

impl Renderer {
    pub(super) fn ran(&self, ran: &Ran) -> Worded {
        let mut head = match &ran.failure {
            Some(failure) => vec![self.script_failure(failure, ran.line), self.done_before_failure(ran)],
            None => vec![format!("Ran the script, with {}.", counted(ran.actions, "action"))],
        };
        head.extend(ran.files.iter().map(|stored| format!("Saved {}", file(&self.masked_file(stored)))));

        let mut content = Vec::from_iter(ran.value.iter().map(|json| format!("Result: {}", self.data(json))));
        if !ran.logs.is_empty() {
            content.push("Logs:".into());
        }
        for entry in &ran.logs {
            content.extend(self.data(entry).lines().map(|line| format!("> {line}")));
        }
        if ran.omitted_logs > 0 {
            content.push(format!("({} left out.)", counted(ran.omitted_logs, "more log")));
        }
        Worded { sentence: head.join("\n"), content: content.join("\n") }
    }

    fn script_failure(&self, failure: &ScriptFailure, line: Option<u32>) -> String {
        let place = |words: &str| line.map(|line| format!("{words} line {line}")).unwrap_or_default();
        match failure {
            ScriptFailure::Threw(message) => {
                // Our own advice has lines with refs. The indent keeps a script's lines from passing for the reply's.
                format!("The script failed{}: {}", place(" at"), self.data(message).trim_end().replace('\n', "\n  "))
            }
            ScriptFailure::TimedOut(limit) => {
                format!(
                    "The script was stopped at its timeout of {}{}.",
                    seconds(*limit),
                    place(". Its last call was at")
                )
            }
            ScriptFailure::Died => format!(
                "The script was stopped{}. It may use {} MB of memory, and pass on {} MB at once.",
                place(" after"),
                SCRIPT_MEMORY >> 20,
                LARGEST_RESULT >> 20
            ),
        }
    }

    fn done_before_failure(&self, ran: &Ran) -> String {
        let mut text = match (ran.actions, ran.latest_actions.len()) {
            (0, _) => return "It had done no action.".into(),
            (all, listed) if all == listed => "It had done this:".to_owned(),
            (all, listed) => format!("It had done {all} actions. The last {listed}:"),
        };
        for (line, result) in &ran.latest_actions {
            let done = match result {
                ActionResult::Navigate(()) => "Navigated.".into(),
                ActionResult::Key(()) => "Sent a key.".into(),
                ActionResult::Scroll(_) => "Scrolled.".into(),
                ActionResult::Tabs(_) => "Opened or closed a tab.".into(),
                other => inert(&self.result(other).sentence),
            };
            text += &format!("\n- {}{done}", line.map(|line| format!("Line {line}: ")).unwrap_or_default());
        }
        text
    }
}
