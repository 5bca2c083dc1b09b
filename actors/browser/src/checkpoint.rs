//! Records a browser's state while it runs, and puts that state into a new one.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use futures::{StreamExt, stream};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout};

use crate::actions::Turn;
use crate::address::origin_of;
use crate::engine::{Frame, TabId, World};
use crate::state::{Opaque, OriginState, SavedState, SavedTab, StorageItem};
use crate::view::{clip, inert};
use crate::{Action, Browser, Error, FileStore, Memory, Navigation, Observer, Result, Tabs, page};

/// A busy page keeps what was last recorded of it.
const PAGE_PATIENCE: Duration = Duration::from_secs(2);
const DATABASE_PATIENCE: Duration = Duration::from_secs(15);
/// Reading IndexedDB may take one part in this many of a page's time.
const DATABASE_DUTY: u32 = 10;
const RESTORED_AT_ONCE: usize = 4;

/// The latest known state of a session's browser.
#[derive(Debug, Default)]
pub struct Checkpoint {
    pub state: SavedState,
    /// When each origin's databases may next be read.
    databases_due: HashMap<String, Instant>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Captured {
    origin: String,
    local_storage: Vec<StorageItem>,
    session_storage: Vec<StorageItem>,
    #[serde(rename = "indexedDB")]
    indexed_db: Option<Opaque>,
    /// Absent if the databases were not read.
    incomplete: Option<bool>,
}

/// What came back, and what did not.
#[derive(Clone, Debug, Default)]
pub struct Restored {
    pub cookies: usize,
    pub origins: usize,
    pub tabs: usize,
    pub lost: Vec<String>,
}

impl From<SavedState> for Checkpoint {
    fn from(state: SavedState) -> Self {
        Self { state, ..Self::default() }
    }
}

impl Checkpoint {
    /// Brings this up to date, beside whatever action is running. Says whether anything was put off or missed.
    /// With `thorough`, nothing is put off.
    pub async fn record(&mut self, browser: &Observer, thorough: bool) -> Result<bool> {
        let mut cookies = timeout(PAGE_PATIENCE, browser.engine.cookies())
            .await
            .map_err(|_| Error::Unresponsive { stopped: false })??;
        cookies.sort_by(|a, b| (&a.domain, &a.path, &a.name).cmp(&(&b.domain, &b.path, &b.name)));
        self.state.cookies = cookies;

        let current = browser.tab.borrow().clone();
        let (tabs, visited, blocked) = browser.journal.read(|state| {
            let tabs = state
                .tabs
                .iter()
                .filter(|tab| !tab.isolated)
                .map(|tab| (tab.id.clone(), tab.url.clone(), tab.frames.clone()));
            (tabs.collect::<Vec<_>>(), state.visited.clone(), state.dialog().is_some())
        });
        let (mut saved_tabs, mut read, mut open, mut again) = (Vec::new(), BTreeSet::new(), BTreeSet::new(), false);
        for (tab, url, frames) in tabs {
            let earlier = self.state.tabs.iter().find(|saved| saved.url == url);
            let mut session_storage = earlier.map(|saved| saved.session_storage.clone()).unwrap_or_default();
            for (id, origin) in origin_of(&url).map(|origin| (tab.top().id, origin)).into_iter().chain(frames) {
                open.insert(origin.clone());
                let frame = Frame { tab: tab.clone(), id };
                if blocked || (!frame.is_top() && read.contains(&origin)) {
                    continue;
                }
                let databases = !read.contains(&origin)
                    && (thorough || self.databases_due.get(&origin).is_none_or(|due| *due <= Instant::now()));
                again |= !databases && !read.contains(&origin);
                if let Some(items) = self.capture(browser, Some(&frame), &origin, databases).await {
                    read.insert(origin);
                    session_storage = if frame.is_top() { items } else { session_storage };
                }
            }
            saved_tabs.extend(origin_of(&url).map(|_| SavedTab { url, current: tab == current, session_storage }));
        }
        // Tabs vanish one by one as a browser dies.
        if browser.is_gone() {
            return Err(Error::Crashed);
        }
        self.state.tabs = saved_tabs;
        // An origin that is open stays listed, since it can change up to the moment that it is left.
        for origin in visited.difference(&open) {
            browser.journal.write(|state| state.visited.remove(origin));
            self.capture(browser, None, origin, true).await;
        }
        Ok(again)
    }

