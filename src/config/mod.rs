//! The effective settings: a flag, then a variable, then the configuration file, then the default.

mod flags;
mod sources;

use std::collections::HashSet;
use std::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::parser::ValueSource;
use clap::{CommandFactory, Parser};
use etcetera::BaseStrategy;
use troupe_actors::metrics::memory;
use troupe_actors::session::Limits;
use troupe_actors::store::Workspace;
use troupe_actors::store::blobs::BlobSettings;
use troupe_actors::store::profiles::{Profile, parse_state};
use troupe_browser::{SavedState, Settings};

pub use self::flags::{Command, Flags};
use self::sources::Given;

const IDLE_TIMEOUT_OVER_HTTP: Duration = Duration::from_secs(15 * 60);
const MEMORY_PER_BROWSER: u64 = 400 << 20;

#[derive(Debug)]
pub struct Config {
    pub flags: Flags,
    pub warnings: Vec<String>,
}

/// Flags that are each other's opposite, and so one setting.
fn setting_of(key: &str) -> &str {
    if key == "headed" { "headless" } else { key }
}

impl Config {
    pub fn load() -> Result<Self> {
        let command = Flags::command();
        let matches = command.clone().get_matches();
        let typed = command
            .get_arguments()
            .filter(|flag| matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine));
        let mut settled: HashSet<_> =
            typed.filter_map(|flag| flag.get_long()).map(|key| setting_of(key).to_owned()).collect();

        let mut given = sources::from_variables(&sources::variables());
        let file = matches.get_one::<PathBuf>("config").cloned();
        if let Some(file) =
            file.or_else(|| Some(given.iter().find(|given| given.key == "config")?.values.first()?.into()))
        {
            given.extend(sources::from_file(&file)?);
        }
        let (mut arguments, mut warnings) = (vec![OsString::from("troupe")], Vec::new());
        for setting in given {
            match command.get_arguments().find(|flag| flag.get_long() == Some(&setting.key)) {
                Some(flag) if settled.insert(setting_of(&setting.key).to_owned()) => {
                    arguments.extend(as_arguments(flag, &setting)?.into_iter().map(OsString::from))
                }
                Some(_) => {}
                None if setting.strict => bail!("{} is not a setting. `troupe --help` lists them", setting.source),
                None => warnings.push(format!("Ignored {}, which is not a setting", setting.source)),
            }
        }
        arguments.extend(std::env::args_os().skip(1));
        Ok(Self { flags: Flags::try_parse_from(arguments)?, warnings })
    }

    pub fn data_dir(&self) -> PathBuf {
        let platform = || {
            etcetera::base_strategy::choose_native_strategy()
                .map_or_else(|_| std::env::temp_dir(), |folders| folders.data_dir())
                .join("troupe")
        };
        self.flags.data_dir.clone().unwrap_or_else(platform)
    }

    pub fn browser(&self) -> Settings {
        let Flags { browser, limits, .. } = &self.flags;
        Settings {
            engine: browser.engine,
            executable: browser.executable_path.clone(),
            install_dir: self.data_dir().join("browsers"),
            headless: !browser.headed,
            sandbox: !browser.no_sandbox && !rustix::process::geteuid().is_root(),
            viewport: browser.viewport_size,
            timeout_action: browser.timeout_action,
            timeout_navigation: browser.timeout_navigation,
            timeout_settle: browser.timeout_settle,
            max_reply_chars: limits.max_reply_chars as usize,
            max_tabs: limits.max_tabs.get(),
            max_nesting: limits.max_nesting.into(),
            max_history: limits.max_history.get(),
        }
    }

    pub fn max_browsers(&self) -> usize {
        self.flags
            .limits
            .max_browsers
            .map_or_else(|| (memory::available() / MEMORY_PER_BROWSER).max(1) as usize, usize::from)
    }

    pub fn session_limits(&self) -> Limits {
        let Flags { limits, http, browser, .. } = &self.flags;
        // Someone may be working in a headed browser.
        let parking = |after: Duration| Some(after).filter(|after| !after.is_zero() && !browser.headed);
        Limits {
            queued_calls: limits.max_queued_calls.get(),
            reply_chars: limits.max_reply_chars as usize,
            wait: limits.timeout_queue,
            call: limits.timeout_call,
            idle: http.idle_timeout.or(http.port.map(|_| IDLE_TIMEOUT_OVER_HTTP)).and_then(parking),
            idle_when_busy: parking(http.idle_timeout_busy),
            memory: Some(u64::from(limits.max_browser_memory_mb) << 20).filter(|&bytes| bytes > 0),
        }
    }

    /// Where the state of a client that names no profile is kept.
    pub fn profile(&self) -> Option<Profile> {
        let state = &self.flags.state;
        let folder = state.state_dir.as_ref().filter(|_| self.flags.http.port.is_none());
        let file = folder.and_then(|folder| std::path::absolute(folder.join("session.json")).ok());
        state.profile.clone().map(Profile::Named).or(file.map(Profile::File))
    }

    pub fn initial_state(&self) -> Result<SavedState> {
        let Some(path) = &self.flags.state.storage_state else { return Ok(SavedState::default()) };
        sources::read_text(path).and_then(|text| Ok(parse_state(&text, path)?)).context("--storage-state")
    }

    pub fn blobs(&self) -> BlobSettings {
        let files = &self.flags.files;
        let bytes = |megabytes: f64| (megabytes * f64::from(1 << 20)) as u64;
        BlobSettings {
            root: files.blob_storage_root.clone().unwrap_or_else(|| self.data_dir().join("blobs")),
            ttl: Duration::from_secs_f64(files.blob_ttl_hours * 3600.0),
            largest: bytes(files.blob_max_size_mb),
            quota: bytes(files.blob_quota_mb),
            cleanup_interval: Duration::from_secs_f64(files.blob_cleanup_interval_minutes * 60.0),
        }
    }

    pub fn workspace(&self) -> Result<Option<Workspace>> {
        let files = &self.flags.files;
        // Some desktop clients start their servers in the root folder, which is nobody's workspace.
        let working = || {
            std::env::current_dir().ok().filter(|folder| self.flags.http.port.is_none() && folder.parent().is_some())
        };
        let root = files.workspace.clone().or_else(working).or_else(|| files.output_dir.clone());
        let open = |root: PathBuf| {
            Workspace::new(&root, files.output_dir.as_deref())
                .with_context(|| format!("cannot use --workspace {} or --output-dir", root.display()))
        };
        root.map(open).transpose()
    }
}

/// A setting as it would be typed, checked alone so that an error can say where it came from.
fn as_arguments(flag: &clap::Arg, Given { key, values, source, .. }: &Given) -> Result<Vec<String>> {
    if !flag.get_action().takes_values() {
        let on = match values.concat().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => true,
            "false" | "no" | "off" | "0" => false,
            other => bail!("{other:?} is not valid for {source}: expected true or false"),
        };
        return Ok(match (key.as_str(), on) {
            ("headless", false) => vec!["--headed".into()],
            (_, true) => vec![format!("--{key}")],
            (_, false) => Vec::new(),
        });
    }
    let arguments: Vec<_> = values.iter().map(|value| format!("--{key}={value}")).collect();
    if let Err(error) = Flags::try_parse_from(["troupe"].into_iter().chain(arguments.iter().map(String::as_str))) {
        let choices = || {
            flag.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect::<Vec<_>>().join(", ")
        };
        let reason = error.source().map_or_else(|| format!("expected one of {}", choices()), ToString::to_string);
        bail!("{:?} is not valid for {source}: {reason}", values.join(","));
    }
    Ok(arguments)
}
