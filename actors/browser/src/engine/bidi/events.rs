//! Keeps track of Firefox's browsing contexts, and writes their events into the journal.
//!
//! A browsing context is BiDi's name for a tab or a frame. While one is on its way to another document, the journal
//! holds a [`Departure`] for it. `navigationStarted` adds that, and it ends with a commit, a failure, a move within the
//! document, or a download. A 204 and a failed load show only in network events, so the module `network` ends those.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::Deserialize;
use tokio::time::Instant;

use super::console;
use crate::address::origin_of;
use crate::engine::rpc::{Event, Rpc};
use crate::error::Result;
use crate::journal::{Departure, DownloadState, JournalWriter};
use crate::model::Dialog;
use crate::model::{Frame, FrameId, TabId};
use crate::network::routes::Overrides;

pub struct Contexts {
    pub rpc: Rpc,
    pub journal: JournalWriter,
    pub overrides: Overrides,
    /// The id of the intercept that serves the routes. Any other intercept of requests is a hidden tab's.
    pub route_intercept: Option<String>,
    /// The navigations that became downloads and whose requests have not ended. No error page follows their failure.
    pub download_navigations: HashSet<String>,
    /// The tab of each browsing context that the journal is to hear of.
    tabs: HashMap<FrameId, TabId>,
    /// The context in which each tab's open dialog lives.
    dialog_frames: HashMap<TabId, FrameId>,
    /// The tabs whose dialog we have answered, and whose `userPromptClosed` is yet to come.
    answered_dialogs: HashSet<TabId>,
}

/// The fields that we use of all `browsingContext` events. Each event has only some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContextEvent {
    context: FrameId,
    parent: Option<FrameId>,
    original_opener: Option<FrameId>,
    user_context: Option<String>,
    #[serde(default)]
    url: String,
    navigation: Option<String>,
    r#type: Option<String>,
    message: Option<String>,
    default_value: Option<String>,
    suggested_filename: Option<String>,
    filepath: Option<PathBuf>,
}

impl ContextEvent {
    /// BiDi gives a download no id, so it goes by its navigation, or by its address if it had none.
    fn download_id(&self) -> String {
        self.navigation.clone().unwrap_or_else(|| self.url.clone())
    }
}

impl Contexts {
    pub fn new(rpc: Rpc, journal: JournalWriter) -> Self {
        Self {
            rpc,
            journal,
            overrides: Overrides::default(),
            route_intercept: None,
            download_navigations: HashSet::new(),
            tabs: HashMap::new(),
            dialog_frames: HashMap::new(),
            answered_dialogs: HashSet::new(),
        }
    }

    pub fn add_tab(&mut self, tab: &TabId, url: String, isolated: bool) {
        self.tabs.insert(tab.top().id, tab.clone());
        self.journal.write(|state| state.add_tab(tab.clone(), url, isolated));
    }

    /// Returns `None` for a context that the journal is not to hear of.
    pub fn frame(&self, context: &FrameId) -> Option<Frame> {
        let tab = self.tabs.get(context)?;
        Some(Frame { tab: tab.clone(), id: context.clone() })
    }

    /// Notes that the tab's dialog is about to be answered, and returns the context in which it lives.
    pub fn begin_dialog_answer(&mut self, tab: &TabId) -> FrameId {
        self.answered_dialogs.insert(tab.clone());
        self.dialog_frames.remove(tab).unwrap_or(tab.top().id)
    }

    pub fn handle_event(&mut self, event: &Event) -> Result<()> {
        match event.method.split_once('.') {
            Some(("browsingContext", "contextCreated")) => self.context_created(event.params()?),
            Some(("browsingContext", name)) => self.handle_context_event(name, event.params()?),
            Some(("network", name)) => self.handle_network_event(name, event.params()?),
            Some(("log", _)) => self.log(event.params()?),
            _ => {}
        }
        Ok(())
    }

    fn log(&self, entry: console::LogEntry) {
        if let Some(frame) = entry.context().and_then(|context| self.frame(context)) {
            self.journal.write(|state| state.log(&frame.tab, entry.into_message()));
        }
    }

    /// Lists a new frame or popup. A tab that no page opened is ours, and `open_tab` lists it unless it is hidden.
    fn context_created(&mut self, event: ContextEvent) {
        if let Some(parent) = &event.parent {
            if let Some(parent) = self.frame(parent) {
                self.tabs.insert(event.context, parent.tab);
            }
        } else if let Some(opener) = &event.original_opener {
            let isolated = event.user_context.is_some_and(|name| name != "default");
            let tab = TabId(event.context.0);
            self.add_tab(&tab, event.url, isolated);
            let opener = self.frame(opener).map(|frame| frame.tab);
            self.journal.write(|state| state.set_opener(&tab, opener));
        }
    }

