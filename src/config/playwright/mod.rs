//! Playwright MCP's flags and variables, and what becomes of those that Troupe has no use for.
//!
//! A setting that restricts is never ignored: either it is one of Troupe's own flags, or it stops the start.

pub mod json;

use std::ffi::OsString;

use anyhow::{Result, bail};
use clap::{Arg, ArgAction};

use super::sources::{COMMAND_LINE, RawSetting, Scope, Variables, normalize_key};

pub const VARIABLE_PREFIX: &str = "PLAYWRIGHT_MCP_";

/// The variables that are not named after their flags.
const RENAMED_VARIABLES: [(&str, &str); 3] =
    [("secrets-file", "secrets"), ("cdp-headers", "cdp-header"), ("remote-headers", "remote-header")];

/// These settings take something away, so whoever sets them relies on them.
const RESTRICTIONS: [&str; 4] = ["block-service-workers", "redact-url-params", "sandbox", "secret"];
/// So do these. As Troupe's own flags and variables, a bridge has always been able to start with them.
const TOLERATED_RESTRICTIONS: [&str; 5] =
    ["allowed-origins", "blocked-origins", "block-private-network", "proxy-server", "secrets"];

const OWN_BROWSER: &str =
    "Troupe has no extension. Use --attach to work in your own browser, or --profile NAME to stay signed in";
const REMOTE_BROWSER: &str =
    "Troupe does not speak Playwright's protocol. Use --cdp-endpoint, or --url for a Troupe server";

#[derive(Clone, Copy)]
enum Takes {
    Nothing,
    Value,
    Values,
}

/// What becomes of a setting, with the reason or the nearest replacement.
#[derive(Clone, Copy)]
pub enum Fate {
    Ignored(&'static str),
    Refused(&'static str),
}

const UNSUPPORTED: &[(&str, Takes, Fate)] = &[
    ("cdp-timeout", Takes::Value, Fate::Ignored("a connection to --cdp-endpoint gets 30 s")),
    ("codegen", Takes::Value, Fate::Ignored("replies hold no code")),
    ("console-level", Takes::Value, Fate::Ignored("browser_console_messages takes a level")),
    ("file-paths", Takes::Value, Fate::Ignored("replies give absolute paths")),
    ("no-webmcp", Takes::Nothing, Fate::Ignored("no page's tools are listed")),
    ("webmcp", Takes::Nothing, Fate::Ignored("no page's tools are listed")),
    ("output-max-size", Takes::Value, Fate::Ignored("named files are kept, and --blob-quota-mb limits the others")),
    ("save-trace", Takes::Nothing, Fate::Ignored("browser_start_tracing (--caps devtools) records a trace")),
    ("save-video", Takes::Value, Fate::Ignored("browser_start_video (--caps devtools) records one")),
    ("snapshot-mode", Takes::Value, Fate::Ignored("an action's reply holds only what changed")),
    ("extension", Takes::Nothing, Fate::Refused(OWN_BROWSER)),
    ("background", Takes::Nothing, Fate::Refused(OWN_BROWSER)),
    ("no-tab-group", Takes::Nothing, Fate::Refused(OWN_BROWSER)),
    ("profile-dir-name", Takes::Value, Fate::Refused(OWN_BROWSER)),
    ("session-color", Takes::Value, Fate::Refused(OWN_BROWSER)),
    ("session-name", Takes::Value, Fate::Refused(OWN_BROWSER)),
    ("endpoint", Takes::Value, Fate::Refused(REMOTE_BROWSER)),
    ("remote-header", Takes::Values, Fate::Refused(REMOTE_BROWSER)),
    (
        "init-page",
        Takes::Values,
        Fate::Refused("Troupe runs no code in the server. Use --init-script, which runs in the page"),
    ),
];

impl Fate {
    fn apply(self, source: &str, warnings: &mut Vec<String>) -> Result<()> {
        match self {
            Self::Ignored(reason) => warnings.push(format!("Ignored {source}: {reason}")),
            Self::Refused(replacement) => bail!("{source} cannot be honoured. {replacement}"),
        }
        Ok(())
    }
}

/// Hidden flags, which let the command line be parsed far enough to say what becomes of each.
pub fn unsupported_flags() -> impl Iterator<Item = Arg> {
    UNSUPPORTED.iter().map(|&(key, takes, _)| {
        let flag = Arg::new(key).long(key).hide(true).help_heading("Playwright MCP");
        match takes {
            Takes::Nothing => flag.action(ArgAction::SetTrue),
            Takes::Value => flag,
            Takes::Values => flag.action(ArgAction::Append).num_args(1..),
        }
    })
}

/// Takes out the settings that Troupe has no use for, each with a warning or an error.
pub fn remove_unsupported(settings: Vec<RawSetting>, warnings: &mut Vec<String>) -> Result<Vec<RawSetting>> {
    let mut kept = Vec::new();
    for setting in settings {
        let row = UNSUPPORTED.iter().find(|(key, ..)| *key == setting.key && setting.scope == Scope::Global);
        let Some(&(key, takes, fate)) = row else {
            kept.push(setting);
            continue;
        };
        if matches!(takes, Takes::Nothing) && !setting.is_on()? {
            continue;
        }
        let source = if setting.source == COMMAND_LINE { format!("--{key}") } else { setting.source.clone() };
        match fate {
            // playwright-proxy-mcp's variables have never stopped the start for these.
            Fate::Refused(reason) if super::inherited::is_from_pool_proxy(&setting) => Fate::Ignored(reason),
            fate => fate,
        }
        .apply(&source, warnings)?;
    }
    Ok(kept)
}

/// The settings in the variables whose names begin with `PLAYWRIGHT_MCP_`.
pub fn variable_settings(variables: &Variables) -> Vec<RawSetting> {
    let mut settings = Vec::new();
    for (name, variable) in variables {
        let Some(name) = name.strip_prefix(VARIABLE_PREFIX) else { continue };
        let key = normalize_key(name);
        let renamed = RENAMED_VARIABLES.iter().find(|(name, _)| *name == key);
        settings.push(RawSetting::from_variable(renamed.map_or(&key, |(_, key)| key), variable));
    }
    settings
}

/// Whether the start must stop if this setting cannot apply.
pub fn must_apply(setting: &RawSetting, is_shell: bool) -> bool {
    let key = setting.key.as_str();
    let is_playwrights = setting.source.to_uppercase().contains(VARIABLE_PREFIX) || json::is_source_of(setting);
    let is_relied_on = is_playwrights || (is_shell && setting.source == COMMAND_LINE);
    let is_off = matches!(setting.is_on(), Ok(false));
    !is_off && (RESTRICTIONS.contains(&key) || (is_relied_on && TOLERATED_RESTRICTIONS.contains(&key)))
}

/// Whether one of its variables wins even over Troupe's own, which the image sets to looser values.
pub fn is_strictest(setting: &RawSetting) -> bool {
    match setting.key.as_str() {
        "sandbox" => matches!(setting.is_on(), Ok(true)),
        "host" => ["localhost", "127.0.0.1", "::1"].contains(&setting.value().as_str()),
        _ => false,
    }
}

/// Whether an argument was left behind when only the command of `npx -y @playwright/mcp@latest` was changed.
pub fn is_leftover(argument: &OsString) -> bool {
    let word = argument.to_string_lossy();
    matches!(&*word, "-y" | "--yes" | "@playwright/mcp") || word.starts_with("@playwright/mcp@")
}
