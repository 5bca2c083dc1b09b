//! Records a browser's tabs and storage while it runs, beside whatever action is running.
//!
//! A checkpoint is what a session's next browser is restored from, so an old record is always better than a wrong
//! one. An origin that cannot be read keeps its last record. And since a browser that is dying shows missing tabs and
//! empty storage, a change is accepted only after [`BrowserHandle::check_storage`] has found the browser sound.

use std::collections::{BTreeSet, HashMap};

use tokio::time::Instant;

use super::read::{Scope, Via, is_first_party, read_origin};
use super::saved::{OriginState, SavedState, SavedTab, StorageItem};
use crate::address::origin_of;
use crate::handle::BrowserHandle;
use crate::journal::Tab;
use crate::model::{Frame, TabId};
use crate::settings::Ownership;

/// After an origin's IndexedDB was read, it is left alone for this many times as long as the reading took.
const DATABASE_REST_FACTOR: u32 = 10;

/// The limits on the storage of all origins together. Past either, an origin that would grow keeps its earlier state.
const MOST_BYTES: usize = 128 << 20;
const MOST_ORIGINS: usize = 2000;

/// The latest known state of a session's pages. Cookies are read apart from it, because pages can be slow to answer.
#[derive(Debug, Default)]
pub struct Checkpoint {
    pub origins: Vec<OriginState>,
    pub tabs: Vec<SavedTab>,
    /// The latest origin whose storage had no room.
    pub refused: Option<String>,
    /// The origins that the latest recording could not read.
    pub unread: BTreeSet<String>,
    /// How many tabs have cookies of their own. Those tabs are not recorded.
    pub isolated_tabs: usize,
    /// When each origin's databases may next be read.
    databases_due: HashMap<String, Instant>,
}

/// Which of the open origins have their IndexedDB read in a recording.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Databases {
    None,
    /// Only the origins are read whose databases have rested since their last reading.
    Due,
    All,
}

/// A tab as the journal showed it when a recording began.
struct OpenTab {
    id: TabId,
    url: String,
    /// The frames whose storage can be saved, the top one first.
    documents: Vec<Document>,
}

struct Document {
    frame: Frame,
    origin: String,
}

impl OpenTab {
    fn new(tab: &Tab) -> Self {
        let mut documents = Vec::new();
        if tab.has_document() {
            if let Some(origin) = origin_of(&tab.url) {
                documents.push(Document { frame: tab.id.top(), origin });
            }
            for (id, origin) in &tab.frames {
                let frame = Frame { tab: tab.id.clone(), id: id.clone() };
                documents.push(Document { frame, origin: origin.clone() });
            }
        }
        Self { id: tab.id.clone(), url: tab.url.clone(), documents }
    }
}

/// One pass over the open tabs, and what it has found so far.
struct Recording<'a> {
    browser: &'a BrowserHandle,
    databases: Databases,
    /// An open dialog stops its page's scripts, and may stop those of other tabs, so nothing is read.
    is_dialog_open: bool,
    /// The origins that some frame shows.
    open_origins: BTreeSet<String>,
    /// The open origins whose storage has been recorded.
    recorded_origins: BTreeSet<String>,
    has_put_off_databases: bool,
}

impl From<&SavedState> for Checkpoint {
    fn from(state: &SavedState) -> Self {
        Self { origins: state.origins.clone(), tabs: state.tabs.clone(), ..Self::default() }
    }
}

impl Checkpoint {
    /// Records the tabs and the storage of their origins. Returns whether a database was put off until it is due.
    ///
    /// First, each origin that is open is read through one of its frames. Then the list of tabs is replaced. Last, each
    /// origin that was visited and has since been left is read through a hidden tab.
    pub async fn record_pages(&mut self, browser: &BrowserHandle, databases: Databases) -> bool {
        let current_tab = browser.tab.borrow().clone();
        let mut tabs = Vec::new();
        let mut visited = BTreeSet::new();
        let mut recording = Recording {
            browser,
            databases,
            is_dialog_open: false,
            open_origins: BTreeSet::new(),
            recorded_origins: BTreeSet::new(),
            has_put_off_databases: false,
        };
        browser.journal.read(|state| {
            tabs = state.tabs.iter().filter(|tab| !tab.isolated).map(OpenTab::new).collect();
            visited = state.visited.clone();
            recording.is_dialog_open = state.dialog().is_some_and(|(_, dialog)| !dialog.asks_for_password());
            self.isolated_tabs = state.tabs.len() - tabs.len();
        });

        // Of a person's browser, only the addresses of the session's tabs are recorded.
        if browser.ownership == Ownership::Borrowed {
            tabs.iter_mut().for_each(|tab| tab.documents.clear());
            visited.clear();
        }

        let mut saved_tabs = Vec::new();
        for tab in tabs {
            let session_storage = self.record_tab(&mut recording, &tab).await;
            let is_on_the_web = origin_of(&tab.url).is_some();
            if is_on_the_web {
                saved_tabs.push(SavedTab { url: tab.url, current: tab.id == current_tab, session_storage });
            }
        }

        // Tabs vanish one by one as a browser dies.
        if browser.is_gone() || (saved_tabs != self.tabs && !browser.check_storage().await) {
            return false;
        }
        self.tabs = saved_tabs;
        self.databases_due.retain(|_, due| *due > Instant::now());

        let unread_now = recording.open_origins.difference(&recording.recorded_origins).cloned().collect();
        let unread_before = std::mem::replace(&mut self.unread, unread_now);
        // An origin that is open stays listed as visited, since it can change up to the moment that it is left.
        for origin in visited.difference(&recording.open_origins) {
            let is_recorded = self.record_origin(browser, Via::HiddenTab, origin, Scope::WithDatabases).await.is_some();
            if !is_recorded {
                self.unread.insert(origin.clone());
            }
            // An origin that fails twice in a row is given up, or it would slow down every later recording.
            if is_recorded || unread_before.contains(origin) {
                browser.journal.forget_visit(origin);
            }
        }
        recording.has_put_off_databases
    }

