//! Follows a tab's navigations by polling, since classic WebDriver has no events.
//!
//! Each poll compares two addresses. The driver's runs ahead to the next page as soon as a load begins, while the
//! document's changes only when that page has arrived. Each document is also marked with an id, which shows a new
//! document even at the same address.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::session::{POLL_INTERVAL, Session};
use crate::error::{Error, Result};
use crate::journal::Departure;
use crate::model::TabId;
use crate::text::inert;

/// How long to wait for a new document after `beforeunload`, which is the only sign of a load of the same address.
const SAME_ADDRESS_TIMEOUT: Duration = Duration::from_secs(3);

/// What a document tells of itself.
struct Document {
    id: String,
    url: String,
    /// It has had a `beforeunload` event since it was last asked.
    is_unloading: bool,
    /// Its text, if its address is `about:blank`.
    blank_page_text: String,
}

impl Document {
    /// Reads the value of [`document_script`].
    fn parse(text: &str) -> Option<Self> {
        let mut lines = text.splitn(4, '\n');
        Some(Self {
            id: lines.next()?.to_owned(),
            url: lines.next()?.to_owned(),
            is_unloading: lines.next()? == "true",
            blank_page_text: lines.next()?.trim().to_owned(),
        })
    }
}

/// Returns an expression for the fields of a [`Document`]. They come as the lines of one string, since the driver needs
/// the page's globals to copy anything else.
///
/// The id is kept on `location`, which is the one global that no page can replace.
fn document_script() -> String {
    const SCRIPT: &str = "((fresh) => {
        if (!location.troupeDocument) {
            ({}).constructor.defineProperty(location, 'troupeDocument', { value: fresh });
            window.addEventListener?.('beforeunload', () => fresh.leaving = true);
        }
        const { id, leaving } = location.troupeDocument;
        location.troupeDocument.leaving = false;
        const text = location.href === 'about:blank' ? document.body?.textContent ?? '' : '';
        return `${id}\\n${location.href}\\n${leaving}\\n${text}`;
    })";
    format!("{SCRIPT}({{ id: '{}', leaving: false }})", uuid::Uuid::new_v4())
}

impl Session {
    /// Sends a command that navigates, and waits for the navigation.
    pub async fn navigate(&mut self, tab: &TabId, command: &str, body: Value) -> Result<()> {
        self.switch_to(&tab.top()).await?;
        self.post(command, body).await?;
        self.await_document(tab, Departure::TO_BEGIN).await
    }

    /// Waits for the tab's navigation, if it is on one, and brings the journal's record of the tab up to date.
    pub async fn finish_navigation(&mut self, tab: &TabId) -> Result<()> {
        self.await_document(tab, Duration::ZERO).await
    }

    /// Polls until no load is under way, and records the document that the tab then shows.
    ///
    /// While nothing has changed, a navigation may be yet to begin. That is waited for until `time_to_begin` has
    /// passed, or for longer if the page has had a `beforeunload`.
    async fn await_document(&mut self, tab: &TabId, mut time_to_begin: Duration) -> Result<()> {
        let start = Instant::now();
        let mut saw_loading = false;
        loop {
            self.switch_to(&tab.top()).await?;
            if let Some(document) = self.read_document(tab).await? {
                // The driver is asked second. An earlier answer could be from before the redirect to this document.
                let driver_url = self.get("url").await?.as_str().unwrap_or_default().to_owned();
                if document.is_unloading {
                    time_to_begin = SAME_ADDRESS_TIMEOUT;
                }
                let has_failed = self.is_error_page(tab, &document, &driver_url);
                let is_loading = !has_failed && !driver_url.is_empty() && driver_url != document.url;
                if is_loading {
                    saw_loading = true;
                } else {
                    let has_moved = !has_failed && self.has_moved(tab, &document);
                    let has_navigated = saw_loading || has_moved || self.is_new(tab, &document);
                    if has_navigated || start.elapsed() >= time_to_begin || self.is_downloading() {
                        if has_failed {
                            self.record(tab, document.id, driver_url, Some(&document.blank_page_text));
                        } else {
                            self.record(tab, document.id, document.url, None);
                        }
                        return Ok(());
                    }
                }
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// Returns `None` while the tab is between documents.
    async fn read_document(&mut self, tab: &TabId) -> Result<Option<Document>> {
        match self.evaluate(&tab.top(), &document_script()).await {
            Ok(value) => Ok(value.as_str().and_then(Document::parse)),
            Err(Error::DocumentGone) => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn is_new(&self, tab: &TabId, document: &Document) -> bool {
        self.document_ids.get(tab) != Some(&document.id)
    }

    fn has_moved(&self, tab: &TabId, document: &Document) -> bool {
        self.journal.read(|state| state.tab(tab).is_some_and(|tab| tab.url != document.url))
    }

    /// A failed load leaves its reason as the text of a blank page, while the driver gives the address that failed.
    ///
    /// An old blank page with text looks the same while a load is under way. So the document must be a new one, or one
    /// that is already known as the error page for that address.
    fn is_error_page(&self, tab: &TabId, document: &Document, driver_url: &str) -> bool {
        if document.blank_page_text.is_empty() || driver_url == document.url {
            return false;
        }
        let is_known_failure =
            self.journal.read(|state| state.tab(tab).is_some_and(|tab| tab.failure.is_some() && tab.url == driver_url));
        is_known_failure || self.is_new(tab, document)
    }

    /// A navigation that became a download brings no document.
    fn is_downloading(&self) -> bool {
        std::fs::read_dir(&self.downloads).is_ok_and(|mut files| files.next().is_some())
    }

    fn record(&mut self, tab: &TabId, document_id: String, url: String, failure: Option<&str>) {
        let previous_id = self.document_ids.insert(tab.clone(), document_id.clone());
        let is_new = previous_id != Some(document_id);
        self.journal.write(|state| {
            state.visit(&tab.top(), &url);
            let Some(tab) = state.tab_mut(tab) else { return };
            tab.leaving.clear();
            let is_initial_blank_page = url == "about:blank" && tab.documents == 0;
            if is_new && !is_initial_blank_page {
                tab.commit(url.clone(), "");
                tab.failure = failure.map(inert);
            }
            tab.url = url;
        });
    }
}
