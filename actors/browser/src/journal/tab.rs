//! The journal's record of one tab: its document, frames, dialog and histories.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use super::authentication::{self, Credentials};
use super::history::History;
use super::{ConsoleMessage, CookieHeader, Request};
use crate::model::{Dialog, Frame, FrameId, PageTool, TabId};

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
    pub(super) dialog: Option<Dialog>,
    pub(super) credentials: Option<Credentials>,
    /// When its process died, if it has had no document since.
    pub crashed: Option<Instant>,
    /// A navigation in it was stopped, which may have cut its document short.
    pub stopped: bool,
    /// It has cookies and storage of its own, which are not saved.
    pub isolated: bool,
    /// The origins of its frames that belong to the same site.
    pub frames: HashMap<FrameId, String>,
    /// The frames that are on their way to another document.
    pub leaving: HashMap<FrameId, Departure>,
    /// How many documents it has had.
    pub documents: u64,
    pub opened: Option<Instant>,
    /// The tab whose page opened this one, where the engine says.
    pub opener: Option<TabId>,
    /// When its document arrived.
    pub committed: Option<Instant>,
    /// When its document had been parsed.
    pub parsed: Option<Instant>,
    pub console: History<ConsoleMessage>,
    pub requests: History<Request>,
    pub cookie_headers: History<CookieHeader>,
    /// The tools that its documents have declared.
    pub page_tools: Vec<PageTool>,
}

/// A navigation that has been asked for or has begun, and whose document has not arrived yet.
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

impl Tab {
    /// Whether it shows the document at its URL, and not a crash or an error page.
    pub fn has_document(&self) -> bool {
        self.crashed.is_none() && self.failure.is_none()
    }

    pub fn is_leaving(&self, frame: &Frame) -> bool {
        self.leaving.contains_key(&frame.id)
    }

    /// Whether its document arrived at or after that time.
    pub fn committed_since(&self, time: Instant) -> bool {
        self.committed.is_some_and(|committed| committed >= time)
    }

    /// The requests of its document that started at or after that time, the newest first.
    pub fn requests_since(&self, time: Instant) -> impl Iterator<Item = &Request> {
        let newest_first = self.requests.numbered(false).rev().map(|(_, request)| request);
        newest_first.take_while(move |request| request.started >= time)
    }

    /// An engine that polls reports an open dialog again and again. It keeps its id until it has closed.
    pub fn set_dialog(&mut self, mut dialog: Option<Dialog>) {
        if let (Some(open), Some(reported)) = (&self.dialog, &mut dialog) {
            reported.id = open.id;
        }
        self.dialog = dialog;
    }

    pub fn forget_frame(&mut self, frame: &FrameId) {
        self.leaving.remove(frame);
        self.frames.remove(frame);
        self.page_tools.retain(|tool| tool.frame != *frame);
    }

    /// Records that the tab shows a new document, fetched by the request `loader`.
    pub fn commit(&mut self, url: String, loader: &str) {
        // The document's history begins with its own request. After redirects, the last such request has its status.
        let first = self.requests.numbered(false).find(|(_, request)| request.id.ends_with(loader));
        self.requests.earlier = match first {
            Some((number, _)) => number - 1,
            None => self.requests.total(),
        };
        let last = self.requests.entries.iter().rfind(|request| request.id.ends_with(loader));
        self.status = last.and_then(|request| request.status);
        self.failure = last.and_then(|request| request.failure.clone());
        self.dialog.take_if(|dialog| dialog.asks_for_password());
        let offered = self.credentials.take();
        if let Some(dialog) = last.and_then(|request| authentication::dialog_for(request, offered.as_ref())) {
            self.dialog = Some(dialog);
        }
        self.console.earlier = self.console.total();
        self.documents += 1;
        self.committed = Some(Instant::now());
        self.parsed = None;
        self.url = url;
        self.title.clear();
        self.frames.clear();
        self.page_tools.clear();
        self.leaving.clear();
        self.crashed = None;
    }
}
