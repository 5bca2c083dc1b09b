//! What a browser has reported so far: its tabs, and their navigations, dialogs, console and requests.
//!
//! An engine writes here as events arrive, and actions wait on conditions over it.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::engine::{Frame, FrameId, TabId};
use crate::view::{clip, inert};

/// Of a console message, a header or a request's address.
const LONGEST_ENTRY: usize = 10_000;
const MOST_INCIDENTS: usize = 100;

#[derive(Clone, Debug)]
pub struct Journal(watch::Sender<State>);

impl Journal {
    pub fn new(max_history: usize) -> Self {
        Self(watch::Sender::new(State { max_history, ..State::default() }))
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.0.borrow())
    }

    pub fn write<T: Default>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut result = T::default();
        self.0.send_modify(|state| result = change(state));
        result
    }

    pub fn write_tab(&self, id: &TabId, change: impl FnOnce(&mut Tab)) {
        self.write(|state| state.tab_mut(id).map(change));
    }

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

    /// Whether the condition came to hold in time.
    pub async fn wait_until(&self, deadline: Instant, holds: impl Fn(&State) -> bool) -> bool {
        timeout_at(deadline, self.wait(|state| holds(state).then_some(()))).await.is_ok()
    }
}

#[derive(Debug, Default)]
pub struct State {
    pub tabs: Vec<Tab>,
    /// What no reply has mentioned yet.
    pub incidents: Vec<Incident>,
    pub downloads: Vec<Download>,
    /// The origins whose storage may have changed since it was last recorded.
    pub visited: BTreeSet<String>,
    /// The browser's process or connection has ended.
    pub gone: bool,
    /// Entries that fell out of a history.
    pub dropped: u64,
    max_history: usize,
}

#[derive(Debug, Default)]
pub struct Tab {
    pub id: TabId,
    pub url: String,
    pub title: String,
    /// The HTTP status of its document.
    pub status: Option<u16>,
    /// Why its document is an error page.
    pub failure: Option<String>,
    /// The navigation that ended in that failure, for an engine that reports more of it afterwards.
    pub failed_load: Option<String>,
    pub dialog: Option<Dialog>,
    pub crashed: bool,
    /// It has cookies and storage of its own, which are not saved.
    pub isolated: bool,
    /// The origins of its frames that belong to the same site.
    pub frames: HashMap<FrameId, String>,
    /// The frames that are on their way to another document.
    pub leaving: HashMap<FrameId, Departure>,
    /// How many documents it has had.
    pub documents: u64,
    pub opened: Option<Instant>,
    /// When its document arrived.
    pub committed: Option<Instant>,
    pub console: History<ConsoleMessage>,
    pub requests: History<Request>,
}

#[derive(Clone, Debug)]
pub struct Departure {
    pub url: String,
    pub since: Instant,
    /// The engine's id of the navigation. One that a page has only asked for has none, and may come to nothing.
    pub id: Option<String>,
}

impl Departure {
    /// How long a navigation that a page asked for may take to begin.
    pub const TO_BEGIN: Duration = Duration::from_millis(500);

    pub fn new(url: String, id: Option<String>) -> Self {
        Self { url, since: Instant::now(), id }
    }
}

#[derive(Clone, Debug)]
pub struct Dialog {
    /// alert, confirm, prompt, beforeunload, or empty where the engine does not say.
    pub kind: String,
    pub message: String,
    pub default_text: String,
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.kind.as_str() {
            "beforeunload" => f.write_str("a dialog that asks whether to leave it"),
            "" => write!(f, "a dialog, {:?}", clip(&inert(&self.message), 1000)),
            kind => write!(f, "a dialog ({kind}), {:?}", clip(&inert(&self.message), 1000)),
        }
    }
}

/// Console levels, the most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
    Info,
    Debug,
}

#[derive(Clone, Debug)]
pub struct ConsoleMessage {
    /// The console's method, or "exception".
    pub kind: String,
    pub text: String,
    pub source: Option<String>,
}

