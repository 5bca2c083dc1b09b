//! What can be seen of a browser, and done to it, beside whatever action is running.

mod gesture;
mod health;
mod person;
mod person_script;
mod screencast;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

pub use self::gesture::{Feedback, Gesture};
pub(crate) use self::screencast::Screencast;
use crate::engine::{Capture, Engine, Navigation, World};
use crate::error::Result;
use crate::files::StoredFile;
use crate::journal::{Download, DownloadState, Journal, Level, Tab};
use crate::model::{Dialog, EngineKind, ImageFormat, TabId};
use crate::settings::Ownership;
use crate::text::{PageText, clip};

const TITLE_TIMEOUT: Duration = Duration::from_millis(200);
const LONGEST_SUMMARY_TEXT: usize = 4000;

#[derive(Clone)]
pub struct BrowserHandle {
    pub(crate) engine: Arc<dyn Engine>,
    pub(crate) journal: Journal,
    pub(crate) tab: watch::Sender<TabId>,
    pub kind: EngineKind,
    pub(crate) ownership: Ownership,
    pub(crate) screencast: Screencast,
}

#[derive(Clone, Debug)]
pub struct TabSummary {
    pub index: usize,
    pub title: PageText,
    pub url: PageText,
    pub current: bool,
}

impl TabSummary {
    pub(crate) fn new(index: usize, tab: &Tab, current: &TabId) -> Self {
        let url = if tab.url.is_empty() { "about:blank" } else { &tab.url };
        let clipped = |text: &str| clip(text, LONGEST_SUMMARY_TEXT).as_ref().into();
        Self { index, title: clipped(&tab.title), url: clipped(url), current: tab.id == *current }
    }
}

impl BrowserHandle {
    /// The tab that was last made the current one. It may have closed since.
    pub(crate) fn chosen_tab(&self) -> TabId {
        self.tab.borrow().clone()
    }

    pub(crate) fn choose_tab(&self, tab: TabId) {
        self.tab.send_replace(tab);
    }

    /// The tab that the next action would apply to.
    pub(crate) fn current(&self) -> TabId {
        let chosen = self.chosen_tab();
        self.journal.read(|state| match state.tab_or_successor(&chosen) {
            Some(tab) => tab.id.clone(),
            None => chosen,
        })
    }

    /// Reads a tab's title into the journal. A tab that is busy keeps the title that it last had.
    pub(crate) async fn learn_title(&self, tab: &TabId) {
        let is_staying = self.journal.read_tab(tab, |tab| tab.leaving.is_empty()) == Some(true);
        if !is_staying || self.dialog().is_some() {
            return;
        }
        let top = tab.top();
        let evaluation = self.engine.evaluate(&top, World::Agent, "document.title.slice(0, 1000)");
        if let Ok(Ok(title)) = tokio::time::timeout(TITLE_TIMEOUT, evaluation).await {
            self.journal.note_title(tab, title);
        }
    }

    pub async fn refresh_title(&self) {
        self.learn_title(&self.current()).await;
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.journal.read(|state| state.open_dialog()).map(|(_, dialog)| dialog)
    }

    /// The current tab's latest console errors, the newest first.
    pub fn errors(&self, most: usize) -> Vec<PageText> {
        let tab = self.current();
        self.journal.read(|state| {
            let messages = state.tab(&tab).into_iter().flat_map(|tab| tab.console.numbered(true).rev());
            messages
                .filter(|(_, message)| message.level() == Level::Error)
                .take(most)
                .map(|(_, message)| message.text.as_str().into())
                .collect()
        })
    }

    pub fn tabs(&self) -> Vec<TabSummary> {
        let current = self.current();
        self.journal.read(|state| {
            state.tabs.iter().enumerate().map(|(index, tab)| TabSummary::new(index, tab, &current)).collect()
        })
    }

    pub fn process_id(&self) -> Option<u32> {
        self.engine.process_id()
    }

    /// Dismisses any open dialog, which would keep its page's storage from being read.
    pub async fn dismiss_dialog(&self) {
        if let Some((tab, _)) = self.journal.read(|state| state.open_dialog()) {
            let _ = self.answer_dialog(&tab, false, None).await;
        }
    }

    pub(crate) async fn answer_dialog(&self, tab: &TabId, accept: bool, text: Option<&str>) -> Result<()> {
        let dialog = self.dialog();
        self.journal.forget_dialog(tab);
        let Some(origin) = dialog.filter(Dialog::asks_for_password).and_then(|dialog| dialog.origin) else {
            return self.engine.answer_dialog(tab, accept, text).await;
        };
        let Some(credentials) = text.filter(|_| accept) else { return Ok(()) };
        self.journal.offer_credentials(tab, origin, credentials);
        self.engine.expect_challenge(tab).await?;
        self.engine.navigate(tab, &Navigation::Reload).await
    }

    /// A picture of the current tab's viewport, in that format or as PNG.
    pub async fn glance(&self, format: ImageFormat) -> Result<Vec<u8>> {
        const VIEWPORT: &str = "JSON.stringify({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight })";
        let tab = self.current();
        let viewport = crate::json::decode(&self.engine.evaluate(&tab.top(), World::Agent, VIEWPORT).await?)?;
        self.engine.capture(&tab, Capture { area: viewport, viewport, page_left: 0.0, format }).await
    }

    pub fn is_downloading(&self) -> bool {
        self.journal.read(|state| state.is_downloading())
    }

    /// The downloads that have been stored, and that no reply has reported yet.
    pub fn unreported_downloads(&self) -> Vec<StoredFile> {
        let stored = |download: &Download| match &download.state {
            DownloadState::Stored(stored) => stored.as_ref().clone().ok(),
            _ => None,
        };
        self.journal.read(|state| state.downloads.iter().filter_map(stored).collect())
    }

    /// Whether the current tab's process has died, while the browser runs on.
    pub fn has_page_crashed(&self) -> bool {
        self.journal.read_tab(&self.current(), |tab| tab.crashed.is_some()) == Some(true)
    }

    pub fn is_gone(&self) -> bool {
        self.journal.read(|state| state.gone)
    }

    /// Resolves when the browser's process has ended, for whatever reason.
    pub async fn gone(&self) {
        self.journal.wait_for(|state| state.gone).await;
    }
}
