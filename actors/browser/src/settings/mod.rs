//! How a browser is started, and the limits that its actions keep to.

mod hosting;
mod permission;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use troupe_platform::{self as platform, Channel};

pub(crate) use self::hosting::SharedProcess;
pub use self::hosting::{Hosting, Ownership, SharedConnections, SharedProcesses};
pub use self::permission::Permission;
use crate::model::{Device, EngineKind, Size};
use crate::network::{Gate, Network};
use crate::scripts::ALLOW_PASSKEYS;

#[derive(Clone, Debug)]
pub struct Settings {
    pub engine: EngineKind,
    pub channel: Channel,
    /// The program to run, in place of the one that a search would find.
    pub executable: Option<PathBuf>,
    /// Where downloaded browsers are kept.
    pub install_dir: PathBuf,
    /// What the user types in order to download one.
    pub install_command: String,
    pub headless: bool,
    pub sandbox: bool,
    /// The operator's additions to the browser's command line.
    pub arguments: Vec<String>,
    /// The folders of unpacked extensions.
    pub extensions: Vec<PathBuf>,
    pub viewport: Size,
    pub persona: Persona,
    pub permissions: Vec<Permission>,
    /// Scripts that run in each document before its own scripts.
    pub init_scripts: Vec<Arc<str>>,
    pub block_service_workers: bool,
    /// A virtual authenticator makes and uses passkeys.
    pub passkeys: bool,
    /// Whether a client may go to any `file:` address, and not only to those of its workspace.
    pub opens_files: bool,
    pub aids: DebugAids,
    /// The attribute that `getByTestId` looks at.
    pub test_id_attribute: String,
    pub ignore_https_errors: bool,
    pub network: Arc<Network>,
    pub home: Hosting,
    pub images: ImageResponses,
    /// A screenshot of this many bytes is stored.
    pub blob_threshold: usize,
    pub timeout_action: Duration,
    pub timeout_navigation: Duration,
    pub timeout_settle: Duration,
    pub max_reply_chars: usize,
    pub max_tabs: usize,
    /// A download is stopped at this many bytes.
    pub max_download: u64,
    /// How deeply a selector's brackets may nest.
    pub max_nesting: usize,
    /// How many console messages a tab keeps, and how many requests.
    pub max_history: usize,
}

/// What a browser must do from its start, for the sake of optional tools.
#[derive(Clone, Copy, Debug, Default)]
pub struct DebugAids {
    /// Every frame is composited. A page times its paints and interactions only if they are.
    pub presents_frames: bool,
    /// The journal keeps the `Cookie` and `Set-Cookie` headers.
    pub keeps_cookie_headers: bool,
    /// Pages can declare tools through WebMCP.
    pub page_tools: bool,
}

/// How a browser presents itself to pages.
#[derive(Clone, Debug, Default)]
pub struct Persona {
    pub device: Option<Device>,
    /// This takes precedence over the device's user agent.
    pub user_agent: Option<String>,
    pub locale: Option<String>,
    pub time_zone: Option<String>,
    pub position: Option<Position>,
    /// CSS media features, each with its value.
    pub media_features: Vec<(&'static str, String)>,
    /// Every request carries these.
    pub extra_headers: Vec<(String, String)>,
    /// The browser does not reveal that it is automated or headless.
    pub stealth: bool,
}

/// A place on Earth, in degrees.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub latitude: f64,
    pub longitude: f64,
}

impl Position {
    /// The accuracy that is reported with it, in metres.
    pub(crate) const ACCURACY: f64 = 10.0;
}