impl ConsoleMessage {
    /// Joins a console call's arguments, filling in the `%s` and the like of the first.
    pub fn format(mut arguments: impl Iterator<Item = String>) -> String {
        let template = arguments.next().unwrap_or_default();
        let mut pieces = template.split('%');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']).then(|| arguments.next()).flatten() {
                Some(_style) if piece.starts_with('c') => text.push_str(&piece[1..]),
                Some(argument) => text.extend([&argument, &piece[1..]]),
                None => text.extend(["%", piece]),
            }
        }
        arguments.fold(text, |text, argument| text + " " + &argument)
    }

    pub fn level(&self) -> Level {
        match self.kind.as_str() {
            "error" | "assert" | "exception" => Level::Error,
            "warning" => Level::Warning,
            "debug" | "trace" => Level::Debug,
            _ => Level::Info,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Document,
    /// Made by `fetch`, `XMLHttpRequest` or a beacon.
    Data,
    /// A script or style sheet, which can change what the page shows.
    Code,
    /// Images, fonts and the like.
    Other,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// What the engine needs to find it again.
    pub id: String,
    pub method: String,
    pub url: String,
    pub resource: Resource,
    pub started: Instant,
    pub took: Option<Duration>,
    pub status: Option<u16>,
    pub failure: Option<String>,
    pub request_headers: Vec<(String, String)>,
    pub response_headers: Vec<(String, String)>,
}

impl Request {
    pub fn new(id: String, method: String, url: &str, resource: Resource, headers: Vec<(String, String)>) -> Self {
        Self {
            id,
            method,
            url: clip(url, LONGEST_ENTRY).into_owned(),
            resource,
            started: Instant::now(),
            took: None,
            status: None,
            failure: None,
            request_headers: headers,
            response_headers: Vec::new(),
        }
    }
}

#[derive(Debug)]
pub struct Download {
    pub id: String,
    pub name: String,
    pub started: Instant,
    pub state: DownloadState,
}

impl Download {
    pub fn new(id: String, name: String) -> Self {
        Self { id, name, started: Instant::now(), state: DownloadState::Running }
    }
}

#[derive(Debug)]
pub enum DownloadState {
    Running,
    Done(PathBuf),
    Failed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Incident {
    ConsoleError(String),
    RequestFailed { method: String, url: String, outcome: String },
    TabOpened(TabId),
}

/// The latest entries, each with a number that stays its own.
#[derive(Debug)]
pub struct History<T> {
    entries: VecDeque<T>,
    /// How many fell out at the front.
    pub dropped: usize,
    /// How many came before the current document.
    earlier: usize,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), dropped: 0, earlier: 0 }
    }
}

impl<T> History<T> {
    /// Says how many entries that pushed out.
    fn push(&mut self, entry: T, most: usize) -> u64 {
        self.entries.push_back(entry);
        let full = self.entries.len() > most;
        if full {
            self.entries.pop_front();
            self.dropped += 1;
        }
        full.into()
    }

    /// Entries with their numbers, from 1: all of them, or those of the current document.
    pub fn numbered(&self, all: bool) -> impl DoubleEndedIterator<Item = (usize, &T)> {
        let entries = self.entries.iter().enumerate().map(|(index, entry)| (self.dropped + index + 1, entry));
        entries.filter(move |(number, _)| all || *number > self.earlier)
    }

    /// How many entries of that span are no longer kept.
    pub fn lost(&self, all: bool) -> usize {
        self.dropped.saturating_sub(if all { 0 } else { self.earlier })
    }
}

impl Tab {
    pub fn forget_frame(&mut self, frame: &FrameId) {
        self.leaving.remove(frame);
        self.frames.remove(frame);
    }