    fn handle_context_event(&mut self, name: &str, event: ContextEvent) {
        let Some(frame) = self.frame(&event.context) else { return };
        match name {
            "contextDestroyed" => self.context_destroyed(&frame),
            "navigationStarted" => self.navigation_started(&frame, event),
            "navigationCommitted" => self.navigation_committed(&frame, event),
            "navigationFailed" | "navigationAborted" => self.navigation_ended(&frame, event),
            "domContentLoaded" => {
                if frame.is_top() {
                    self.journal.write_tab(&frame.tab, |tab| tab.parsed = Some(Instant::now()));
                }
                self.navigation_ended(&frame, event);
            }
            "fragmentNavigated" | "historyUpdated" => self.moved_within_document(&frame, event),
            "userPromptOpened" => self.dialog_opened(&frame, event),
            "userPromptClosed" => self.dialog_closed(&frame.tab),
            "downloadWillBegin" => self.download_began(&frame, event),
            "downloadEnd" => self.download_ended(event),
            _ => {}
        }
    }

    fn context_destroyed(&mut self, frame: &Frame) {
        if frame.is_top() {
            self.tabs.retain(|_, tab| *tab != frame.tab);
            self.journal.write(|state| state.remove_tab(&frame.tab));
        } else {
            self.tabs.remove(&frame.id);
            self.journal.write_tab(&frame.tab, |tab| tab.forget_frame(&frame.id));
        }
    }

    fn navigation_started(&self, frame: &Frame, event: ContextEvent) {
        self.journal.write_tab(&frame.tab, |tab| {
            tab.leaving.insert(frame.id.clone(), Departure::new(event.url, event.navigation));
        });
    }

    fn navigation_committed(&self, frame: &Frame, event: ContextEvent) {
        self.journal.write(|state| state.visit(frame, &event.url));
        self.journal.write_tab(&frame.tab, |tab| {
            // An error page was committed already, when its request failed.
            let is_error_page = event.url.starts_with("about:neterror") || tab.failed_load == event.navigation;
            if frame.is_top() && !is_error_page {
                tab.commit(event.url, event.navigation.as_deref().unwrap_or_default());
            } else {
                tab.leaving.remove(&frame.id);
            }
        });
    }

    fn navigation_ended(&self, frame: &Frame, event: ContextEvent) {
        if event.navigation.is_some() {
            self.journal
                .write_tab(&frame.tab, |tab| tab.leaving.retain(|_, departure| departure.id != event.navigation));
        }
    }

    fn moved_within_document(&self, frame: &Frame, event: ContextEvent) {
        self.journal.write_tab(&frame.tab, |tab| {
            // A page can call `pushState` while its next document loads, and that load goes on.
            let departure = tab.leaving.get(&frame.id);
            let is_loading =
                departure.is_some_and(|departure| departure.id.is_some() && departure.id != event.navigation);
            if !is_loading {
                tab.leaving.remove(&frame.id);
            }
            if frame.is_top() {
                tab.url = event.url;
            }
        });
    }

    fn dialog_opened(&mut self, frame: &Frame, event: ContextEvent) {
        self.dialog_frames.insert(frame.tab.clone(), frame.id.clone());
        let mut dialog = Dialog::new(
            event.r#type.unwrap_or_default(),
            event.message.unwrap_or_default(),
            event.default_value.unwrap_or_default(),
        );
        self.journal.write_tab(&frame.tab, |tab| {
            dialog.origin = if frame.is_top() { origin_of(&tab.url) } else { tab.frames.get(&frame.id).cloned() };
            tab.set_dialog(Some(dialog));
        });
    }

    /// The end of a dialog that we answered is ignored, since it can be reported after the next dialog has opened.
    fn dialog_closed(&mut self, tab: &TabId) {
        let was_answered = self.answered_dialogs.remove(tab);
        if !was_answered {
            self.journal.write_tab(tab, |tab| tab.set_dialog(None));
        }
    }

    fn download_began(&mut self, frame: &Frame, event: ContextEvent) {
        let id = event.download_id();
        if let Some(navigation) = event.navigation {
            self.download_navigations.insert(navigation);
        }
        let name = event.suggested_filename.unwrap_or_default();
        self.journal.write(|state| state.begin_download(id, &name));
        self.journal.write_tab(&frame.tab, |tab| {
            tab.leaving.remove(&frame.id);
        });
    }

    fn download_ended(&self, event: ContextEvent) {
        let id = event.download_id();
        let ending = event.filepath.map_or(DownloadState::Failed, DownloadState::Done);
        self.journal.write(|state| state.end_download(&id, ending));
    }
}