impl Persona {
    /// `chrome` is the version for a device to claim.
    pub(crate) fn user_agent(&self, chrome: Option<&str>) -> Option<String> {
        self.user_agent.clone().or_else(|| Some(self.device?.user_agent(chrome)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageResponses {
    Allow,
    /// An image is inline only if it is smaller than [`Settings::blob_threshold`].
    Blob,
    Omit,
    /// An image is inline, and its reply has no text.
    Only,
}

/// What a client would like of a browser that is yet to start.
#[derive(Clone, Copy, Debug, Default)]
pub struct LaunchOverrides {
    pub engine: Option<EngineKind>,
    pub headless: Option<bool>,
    pub viewport: Option<Size>,
}

impl LaunchOverrides {
    /// Whether it asks for a window where none can be shown.
    pub fn lacks_display(&self) -> bool {
        self.headless == Some(false) && !platform::has_display()
    }

    /// Returns the settings with these choices applied. If that changes nothing, it returns the same `Arc`.
    pub fn over(&self, settings: &Arc<Settings>) -> Arc<Settings> {
        // A client that asks for Chromium is content with Chrome or Edge.
        let other_engine = self.engine.filter(|&engine| engine != settings.engine.family());
        let headless = match self.headless {
            Some(headless) if !self.lacks_display() => headless,
            _ => settings.headless,
        };
        if other_engine.is_none() && headless == settings.headless {
            return settings.clone();
        }

        let mut changed = Settings::clone(settings);
        changed.headless = headless;
        if let Some(engine) = other_engine {
            changed.engine = engine;
            changed.channel = Channel::Stable;
            changed.executable = None;
            changed.arguments.clear();
        }
        // The headless shell cannot show a window.
        if changed.names_headless_shell() && !headless {
            changed.executable = None;
        }
        Arc::new(changed)
    }
}

impl Settings {
    pub fn is_borrowed(&self) -> bool {
        self.home.ownership() == Ownership::Borrowed
    }

    /// Whether nothing could answer a page that asks for a passkey: no authenticator, and no person at a window.
    pub(crate) fn declines_passkeys(&self) -> bool {
        self.headless && !self.passkeys
    }

    /// The scripts that run in each document after the probe, and before the document's own.
    pub(crate) fn document_scripts(&self) -> impl Iterator<Item = &str> {
        let allowing = if self.declines_passkeys() { None } else { Some(ALLOW_PASSKEYS) };
        allowing.into_iter().chain(self.init_scripts.iter().map(AsRef::as_ref))
    }

    /// Returns a client for requests that no browser makes. Its connections go through the gate as a browser's do.
    pub(crate) fn http_client(&self, gate: &Gate) -> reqwest::Result<reqwest::Client> {
        const DEFAULT_USER_AGENT: &str = concat!("Troupe/", env!("CARGO_PKG_VERSION"));
        reqwest::Client::builder()
            .proxy(reqwest::Proxy::all(format!("socks5h://{}", gate.address))?)
            .tls_danger_accept_invalid_certs(self.ignore_https_errors)
            .user_agent(self.persona.user_agent(None).unwrap_or(DEFAULT_USER_AGENT.into()))
            .timeout(self.timeout_navigation)
            .build()
    }

    /// Whether no other session or person uses the browser's clipboard. A headless process keeps one to itself.
    pub(crate) fn has_own_clipboard(&self) -> bool {
        self.headless && matches!(self.home, Hosting::Process | Hosting::Folder(_))
    }

    fn names_headless_shell(&self) -> bool {
        self.executable.as_ref().is_some_and(|path| path.to_string_lossy().contains("headless"))
    }

    fn can_load_extensions(&self) -> bool {
        let has_own_process = matches!(self.home, Hosting::Process | Hosting::Folder(_));
        self.engine.is_chromium() && has_own_process && !self.names_headless_shell()
    }

    /// Returns why no browser may start with these settings, if a browser could not keep to them.
    pub fn conflict(&self) -> Option<String> {
        if self.block_service_workers && self.engine == EngineKind::WebKit {
            return Some("--block-service-workers needs Chromium or Firefox, and not webkit".into());
        }
        if self.passkeys && !self.engine.is_chromium() {
            return Some(format!("--passkeys needs Chromium, and not {}", self.engine));
        }
        if !self.extensions.is_empty() && !self.can_load_extensions() {
            return Some(
                "--load-extension needs a full Chromium, Chrome or Edge for each session, so it cannot go with the \
                 headless shell, --isolation context, --cdp-endpoint or --attach"
                    .into(),
            );
        }
        let chromium_only_flag = match self.home {
            Hosting::Remote { .. } if self.network.is_strict() => {
                return Some(
                    "a browser at --cdp-endpoint makes its own connections, so it cannot be held to --allowed-origins, \
                     --blocked-origins, --block-private-network or --proxy-server"
                        .into(),
                );
            }
            Hosting::Attached { .. } if self.network.is_strict() => {
                return Some(
                    "a person's browser makes its own connections, so --attach cannot go with --allowed-origins, \
                     --blocked-origins, --block-private-network or --proxy-server"
                        .into(),
                );
            }
            Hosting::Attached { .. } => "--attach",
            Hosting::Remote { .. } => "--cdp-endpoint",
            Hosting::Folder(_) => "--user-data-dir",
            Hosting::Process | Hosting::Shared(_) => return None,
        };
        if self.engine.is_chromium() {
            return None;
        }
        Some(format!("{chromium_only_flag} needs Chromium, and not {}", self.engine))
    }

    /// Names the settings that are given, and that this engine does without.
    pub fn ignored(&self) -> Vec<&'static str> {
        let mut ignored = Vec::new();
        if self.engine.is_chromium() {
            return ignored;
        }
        let is_webkit = self.engine == EngineKind::WebKit;
        if matches!(self.home, Hosting::Shared(_)) {
            ignored.push("--isolation context");
        }
        if self.persona.stealth {
            ignored.push("--stealth");
        }
        if self.persona.device.is_some() {
            ignored.push("the touch screen and mobile layout of --device");
        }
        if self.permissions.iter().any(|permission| is_webkit || permission.firefox_name.is_none()) {
            ignored.push("some of --grant-permissions");
        }
        if is_webkit && !self.init_scripts.is_empty() {
            ignored.push("--init-script");
        }
        if is_webkit && self.persona.locale.is_some() {
            ignored.push("--locale");
        }
        if !self.persona.media_features.is_empty() {
            ignored.push("--media-feature");
        }
        if is_webkit && self.persona.position.is_some() {
            ignored.push("--geolocation");
        }
        if is_webkit && !self.persona.extra_headers.is_empty() {
            ignored.push("--extra-header");
        }
        ignored
    }
}
