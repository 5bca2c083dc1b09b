//! One session's Firefox: its process, the BiDi session with it, and the commands that the primitives build on.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::events::Contexts;
use super::launch;
use crate::engine::folder::Folder;
use crate::engine::incoming::Message;
use crate::engine::process::Process;
use crate::engine::rpc::Rpc;
use crate::engine::{World, socket};
use crate::error::{Error, Result};
use crate::journal::JournalWriter;
use crate::model::{FrameId, TabId};
use crate::scripts::{AGENT, NO_SERVICE_WORKERS, PROBE};
use crate::settings::{Position, Settings};
use crate::sync::lock;

/// The name of the sandbox in which the page's agent runs. A sandbox is BiDi's isolated world.
const AGENT_SANDBOX: &str = "troupe";
const LARGEST_BODY: usize = 16 << 20;

pub struct Firefox {
    pub(super) rpc: Rpc,
    pub(super) journal: JournalWriter,
    pub(super) settings: Arc<Settings>,
    pub(super) contexts: Arc<Mutex<Contexts>>,
    /// The tab that Firefox started with. Its address bar has the focus, so the first new tab replaces it.
    pub(super) first_tab: Mutex<Option<TabId>>,
    /// The ids of the user contexts, which have cookies of their own, by the names that the client gave them.
    user_contexts: tokio::sync::Mutex<HashMap<String, Value>>,
    pub(super) process: Process,
    pub(super) folder: Folder,
}

impl Firefox {
    pub async fn launch(settings: &Arc<Settings>, journal: &JournalWriter, gate: SocketAddr) -> Result<Self> {
        let folder = Folder::new()?;
        let (process, url) = launch::start(settings, &folder, gate).await?;
        let (rpc, outgoing) = Rpc::new();
        let contexts = Arc::new(Mutex::new(Contexts::new(rpc.clone(), journal.clone())));
        let receive = message_handler(rpc.clone(), contexts.clone(), journal.clone());
        // Nothing cancels the token, since the socket closes with the process.
        socket::connect(&url, &[], CancellationToken::new(), outgoing, receive).await?;
        let firefox = Self {
            rpc,
            journal: journal.clone(),
            settings: settings.clone(),
            contexts,
            first_tab: Mutex::default(),
            user_contexts: Default::default(),
            process,
            folder,
        };
        firefox.process.await_startup(firefox.set_up()).await?;
        Ok(firefox)
    }

    async fn set_up(&self) -> Result<()> {
        let capabilities = json!({
            "unhandledPromptBehavior": { "default": "ignore", "beforeUnload": "ignore" },
            "acceptInsecureCerts": self.settings.ignore_https_errors,
        });
        self.execute("session.new", json!({ "capabilities": { "alwaysMatch": capabilities } })).await?;
        let downloads = self.folder.path().join("downloads");
        std::fs::create_dir(&downloads).map_err(|error| Error::Launch(error.to_string()))?;

        self.execute("session.subscribe", json!({ "events": ["browsingContext", "log", "network"] })).await?;
        self.add_preload_scripts().await?;
        self.execute("network.addIntercept", json!({ "phases": ["authRequired"] })).await?;
        self.take_on_persona().await?;
        self.try_newer_commands(&downloads).await;

        let tree: Value = self.query("browsingContext.getTree", json!({})).await?;
        *lock(&self.first_tab) = tree["contexts"][0]["context"].as_str().map(|id| TabId(id.into()));
        Ok(())
    }

    async fn take_on_persona(&self) -> Result<()> {
        let persona = &self.settings.persona;
        if let Some(locale) = &persona.locale {
            self.execute("emulation.setLocaleOverride", json!({ "locale": locale, "userContexts": ["default"] }))
                .await?;
        }
        if let Some(Position { latitude, longitude }) = persona.position {
            let coordinates = json!({ "latitude": latitude, "longitude": longitude, "accuracy": Position::ACCURACY });
            let everywhere = json!({ "coordinates": coordinates, "userContexts": ["default"] });
            self.execute("emulation.setGeolocationOverride", everywhere).await?;
        }
        if !persona.extra_headers.is_empty() {
            let header = |(name, value): &_| json!({ "name": name, "value": { "type": "string", "value": value } });
            let headers: Vec<_> = persona.extra_headers.iter().map(header).collect();
            self.execute("network.setExtraHeaders", json!({ "headers": headers })).await?;
        }
        Ok(())
    }

