//! The settings of a browser, which a pool or one of its instances can have for itself.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use troupe_actors::pool::Instance;
use troupe_actors::store::profiles::{ProfileKey, parse_state};
use troupe_browser::{
    DebugAids, Device, EngineKind, Hosting, ImageResponses, Network, Permission, Persona, Policy, Position, SavedState,
    Settings, SharedConnections, SharedProcesses, Size,
};
use troupe_platform::quote_for_shell;

use super::Flags;
use super::browser_arguments::{browser_argument, media_feature, position};
use super::proxies::{self, Bypasses, ProxyRule};
use super::sources::{read_text, switch};
use super::values::{self, BrowserChoice, Origins, choice, megabytes_to_bytes, millis, millis_or_unlimited};

pub const HEADING: &str = "Browser (also for each pool and instance)";
const DEFAULT_VIEWPORT: Size = Size { width: 1280, height: 720 };

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = HEADING)]
pub struct Browser {
    /// chromium, chrome, msedge, firefox or webkit, or a channel such as chrome-beta.
    #[arg(long = "browser", id = "engine", value_name = "NAME", default_value = "chromium", value_parser = values::browser)]
    pub choice: BrowserChoice,
    /// The browser to run [default: found on this machine].
    #[arg(long, value_name = "PATH")]
    executable_path: Option<PathBuf>,
    /// Run without a window. This is the default.
    #[arg(long, overrides_with = "headed")]
    headless: bool,
    /// Show the browser's window.
    #[arg(long, overrides_with = "headless")]
    headed: bool,
    /// Turn off Chromium's sandbox, which is off anyway for root.
    #[arg(long, overrides_with = "sandbox")]
    pub no_sandbox: bool,
    /// Playwright MCP's flag that insists on the sandbox.
    #[arg(long, hide = true, overrides_with = "no_sandbox")]
    sandbox: bool,
    /// An argument for the browser's own command line. May be repeated.
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, value_parser = browser_argument)]
    browser_arg: Vec<String>,
    /// The folder of an unpacked extension. It needs the full browser, and not the headless shell. May be repeated.
    #[arg(long, value_name = "DIR")]
    load_extension: Vec<PathBuf>,
    /// process: a browser process for each session. context: sessions share processes.
    #[arg(long, value_name = "KIND", default_value = "process", value_parser = choice::<Isolation>)]
    isolation: Isolation,
    /// Playwright MCP's flag for what is the default here.
    #[arg(long, hide = true)]
    isolated: bool,
    /// Keep all of the browser's data in this folder, which serves one session at a time.
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// Work in your own running Chrome, Edge or Chromium, with its logins, in tabs of Troupe's own. DIR is its user
    /// data folder [default: the usual ones].
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = "true")]
    attach: Option<PathBuf>,
    /// Use a Chromium that runs elsewhere, at this ws, wss, http or https address.
    #[arg(long, value_name = "URL", value_parser = values::endpoint)]
    cdp_endpoint: Option<url::Url>,
    /// A header for that address, as "Name: value". May be repeated.
    #[arg(long, value_name = "HEADER", value_parser = values::header, num_args = 1..)]
    cdp_header: Vec<(String, String)>,
    /// A Playwright storageState file that new sessions start from.
    #[arg(long, value_name = "FILE")]
    storage_state: Option<PathBuf>,
    /// The size of a new tab [default: the device's, or 1280x720].
    #[arg(long, value_name = "WxH")]
    viewport_size: Option<Size>,
    /// A device to emulate, such as "iPhone 15" or "Pixel 7 landscape".
    #[arg(long, value_name = "NAME")]
    device: Option<Device>,
    /// Playwright MCP's flag for a phone that suits the engine.
    #[arg(long, hide = true)]
    mobile: bool,
    /// The User-Agent, in headers and in scripts.
    #[arg(long, value_name = "TEXT", value_parser = values::line)]
    user_agent: Option<String>,
    /// The language and formats, such as de-DE.
    #[arg(long, value_name = "TAG", value_parser = values::locale)]
    locale: Option<String>,
    /// The time zone, such as Europe/Lisbon.
    #[arg(long, alias = "time-zone", alias = "timezone-id", value_name = "ZONE", value_parser = values::time_zone)]
    timezone: Option<String>,
    /// Where pages find the browser to be, such as 59.91,10.75. They may ask without a prompt.
    #[arg(long, value_name = "LAT,LON", allow_hyphen_values = true, value_parser = position)]
    geolocation: Option<Position>,
    /// A CSS media feature, such as prefers-color-scheme=dark. May be repeated.
    #[arg(long, value_name = "NAME=VALUE", value_parser = media_feature)]
    media_feature: Vec<(&'static str, String)>,
    /// A header for every request to every site, as "Name: value". May be repeated.
    #[arg(long, value_name = "HEADER", value_parser = values::header)]
    extra_header: Vec<(String, String)>,
    /// Keep pages from registering service workers.
    #[arg(long)]
    block_service_workers: bool,
    /// Make and use passkeys with a virtual authenticator. A profile keeps them.
    #[arg(long)]
    passkeys: bool,
    /// The attribute that getByTestId looks at.
    #[arg(long, value_name = "NAME", default_value = "data-testid", value_parser = values::parameter_name)]
    test_id_attribute: String,
    /// Permissions that every page has, such as geolocation,clipboard-read.
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1..)]
    grant_permissions: Vec<Permission>,
    /// A script to run in each document before its own. May be repeated.
    #[arg(long, value_name = "FILE", num_args = 1..)]
    init_script: Vec<PathBuf>,
    /// Present Chromium as an ordinary browser, and not as an automated one.
    #[arg(long)]
    stealth: bool,
    /// Accept any certificate.
    #[arg(long)]
    ignore_https_errors: bool,
    /// An http, https, socks4 or socks5 proxy, as SCHEME://[USER:PASSWORD@]HOST:PORT. After http= or https=, it serves
    /// only such addresses. May be repeated [default: http_proxy, https_proxy and all_proxy].
    #[arg(long, value_name = "URL")]
    proxy_server: Vec<ProxyRule>,
    /// Hosts to reach without the proxy, such as .example.com,localhost,10.0.0.0/8.
    #[arg(long, value_name = "HOSTS")]
    proxy_bypass: Vec<Bypasses>,
    /// The only origins that pages may connect to, such as "https://example.com;*.example.org;localhost:*".
    #[arg(long, value_name = "ORIGINS", value_parser = values::origins)]
    allowed_origins: Vec<Origins>,
    /// Origins that pages may not connect to.
    #[arg(long, value_name = "ORIGINS", value_parser = values::origins)]
    blocked_origins: Vec<Origins>,
    /// Keep pages from loopback, private and other addresses that are not on the internet.
    #[arg(long)]
    block_private_network: bool,
    /// allow: screenshots go inline. blob: large ones are only referred to. omit: all are. only: inline, and
    /// without text.
    #[arg(long, value_name = "HOW", default_value = "allow", value_parser = choice::<Images>)]
    image_responses: Images,
    /// How long an action waits for its element. Without the browser tools, the default is 30000.
    #[arg(long, value_name = "MS", default_value = "5000", value_parser = millis)]
    timeout_action: Duration,
    /// How long a page may take to arrive. Also the default for scripts and waits. 0 leaves only --timeout-call.
    #[arg(long, value_name = "MS", default_value = "30000", value_parser = millis_or_unlimited)]
    timeout_navigation: Duration,
    /// How long an action waits for the work that it caused.
    #[arg(long, value_name = "MS", default_value = "3000", value_parser = millis)]
    timeout_settle: Duration,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Isolation {
    Process,
    Context,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Images {
    #[value(alias = "auto")]
    Allow,
    Blob,
    Omit,
    Only,
}

/// What all of a server's browsers have in common.
#[derive(Default)]
pub struct ServerContext {
    pub aids: DebugAids,
    pub shared_processes: SharedProcesses,
    pub shared_connections: SharedConnections,
    /// The ports on which the server listens, to which pages may not connect.
    pub own_ports: Vec<u16>,
}

impl Browser {
    /// Returns the person's browser, if `--attach` is on. As a variable or in a file, it may be just true or false.
    fn attached(&self, context: &ServerContext) -> Result<Option<Hosting>> {
        let Some(given) = &self.attach else { return Ok(None) };
        let folder = match switch(&given.to_string_lossy()) {
            Some(false) => return Ok(None),
            Some(true) => None,
            None => Some(std::path::absolute(given)?),
        };
        for (flag, is_given) in [
            ("--browser-arg", !self.browser_arg.is_empty()),
            ("--cdp-endpoint", self.cdp_endpoint.is_some()),
            ("--geolocation", self.geolocation.is_some()),
            ("--grant-permissions", !self.grant_permissions.is_empty()),
            ("--isolated", self.isolated),
            ("--passkeys", self.passkeys),
            ("--storage-state", self.storage_state.is_some()),
            ("--user-data-dir", self.user_data_dir.is_some()),
        ] {
            ensure!(!is_given, "--attach takes the person's browser as it is, so it cannot go with {flag}");
        }
        Ok(Some(Hosting::Attached { folder, connections: context.shared_connections.clone() }))
    }

    fn hosting(&self, context: &ServerContext) -> Result<Hosting> {
        if let Some(attached) = self.attached(context)? {
            return Ok(attached);
        }
        let shares_processes = matches!(self.isolation, Isolation::Context);
        if let Some(folder) = &self.user_data_dir {
            ensure!(
                self.cdp_endpoint.is_none() && !shares_processes,
                "--user-data-dir needs a process of its own, so it cannot go with --cdp-endpoint or --isolation context"
            );
            return Ok(Hosting::Folder(std::path::absolute(folder)?));
        }
        if let Some(endpoint) = &self.cdp_endpoint {
            return Ok(Hosting::Remote { endpoint: endpoint.clone(), headers: self.cdp_header.clone() });
        }
        if shares_processes {
            return Ok(Hosting::Shared(context.shared_processes.clone()));
        }
        Ok(Hosting::Process)
    }

    fn network(&self, context: &ServerContext) -> Network {
        let patterns = |lists: &[Origins]| lists.iter().flat_map(|list| list.0.clone()).collect();
        let policy = Policy {
            allowed: patterns(&self.allowed_origins),
            blocked: patterns(&self.blocked_origins),
            block_private: self.block_private_network,
            own_ports: context.own_ports.clone(),
        };
        Network { policy, proxies: proxies::from_flags(&self.proxy_server, &self.proxy_bypass) }
    }

    fn device(&self) -> Result<Option<Device>> {
        if !self.mobile {
            return Ok(self.device);
        }
        ensure!(self.device.is_none(), "--mobile chooses a device, so it cannot go with --device");
        let name = if self.choice.engine == EngineKind::WebKit { "iPhone 17" } else { "Pixel 10" };
        name.parse().map(Some).map_err(anyhow::Error::msg)
    }

    fn has_sandbox(&self) -> Result<bool> {
        let is_root = troupe_platform::is_root();
        ensure!(!(self.sandbox && is_root), "--sandbox cannot be honoured for root. Run Troupe as another user");
        Ok(!self.no_sandbox && !is_root)
    }

    fn permissions(&self) -> Vec<Permission> {
        let mut permissions = self.grant_permissions.clone();
        if self.geolocation.is_some() {
            permissions.push(Permission::GEOLOCATION);
        }
        permissions
    }

    fn extensions(&self) -> Result<Vec<PathBuf>> {
        let mut folders = Vec::new();
        for folder in &self.load_extension {
            ensure!(
                folder.join("manifest.json").is_file(),
                "--load-extension {} has no manifest.json",
                folder.display()
            );
            folders.push(troupe_platform::canonicalize(folder)?);
        }
        Ok(folders)
    }

    fn read_init_scripts(&self) -> Result<Vec<Arc<str>>> {
        let mut scripts = Vec::new();
        for path in &self.init_script {
            scripts.push(read_text(path).context("--init-script")?.into());
        }
        Ok(scripts)
    }

    fn read_storage_state(&self, key: Option<&ProfileKey>) -> Result<SavedState> {
        let Some(path) = &self.storage_state else { return Ok(SavedState::default()) };
        let text = read_text(path)?;
        Ok(parse_state(&text, path, key)?)
    }
}

impl Flags {
    /// Names the program by its path, since `npx` and desktop clients run it from where no shell would find it.
    fn install_command(&self) -> String {
        let program = std::env::current_exe()
            .ok()
            .filter(|path| path.file_stem().is_some_and(|name| name == "troupe" || name == "troupe-mcp"));
        let command = format!("{} install", program.map_or("troupe".into(), |path| quote_for_shell(&path)));
        match self.data_dir.as_ref().and_then(|folder| std::path::absolute(folder).ok()) {
            Some(folder) => format!("{command} --data-dir {}", quote_for_shell(&folder)),
            None => command,
        }
    }

    /// Describes one instance of a pool, which includes reading the files that its settings name.
    pub(super) fn instance(&self, alias: Option<String>, context: &ServerContext) -> Result<Instance> {
        let Self { browser, limits, .. } = self;
        let home = browser.hosting(context)?;
        let device = browser.device()?;
        let settings = Settings {
            engine: browser.choice.engine,
            channel: browser.choice.channel,
            executable: browser.executable_path.clone(),
            install_dir: self.data_dir().join("browsers"),
            install_command: self.install_command(),
            headless: !browser.headed && !matches!(home, Hosting::Attached { .. }),
            sandbox: browser.has_sandbox()?,
            arguments: browser.browser_arg.clone(),
            extensions: browser.extensions()?,
            viewport: browser.viewport_size.or(device.map(|device| device.viewport)).unwrap_or(DEFAULT_VIEWPORT),
            persona: Persona {
                device,
                user_agent: browser.user_agent.clone(),
                locale: browser.locale.clone(),
                time_zone: browser.timezone.clone(),
                position: browser.geolocation,
                media_features: browser.media_feature.clone(),
                extra_headers: browser.extra_header.clone(),
                stealth: browser.stealth,
            },
            permissions: browser.permissions(),
            block_service_workers: browser.block_service_workers,
            passkeys: browser.passkeys,
            opens_files: self.files.allow_unrestricted_file_access,
            aids: context.aids,
            test_id_attribute: browser.test_id_attribute.clone(),
            init_scripts: browser.read_init_scripts()?,
            ignore_https_errors: browser.ignore_https_errors,
            network: Arc::new(browser.network(context)),
            home,
            images: match browser.image_responses {
                Images::Allow => ImageResponses::Allow,
                Images::Blob => ImageResponses::Blob,
                Images::Omit => ImageResponses::Omit,
                Images::Only => ImageResponses::Only,
            },
            blob_threshold: self.files.blob_size_threshold_kb.saturating_mul(1024),
            timeout_action: browser.timeout_action,
            timeout_navigation: browser.timeout_navigation,
            timeout_settle: browser.timeout_settle,
            max_reply_chars: limits.max_reply_chars as usize,
            max_download: megabytes_to_bytes(self.files.blob_max_size_mb),
            max_tabs: limits.max_tabs.get(),
            max_nesting: limits.max_nesting.into(),
            max_history: limits.max_history.get(),
        };
        if let Some(conflict) = settings.conflict() {
            bail!(conflict);
        }
        let initial_state = browser.read_storage_state(self.state.profile_key.as_ref()).context("--storage-state")?;
        Ok(Instance { alias, settings: settings.into(), initial_state: initial_state.into() })
    }
}
