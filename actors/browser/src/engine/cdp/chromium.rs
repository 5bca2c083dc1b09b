//! One session's Chromium: its browser contexts, in a process of its own, a shared one or a remote one.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{self, BrowserContextId};
use chromiumoxide::cdp::browser_protocol::target;
use futures::future::{join, join_all};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::host::Host;
use super::input::InputState;
use super::session::Session;
use super::targets::DEFAULT_CONTEXT;
use super::tenant::Tenant;
use super::{consent, flags};
use crate::engine::detect::find_browser;
use crate::engine::folder::Folder;
use crate::error::{Error, Result};
use crate::journal::JournalWriter;
use crate::model::TabId;
use crate::network::Gate;
use crate::settings::{Hosting, Settings};
use crate::sync::lock;

const DISPOSE_TIMEOUT: Duration = Duration::from_secs(3);

pub struct Chromium {
    pub(super) host: Arc<Host>,
    pub(super) tenant: Tenant,
    pub(super) input: Mutex<InputState>,
    /// Holds downloads and uploads. If the session has a process to itself, this is that process's folder.
    pub(super) folder: Arc<Folder>,
    /// The ids of the session's browser contexts, by the names that the client gave them. The session's main context
    /// has no name, and the browser's default context has no id.
    contexts: tokio::sync::Mutex<HashMap<Option<String>, Option<BrowserContextId>>>,
    /// The gate's addresses, in the form of Chromium's proxy setting.
    proxy_rules: String,
    /// A session can be shut down twice, but must leave a shared process only once.
    has_left_host: AtomicBool,
}

impl Chromium {
    pub async fn launch(settings: &Arc<Settings>, journal: &JournalWriter, gate: &Gate) -> Result<Self> {
        let (host, folder) = match &settings.home {
            Hosting::Process => launch_own(settings, gate, None).await?,
            Hosting::Folder(user_data) => launch_own(settings, gate, Some(user_data)).await?,
            Hosting::Shared(processes) => {
                let program = find_browser(settings)?.path;
                let flags = flags::of_process(&program, settings);
                let host = Host::join(processes, &program, flags).await?;
                (host, Arc::new(Folder::new()?))
            }
            Hosting::Remote { endpoint, headers } => {
                let host = Host::connect(endpoint, headers).await?;
                (Arc::new(host), Arc::new(Folder::new()?))
            }
            Hosting::Attached { folder, connections } => {
                let host = consent::connect(settings, folder.as_deref(), connections).await?;
                (host, Arc::new(Folder::new()?))
            }
        };
        let tenant = Tenant {
            journal: journal.clone(),
            settings: settings.clone(),
            overrides: Arc::default(),
            authenticators: Default::default(),
            version: host.version.clone(),
            downloads: folder.path().join("downloads"),
            isolated: false,
        };
        if settings.is_borrowed() {
            lock(&host.targets).borrowers.sessions.push(tenant.clone());
        }
        let proxy_rules = flags::proxy_rules(gate);
        Ok(Self {
            host,
            tenant,
            input: Mutex::default(),
            folder,
            contexts: Default::default(),
            proxy_rules,
            has_left_host: AtomicBool::new(false),
        })
    }

    pub(super) fn is_borrowed(&self) -> bool {
        self.tenant.settings.is_borrowed()
    }

    /// Returns the session's main context, for reading or writing cookies.
    pub(super) async fn own_context(&self) -> Result<Option<BrowserContextId>> {
        if self.is_borrowed() {
            return Err(Error::Borrowed);
        }
        self.context(None).await
    }

    /// Returns the session of the tab itself.
    pub(super) fn session(&self, tab: &TabId) -> Result<Session> {
        lock(&self.host.targets).session_rooted_at(&tab.top().id).ok_or(Error::TabClosed)
    }

    /// Returns the sessions of the tab and of all the targets in it.
    pub(super) fn sessions(&self, tab: &TabId) -> Vec<Session> {
        lock(&self.host.targets).sessions_of(tab)
    }

    /// Returns the id of the browser context with that name, and creates the context on first use.
    pub(super) async fn context(&self, name: Option<&str>) -> Result<Option<BrowserContextId>> {
        // A person's own context is used as it is, with their settings.
        if name.is_none() && self.is_borrowed() {
            return Ok(None);
        }
        let name = name.map(str::to_owned);
        let mut contexts = self.contexts.lock().await;
        if let Some(id) = contexts.get(&name) {
            return Ok(id.clone());
        }
        // Only the default context is written to a user data folder, and only that one runs extensions.
        let settings = &self.tenant.settings;
        let needs_default = matches!(settings.home, Hosting::Folder(_)) || !settings.extensions.is_empty();
        let uses_default = name.is_none() && needs_default;
        let id = if uses_default { None } else { Some(self.create_context().await?) };

        let key = id.as_ref().map_or(DEFAULT_CONTEXT, AsRef::as_ref);
        let tenant = Tenant { isolated: name.is_some(), ..self.tenant.clone() };
        lock(&self.host.targets).tenants.insert(key.to_owned(), tenant);
        self.allow_downloads(id.clone());
        self.grant_permissions(id.as_ref()).await?;
        contexts.insert(name, id.clone());
        Ok(id)
    }

