//! The changes that code outside the engines may make to a journal.

use std::path::Path;

use tokio::time::Instant;

use super::{Departure, Download, DownloadState, Journal, Tab};
use crate::address::origin_of;
use crate::error::Result;
use crate::files::StoredFile;
use crate::model::{Frame, Passkey, TabId};

impl Journal {
    /// Forgets what happened before the session had the browser.
    pub fn forget_the_start(&self) {
        self.change(|state| {
            state.incidents.clear();
            state.connections.clear_failures();
            for tab in &mut state.tabs {
                tab.console.clear();
                tab.requests.clear();
            }
        });
    }

    /// Call this before answering the dialog, since the next one may open before this one's end is reported.
    pub fn forget_dialog(&self, tab: &TabId) {
        self.change_tab(tab, |tab| tab.set_dialog(None));
    }

    pub fn set_passkeys(&self, passkeys: Vec<Passkey>) {
        self.change(|state| state.passkeys = passkeys);
    }

    pub fn note_title(&self, tab: &TabId, title: String) {
        self.change_tab(tab, |tab| tab.title = title);
    }

    /// Records what the document says of itself. An error page has its own address, so the tab keeps the failed one.
    pub fn note_document(&self, tab: &TabId, title: &str, url: &str) {
        self.change_tab(tab, |tab| {
            tab.title = title.to_owned();
            if tab.failure.is_none() {
                tab.url = url.to_owned();
            }
        });
    }

    /// Records that the frame is about to navigate, although the engine has not said so yet.
    pub fn expect_navigation(&self, frame: &Frame) {
        self.change_tab(&frame.tab, |tab| {
            tab.leaving.entry(frame.id.clone()).or_insert_with(|| Departure::new(tab.url.clone(), None));
        });
    }

    /// Gives a navigation that a dialog has held up its whole time again.
    pub fn resume_navigation(&self, frame: &Frame) {
        self.expect_navigation(frame);
        self.change_tab(&frame.tab, |tab| {
            if let Some(departure) = tab.leaving.get_mut(&frame.id) {
                departure.since = Instant::now();
            }
        });
    }

    pub fn forget_navigation(&self, frame: &Frame) {
        self.change_tab(&frame.tab, |tab| {
            tab.leaving.remove(&frame.id);
        });
    }

    pub fn forget_navigations(&self, tab: &TabId) {
        self.change_tab(tab, |tab| tab.leaving.clear());
    }

    /// Forgets the navigations that were asked for and have not begun.
    pub fn forget_expected_navigations(&self, tab: &TabId) {
        self.change_tab(tab, |tab| tab.leaving.retain(|_, departure| departure.id.is_some()));
    }

    /// Records that the tab's loading is being stopped.
    pub fn note_stopped(&self, tab: &TabId) {
        self.change_tab(tab, |tab| {
            tab.leaving.clear();
            tab.stopped = true;
        });
    }

    pub fn forget_stopped(&self, tab: &TabId) {
        self.change_tab(tab, |tab| tab.stopped = false);
    }

    /// Takes `opener` to have opened the tab, unless the engine has said which tab did.
    pub fn assume_opener(&self, tab: &TabId, opener: TabId) {
        self.change_tab(tab, |tab| {
            tab.opener.get_or_insert(opener);
        });
    }

    pub fn note_refused_tab(&self) {
        self.change(|state| state.refused_tabs = true);
    }

    /// Whether a tab was one too many since this was last asked.
    pub fn take_refused_tabs(&self) -> bool {
        self.change(|state| std::mem::take(&mut state.refused_tabs))
    }

    pub fn clear_consoles(&self) {
        self.change(|state| state.tabs.iter_mut().for_each(|tab| tab.console.clear()));
    }

    /// How many console messages and requests have fallen out of their histories since this was last asked.
    pub fn take_dropped_count(&self) -> u64 {
        self.change(|state| std::mem::take(&mut state.dropped))
    }

    /// Records which processes hold storage, and says whether an earlier one has died. The browser then counts as gone.
    pub fn note_storage_processes(&self, present: Vec<u32>) -> bool {
        self.change(|state| {
            let has_lost_one = !state.gone && state.storage_processes.iter().any(|known| !present.contains(known));
            state.gone |= has_lost_one;
            state.storage_processes = present;
            has_lost_one
        })
    }

    /// Records that an origin's storage has been read for the last time, unless a tab shows that origin again.
    pub fn forget_visit(&self, origin: &str) {
        self.change(|state| {
            let shows_it = |tab: &Tab| tab.has_document() && origin_of(&tab.url).as_deref() == Some(origin);
            if !state.tabs.iter().any(shows_it) {
                state.visited.remove(origin);
            }
        });
    }

    pub fn stop_downloads(&self) {
        self.change(|state| {
            for download in state.downloads.iter_mut().filter(|download| download.is_running()) {
                download.state = DownloadState::Stopped;
            }
        });
    }

    /// Records what came of storing the finished download at `path`.
    pub fn note_stored(&self, path: &Path, stored: Result<StoredFile>) {
        self.change(|state| {
            if let Some(download) = state.downloads.iter_mut().find(|download| download.lies_at(path)) {
                download.state = DownloadState::Stored(stored.into());
            }
        });
    }

    pub fn take_ended_downloads(&self) -> Vec<Download> {
        let has_ended = |download: &mut Download| !download.is_running() && !download.awaits_storing();
        self.change(|state| state.downloads.extract_if(.., has_ended).collect())
    }

    /// Whether a download was one too many since this was last asked.
    pub fn take_refused_downloads(&self) -> bool {
        self.change(|state| std::mem::take(&mut state.refused_downloads))
    }
}