    /// Records the origins of a tab's frames, and returns the tab's sessionStorage.
    ///
    /// An origin's localStorage and databases are the same in all its frames, so it is read only once. But a top frame
    /// is always read, because sessionStorage belongs to the tab.
    async fn record_tab(&mut self, recording: &mut Recording<'_>, tab: &OpenTab) -> Vec<StorageItem> {
        let browser = recording.browser;
        let earlier = self.tabs.iter().find(|saved| saved.url == tab.url);
        let mut session_storage = earlier.map(|saved| saved.session_storage.clone()).unwrap_or_default();
        for Document { frame, origin } in &tab.documents {
            if recording.is_dialog_open {
                recording.open_origins.insert(origin.clone());
                continue;
            }
            let is_recorded = recording.recorded_origins.contains(origin);
            if !frame.is_top() && (is_recorded || !is_first_party(browser, frame, origin).await) {
                continue;
            }
            recording.open_origins.insert(origin.clone());

            let scope = match recording.databases {
                _ if is_recorded => Scope::WebStorage,
                Databases::None => Scope::WebStorage,
                Databases::Due if !self.are_databases_due(origin) => {
                    recording.has_put_off_databases = true;
                    Scope::WebStorage
                }
                Databases::Due | Databases::All => Scope::WithDatabases,
            };
            if let Some(items) = self.record_origin(browser, Via::Frame(frame), origin, scope).await {
                recording.recorded_origins.insert(origin.clone());
                if frame.is_top() {
                    session_storage = items;
                }
            }
        }
        session_storage
    }

    fn are_databases_due(&self, origin: &str) -> bool {
        self.databases_due.get(origin).is_none_or(|due| *due <= Instant::now())
    }

    /// Brings one origin's record up to date, and returns the sessionStorage of the document that was read.
    ///
    /// Returns `None`, and leaves the record as it was, if the storage cannot be read, trusted or given room.
    async fn record_origin(
        &mut self,
        browser: &BrowserHandle,
        via: Via<'_>,
        origin: &str,
        scope: Scope,
    ) -> Option<Vec<StorageItem>> {
        let known = match self.origins.iter().find(|known| known.origin == origin) {
            Some(known) => known.clone(),
            None => OriginState { origin: origin.into(), ..OriginState::default() },
        };
        let start = Instant::now();
        let storage = read_origin(browser, via, &known, scope).await?;
        let has_databases = storage.indexed_db.is_some() || storage.incomplete == Some(true);
        if scope == Scope::WithDatabases && has_databases {
            let rest = start.elapsed() * DATABASE_REST_FACTOR;
            self.databases_due.insert(origin.into(), Instant::now() + rest);
        }

        let mut latest = OriginState { local_storage: storage.local_storage, ..known.clone() };
        // Databases that were not read keep their known state.
        if let Some(incomplete) = storage.incomplete {
            latest.indexed_db = storage.indexed_db;
            latest.incomplete = incomplete;
        }
        if latest != known {
            let is_accepted = browser.check_storage().await && self.replace(&known, latest);
            if !is_accepted {
                return None;
            }
        }
        Some(storage.session_storage)
    }

    /// Puts an origin's latest state in the place of its known one. Returns whether there was room.
    fn replace(&mut self, known: &OriginState, latest: OriginState) -> bool {
        let index = self.origins.iter().position(|other| other.origin == known.origin);
        let growth = latest.size().saturating_sub(known.size());
        let is_too_large = growth > 0 && self.size() + growth > MOST_BYTES;
        let is_one_too_many = index.is_none() && self.origins.len() >= MOST_ORIGINS;
        if is_too_large || is_one_too_many {
            self.refused = Some(latest.origin);
            return false;
        }
        match index {
            Some(index) if latest.is_empty() => {
                self.origins.remove(index);
            }
            Some(index) => self.origins[index] = latest,
            None => self.origins.push(latest),
        }
        true
    }

    fn size(&self) -> usize {
        self.origins.iter().map(OriginState::size).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::saved::Opaque;

    fn origin(number: usize, databases: Option<Opaque>) -> OriginState {
        OriginState { origin: format!("http://{number}.test"), indexed_db: databases, ..OriginState::default() }
    }

    fn text_of(bytes: usize) -> Option<Opaque> {
        Some(Opaque(serde_json::value::to_raw_value(&"x".repeat(bytes - 2)).unwrap().into()))
    }

    #[test]
    fn storage_past_the_limits_is_refused_and_what_is_known_stays() {
        let (mut checkpoint, megabyte) = (Checkpoint::default(), text_of(1 << 20));
        let mut add =
            |number, text: &Option<Opaque>| checkpoint.replace(&origin(number, None), origin(number, text.clone()));
        assert_eq!((0..200).filter(|&number| add(number, &megabyte)).count(), 128);
        assert_eq!(checkpoint.refused.as_deref(), Some("http://199.test"));
        assert!(checkpoint.replace(&origin(0, megabyte), origin(0, text_of(10))), "an origin may always shrink");

        let (mut checkpoint, little) = (Checkpoint::default(), text_of(10));
        let added =
            (0..2100).filter(|&number| checkpoint.replace(&origin(number, None), origin(number, little.clone())));
        assert_eq!(added.count(), 2000);
    }
}
