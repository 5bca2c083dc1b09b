//! One session's share of a Chromium, and how each of its targets is set up.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use chromiumoxide::cdp::browser_protocol::{emulation, fetch, inspector, log, network, page, security};
use chromiumoxide::cdp::js_protocol::runtime;
use serde_json::json;

use super::host::Version;
use super::passkeys::Authenticators;
use super::session::{Session, auto_attach};
use super::targets::{AGENT_WORLD, TargetKind};
use super::user_agent;
use crate::engine::Media;
use crate::journal::JournalWriter;
use crate::model::{Device, Size};
use crate::network::routes::Overrides;
use crate::scripts::{AGENT, NO_SERVICE_WORKERS, ORDINARY, OUTER_SIZE, PROBE};
use crate::settings::{Position, Settings};
use crate::sync::lock;

/// How many bytes of response bodies the browser keeps for each tab.
const BODY_BUFFER: i64 = 32 << 20;
const ORDINARY_SCREEN: Size = Size { width: 1920, height: 1080 };

/// The owner of a browser context: one of Troupe's sessions, which may own several.
#[derive(Clone)]
pub struct Tenant {
    pub journal: JournalWriter,
    pub settings: Arc<Settings>,
    /// All the tenants of one session share these.
    pub overrides: Arc<Mutex<Overrides>>,
    pub authenticators: Authenticators,
    pub version: Version,
    pub downloads: PathBuf,
    /// The context is one that the client named, and not the session's main one.
    pub isolated: bool,
}

