//! The settings in effect. A flag wins over a variable, that over the configuration file, and that over the default.
//!
//! Every source is read into a list of `RawSetting`s, with the strongest source first. `resolve` takes the first
//! value of each setting and has clap parse it, so a value is checked in the same way wherever it came from.

mod access;
mod browser;
mod browser_arguments;
mod derived;
mod dotenv;
mod file;
mod flags;
mod inherited;
mod layers;
mod listing;
mod playwright;
mod pools;
mod proxies;
mod resolve;
mod secrets;
mod sources;
mod tools;
mod untrusted;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgMatches, CommandFactory};

pub use self::access::Access;
#[cfg(fuzzing)]
pub use self::dotenv::parse as parse_dotenv;
pub use self::flags::{Command, Flags};
pub use self::playwright::is_leftover;
use self::pools::PoolConfig;
use self::resolve::{Resolved, resolve};
pub use self::resolve::{canonical_key, find_flag};
use self::sources::{COMMAND_LINE, Scope, Variables};
pub use self::sources::{normalize_key, read_text};
pub use self::tools::{Capability, Selection, Vocabulary};
pub use self::values::{assignment as parse_assignment, header as parse_header, is_loopback, line as parse_line};

/// The most JSON values that one message, or one call's arguments, may hold. No flag changes it.
pub const MOST_VALUES: usize = 20_000;

/// The settings that still have an effect with `--url`.
const BRIDGE_SETTINGS: [&str; 9] =
    ["url", "header", "token", "profile", "timeout-reconnect", "max-body-bytes", "log-level", "config", "env-file"];

#[derive(Debug)]
pub struct Config {
    /// The settings of the server as a whole, which its pools inherit.
    server: Resolved,
    pools: Vec<PoolConfig>,
    /// The settings are read before logging starts, so the caller logs these.
    pub warnings: Vec<String>,
    /// Another program runs the server in its own process.
    pub is_embedded: bool,
}

/// Makes the server's own flags available as `config.flags`.
impl std::ops::Deref for Config {
    type Target = Resolved;

    fn deref(&self) -> &Resolved {
        &self.server
    }
}

impl Config {
    /// Reads these arguments, the process's variables, and the files that they name. Exits after `--help`.
    ///
    /// `program` is [`Flags::command`], with any further help that the caller has.
    pub fn load(program: clap::Command, arguments: Vec<OsString>) -> Result<Self> {
        let matches = match program.no_binary_name(true).try_get_matches_from(arguments) {
            Ok(matches) => matches,
            Err(error) => resolve::without_credentials(error).exit(),
        };
        let mut warnings = Vec::new();
        let variables = layers::variables(&matches, &mut warnings)?;
        Self::from_sources(&matches, &variables, warnings)
    }

    /// Finds the data folder as [`Self::load`] would, and passes over mistakes in any other setting.
    pub fn load_data_dir(arguments: Vec<OsString>) -> Result<PathBuf> {
        if let Ok(config) = Self::load(Flags::command(), arguments.clone()) {
            return Ok(config.flags.data_dir());
        }
        let matches = Flags::command().no_binary_name(true).try_get_matches_from(arguments)?;
        let mut settings = sources::from_command_line(&Flags::command(), &matches);
        settings.extend(sources::from_variables(&sources::merge(&Variables::new(), &sources::environment())));
        let folders = settings.iter().filter(|setting| setting.key == "data-dir");
        Ok(resolve(folders, &mut Vec::new())?.flags.data_dir())
    }

    /// The keys of the settings that were given as flags.
    pub fn typed_keys(&self) -> Vec<String> {
        let typed = self.chosen.iter().filter(|setting| setting.source == COMMAND_LINE);
        typed.map(|setting| canonical_key(&setting.key).into()).collect()
    }