    /// Records that the tab shows a new document, fetched by the request `loader`.
    pub fn commit(&mut self, url: String, loader: &str) {
        let own = self.requests.numbered(false).find(|(_, request)| request.id.ends_with(loader));
        self.requests.earlier =
            own.map_or(self.requests.dropped + self.requests.entries.len(), |(number, _)| number - 1);
        let last = self.requests.entries.iter().rfind(|request| request.id.ends_with(loader));
        (self.status, self.failure) = last.map_or((None, None), |request| (request.status, request.failure.clone()));
        self.console.earlier = self.console.dropped + self.console.entries.len();
        self.documents += 1;
        self.committed = Some(Instant::now());
        self.url = url;
        self.title.clear();
        self.frames.clear();
        self.leaving.clear();
        self.crashed = false;
    }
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
            self.report(Incident::TabOpened(id.clone()));
            self.tabs.push(Tab { id, url, isolated, opened: Some(Instant::now()), ..Tab::default() });
        }
    }

    pub fn remove_tab(&mut self, id: &TabId) {
        self.tabs.retain(|tab| tab.id != *id);
    }

    /// Records that a frame shows this address. Another site's frame has storage apart, which cannot be restored.
    pub fn visit(&mut self, Frame { tab, id }: &Frame, url: &str) {
        let site = |url: &str| Some(url::Url::parse(url).ok()?.host_str()?.rsplit('.').take(2).collect::<String>());
        let Some(tab) = self.tab_mut(tab).filter(|tab| !tab.isolated) else { return };
        tab.frames.remove(id);
        let is_top = id.0 == tab.id.0;
        if let Some(origin) = crate::address::origin_of(url).filter(|_| is_top || site(&tab.url) == site(url)) {
            tab.frames.extend((!is_top).then(|| (id.clone(), origin.clone())));
            self.visited.insert(origin);
        }
    }

    /// Any open dialog, with its tab. One in a related tab stops this one's scripts too.
    pub fn dialog(&self) -> Option<(&TabId, &Dialog)> {
        self.tabs.iter().find_map(|tab| Some((&tab.id, tab.dialog.as_ref()?)))
    }

    fn report(&mut self, incident: Incident) {
        if self.incidents.len() < MOST_INCIDENTS && !self.incidents.contains(&incident) {
            self.incidents.push(incident);
        }
    }

    pub fn log(&mut self, tab: &TabId, mut message: ConsoleMessage) {
        message.text = clip(&message.text, LONGEST_ENTRY).into_owned();
        if message.level() == Level::Error {
            self.report(Incident::ConsoleError(message.text.clone()));
        }
        let most = self.max_history;
        if let Some(tab) = self.tab_mut(tab) {
            let dropped = tab.console.push(message, most);
            self.dropped += dropped;
        }
    }

    pub fn start_request(&mut self, tab: &TabId, request: Request) {
        let most = self.max_history;
        if let Some(tab) = self.tab_mut(tab).filter(|_| !request.url.starts_with("data:")) {
            let dropped = tab.requests.push(request, most);
            self.dropped += dropped;
        }
    }

    fn request_mut(&mut self, tab: &TabId, id: &str) -> Option<&mut Request> {
        self.tab_mut(tab)?.requests.entries.iter_mut().rfind(|request| request.id == id)
    }

    pub fn answer_request(&mut self, tab: &TabId, id: &str, status: u16, headers: Vec<(String, String)>) {
        let Some(request) = self.request_mut(tab, id) else { return };
        request.status = Some(status);
        request.response_headers = headers;
        if status >= 400 {
            self.report_failure(tab, id, status.to_string());
        }
    }

    /// `failure` is the reason, and whether the page or the browser called the request off.
    pub fn end_request(&mut self, tab: &TabId, id: &str, failure: Option<(String, bool)>) {
        let Some(request) = self.request_mut(tab, id) else { return };
        request.took = Some(request.started.elapsed());
        let Some((reason, cancelled)) = failure else { return };
        let unanswered = request.status.is_none();
        if unanswered || !cancelled {
            request.failure = Some(reason.clone());
        }
        if unanswered && !cancelled {
            self.report_failure(tab, id, reason);
        }
    }

    fn report_failure(&mut self, tab: &TabId, id: &str, outcome: String) {
        // The browser asks for an icon by itself.
        if let Some(request) = self.request_mut(tab, id).filter(|request| !request.url.ends_with("/favicon.ico")) {
            let (method, url) = (request.method.clone(), request.url.clone());
            self.report(Incident::RequestFailed { method, url, outcome });
        }
    }

    pub fn end_download(&mut self, id: &str, state: DownloadState) {
        if let Some(download) = self.downloads.iter_mut().find(|download| download.id == id) {
            download.state = state;
        }
    }
}