    async fn add_preload_scripts(&self) -> Result<()> {
        const ADD: &str = "script.addPreloadScript";
        self.execute(ADD, json!({ "functionDeclaration": *AGENT, "sandbox": AGENT_SANDBOX })).await?;
        self.execute(ADD, json!({ "functionDeclaration": *PROBE })).await?;
        if self.settings.block_service_workers {
            self.execute(ADD, json!({ "functionDeclaration": *NO_SERVICE_WORKERS })).await?;
        }
        for script in self.settings.document_scripts() {
            let function = format!("() => {{{script}\n}}");
            self.execute(ADD, json!({ "functionDeclaration": function })).await?;
        }
        Ok(())
    }

    /// Asks Firefox to keep bodies, save downloads and change its time zone. An older Firefox is of use without them.
    async fn try_newer_commands(&self, downloads: &Path) {
        let collector = json!({ "dataTypes": ["request", "response"], "maxEncodedDataSize": LARGEST_BODY });
        let _ = self.execute("network.addDataCollector", collector).await;
        let behavior = json!({ "downloadBehavior": { "type": "allowed", "destinationFolder": downloads } });
        let _ = self.execute("browser.setDownloadBehavior", behavior).await;
        // On Windows, Firefox does not take its time zone from a variable.
        if let Some(zone) = &self.settings.persona.time_zone {
            let everywhere = json!({ "timezone": zone, "userContexts": ["default"] });
            let _ = self.execute("emulation.setTimezoneOverride", everywhere).await;
        }
    }

    /// Sends a command at once, whether or not the future of its reply is awaited.
    pub(super) fn query<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<T>> + use<T> {
        let reply = self.rpc.send(None, method, params);
        async {
            match reply.await {
                Err(Error::Protocol(reason)) if reason.starts_with("no such frame") => Err(Error::DocumentGone),
                other => other,
            }
        }
    }

    /// Sends a command of which only the success matters.
    pub(super) async fn execute(&self, method: &str, params: Value) -> Result<()> {
        self.query::<IgnoredAny>(method, params).await.map(drop)
    }

    /// Sends a command and ignores its reply.
    pub(super) fn post(&self, method: &str, params: Value) {
        drop(self.query::<IgnoredAny>(method, params));
    }

    /// Returns the value of an expression, in BiDi's form for a remote value.
    pub(super) async fn remote_value(&self, frame: &FrameId, world: World, expression: &str) -> Result<Value> {
        let target = match world {
            World::Agent => json!({ "context": frame, "sandbox": AGENT_SANDBOX }),
            World::Page => json!({ "context": frame }),
        };
        let params = json!({
            "expression": expression,
            "target": target,
            "awaitPromise": true,
            "userActivation": world == World::Page,
            "serializationOptions": { "maxDomDepth": 0 },
        });
        let mut evaluated: Value = match self.query("script.evaluate", params).await {
            Ok(evaluated) => evaluated,
            // The document went away while the script ran.
            Err(Error::Protocol(_)) => return Err(Error::DocumentGone),
            Err(error) => return Err(error),
        };
        if let Some(thrown) = evaluated["exceptionDetails"]["text"].as_str() {
            return Err(Error::Threw(thrown.into()));
        }
        Ok(evaluated["result"].take())
    }

    /// Returns the id of the user context with that name, and creates the context on first use.
    pub(super) async fn user_context(&self, name: Option<&str>) -> Result<Value> {
        let Some(name) = name else { return Ok("default".into()) };
        let mut user_contexts = self.user_contexts.lock().await;
        if let Some(id) = user_contexts.get(name) {
            return Ok(id.clone());
        }
        let mut created: Value = self.query("browser.createUserContext", json!({})).await?;
        let id = created["userContext"].take();
        user_contexts.insert(name.into(), id.clone());
        Ok(id)
    }
}

/// Returns the function that takes each message from the browser, and `None` when the connection has ended.
fn message_handler(rpc: Rpc, contexts: Arc<Mutex<Contexts>>, journal: JournalWriter) -> impl Fn(Option<Message>) {
    move |message| match message {
        Some(message) => rpc.receive(message, |event| lock(&contexts).handle_event(event)),
        None => {
            journal.write(|state| state.gone = true);
            rpc.close();
        }
    }
}