    /// Reads these flags and the files that they name, and none of the process's variables.
    pub fn from_flags(flags: impl Iterator<Item = OsString>) -> Result<Self> {
        let command_line = std::iter::once("troupe".into()).chain(flags);
        let matches = Flags::command().try_get_matches_from(command_line)?;
        let mut warnings = Vec::new();
        let mut variables = Variables::new();
        if let Some(path) = matches.get_one::<PathBuf>("env_file") {
            let from_file = dotenv::read(path, &mut warnings)?;
            variables = sources::merge(&from_file, &Variables::new());
        }
        Ok(Self { is_embedded: true, ..Self::from_sources(&matches, &variables, warnings)? })
    }

    /// Makes these the settings of a background server, which has no port and serves the shell's tools.
    pub fn for_shell(mut self, capabilities: impl Iterator<Item = Capability>) -> Self {
        let flags = &mut self.server.flags;
        flags.http.port = None;
        flags.tools.vocabularies = vec![Vocabulary::Browser];
        flags.tools.caps.extend(capabilities);
        self
    }

    /// Lists what the user has set, appends the defaults that depend on it, and resolves the server's settings.
    /// A pool's settings are only grouped here. They are resolved when the pools are laid out.
    fn from_sources(matches: &ArgMatches, variables: &Variables, mut warnings: Vec<String>) -> Result<Self> {
        let mut settings = layers::explicit_settings(matches, variables, &mut warnings)?;
        if !inherited::pool_proxy_settings(variables)?.is_empty() {
            let defaults = inherited::pool_proxy_defaults(&settings);
            settings.extend(defaults);
        }
        let has_own_route = settings.iter().any(|setting| match setting.key.as_str() {
            "attach" => sources::switch(&setting.value()) != Some(false),
            key => key == "proxy-server" || key == "cdp-endpoint",
        });
        if !has_own_route {
            settings.extend(proxies::from_variables(variables, &mut warnings));
        }

        let mut global = Vec::new();
        let mut pool_caps = Vec::new();
        let mut pool_settings = Vec::new();
        for setting in settings {
            if setting.scope == Scope::Global {
                global.push(setting);
            } else if setting.key == "caps" {
                pool_caps.push(setting);
            } else {
                pool_settings.push(setting);
            }
        }
        if let Some(tools) = global.iter().find(|setting| setting.key == "tools") {
            let vocabularies = resolve([tools], &mut Vec::new())?.flags.tools.vocabularies;
            global.extend(inherited::vocabulary_defaults(&vocabularies));
        }

        let mut server = resolve(&global, &mut warnings)?;
        server.flags.command = matches.get_one("command").copied();
        if server.flags.bridge.url.is_some() {
            check_bridge(&server, &mut warnings)?;
        }
        // The server has one list of tools, which includes the capabilities that any pool asks for.
        for setting in &pool_caps {
            let caps = resolve([setting], &mut warnings)?.flags.tools.caps;
            server.flags.tools.caps.extend(caps);
        }
        if server.flags.tools.vision {
            server.flags.tools.caps.push(Capability::Vision);
        }
        let pools = pools::group(pool_settings, &mut warnings)?;
        Ok(Self { server, pools, warnings, is_embedded: false })
    }
}

/// Refuses the flags that contradict `--url`, and warns of those that have no effect with it.
fn check_bridge(server: &Resolved, warnings: &mut Vec<String>) -> Result<()> {
    ensure!(
        !server.flags.bridge.in_process,
        "--in-process runs the browsers here, and --url uses another server's. Give only one"
    );
    ensure!(server.flags.http.port.is_none(), "--url serves one client on stdio, so it cannot go with --port");
    let is_shell = matches!(server.flags.command, Some(Command::Background));
    for setting in &server.chosen {
        ensure!(
            !playwright::must_apply(setting, is_shell),
            "--{}, from {}, cannot apply to the server at --url. Set it there, and not here",
            setting.key,
            setting.source
        );
        if setting.source == COMMAND_LINE && !BRIDGE_SETTINGS.contains(&setting.key.as_str()) {
            warnings.push(format!("Ignored --{}, which the server at --url decides", setting.key));
        }
    }
    Ok(())
}
