//! Turns the flags into the settings that the actors take: the pools' layout, limits, folders and secrets.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use troupe_actors::pool::{Layout, Pool};
use troupe_actors::session::Limits;
use troupe_actors::store::Workspace;
use troupe_actors::store::blobs::BlobSettings;
use troupe_actors::store::profiles::Profile;
use troupe_browser::{Hosting, Secrets, Settings};

use super::browser::ServerContext;
use super::values::megabytes_to_bytes;
use super::{Config, Flags, dotenv, read_text};

const IDLE_TIMEOUT_OVER_HTTP: Duration = Duration::from_secs(15 * 60);
const MEMORY_PER_BROWSER: u64 = 400 << 20;

impl Flags {
    pub fn data_dir(&self) -> PathBuf {
        if let Some(folder) = &self.data_dir {
            return folder.clone();
        }
        troupe_platform::user_data_folder().unwrap_or_else(std::env::temp_dir).join("troupe")
    }

    /// Whether the server listens on a port, where several clients may share it.
    pub fn serves_http(&self) -> bool {
        self.http.port.is_some()
    }
}

impl Config {
    /// The server's own browser settings, without those of any pool.
    pub fn browser(&self) -> Result<Settings> {
        let instance = self.flags.instance(None, &ServerContext::default())?;
        Ok(Settings::clone(&instance.settings))
    }

    /// Builds the pools and their instances. Pages may not connect to `own_ports`, where the server listens.
    pub fn layout(&self, own_ports: Vec<u16>) -> Result<Layout> {
        let context = ServerContext { own_ports, ..ServerContext::default() };
        let mut pools = Vec::new();
        for pool in &self.pools {
            pools.push(pool.build(&self.server, &context).with_context(|| format!("pool {}", pool.name))?);
        }
        if pools.is_empty() {
            pools.push(self.default_pool(&context)?);
        }
        check_folders_differ(&pools)?;

        let limits = &self.flags.limits;
        let instances: usize = pools.iter().map(|pool| pool.instances.len()).sum();
        Ok(Layout {
            max_browsers: limits.max_browsers.map_or(instances, |limit| instances.min(limit.get())),
            default: self.pools.iter().position(|pool| pool.is_default).unwrap_or_default(),
            is_named: !self.pools.is_empty(),
            per_owner: limits.max_browsers_per_owner.map(usize::from),
            pools,
        })
    }

    /// The one pool of a server whose settings name none.
    fn default_pool(&self, context: &ServerContext) -> Result<Pool> {
        let limits = &self.flags.limits;
        let instance = self.flags.instance(None, context)?;
        let size = if matches!(instance.settings.home, Hosting::Folder(_)) {
            1
        } else if let Some(limit) = limits.max_browsers {
            limit.get()
        } else {
            (troupe_platform::available_memory() / MEMORY_PER_BROWSER).max(1) as usize
        };
        let size = size.min(limits.max_sessions.get());
        Ok(Pool { name: "default".into(), description: String::new(), instances: vec![instance; size] })
    }

    pub fn session_limits(&self) -> Limits {
        let Flags { limits, http, .. } = &self.flags;
        let idle = match http.idle_timeout {
            Some(timeout) => unless_zero(timeout),
            None if self.flags.serves_http() => Some(IDLE_TIMEOUT_OVER_HTTP),
            None => None,
        };
        Limits {
            queued_calls: limits.max_queued_calls.get(),
            wait: limits.timeout_queue,
            call: limits.timeout_call,
            person: limits.timeout_person,
            idle,
            idle_when_busy: unless_zero(http.idle_timeout_busy),
            memory: unless_zero(u64::from(limits.max_browser_memory_mb) << 20),
        }
    }

    /// How long a session lasts without a call. Over stdio, it lasts as long as the process.
    pub fn session_ttl(&self) -> Option<Duration> {
        if self.flags.serves_http() { unless_zero(self.flags.http.session_ttl) } else { None }
    }

    /// Where the state of a client that names no profile is kept.
    pub fn profile(&self) -> Option<Profile> {
        let state = &self.flags.state;
        if let Some(name) = &state.profile {
            return Some(Profile::Named(name.clone()));
        }
        if self.flags.serves_http() {
            return None;
        }
        let state_dir = state.state_dir.as_ref()?;
        let base = working_folder().unwrap_or_else(|| self.flags.data_dir());
        Some(Profile::File(base.join(state_dir).join("session.json")))
    }

    /// Reads the file of `--secrets`.
    pub fn secrets(&self) -> Result<Secrets> {
        let Some(path) = &self.flags.files.secrets else { return Ok(Secrets::default()) };
        let text = read_text(path).context("--secrets")?;
        let mut secrets = BTreeMap::new();
        for line in dotenv::parse(&text) {
            let assignment = line.assignment.filter(|(name, value)| !name.is_empty() && !has_open_quote(value));
            let (name, value) = assignment
                .with_context(|| format!("line {} of --secrets {} is not NAME=value", line.number, path.display()))?;
            secrets.insert(name, value);
        }
        for (name, value) in &secrets {
            if value.is_empty() {
                tracing::warn!("{name} has no value in --secrets {}, so typing it will fail", path.display());
            }
        }
        Ok(secrets.into_iter().collect())
    }

    pub fn blobs(&self) -> BlobSettings {
        let files = &self.flags.files;
        BlobSettings {
            root: files.blob_storage_root.clone().unwrap_or_else(|| self.flags.data_dir().join("blobs")),
            ttl: Duration::from_secs_f64(files.blob_ttl_hours * 3600.0),
            largest: megabytes_to_bytes(files.blob_max_size_mb),
            quota: megabytes_to_bytes(files.blob_quota_mb),
            cleanup_interval: Duration::from_secs_f64(files.blob_cleanup_interval_minutes * 60.0),
        }
    }

    /// The folder in which clients may name files, if there is one.
    pub fn workspace(&self) -> Result<Option<Workspace>> {
        let files = &self.flags.files;
        let over_stdio = !self.flags.serves_http();
        let mut root = files.workspace.clone();
        if root.is_none() && over_stdio {
            root = working_folder();
        }
        let Some(root) = root.or_else(|| files.output_dir.clone()) else { return Ok(None) };
        let is_readable = files.workspace.is_some() || over_stdio;
        let records = self.flags.data_dir().join("written");
        let workspace = Workspace::new(&root, files.output_dir.as_deref(), is_readable, records)
            .with_context(|| format!("cannot use --workspace {} or --output-dir", root.display()))?;
        Ok(Some(workspace))
    }
}

/// The current folder, unless it is the root folder, in which some desktop clients start their servers.
fn working_folder() -> Option<PathBuf> {
    std::env::current_dir().ok().filter(|folder| folder.parent().is_some())
}

/// Reads a setting in which 0 stands for "never" or "no limit".
fn unless_zero<T: Default + PartialEq>(value: T) -> Option<T> {
    if value == T::default() { None } else { Some(value) }
}

/// A secret that opens a quote and does not close it goes on in further lines, which would not be masked.
fn has_open_quote(value: &str) -> bool {
    ['"', '\''].into_iter().any(|quote| value.strip_prefix(quote).is_some_and(|rest| !rest.contains(quote)))
}

fn check_folders_differ(pools: &[Pool]) -> Result<()> {
    let mut folders = HashSet::new();
    for instance in pools.iter().flat_map(|pool| &pool.instances) {
        if let Hosting::Folder(folder) = &instance.settings.home {
            let is_new = folders.insert(folder);
            ensure!(
                is_new,
                "--user-data-dir {} is set for several instances, and each needs its own",
                folder.display()
            );
        }
    }
    Ok(())
}