    /// Records an origin through one of its frames, or out of sight. Gives the frame's sessionStorage.
    async fn capture(
        &mut self,
        browser: &Observer,
        frame: Option<&Frame>,
        origin: &str,
        databases: bool,
    ) -> Option<Vec<StorageItem>> {
        let (script, start) = (page::storage("capture", json!({ "databases": databases })), Instant::now());
        let evaluation = match frame {
            Some(frame) => browser.engine.evaluate(frame, World::Agent, &script),
            None => browser.engine.evaluate_at(origin, &script),
        };
        let has_databases = self.state.origins.iter().any(|known| known.origin == origin && known.indexed_db.is_some());
        let patience = if frame.is_none() || (databases && has_databases) { DATABASE_PATIENCE } else { PAGE_PATIENCE };
        let captured: Captured = serde_json::from_str(&timeout(patience, evaluation).await.ok()?.ok()?).ok()?;
        if captured.origin != origin {
            return None;
        }
        if databases && captured.indexed_db.is_some() {
            self.databases_due.insert(origin.into(), Instant::now() + start.elapsed() * DATABASE_DUTY);
        }
        let origins = &mut self.state.origins;
        let index = origins.iter().position(|known| known.origin == origin).unwrap_or_else(|| {
            origins.push(OriginState { origin: origin.into(), ..OriginState::default() });
            origins.len() - 1
        });
        let known = &mut origins[index];
        known.local_storage = captured.local_storage;
        if let Some(incomplete) = captured.incomplete {
            (known.indexed_db, known.incomplete) = (captured.indexed_db, incomplete);
        }
        if known.local_storage.is_empty() && known.indexed_db.is_none() && !known.incomplete {
            origins.remove(index);
        }
        Some(captured.session_storage)
    }
}

impl Browser {
    /// Puts saved state into a browser that is new. Only its death is an error.
    pub async fn restore(
        &mut self,
        saved: &SavedState,
        memory: &mut Memory,
        files: &dyn FileStore,
    ) -> Result<Restored> {
        let mut restored = Restored::default();
        let name = |address: &str| inert(&clip(address, 200));
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        for cookie in saved.cookies.iter().filter(|cookie| cookie.expiry().is_none_or(|expiry| expiry > now)) {
            match timeout(DATABASE_PATIENCE, self.engine.set_cookie(cookie)).await {
                Ok(Ok(())) => restored.cookies += 1,
                _ => restored.lost.push(format!("the cookie {} of {}", name(&cookie.name), name(&cookie.domain))),
            }
        }
        let write = async |origin: &OriginState| {
            let written =
                timeout(DATABASE_PATIENCE, self.engine.evaluate_at(&origin.origin, &page::storage("restore", origin)))
                    .await;
            (name(&origin.origin), origin.incomplete, matches!(written, Ok(Ok(done)) if done == "true"))
        };
        let on_the_web = saved.origins.iter().filter(|origin| origin_of(&origin.origin).is_some());
        for (origin, incomplete, written) in
            stream::iter(on_the_web).map(write).buffered(RESTORED_AT_ONCE).collect::<Vec<_>>().await
        {
            restored.origins += usize::from(written);
            restored.lost.extend((!written).then(|| format!("the storage of {origin}")));
            restored.lost.extend((written && incomplete).then(|| format!("some IndexedDB data of {origin}")));
        }

        let tabs = &saved.tabs[..saved.tabs.len().min(self.settings.max_tabs)];
        for (index, tab) in tabs.iter().enumerate() {
            let go = Action::Navigate(Navigation::To(tab.url.clone()));
            let open = if index == 0 {
                go.clone()
            } else {
                Action::Tabs(Tabs::Open { url: Some(tab.url.clone()), context: None })
            };
            let mut opened = Turn::new(self, memory, files).unseen(open).await;
            if opened.is_ok() && self.restore_session_storage(self.tab(), tab).await {
                // The page has started without it. Going to an address with a fragment would not start it again.
                let at_its_address =
                    self.journal.read(|state| state.tab(&self.tab()).is_some_and(|now| now.url == tab.url));
                opened = Turn::new(self, memory, files)
                    .unseen(if at_its_address { Action::Navigate(Navigation::Reload) } else { go })
                    .await;
            }
            restored.tabs += usize::from(opened.is_ok());
            restored.lost.extend(
                opened.err().map(|_| format!("the page {}", name(&memory.passwords.mask_data(tab.url.clone())))),
            );
        }
        if let Some(index) = tabs.iter().position(|tab| tab.current).filter(|index| index + 1 < tabs.len()) {
            let _ = Turn::new(self, memory, files).unseen(Action::Tabs(Tabs::Select(index))).await;
        }
        self.journal.write(|state| state.incidents.clear());
        if self.observer().is_gone() { Err(Error::Crashed) } else { Ok(restored) }
    }

    async fn restore_session_storage(&self, tab: TabId, saved: &SavedTab) -> bool {
        #[derive(serde::Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Request<'a> {
            origin: Option<String>,
            session_storage: &'a [StorageItem],
        }
        let script = page::storage(
            "restore",
            Request { origin: origin_of(&saved.url), session_storage: &saved.session_storage },
        );
        !saved.session_storage.is_empty()
            && matches!(timeout(PAGE_PATIENCE, self.engine.evaluate(&tab.top(), World::Agent, &script)).await, Ok(Ok(done)) if done == "true")
    }
}