    async fn create_context(&self) -> Result<BrowserContextId> {
        let mut command = target::CreateBrowserContextParams { dispose_on_detach: Some(true), ..Default::default() };
        // A remote browser cannot reach the gate.
        if self.host.process().is_some() {
            command.proxy_server = Some(self.proxy_rules.clone());
            command.proxy_bypass_list = Some(flags::NO_BYPASS.into());
        }
        let created: target::CreateBrowserContextReturns = self.host.browser.query(command).await?;
        Ok(created.browser_context_id)
    }

    fn allow_downloads(&self, context: Option<BrowserContextId>) {
        self.host.browser.post(browser::SetDownloadBehaviorParams {
            behavior: browser::SetDownloadBehaviorBehavior::AllowAndName,
            browser_context_id: context,
            download_path: Some(self.tenant.downloads.display().to_string()),
            events_enabled: Some(true),
        });
    }

    async fn grant_permissions(&self, context: Option<&BrowserContextId>) -> Result<()> {
        let in_context = |mut params: Value| {
            if let Some(context) = context {
                params["browserContextId"] = json!(context);
            }
            params
        };
        let names: Vec<&str> = self.tenant.settings.permissions.iter().map(|permission| permission.cdp_name).collect();
        if !names.is_empty() {
            self.host
                .browser
                .execute_raw("Browser.grantPermissions", in_context(json!({ "permissions": names })))
                .await?;
        }
        // An ordinary browser lets any page write to the clipboard, and the headless shell lets none.
        let writing = json!({ "permission": { "name": "clipboard-write" }, "setting": "granted" });
        self.host.browser.execute_raw("Browser.setPermission", in_context(writing)).await
    }

    /// Sends the commands at once. The future only waits for their replies.
    fn dispose_of_contexts(&self) -> impl Future + use<> {
        let mut targets = lock(&self.host.targets);
        let closed_tabs = targets.give_back(&self.tenant);
        let mut replies = Vec::new();
        for (id, _) in targets.tenants.extract_if(|_, tenant| tenant.is_same_session(&self.tenant)) {
            replies.push(self.host.browser.execute(target::DisposeBrowserContextParams::new(id)));
        }
        join(closed_tabs, join_all(replies))
    }

    /// Ends a process that is the session's own. In any other, it removes only the session's contexts and tabs.
    pub(super) async fn shut_down(&self) {
        match &self.tenant.settings.home {
            Hosting::Process | Hosting::Folder(_) => self.host.close().await,
            Hosting::Shared(processes) => {
                let _ = timeout(DISPOSE_TIMEOUT, self.dispose_of_contexts()).await;
                if !self.has_left_host.swap(true, Ordering::Relaxed) {
                    self.host.leave(processes).await;
                }
            }
            Hosting::Remote { .. } => {
                let _ = timeout(DISPOSE_TIMEOUT, self.dispose_of_contexts()).await;
                self.host.close().await;
            }
            Hosting::Attached { .. } => {
                let _ = timeout(DISPOSE_TIMEOUT, self.dispose_of_contexts()).await;
            }
        }
        self.tenant.journal.write(|state| state.gone = true);
        self.folder.remove().await;
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        drop(self.dispose_of_contexts());
    }
}

/// Starts a process for one session alone, and returns it with its folder.
async fn launch_own(settings: &Settings, gate: &Gate, user_data: Option<&Path>) -> Result<(Arc<Host>, Arc<Folder>)> {
    let program = find_browser(settings)?.path;
    let mut flags = flags::of_process(&program, settings);
    flags.extend(flags::of_gate(gate));
    let folder = Arc::new(Folder::new()?);
    let host = Host::launch(&program, &flags, folder.clone(), user_data).await?;
    if let Err(error) = load_extensions(&host, settings).await {
        host.close().await;
        return Err(error);
    }
    Ok((Arc::new(host), folder))
}

async fn load_extensions(host: &Host, settings: &Settings) -> Result<()> {
    for folder in &settings.extensions {
        let path = folder.display().to_string();
        let loaded = host.browser.rpc.send::<Value, _>(None, "Extensions.loadUnpacked", json!({ "path": path })).await;
        match loaded {
            Ok(loaded) => tracing::info!(path, extensionId = loaded["id"].as_str(), "Extension loaded"),
            Err(Error::Protocol(reason)) => return Err(Error::Launch(format!("--load-extension {path}: {reason}"))),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
