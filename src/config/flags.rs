//! The command line. Every flag is also a `TROUPE_*` variable and a key of the configuration file.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum};
use tracing::level_filters::LevelFilter;
use troupe_actors::store::profiles::{ProfileKey, ProfileName};

use super::access::Access;
use super::browser::Browser;
use super::playwright;
use super::tools::Tools;
use super::values::{self, millis, nonzero_millis, positive};

const INSTALL_INDEX: &str =
    "https://googlechromelabs.github.io/chrome-for-testing/last-known-good-versions-with-downloads.json";

/// An MCP server that gives each AI agent a browser of its own. It speaks stdio, or HTTP with --port.
#[derive(Clone, Debug, Parser)]
#[command(name = "troupe", version, args_override_self = true, max_term_width = 120)]
#[command(args = playwright::unsupported_flags())]
#[command(after_help = "Each flag is also a variable, such as TROUPE_MAX_BROWSERS, and a key of the --config file.")]
pub struct Flags {
    /// Something to do instead of serving.
    pub command: Option<Command>,
    /// A file of settings, in TOML or in Playwright MCP's JSON. Flags and variables win over it.
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A file of variables that is trusted in full, in place of the working folder's .env.
    #[arg(long, value_name = "FILE")]
    pub env_file: Option<PathBuf>,
    /// The folder for profiles, blobs and downloaded browsers [default: the user's data folder].
    #[arg(long, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// error, warn, info, debug or off.
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log_level: LevelFilter,
    /// The list of Chrome for Testing builds that `troupe install` reads.
    #[arg(long, value_name = "URL", default_value = INSTALL_INDEX, hide_default_value = true)]
    pub install_index: url::Url,
    #[command(flatten)]
    pub http: Http,
    #[command(flatten)]
    pub access: Access,
    #[command(flatten)]
    pub tools: Tools,
    #[command(flatten)]
    pub browser: Browser,
    #[command(flatten)]
    pub bridge: Bridge,
    #[command(flatten)]
    pub state: State,
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Command {
    /// Report the browsers found, and try to start them.
    Doctor,
    /// Download a headless Chromium.
    Install,
    /// Print the settings in effect, and where each came from.
    Config,
    /// Keep a session for the shell's commands.
    #[value(hide = true)]
    Background,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "HTTP")]
pub struct Http {
    /// Serve HTTP on this port instead of stdio. 0 picks a free one.
    #[arg(long)]
    pub port: Option<u16>,
    /// The address to listen on.
    #[arg(long, default_value = "127.0.0.1")]
    pub host: String,
    /// Names that clients may reach this server by, besides loopback ones. "*" allows any.
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1..)]
    pub allowed_hosts: Vec<String>,
    /// The origins of web pages that may be clients, such as https://app.example.
    #[arg(long, value_name = "ORIGINS", value_delimiter = ',', value_parser = values::web_origin)]
    pub cors_origins: Vec<String>,
    /// The address that clients use, with any path prefix, if a proxy stands in between.
    #[arg(long, value_name = "URL", value_parser = values::web_address)]
    pub public_url: Option<url::Url>,
    /// This server's number among several, from 0 to 99, with which its session ids begin.
    #[arg(long, value_name = "N")]
    pub node_id: Option<troupe_actors::NodeId>,
    /// The port for /health, /ready and /metrics [default: the next port, or a free one]. 0 picks a free one.
    #[arg(long, value_name = "PORT")]
    pub monitor_port: Option<u16>,
    /// The address of the monitoring port.
    #[arg(long, value_name = "HOST", default_value = "127.0.0.1")]
    pub monitor_host: String,
    /// The time between keep-alives on a quiet stream.
    #[arg(long, value_name = "MS", default_value = "5000", value_parser = nonzero_millis)]
    pub keep_alive: Duration,
    /// Close the browser of a session that has had no call for this long, and keep its state. 0 never does
    /// [default: 900000 over HTTP, 0 over stdio].
    #[arg(long, value_name = "MS", value_parser = millis)]
    pub idle_timeout: Option<Duration>,
    /// The same, while other sessions wait for a browser.
    #[arg(long, value_name = "MS", default_value = "120000", value_parser = millis)]
    pub idle_timeout_busy: Duration,
    /// End a session that has had no call for this long. 0 never does. For the shell's commands, the default is 3600000.
    #[arg(long, value_name = "MS", default_value = "14400000", value_parser = millis)]
    pub session_ttl: Duration,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Bridge")]
