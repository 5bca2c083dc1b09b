//! Puts saved state into a browser that is new: first cookies and storage, then emulation, and then the tabs.

use std::time::Duration;

use futures::{StreamExt, stream};
use serde::Serialize;
use tokio::time::{Instant, timeout};

use super::Browser;
use crate::actions::{Action, Tabs, run_unseen};
use crate::address::origin_of;
use crate::engine::{Navigation, World};
use crate::error::{Error, Result};
use crate::files::FileStore;
use crate::page::SessionState;
use crate::scripts;
use crate::state::{DATABASE_TIMEOUT, OriginState, PAGE_TIMEOUT, SavedState, SavedTab, StorageItem};
use crate::text::PageText;

const ORIGINS_AT_ONCE: usize = 4;
/// The current tab gets this long, and so do all the others together, so that dead sites cannot outlast a client.
const TABS_LIMIT: Duration = Duration::from_secs(15);

/// What came back, and what did not.
#[derive(Clone, Debug, Default)]
pub struct Restored {
    pub cookies: usize,
    pub origins: usize,
    pub tabs: usize,
    pub lost: Vec<Lost>,
}

#[derive(Clone, Debug)]
pub enum Lost {
    Cookie {
        name: PageText,
        domain: PageText,
    },
    Storage(PageText),
    SomeRecords(PageText),
    SessionStorage(PageText),
    Page(PageText),
    /// The page was left closed, because it may be what ended the last browser.
    SuspectPage(PageText),
    Passkey(PageText),
    /// The state has passkeys, and this browser has no authenticator. They stay in the state.
    UnusedPasskeys,
    Overrides,
    IsolatedTabs,
    /// A part of a state file that could not be read, in the words of the file's reader.
    Unreadable(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Written {
    Whole,
    /// This browser could not make or store some records.
    Partly,
    Not,
}

impl Browser {
    /// Only the browser's death is an error.
    pub async fn restore(
        &mut self,
        saved: &SavedState,
        session: &mut SessionState,
        files: &dyn FileStore,
    ) -> Result<Restored> {
        if let Some(trace) = &session.trace {
            trace.listen_to(&self.handle.journal);
        }
        if let Some(video) = &mut session.video {
            video.follow(&self.handle);
        }
        let mut restored = Restored::default();
        restored.lost.extend(saved.left_out.iter().cloned().map(Lost::Unreadable));
        self.restore_passkeys(saved, &mut restored).await;
        if !self.settings.is_borrowed() {
            self.restore_cookies(saved, &mut restored).await;
            self.restore_storage(saved, &mut restored).await;
        }
        self.handle.check_storage().await;
        self.restore_emulation(session, files, &mut restored).await;
        self.restore_tabs(saved, session, files, &mut restored).await;
        self.handle.journal.take_incidents(|_| true);
        if self.handle.is_gone() { Err(Error::Crashed) } else { Ok(restored) }
    }

    async fn restore_cookies(&self, saved: &SavedState, restored: &mut Restored) {
        for cookie in saved.cookies.iter().filter(|cookie| !cookie.has_expired()) {
            if matches!(timeout(DATABASE_TIMEOUT, self.handle.engine.set_cookie(cookie)).await, Ok(Ok(()))) {
                restored.cookies += 1;
            } else {
                restored
                    .lost
                    .push(Lost::Cookie { name: cookie.name.as_str().into(), domain: cookie.domain.as_str().into() });
            }
        }
    }

    async fn restore_passkeys(&self, saved: &SavedState, restored: &mut Restored) {
        self.handle.journal.set_passkeys(saved.passkeys.clone());
        if !self.settings.passkeys && !saved.passkeys.is_empty() {
            return restored.lost.push(Lost::UnusedPasskeys);
        }
        for passkey in &saved.passkeys {
            if !matches!(timeout(DATABASE_TIMEOUT, self.handle.engine.add_passkey(passkey)).await, Ok(Ok(()))) {
                restored.lost.push(Lost::Passkey(passkey.rp_id.as_str().into()));
            }
        }
    }

    async fn restore_storage(&self, saved: &SavedState, restored: &mut Restored) {
        let origins: Vec<_> = saved.origins.iter().filter(|origin| origin_of(&origin.origin).is_some()).collect();
        let writes = stream::iter(&origins).map(|origin| self.write_origin(origin));
        let results: Vec<_> = writes.buffered(ORIGINS_AT_ONCE).collect().await;
        for (origin, written) in origins.iter().zip(results) {
            let name = origin.origin.as_str().into();
            if written == Written::Not {
                restored.lost.push(Lost::Storage(name));
                continue;
            }
            restored.origins += 1;
            if written == Written::Partly || origin.incomplete {
                restored.lost.push(Lost::SomeRecords(name));
            }
        }
    }

    /// It tries twice. The page that writes can crash like any other, and an origin left empty would be saved as empty.
    async fn write_origin(&self, origin: &OriginState) -> Written {
        let script = scripts::storage("restore", origin);
        for _ in 0..2 {
            match timeout(DATABASE_TIMEOUT, self.handle.engine.evaluate_at(&origin.origin, &script)).await {
                Ok(Ok(answer)) if answer == "true" => return Written::Whole,
                Ok(Ok(answer)) if answer == r#""incomplete""# => return Written::Partly,
                _ => {}
            }
        }
        Written::Not
    }

    async fn restore_emulation(&mut self, session: &mut SessionState, files: &dyn FileStore, restored: &mut Restored) {
        let emulation = &session.emulation;
        if emulation.overrides.is_set() {
            let apply = async { self.handle.engine.overriding()?.set_overrides(&emulation.overrides).await };
            if !matches!(timeout(PAGE_TIMEOUT, apply).await, Ok(Ok(()))) {
                restored.lost.push(Lost::Overrides);
            }
        }
        if emulation.viewport.is_some() || emulation.media.is_set() {
            // A tab gets its viewport and media when it becomes the current one.
            let tab = self.handle.chosen_tab();
            let _ = self.page(session, files).switch_to(tab).await;
        }
    }

    async fn restore_tabs(
        &mut self,
        saved: &SavedState,
        session: &mut SessionState,
        files: &dyn FileStore,
        restored: &mut Restored,
    ) {
        let mut current = None;
        let mut time_for_others = TABS_LIMIT;
        for (index, tab) in saved.tabs.iter().enumerate() {
            let start = Instant::now();
            let reopen = async {
                if index > 0 {
                    run_unseen(self.page(session, files), Action::Tabs(Tabs::Open { url: None, context: None }))
                        .await?;
                }
                self.reopen(tab, session, files).await
            };
            let reopened = timeout(if tab.current { TABS_LIMIT } else { time_for_others }, reopen).await;
            self.tidy().await;
            // A server's demand for a password would hold up the other tabs. Loading the page again brings it back.
            if self.handle.dialog().is_some_and(|dialog| dialog.asks_for_password()) {
                self.handle.dismiss_dialog().await;
            }
            if tab.current {
                current = Some(self.handle.chosen_tab());
            } else {
                time_for_others = time_for_others.saturating_sub(start.elapsed());
            }

            let url = tab.url.as_str().into();
            let Ok(Ok(has_storage)) = reopened else {
                restored.lost.push(Lost::Page(url));
                continue;
            };
            restored.tabs += 1;
            if !has_storage {
                restored.lost.push(Lost::SessionStorage(url));
            }
        }
        if let Some(tab) = current.filter(|tab| *tab != self.handle.chosen_tab()) {
            let _ = self.page(session, files).switch_to(tab).await;
        }
    }

    /// Loads the page in the current tab, and says whether it also got its sessionStorage.
    async fn reopen(&mut self, saved: &SavedTab, session: &mut SessionState, files: &dyn FileStore) -> Result<bool> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Seed<'a> {
            origin: Option<String>,
            session_storage: &'a [StorageItem],
        }
        let go = Action::Navigate(Navigation::To(saved.url.clone()));
        if saved.session_storage.is_empty() {
            return run_unseen(self.page(session, files), go).await.map(|()| true);
        }

        let tab = self.handle.chosen_tab();
        let seed = Seed { origin: origin_of(&saved.url), session_storage: &saved.session_storage };
        let seed = scripts::storage("restore", seed);
        let seed_once = format!("top !== self || origin === 'null' || sessionStorage.length || {seed}");
        let preloaded = self.handle.engine.preload(&tab, &seed_once).await;
        run_unseen(self.page(session, files), go.clone()).await?;
        if preloaded.is_some() {
            return Ok(true);
        }

        // The page has started without its storage, and must start again.
        let seeded = timeout(PAGE_TIMEOUT, self.handle.engine.evaluate(&tab.top(), World::Agent, &seed)).await;
        if !matches!(seeded, Ok(Ok(answer)) if answer == "true") {
            return Ok(false);
        }
        // Going to an address with a fragment would not load the page again.
        let has_stayed = self.handle.journal.read_tab(&tab, |now| now.url == saved.url) == Some(true);
        let again = if has_stayed { Action::Navigate(Navigation::Reload) } else { go };
        run_unseen(self.page(session, files), again).await.map(|()| true)
    }
}
