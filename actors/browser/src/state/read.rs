//! Reads cookies and storage out of a running browser. Each read has a timeout, and gives `None` if it fails.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::timeout;

use super::saved::{Opaque, OriginState, StorageItem};
use crate::address::is_same_site;
use crate::engine::World;
use crate::handle::BrowserHandle;
use crate::model::{Cookie, Frame, Passkey};
use crate::offload::off_thread_if_large;
use crate::scripts;

/// How long a page may take to answer. A page that is busy for longer keeps what was last recorded of it.
pub const PAGE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long it may take to read or write an origin's IndexedDB.
pub const DATABASE_TIMEOUT: Duration = Duration::from_secs(15);

/// The document through which an origin's storage is read.
#[derive(Clone, Copy)]
pub enum Via<'a> {
    Frame(&'a Frame),
    /// The engine opens an empty document of the origin, since no tab shows one.
    HiddenTab,
}

/// How much of an origin's storage is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Only localStorage and sessionStorage are read, which is quick.
    WebStorage,
    WithDatabases,
}

/// What the script in the page returns.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Storage {
    origin: String,
    pub local_storage: Vec<StorageItem>,
    pub session_storage: Vec<StorageItem>,
    #[serde(rename = "indexedDB")]
    pub indexed_db: Option<Opaque>,
    /// Whether some of IndexedDB could not be kept. This is `None` if the databases were not read.
    pub incomplete: Option<bool>,
}

impl BrowserHandle {
    /// Returns the session's passkeys, if they differ from the known ones.
    pub fn changed_passkeys(&self, known: &[Passkey]) -> Option<Vec<Passkey>> {
        self.journal.read(|state| (state.passkeys != known).then(|| state.passkeys.clone()))
    }

    /// Returns the browser's cookies, if they can be read and differ from the known ones. No page can hold this up.
    pub async fn changed_cookies(&self, known: &[Cookie]) -> Option<Vec<Cookie>> {
        let mut cookies = timeout(PAGE_TIMEOUT, self.engine.cookies()).await.ok()?.ok()?;
        cookies.sort_by(|a, b| (&a.domain, &a.path, &a.name).cmp(&(&b.domain, &b.path, &b.name)));
        if cookies == known || !self.check_storage().await {
            return None;
        }
        Some(cookies)
    }
}

/// Reads the storage of the origin whose last recorded state is `known`.
///
/// The long timeout is for a read that is known to be slow. Any other gets the short one, so that a busy page costs
/// little. If such a read fails and the page does answer without its databases, then it is the databases that are
/// slow, and they get the long timeout after all. Databases that still fail keep their known state, marked incomplete.
pub async fn read_origin(browser: &BrowserHandle, via: Via<'_>, known: &OriginState, scope: Scope) -> Option<Storage> {
    let origin = &known.origin;
    if matches!(via, Via::HiddenTab) {
        return read_once(browser, via, origin, scope, DATABASE_TIMEOUT).await;
    }
    if scope == Scope::WebStorage {
        return read_once(browser, via, origin, scope, PAGE_TIMEOUT).await;
    }

    let has_databases = known.indexed_db.is_some();
    let first_timeout = if has_databases { DATABASE_TIMEOUT } else { PAGE_TIMEOUT };
    if let Some(storage) = read_once(browser, via, origin, Scope::WithDatabases, first_timeout).await {
        return Some(storage);
    }
    let web_storage = read_once(browser, via, origin, Scope::WebStorage, PAGE_TIMEOUT).await?;
    if !has_databases
        && let Some(storage) = read_once(browser, via, origin, Scope::WithDatabases, DATABASE_TIMEOUT).await
    {
        return Some(storage);
    }
    Some(Storage { indexed_db: known.indexed_db.clone(), incomplete: Some(true), ..web_storage })
}

async fn read_once(
    browser: &BrowserHandle,
    via: Via<'_>,
    origin: &str,
    scope: Scope,
    limit: Duration,
) -> Option<Storage> {
    let script = match scope {
        Scope::WebStorage => scripts::WEB_STORAGE.clone(),
        Scope::WithDatabases => scripts::storage("capture", ()),
    };
    let evaluation = match via {
        Via::Frame(frame) => browser.engine.evaluate(frame, World::Agent, &script),
        Via::HiddenTab => browser.engine.evaluate_at(origin, &script),
    };
    let text = timeout(limit, evaluation).await.ok()?.ok()?;
    let storage: Storage = off_thread_if_large(text.len(), move || serde_json::from_str(&text)).await.ok()?;
    // The frame may have gone to another origin in the meantime.
    if storage.origin != origin {
        return None;
    }
    Some(storage)
}

/// Whether a frame has its origin's own storage. Below another site's frame, or without credentials, it has not.
pub async fn is_first_party(browser: &BrowserHandle, frame: &Frame, origin: &str) -> bool {
    const ANCESTORS: &str = "JSON.stringify(self.credentialless ? ['null'] : [...(location.ancestorOrigins ?? [])])";
    let evaluation = browser.engine.evaluate(frame, World::Agent, ANCESTORS);
    let Ok(Ok(listed)) = timeout(PAGE_TIMEOUT, evaluation).await else {
        // The answer is harmless, since the frame's storage cannot be read just now either.
        return true;
    };
    let ancestors: Vec<String> = serde_json::from_str(&listed).unwrap_or_default();
    ancestors.iter().all(|ancestor| is_same_site(ancestor, origin))
}