pub struct Bridge {
    /// Carry stdio to the Troupe server at this address, and start no browser.
    #[arg(long, value_name = "URL", value_parser = values::web_address)]
    pub url: Option<url::Url>,
    /// A header for that server, as "Name: value". May be repeated.
    #[arg(long, value_name = "HEADER", value_parser = values::header)]
    pub header: Vec<(String, String)>,
    /// How long a request waits for a server that is not there.
    #[arg(long, value_name = "MS", default_value = "20000", value_parser = millis)]
    pub timeout_reconnect: Duration,
    /// Run the browsers from this process. This is the default.
    #[arg(long)]
    pub in_process: bool,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Saved state")]
pub struct State {
    /// Keep cookies, storage and tabs under this name, and restore them. Over HTTP, ?profile=NAME does the same.
    #[arg(long, value_name = "NAME")]
    pub profile: Option<ProfileName>,
    /// Encrypt profiles with this key of 64 hexadecimal digits. Prefer TROUPE_PROFILE_KEY, since other users can see a
    /// command line.
    #[arg(long, value_name = "KEY")]
    pub profile_key: Option<ProfileKey>,
    /// Keep the stdio session's state in session.json in this folder [default: with --tools simple, state].
    #[arg(long, value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    /// Over HTTP, give all of an owner's clients that name no profile the same session.
    #[arg(long)]
    pub shared_browser_context: bool,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Files")]
pub struct Files {
    /// The folder in which clients may name files [default: over stdio, the client's roots or the working
    /// folder; over HTTP, none].
    #[arg(long, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Do not ask the client for its roots.
    #[arg(long)]
    pub ignore_roots: bool,
    /// Let clients name any file of this machine, and open file: addresses.
    #[arg(long)]
    pub allow_unrestricted_file_access: bool,
    /// A file of NAME=value lines, or a .toml file that also binds each to origins and owners. Typing a name types its
    /// value, which no reply shows.
    #[arg(long, value_name = "FILE")]
    pub secrets: Option<PathBuf>,
    /// One of the secrets of a JSON configuration file.
    #[arg(long, hide = true, value_name = "NAME=VALUE", value_parser = values::assignment)]
    pub secret: Vec<(String, String)>,
    /// Parameters of addresses whose values no reply shows, such as access_token,code.
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = values::parameter_name)]
    pub redact_url_params: Vec<String>,
    /// Write each session's calls and replies to a file in --output-dir, or else in the data folder.
    #[arg(long)]
    pub save_session: bool,
    /// The folder for named outputs and copies of downloads.
    #[arg(long, value_name = "DIR")]
    pub output_dir: Option<PathBuf>,
    /// The folder for blobs [default: blobs in the data folder].
    #[arg(long, value_name = "DIR")]
    pub blob_storage_root: Option<PathBuf>,
    /// The largest blob.
    #[arg(long, value_name = "MB", default_value = "500", value_parser = positive)]
    pub blob_max_size_mb: f64,
    /// The size from which a screenshot becomes a blob.
    #[arg(long, value_name = "KB", default_value = "50")]
    pub blob_size_threshold_kb: usize,
    /// The size of all blobs together.
    #[arg(long, value_name = "MB", default_value = "5000", value_parser = positive)]
    pub blob_quota_mb: f64,
    /// How long a blob lasts.
    #[arg(long, value_name = "HOURS", default_value = "24", value_parser = positive)]
    pub blob_ttl_hours: f64,
    /// The time between removals of expired blobs.
    #[arg(long, value_name = "MINUTES", default_value = "60", value_parser = positive)]
    pub blob_cleanup_interval_minutes: f64,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Browsers running at once [default: the pools' instances, or one for each 400 MB of memory].
    #[arg(long, value_name = "N")]
    pub max_browsers: Option<NonZeroUsize>,
    /// Browsers that one owner may have at once.
    #[arg(long, value_name = "N")]
    pub max_browsers_per_owner: Option<NonZeroUsize>,
    /// Requests that one owner may make in a minute, over HTTP.
    #[arg(long, value_name = "N")]
    pub rate_limit: Option<NonZeroUsize>,
    /// The time between checks that each browser still answers.
    #[arg(long, value_name = "MS", default_value = "20000", value_parser = nonzero_millis)]
    pub health_interval: Duration,
    /// How long a call waits for a free browser.
    #[arg(long, value_name = "MS", default_value = "180000", value_parser = millis)]
    pub timeout_queue: Duration,
    /// How long any call may take in all.
    #[arg(long, value_name = "MS", default_value = "600000", value_parser = nonzero_millis)]
    pub timeout_call: Duration,
    /// How long a call waits for a person who has control, before it says so.
    #[arg(long, value_name = "MS", default_value = "30000", value_parser = millis)]
    pub timeout_person: Duration,
    /// How long the link of browser_handoff lasts.
    #[arg(long, value_name = "MS", default_value = "900000", value_parser = nonzero_millis)]
    pub handoff_ttl: Duration,
    /// How long running calls get to finish at shutdown.
    #[arg(long, value_name = "MS", default_value = "8000", value_parser = millis)]
    pub timeout_shutdown: Duration,
    /// How long a client may leave a full stream unread, or a request's body unsent.
    #[arg(long, value_name = "MS", default_value = "30000", value_parser = nonzero_millis)]
    pub timeout_slow_reader: Duration,
    /// Sessions, with a browser or without.
    #[arg(long, value_name = "N", default_value = "10000")]
    pub max_sessions: NonZeroUsize,
    /// Calls waiting in one session.
    #[arg(long, value_name = "N", default_value = "64")]
    pub max_queued_calls: NonZeroUsize,
    /// Tabs in one session.
    #[arg(long, value_name = "N", default_value = "50")]
    pub max_tabs: NonZeroUsize,
    /// Console messages, and requests, kept for each tab.
    #[arg(long, value_name = "N", default_value = "2000")]
    pub max_history: NonZeroUsize,
    /// The memory of one browser, past which it is restarted. 0 sets no limit.
    #[arg(long, value_name = "MB", default_value = "4096")]
    pub max_browser_memory_mb: u32,
    /// The nesting of a message's JSON, and of a selector. At most 100.
    #[arg(long, value_name = "N", default_value = "32", value_parser = clap::value_parser!(u8).range(8..=100))]
    pub max_nesting: u8,
    /// The largest message from a client.
    #[arg(long, value_name = "BYTES", default_value = "33554432")]
    pub max_body_bytes: NonZeroUsize,
    /// The longest reply. What is cut stays reachable by cursor.
    #[arg(long, value_name = "N", default_value = "24000", value_parser = clap::value_parser!(u32).range(500..))]
    pub max_reply_chars: u32,
}
