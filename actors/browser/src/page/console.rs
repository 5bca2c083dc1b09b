//! Makes a console message say more: what its objects hold, and where in the author's source it came from.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::{Note, Page};
use crate::handle::BrowserHandle;
use crate::journal::{ConsoleMessage, State};
use crate::model::{SourcePlace, TabId};
use crate::sources::Sources;
use crate::text::{PageText, clip};

/// A reply that was not asked for sources waits this long for them at most.
const TIME_FOR_NOTES: Duration = Duration::from_secs(3);
const LONGEST_EXPANDED: usize = 10_000;

#[derive(Debug)]
pub struct ExplainedMessage {
    /// The message with its objects written out, and without any stack.
    pub text: PageText,
    /// The calls that led to it, the innermost first.
    pub places: Vec<SourcePlace>,
}

impl Page<'_> {
    /// The sources of the current tab, for an action that is about them.
    pub fn sources(&mut self) -> Sources<'_> {
        self.state.sources.forget_failures();
        self.sources_within(self.script.with_double_timeout().timeout())
    }

    /// The same for a list of the console, which must come even if the page is busy.
    pub async fn sources_unless_busy(&mut self) -> Sources<'_> {
        let script = self.script.with_short_timeout().with_double_timeout();
        if self.browser.dialog().is_none() && script.is_busy(&self.top()).await {
            return self.sources_within(Duration::ZERO);
        }
        self.sources()
    }

    /// A page that is behind a dialog would answer no question, so nothing is read from it.
    fn sources_within(&mut self, time: Duration) -> Sources<'_> {
        let time = if self.browser.dialog().is_some() { Duration::ZERO } else { time };
        Sources::new(&self.browser, &self.settings, self.files, &mut self.state.sources, time)
    }

    /// Explains the errors that were logged with these texts, each with the one place that it came from.
    pub(super) async fn explain_errors(&mut self, texts: Vec<String>) -> Vec<ExplainedMessage> {
        let browser = self.browser.clone();
        let is_busy = self.report.notes.iter().any(|note| matches!(note, Note::Busy));
        let time = if self.report.wants_sources && !is_busy { TIME_FOR_NOTES } else { Duration::ZERO };
        let mut sources = self.sources_within(time);
        let mut explained = Vec::new();
        for text in texts {
            explained.push(match browser.journal.read(|state| latest_with_text(state, &text)) {
                Some((tab, message)) => explain(&browser, &mut sources, &tab, &message, 1).await,
                None => ExplainedMessage { text: ConsoleMessage::without_stack(&text).into(), places: Vec::new() },
            });
        }
        explained
    }
}

fn latest_with_text(state: &State, text: &str) -> Option<(TabId, ConsoleMessage)> {
    state.tabs.iter().find_map(|tab| {
        let (_, message) = tab.console.numbered(true).rfind(|(_, message)| message.text == text)?;
        Some((tab.id.clone(), message.clone()))
    })
}

/// What cannot be found out by the deadline of `sources` stays as it was logged.
pub(crate) async fn explain(
    browser: &BrowserHandle,
    sources: &mut Sources<'_>,
    tab: &TabId,
    message: &ConsoleMessage,
    most_places: usize,
) -> ExplainedMessage {
    let expanded = expand(browser, tab, message, sources.deadline).await;
    let text = ConsoleMessage::without_stack(expanded.as_ref().unwrap_or(&message.text));
    let places = sources.of_stack(&message.stack, most_places).await;
    ExplainedMessage { text: clip(&text, LONGEST_EXPANDED).as_ref().into(), places }
}

async fn expand(browser: &BrowserHandle, tab: &TabId, message: &ConsoleMessage, deadline: Instant) -> Option<String> {
    let arguments = message.arguments.as_ref().filter(|_| Instant::now() < deadline)?;
    let inspecting = browser.engine.inspecting().ok()?;
    timeout_at(deadline, inspecting.expand_message(tab, arguments)).await.ok()?.ok()
}
