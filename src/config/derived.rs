//! Turns the flags into the settings that the actors take: the pools' layout, limits, folders and secrets.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use troupe_actors::pool::{Layout, Pool};
use troupe_actors::session::Limits;
use troupe_actors::store::blobs::BlobSettings;
use troupe_actors::store::profiles::Profile;
use troupe_actors::store::{FileAccess, Workspace};
use troupe_browser::{Hosting, Secrets, Settings};

use super::browser::ServerContext;
use super::values::megabytes_to_bytes;
use super::{Config, Flags};

const IDLE_TIMEOUT_OVER_HTTP: Duration = Duration::from_secs(15 * 60);
const SHELL_TTL: Duration = Duration::from_secs(60 * 60);
const MEMORY_PER_BROWSER: u64 = 400 << 20;

impl Flags {
    pub fn data_dir(&self) -> PathBuf {
        if let Some(folder) = &self.data_dir {
            return folder.clone();
        }
        troupe_platform::user_data_folder().unwrap_or_else(std::env::temp_dir).join("troupe")
    }

    pub fn profiles_folder(&self) -> PathBuf {
        self.data_dir().join("profiles")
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

    /// The settings for reading from the person's browser, whether or not `--attach` names it.
    pub fn persons_browser(&self) -> Result<Settings> {
        let settings = self.browser()?;
        if settings.is_borrowed() {
            return Ok(settings);
        }
        let home = Hosting::Attached { folder: None, connections: Default::default() };
        // No page is loaded, so the network settings have nothing to apply to.
        Ok(Settings {
            home,
            headless: false,
            network: Default::default(),
            passkeys: false,
            extensions: Vec::new(),
            ..settings
        })
    }

    /// Builds the pools and their instances. Pages may not connect to `own_ports`, where the server listens.
    pub fn layout(&self, own_ports: Vec<u16>) -> Result<Layout> {
        let context = ServerContext { own_ports, aids: self.flags.tools.debug_aids(), ..ServerContext::default() };
        let mut pools = Vec::new();
        for pool in &self.pools {
            pools.push(pool.build(&self.server, &context).with_context(|| format!("pool {}", pool.name))?);
        }
        if pools.is_empty() {
            pools.push(self.default_pool(&context)?);
        }
        check_folders_differ(&pools)?;
        if pools.iter().flat_map(|pool| &pool.instances).any(|instance| instance.settings.is_borrowed()) {
            self.check_for_attach()?;
        }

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

    fn check_for_attach(&self) -> Result<()> {
        let Flags { access, state, .. } = &self.flags;
        for (flag, is_given) in [
            ("--token-file", access.token_file.is_some()),
            ("--user-header", access.user_header.is_some()),
            ("--oauth-issuer", access.oauth_issuer.is_some()),
            ("--no-auth", access.no_auth),
        ] {
            ensure!(!is_given, "--attach lends one person's logins, and {flag} lets in several owners. Give only one");
        }
        ensure!(
            state.profile.is_none(),
            "--attach copies no logins, so it cannot go with --profile. `troupe import-login` copies one site's"
        );
        Ok(())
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

    /// How long a background server lasts without a command.
    pub fn shell_ttl(&self) -> Duration {
        if self.chosen.iter().any(|setting| setting.key == "session-ttl") {
            unless_zero(self.flags.http.session_ttl).unwrap_or(Duration::MAX)
        } else {
            SHELL_TTL
        }
    }

    /// Where the state of a client that names no profile is kept.
    pub fn profile(&self) -> Option<Profile> {
        let state = &self.flags.state;
        if let Some(name) = &state.profile {
            return Some(Profile::Named(name.clone()));
        }
        if self.flags.serves_http() {
            return if state.shared_browser_context { Some(Profile::InMemory) } else { None };
        }
        let state_dir = state.state_dir.as_ref()?;
        let base = working_folder().unwrap_or_else(|| self.flags.data_dir());
        Some(Profile::File(base.join(state_dir).join("session.json")))
    }

    /// Reads the file of `--secrets`, and adds what else is to be kept out of replies.
    pub fn secrets(&self) -> Result<Secrets> {
        let files = &self.flags.files;
        let mut secrets: Vec<_> =
            files.secret.iter().map(|(name, value)| (name.clone(), value.clone().into())).collect();
        if let Some(path) = &files.secrets {
            secrets.extend(super::secrets::read(path)?);
        }
        Ok(Secrets::from_iter(secrets).with_url_parameters(&files.redact_url_params))
    }

    /// The folder for the logs of `--save-session`, if they are wanted.
    pub fn session_log_folder(&self) -> Option<PathBuf> {
        let files = &self.flags.files;
        if !files.save_session {
            return None;
        }
        Some(files.output_dir.clone().unwrap_or_else(|| self.flags.data_dir().join("sessions")))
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

    /// Whether a client's roots are to be the workspace.
    pub fn takes_roots(&self) -> bool {
        self.flags.files.workspace.is_none() && !self.flags.files.ignore_roots
    }

    /// The folders in which clients may name files, if there are any. `client_roots` replace the working folder.
    pub fn workspace(&self, client_roots: &[PathBuf]) -> Result<Option<Workspace>> {
        let files = &self.flags.files;
        let is_local = !self.flags.serves_http() || files.allow_unrestricted_file_access;
        let mut roots = Vec::from_iter(files.workspace.clone());
        if roots.is_empty() {
            roots.extend_from_slice(client_roots);
        }
        if roots.is_empty() && is_local {
            roots.extend(working_folder());
        }
        if roots.is_empty() {
            roots.extend(files.output_dir.clone());
        }
        if roots.is_empty() && files.allow_unrestricted_file_access {
            roots.extend(std::env::home_dir());
        }
        let Some(root) = roots.first() else { return Ok(None) };
        let access = if files.allow_unrestricted_file_access {
            FileAccess::Unrestricted
        } else if files.workspace.is_some() || is_local {
            FileAccess::ReadWrite
        } else {
            FileAccess::WriteOnly
        };
        let records = self.flags.data_dir().join("written");
        let workspace = Workspace::new(&roots, files.output_dir.as_deref(), access, records)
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
