//! Starts navigations, and follows each frame's way from one document to the next.
//!
//! While a frame is on its way, the journal holds a [`Departure`] for it, and actions wait until that is gone:
//!
//! 1. [`requested`]: the page has asked for a navigation. The departure has no id, since it may come to nothing.
//! 2. [`started`]: the browser has begun. If a new document is to be loaded, the departure gets the loader's id.
//! 3. [`committed`] or [`moved_within_document`] ends the departure. So does an aborted request, in the module
//!    `network`, and a download, in `downloads`.

use chromiumoxide::cdp::browser_protocol::page;
use serde::Deserialize;

use super::session::Session;
use super::targets::Target;
use crate::error::{Error, Result};
use crate::journal::Departure;
use crate::model::{Frame, FrameId};

/// Chromium's error for a request that was called off, and for a navigation that ends in a download or a 204.
pub const ABORTED: &str = "net::ERR_ABORTED";
/// The full browser's error for a server that asks for a password. An error page follows, and with it our dialog.
const NEEDS_PASSWORD: &str = "net::ERR_INVALID_AUTH_CREDENTIALS";

pub async fn go_to(session: &Session, url: &str) -> Result<()> {
    let reason = match session.query::<page::NavigateReturns, _>(page::NavigateParams::new(url)).await {
        Ok(reply) => match reply.error_text {
            Some(reason) if reason != ABORTED && reason != NEEDS_PASSWORD => reason,
            // An aborted navigation leaves the page as it was, which is no failure.
            _ => return Ok(()),
        },
        Err(Error::Protocol(reason)) => reason,
        Err(error) => return Err(error),
    };
    Err(Error::navigation(url, reason))
}

/// Goes so many entries forward in the tab's history, or back if `delta` is negative.
pub async fn traverse_history(session: &Session, delta: isize) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct History {
        current_index: usize,
        entries: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        id: i64,
    }
    let history: History = session.query(page::GetNavigationHistoryParams::default()).await?;
    let index = history.current_index.checked_add_signed(delta).ok_or(Error::NoHistory)?;
    let entry = history.entries.get(index).ok_or(Error::NoHistory)?;
    session.execute(page::NavigateToHistoryEntryParams::new(entry.id)).await
}

/// The fields that we use of the events which name their frame by `frameId`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameEvent {
    frame_id: FrameId,
    #[serde(default)]
    url: String,
    loader_id: Option<String>,
    disposition: Option<String>,
    navigation_type: Option<String>,
}

pub fn requested(target: &Target, event: FrameEvent) {
    let is_in_this_tab = event.disposition.as_deref() == Some("currentTab");
    if is_in_this_tab && !event.url.starts_with("javascript:") {
        depart(target, event.frame_id, Departure::new(event.url, None));
    }
}

pub fn started(target: &Target, event: FrameEvent) {
    let keeps_document = matches!(event.navigation_type.as_deref(), Some("sameDocument" | "historySameDocument"));
    let loader = if keeps_document { None } else { event.loader_id };
    depart(target, event.frame_id, Departure::new(event.url, loader));
}

fn depart(target: &Target, frame: FrameId, departure: Departure) {
    target.tenant.journal.write_tab(&target.tab, |tab| {
        tab.leaving.insert(frame, departure);
    });
}

pub fn moved_within_document(target: &Target, event: FrameEvent) {
    target.tenant.journal.write_tab(&target.tab, |tab| {
        // A page can call `pushState` while its next document loads, and that load goes on.
        let is_loading = tab.leaving.get(&event.frame_id).is_some_and(|departure| departure.id.is_some());
        if !is_loading {
            tab.leaving.remove(&event.frame_id);
        }
        if event.frame_id == tab.id.top().id {
            tab.url = event.url;
        }
    });
}

pub fn frame_detached(target: &Target, event: FrameEvent) {
    target.tenant.journal.write_tab(&target.tab, |tab| tab.forget_frame(&event.frame_id));
}

#[derive(Deserialize)]
pub struct FrameNavigated {
    frame: Document,
}

impl FrameNavigated {
    pub fn is_blank(&self) -> bool {
        matches!(self.frame.url.as_str(), "" | ":" | "about:blank")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    id: FrameId,
    loader_id: String,
    url: String,
    #[serde(default)]
    url_fragment: String,
    /// The address that failed to load, if the document is an error page.
    unreachable_url: Option<String>,
}

pub fn committed(target: &Target, event: FrameNavigated) {
    let journal = &target.tenant.journal;
    let document = event.frame;
    let frame = Frame { tab: target.tab.clone(), id: document.id };
    journal.write(|state| state.visit(&frame, &document.url));
    journal.write_tab(&frame.tab, |tab| {
        if !frame.is_top() {
            tab.leaving.remove(&frame.id);
            tab.page_tools.retain(|tool| tool.frame != frame.id);
        } else if let Some(url) = document.unreachable_url {
            // The commit takes the reason from the document's request, if that is known.
            tab.commit(url, &document.loader_id);
            tab.failure.get_or_insert_with(|| "the browser shows an error page".into());
        } else {
            tab.commit(document.url + &document.url_fragment, &document.loader_id);
            tab.failure = None;
        }
    });
}
