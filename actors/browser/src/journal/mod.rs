//! What a browser has reported so far: its tabs, and their navigations, dialogs, console and requests.
//!
//! An engine writes here as events arrive, and actions wait on conditions over it.

mod authentication;
mod downloads;
mod entries;
mod events;
mod history;
mod person;
mod requests;
mod stack;
mod tab;
mod updates;

use std::collections::{BTreeSet, VecDeque};

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

pub use self::downloads::*;
pub use self::entries::*;
use self::events::Listener;
pub use self::events::{BrowserEvent, Incident, Problem, ProblemKind};
pub use self::person::Place;
pub use self::tab::{Departure, Tab};
use crate::address::{OUTSIDE_WORKSPACE, is_same_site, origin_of};
use crate::model::{Dialog, Frame, Passkey, TabId};
use crate::network::ConnectionLog;
use crate::text::clip;

/// Once this many origins have been visited, a further one is recorded only while it is open.
const MOST_VISITED: usize = 1000;
const MOST_CLOSED_POPUPS: usize = 16;

#[derive(Clone, Debug)]
pub struct Journal(watch::Sender<State>);

impl Journal {
    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.0.borrow())
    }

    /// Reads one tab's record. There is none once the tab has closed.
    pub fn read_tab<T>(&self, id: &TabId, look: impl FnOnce(&Tab) -> T) -> Option<T> {
        self.read(|state| state.tab(id).map(look))
    }

    fn change<T: Default>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = T::default();
        self.0.send_modify(|state| result = change(state));
        result
    }

    fn change_tab(&self, id: &TabId, change: impl FnOnce(&mut Tab)) {
        self.change(|state| state.tab_mut(id).map(change));
    }

    /// Waits until `found` finds something in the journal.
    pub async fn wait<T>(&self, mut found: impl FnMut(&State) -> Option<T>) -> T {
        let mut changes = self.0.subscribe();
        loop {
            if let Some(value) = found(&changes.borrow_and_update()) {
                return value;
            }
            // `self` is a sender, so the channel stays open.
            let _ = changes.changed().await;
        }
    }

    pub async fn wait_for(&self, holds: impl Fn(&State) -> bool) {
        self.wait(|state| holds(state).then_some(())).await;
    }

    /// Says whether the condition came to hold in time.
    pub async fn wait_until(&self, deadline: Instant, holds: impl Fn(&State) -> bool) -> bool {
        timeout_at(deadline, self.wait_for(holds)).await.is_ok()
    }
}

/// An engine's end of a journal, which can change any of it. Other code has only the methods in `updates.rs`.
#[derive(Clone, Debug)]
pub struct JournalWriter(Journal);

impl JournalWriter {
    pub fn new(max_history: usize) -> Self {
        Self(Journal(watch::Sender::new(State { max_history, ..State::default() })))
    }

    pub fn write<T: Default>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        self.0.change(change)
    }

    pub fn write_tab(&self, id: &TabId, change: impl FnOnce(&mut Tab)) {
        self.0.change_tab(id, change);
    }
}

impl std::ops::Deref for JournalWriter {
    type Target = Journal;

    fn deref(&self) -> &Journal {
        &self.0
    }
}

#[derive(Debug, Default)]
pub struct State {
    pub tabs: Vec<Tab>,
    incidents: Vec<Incident>,
    pub downloads: Vec<Download>,
    /// A download or a tab was one too many, and no reply has said so yet.
    refused_downloads: bool,
    refused_tabs: bool,
    /// The processes, besides the main one, in which the browser holds cookies and storage.
    pub storage_processes: Vec<u32>,
    /// The origins whose storage may have changed since it was last recorded.
    pub visited: BTreeSet<String>,
    /// The session's passkeys. They are kept even if this browser does not use them.
    pub passkeys: Vec<Passkey>,
    /// The browser's process or connection has ended.
    pub gone: bool,
    /// Entries that fell out of a history.
    dropped: u64,
    /// How the browser's connections through the gate ended.
    pub connections: ConnectionLog,
    listeners: Vec<Listener>,
    latest_answers: authentication::LatestAnswers,
    person: Option<person::PersonTurn>,
    /// When the browser was last handed back by a person who had acted in it.
    changed_by_person: Option<Instant>,
    /// A person has left another tab or address in front, and no action has run since.
    was_moved_by_person: bool,
    /// The popups that closed last, each with its opener. The newest is the first.
    closed_popups: VecDeque<(TabId, TabId)>,
    max_history: usize,
}

