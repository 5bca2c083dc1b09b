//! The state that every transport shares: starts the actors, and shuts them down in order.

pub mod allowance;
mod conversations;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use actix::{Actor, Addr};
use anyhow::Result;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use troupe_actors::Threads;
use troupe_actors::metrics::{Draining, Meters, Metrics, Series};
use troupe_actors::pool::{CloseSpares, Layout, Pools};
use troupe_actors::registry::{Drain, EndAll, SessionRegistry};
use troupe_actors::session::Services;
use troupe_actors::store::blobs::Blobs;
use troupe_actors::store::{CurrentWorkspace, Files};

use self::allowance::Allowance;
pub use self::conversations::Conversation;
use self::conversations::Conversations;
use crate::config::{Config, Flags, MOST_VALUES};
use crate::tools::Catalog;

/// How long browsers get to close, once the running calls have had their time.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the last replies get to go out. A client that does not read would hold them up for ever.
const LAST_REPLIES_TIMEOUT: Duration = Duration::from_millis(500);

/// The settings and the actors that every transport shares.
pub struct Server {
    pub config: Config,
    pub catalog: Arc<Catalog>,
    pub registry: Addr<SessionRegistry>,
    pub metrics: Addr<Metrics>,
    pub meters: Meters,
    pub blobs: Blobs,
    pub files: Files,
    pub conversations: Conversations,
    pub secrets: troupe_browser::Secrets,
    /// The requests that are being answered.
    pub requests: TaskTracker,
    pub allowance: Allowance,
    /// This token is cancelled when a shutdown begins.
    pub stopping: CancellationToken,
    pub pools: Addr<Pools>,
    pub layout: Arc<Layout>,
}

impl Server {
    /// Reads the files that the settings name, and starts the actors. Pages may not connect to `own_ports`.
    pub fn start(config: Config, own_ports: Vec<u16>) -> Result<Arc<Self>> {
        let flags = &config.flags;
        let layout = Arc::new(config.layout(own_ports)?);
        warn_about_browsers(flags, &layout);
        tokio::task::spawn_blocking(troupe_browser::sweep_abandoned_folders);
        let workspace = CurrentWorkspace::default();
        workspace.set(config.workspace(&[])?);
        let secrets = config.secrets()?;
        let meters = Series::new();
        publish_limits(flags, &layout, &meters);

        let threads = Threads::start(extra_threads(flags));
        let keeps_spares = flags.serves_http() || layout.is_named;
        let pools =
            Pools::new(layout.clone(), keeps_spares, flags.limits.health_interval, threads.clone(), meters.clone())
                .start();
        let blobs = Blobs::start(config.blobs(), meters.clone());
        let has_local_client = !flags.serves_http() && !config.is_embedded;
        let files = Files {
            blobs: blobs.clone(),
            workspace,
            downloads_need_paths: has_local_client,
            opens_as_pages: has_local_client,
        };
        let services = Services {
            pools: pools.clone(),
            layout: layout.clone(),
            files: files.clone(),
            profiles: flags.profiles_folder(),
            profile_key: flags.state.profile_key.clone(),
            meters: meters.clone(),
            limits: config.session_limits(),
            secrets: secrets.clone(),
            node: flags.http.node_id,
        };
        let ttl = config.session_ttl();
        let registry = SessionRegistry::start(services, threads, flags.limits.max_sessions.get(), ttl);
        let metrics = Metrics::new(meters.clone()).start();
        Ok(Arc::new(Self {
            catalog: Catalog::new(&flags.tools.selection(), layout.clone()).into(),
            allowance: Allowance::new(flags, meters.clone()),
            conversations: Conversations::new(flags.limits.max_reply_chars as usize, config.session_log_folder()),
            files,
            config,
            registry,
            metrics,
            meters,
            blobs,
            secrets,
            requests: TaskTracker::new(),
            stopping: CancellationToken::new(),
            pools,
            layout,
        }))
    }

    /// Refuses new work, gives running calls `grace` to finish, and closes every browser.
    pub async fn shut_down(&self, grace: Duration) {
        self.metrics.do_send(Draining);
        self.registry.do_send(Drain);
        self.stopping.cancel();
        self.requests.close();
        let _ = timeout(grace, self.requests.wait()).await;
        if timeout(CLOSE_TIMEOUT, self.close_browsers()).await.is_err() {
            tracing::warn!("Some sessions did not close in time");
        }
        let _ = timeout(LAST_REPLIES_TIMEOUT, self.requests.wait()).await;
    }

    async fn close_browsers(&self) {
        let (closing, _) = tokio::join!(self.registry.send(EndAll), self.pools.send(CloseSpares));
        if let Ok(closing) = closing {
            closing.wait().await;
        }
    }
}

/// A server for many clients gets a thread for each processor. One for a single client stays on the current thread.
fn extra_threads(flags: &Flags) -> usize {
    if flags.serves_http() { std::thread::available_parallelism().map_or(1, usize::from) } else { 0 }
}

/// Logs the ways in which the browsers will differ from what the settings ask for.
fn warn_about_browsers(flags: &Flags, layout: &Layout) {
    let settings = &layout.instance(layout.anywhere()).settings;
    if !settings.sandbox && !flags.browser.no_sandbox {
        tracing::warn!("Running as root, so Chromium's sandbox is off");
    }
    let mut ignored = BTreeSet::new();
    for instance in layout.pools.iter().flat_map(|pool| &pool.instances) {
        for setting in instance.settings.ignored() {
            ignored.insert((instance.settings.engine.name(), setting));
        }
    }
    for (engine, setting) in ignored {
        tracing::warn!("Ignored {setting} for {engine}, which cannot do that");
    }
    if let Ok(installation) = troupe_browser::find_browser(settings)
        && let Some(warning) = installation.warning
    {
        tracing::warn!("{warning}");
    }
}

/// Shows in the metrics those limits that no actor publishes itself.
fn publish_limits(flags: &Flags, layout: &Layout, meters: &Meters) {
    let settings = &layout.instance(layout.anywhere()).settings;
    meters.limit("body_bytes", flags.limits.max_body_bytes.get());
    meters.limit("history", settings.max_history);
    meters.limit("nesting", settings.max_nesting);
    meters.limit("slow_reader_ms", flags.limits.timeout_slow_reader.as_millis() as usize);
    meters.limit("values", MOST_VALUES);
    meters.limit("tabs", settings.max_tabs);
    meters.limit("rate", flags.limits.rate_limit.map_or(0, usize::from));
}
