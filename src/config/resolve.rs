//! Picks one value for each setting from all that were given, and remembers where it came from.

use std::error::Error;

use anyhow::{Result, bail};
use clap::error::{ContextKind, ContextValue};
use clap::{Arg, CommandFactory, Parser, ValueHint};
use troupe_actors::store::expand_home;

use super::Flags;
use super::sources::{COMMAND_LINE, RawSetting};

/// Settings that are, or may hold, a credential.
const SECRET_KEYS: [&str; 10] = [
    "browser-arg",
    "proxy-server",
    "cdp-endpoint",
    "cdp-header",
    "extra-header",
    "url",
    "header",
    "token",
    "secret",
    "profile-key",
];
const MASK: &str = "••••••";

#[derive(Debug)]
pub struct Resolved {
    pub flags: Flags,
    /// The settings that won, from which `flags` was parsed.
    pub chosen: Vec<RawSetting>,
    /// The same settings as a command line, with each argument in the form `--key` or `--key=value`.
    pub arguments: Vec<String>,
}

/// Finds a flag by its name or by one of its aliases.
pub fn find_flag<'c>(command: &'c clap::Command, key: &str) -> Option<&'c Arg> {
    command.get_arguments().find(|flag| {
        flag.get_long() == Some(key) || flag.get_all_aliases().is_some_and(|aliases| aliases.contains(&key))
    })
}

/// `--headed` and `--headless` are opposites, and so one setting, as are `--sandbox` and `--no-sandbox`.
pub fn canonical_key(key: &str) -> &str {
    match key {
        "headed" => "headless",
        "sandbox" => "no-sandbox",
        other => other,
    }
}

/// Takes the first value that is given for each setting, writes those as a command line, and has clap parse it.
pub fn resolve<'s>(settings: impl IntoIterator<Item = &'s RawSetting>, warnings: &mut Vec<String>) -> Result<Resolved> {
    let command = Flags::command();
    let mut arguments = Vec::new();
    let mut chosen: Vec<RawSetting> = Vec::new();
    for setting in settings {
        let Some(flag) = find_flag(&command, &setting.key) else {
            if setting.strict {
                bail!("{} is not a setting. `troupe --help` lists them", setting.source);
            }
            warnings.push(format!("Ignored {}, which is not a setting", setting.source));
            continue;
        };
        let key = flag.get_long().unwrap_or_default();
        if chosen.iter().any(|earlier| canonical_key(&earlier.key) == canonical_key(key)) {
            continue;
        }
        let setting = RawSetting { key: key.into(), ..setting.clone() };
        if flag.get_action().takes_values() {
            arguments.extend(value_arguments(flag, &setting)?);
        } else if setting.is_on()? {
            arguments.push(format!("--{key}"));
        } else if key == "headless" {
            arguments.push("--headed".into());
        } else if key == "sandbox" {
            arguments.push("--no-sandbox".into());
        }
        chosen.push(setting);
    }
    Ok(Resolved { flags: parse(&arguments)?, chosen, arguments })
}

fn parse(arguments: &[String]) -> Result<Flags, clap::Error> {
    Flags::try_parse_from(std::iter::once("troupe").chain(arguments.iter().map(String::as_str)))
}

/// Writes a setting as `--key=value` arguments. They are parsed alone first, so that an error can name their source.
fn value_arguments(flag: &Arg, setting: &RawSetting) -> Result<Vec<String>> {
    let RawSetting { key, values, source, .. } = setting;
    let mut arguments = Vec::new();
    for value in values {
        // A list may end in its separator.
        let value = match flag.get_value_delimiter() {
            Some(separator) => value.trim_end_matches([separator, ' ']),
            None => value,
        };
        if flag.get_value_hint() == ValueHint::AnyPath {
            arguments.push(format!("--{key}={}", expand_home(value.as_ref()).display()));
        } else {
            arguments.push(format!("--{key}={value}"));
        }
    }
    if source != COMMAND_LINE
        && let Err(error) = parse(&arguments)
    {
        let reason = match error.source() {
            Some(cause) => cause.to_string(),
            None => error.kind().to_string(),
        };
        bail!("{:?} is not valid for {source}: {reason}", setting.masked_values().join(","));
    }
    Ok(arguments)
}

/// Masks a credential that clap's error would quote, since clients keep what a server prints.
pub fn without_credentials(mut error: clap::Error) -> clap::Error {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    if SECRET_KEYS.iter().any(|key| flag.starts_with(&format!("--{key} "))) {
        error.insert(ContextKind::InvalidValue, ContextValue::String(MASK.into()));
    }
    error
}

impl RawSetting {
    /// The values without any credential. Of an address only the origin is left, and of a header only the name.
    pub fn masked_values(&self) -> Vec<String> {
        self.values.iter().map(|value| mask(&self.key, value)).collect()
    }
}

fn mask(key: &str, value: &str) -> String {
    if !SECRET_KEYS.contains(&key) {
        return value.into();
    }
    if key.ends_with("header") {
        let (name, _) = super::values::header(value).unwrap_or_default();
        return format!("{name}: {MASK}");
    }
    if key == "browser-arg" {
        return value.split_once('=').map_or(value.into(), |(name, _)| format!("{name}={MASK}"));
    }
    if matches!(key, "token" | "secret" | "profile-key") {
        return MASK.into();
    }
    let Some((scheme, rest)) = value.split_once("://") else { return MASK.into() };
    let after_user = rest.rsplit('@').next().unwrap_or_default();
    let host = after_user.split(['/', '?', '#']).next().unwrap_or_default();
    if host == rest { format!("{scheme}://{host}") } else { format!("{scheme}://{host} (and {MASK})") }
}