impl State {
    pub fn tab(&self, id: &TabId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == *id)
    }

    pub fn tab_mut(&mut self, id: &TabId) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == *id)
    }

    pub fn add_tab(&mut self, id: TabId, url: String, isolated: bool) {
        if self.tab(&id).is_none() {
            self.emit(BrowserEvent::TabOpened(&id));
            self.tabs.push(Tab { id, url, isolated, opened: Some(Instant::now()), ..Tab::default() });
        }
    }

    pub fn set_opener(&mut self, id: &TabId, opener: Option<TabId>) {
        if let Some(tab) = self.tab_mut(id) {
            tab.opener = opener;
        }
    }

    /// The tab with this id or, if that has closed, the one that takes its place: the nearest of its openers that is
    /// still open, or else the last tab.
    pub fn tab_or_successor(&self, id: &TabId) -> Option<&Tab> {
        let opener_of = |closed: &TabId| {
            let (_, opener) = self.closed_popups.iter().find(|(popup, _)| popup == closed)?;
            Some(opener.clone())
        };
        let mut candidates = std::iter::successors(Some(id.clone()), opener_of).take(MOST_CLOSED_POPUPS);
        candidates.find_map(|candidate| self.tab(&candidate)).or(self.tabs.last())
    }

    pub fn remove_tab(&mut self, id: &TabId) {
        if let Some(opener) = self.tab(id).and_then(|tab| tab.opener.clone()) {
            self.closed_popups.push_front((id.clone(), opener));
            self.closed_popups.truncate(MOST_CLOSED_POPUPS);
        }
        self.tabs.retain(|tab| tab.id != *id);
        self.incidents.retain(|incident| !matches!(incident, Incident::TabOpened(opened) if opened == id));
    }

    /// Records that a frame shows this address. A frame of another site is skipped, because its storage is
    /// partitioned and cannot be restored.
    pub fn visit(&mut self, Frame { tab, id }: &Frame, url: &str) {
        let is_full = self.visited.len() >= MOST_VISITED;
        let Some(tab) = self.tab_mut(tab).filter(|tab| !tab.isolated) else { return };
        tab.frames.remove(id);
        let Some(origin) = origin_of(url) else { return };
        let is_subframe = id.0 != tab.id.0;
        if is_subframe {
            if !is_same_site(&tab.url, url) {
                return;
            }
            tab.frames.insert(id.clone(), origin.clone());
        }
        if !is_full {
            self.visited.insert(origin);
        }
    }

    /// Finds an open dialog in any tab, since a dialog also stops the scripts of related tabs.
    pub fn dialog(&self) -> Option<(&TabId, &Dialog)> {
        self.tabs.iter().find_map(|tab| Some((&tab.id, tab.dialog.as_ref()?)))
    }

    pub fn open_dialog(&self) -> Option<(TabId, Dialog)> {
        self.dialog().map(|(tab, dialog)| (tab.clone(), dialog.clone()))
    }

    /// The true reason for a failure, where the browser knows only that the gate gave it no connection.
    pub fn explain(&self, url: &str, reason: String) -> String {
        if url.starts_with("file:") && reason.contains("BLOCKED_BY_CLIENT") {
            return OUTSIDE_WORKSPACE.into();
        }
        self.connections.explain(url, reason)
    }

    pub fn log(&mut self, tab: &TabId, mut message: ConsoleMessage) {
        if self.is_with_person() {
            return;
        }
        message.text = clip(&message.text, LONGEST_ENTRY).into_owned();
        message.source = message.source.map(|source| clip(&source, LONGEST_ENTRY).into_owned());
        message.arguments.take_if(|arguments| arguments.len() > LONGEST_ARGUMENTS);
        message.limit_stack();
        self.emit(BrowserEvent::Console(&message));
        let limit = self.max_history;
        if let Some(tab) = self.tab_mut(tab) {
            let dropped = tab.console.push(message, limit);
            self.dropped += dropped;
        }
    }
}