impl Tenant {
    pub fn is_same_session(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.overrides, &other.overrides)
    }

    fn device(&self) -> Option<Device> {
        lock(&self.overrides).device.or(self.settings.persona.device)
    }

    fn is_mobile(&self) -> bool {
        self.device().is_some_and(|device| device.is_mobile())
    }

    /// Returns the command that gives a tab a viewport of this size.
    pub fn viewport_command(&self, size: Size) -> emulation::SetDeviceMetricsOverrideParams {
        let scale = self.device().map_or(1.0, |device| device.scale);
        let is_mobile = self.is_mobile();
        // On a real desktop, the screen is larger than the viewport.
        let screen = if self.settings.persona.stealth && !is_mobile { ORDINARY_SCREEN } else { size };
        emulation::SetDeviceMetricsOverrideParams {
            screen_width: Some(screen.width.max(size.width).into()),
            screen_height: Some(screen.height.max(size.height).into()),
            ..emulation::SetDeviceMetricsOverrideParams::new(size.width, size.height, scale, is_mobile)
        }
    }

    /// Sets up a new target, which is paused, and then resumes it.
    ///
    /// No reply is awaited. Chromium handles a session's commands in order, so all apply before the first script runs.
    pub fn set_up(&self, session: &Session, kind: TargetKind) {
        if matches!(kind, TargetKind::Page | TargetKind::Iframe) {
            self.set_up_documents(session);
        }
        if kind == TargetKind::Page {
            self.set_up_tab(session);
        }
        if kind == TargetKind::SharedWorker {
            // Its requests are not recorded, but routes apply to them.
            session.post(inspector::EnableParams::default());
            session.post(network::EnableParams { max_total_buffer_size: Some(0), ..Default::default() });
        } else {
            session.post(runtime::EnableParams::default());
            session.post(network::EnableParams {
                max_total_buffer_size: Some(BODY_BUFFER),
                max_resource_buffer_size: Some(BODY_BUFFER / 2),
                max_post_data_size: Some(1),
                ..Default::default()
            });
        }
        self.set_up_requests(session);
        if self.has_overrides() {
            self.apply_overrides(session, kind);
        }
        session.post(auto_attach());
        if kind == TargetKind::Page && self.settings.passkeys {
            tokio::spawn(self.clone().resume_with_authenticator(session.clone()));
        } else {
            session.resume();
        }
    }

    /// A popup may ask for a passkey in its first script, so the tab stays paused until it has them.
    async fn resume_with_authenticator(self, tab: Session) {
        let _ = self.authenticators.add(&tab, &self.journal).await;
        tab.resume();
    }

    fn set_up_requests(&self, session: &Session) {
        let extra_headers = &self.settings.persona.extra_headers;
        if !extra_headers.is_empty() {
            let headers: BTreeMap<_, _> = extra_headers.iter().cloned().collect();
            session.post_raw("Network.setExtraHTTPHeaders", json!({ "headers": headers }));
        }
        // A user data folder may hold service workers from before.
        if self.settings.block_service_workers {
            session.post(network::SetBypassServiceWorkerParams::new(true));
        }
    }

    /// Returns the command that emulates this media, on top of the features that the settings give.
    pub fn media_command(&self, media: &Media) -> emulation::SetEmulatedMediaParams {
        let chosen = media.features.iter().filter(|(_, value)| !value.is_empty());
        let values: BTreeMap<_, _> = self.settings.persona.media_features.iter().chain(chosen).cloned().collect();
        let features = values.into_iter().map(|(name, value)| emulation::MediaFeature::new(name, value)).collect();
        emulation::SetEmulatedMediaParams { media: media.kind.clone(), features: Some(features) }
    }

    fn set_up_documents(&self, session: &Session) {
        let persona = &self.settings.persona;
        session.post(page::EnableParams::default());
        session.post(log::EnableParams::default());
        if self.settings.aids.page_tools {
            session.post_raw("WebMCP.enable", json!({}));
        }

        add_init_script(session, call_of(&AGENT), Some(AGENT_WORLD));
        add_init_script(session, call_of(&PROBE), None);
        if persona.stealth {
            add_init_script(session, call_of(&ORDINARY), None);
        } else if self.settings.headless {
            add_init_script(session, call_of(&OUTER_SIZE), None);
        }
        if self.settings.block_service_workers {
            add_init_script(session, call_of(&NO_SERVICE_WORKERS), None);
        }
        for script in self.settings.document_scripts() {
            add_init_script(session, script.to_string(), None);
        }

        if let Some(zone) = &persona.time_zone {
            session.post(emulation::SetTimezoneOverrideParams::new(zone));
        }
        if !persona.media_features.is_empty() {
            session.post(self.media_command(&Media::default()));
        }
        if let Some(Position { latitude, longitude }) = persona.position {
            let position = json!({ "latitude": latitude, "longitude": longitude, "accuracy": Position::ACCURACY });
            session.post_raw("Emulation.setGeolocationOverride", position);
        }
        if persona.locale.is_some() {
            session.post(emulation::SetLocaleOverrideParams { locale: persona.locale.clone() });
        }
    }

    fn set_up_tab(&self, session: &Session) {
        session.post(self.viewport_command(self.settings.viewport));
        session.post(emulation::SetFocusEmulationEnabledParams::new(true));
        if self.settings.ignore_https_errors {
            session.post(security::SetIgnoreCertificateErrorsParams::new(true));
        }
    }

    /// Whether [`Self::apply_overrides`] would change anything in a new target.
    fn has_overrides(&self) -> bool {
        let persona = &self.settings.persona;
        let changes_user_agent = persona.stealth || persona.device.is_some() || persona.user_agent.is_some();
        changes_user_agent || persona.locale.is_some() || lock(&self.overrides).is_set()
    }

    /// Applies what can change while a target runs: being offline, the user agent, touch, and routes.
    pub fn apply_overrides(&self, session: &Session, kind: TargetKind) {
        let is_offline = lock(&self.overrides).offline;
        let conditions =
            json!({ "offline": is_offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
        session.post_raw("Network.emulateNetworkConditions", conditions);
        let identity = user_agent::override_params(&self.settings.persona, &lock(&self.overrides), &self.version);
        session.post_raw("Network.setUserAgentOverride", identity);

        // A dedicated worker's requests are intercepted in its frame.
        if kind == TargetKind::DedicatedWorker {
            return;
        }
        if kind != TargetKind::SharedWorker {
            session.post(emulation::SetTouchEmulationEnabledParams::new(self.is_mobile()));
        }
        let has_routes = !lock(&self.overrides).routes.is_empty();
        // A response from the cache would not be intercepted.
        session.post(network::SetCacheDisabledParams::new(has_routes));
        if has_routes {
            session.post(fetch::EnableParams::default());
        } else {
            session.post(fetch::DisableParams::default());
        }
    }
}

/// Returns the script that calls a JavaScript function.
fn call_of(function: &str) -> String {
    format!("({function})()")
}

/// Has the current document and each later one run a script, in the named world or else in the page's own.
fn add_init_script(session: &Session, source: String, world: Option<&str>) {
    session.post(page::AddScriptToEvaluateOnNewDocumentParams {
        world_name: world.map(str::to_owned),
        run_immediately: Some(true),
        ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
    });
}
