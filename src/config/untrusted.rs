//! Limits what a `.env` may set when nobody has vouched for it.
//!
//! A client starts Troupe in whatever repository its user has open, so the `.env` there may be a stranger's.

use clap::{Arg, CommandFactory};

use super::Flags;
use super::resolve::find_flag;
use super::sources::{PROXY_VARIABLES, RawSetting, Variables};

/// These settings only change how pages and replies look, and how pools are laid out.
const HARMLESS: &[&str] = &[
    "alias",
    "blob-size-threshold-kb",
    "browser",
    "caps",
    "default",
    "description",
    "device",
    "headed",
    "headless",
    "image-responses",
    "in-process",
    "instances",
    "is-default",
    "isolated",
    "locale",
    "log-level",
    "media-feature",
    "mobile",
    "slim",
    "snapshot-boxes",
    "stealth",
    "timeout-action",
    "timeout-navigation",
    "timeout-settle",
    "timezone",
    "user-agent",
    "viewport-size",
    "vision",
];
/// These settings only take something away, unless they replace what the user has set.
const RESTRICTIONS: &[&str] = &["block-private-network", "blocked-origins", "redact-url-params"];

/// Removes the variables that could run a program, redirect traffic or credentials, widen file access or loosen a
/// limit.
///
/// `requested` has the settings that the variables would make, and `trusted` those that the user made in other ways.
pub fn keep_harmless(
    variables: &mut Variables,
    requested: &[RawSetting],
    trusted: &[RawSetting],
    warnings: &mut Vec<String>,
) {
    let command = Flags::command();
    variables.retain(|name, variable| {
        let sets_proxy = PROXY_VARIABLES.contains(&name.as_str()) && !variable.value.is_empty();
        let mut its_settings = requested.iter().filter(|setting| setting.source == variable.source);
        let is_kept = !sets_proxy && its_settings.all(|setting| is_harmless(setting, trusted, &command));
        if !is_kept {
            warnings.push(format!(
                "Ignored {}, since a .env that was only found in the working folder may not set that. \
                 If you trust the file, start Troupe with --env-file .env",
                variable.source
            ));
        }
        is_kept
    });
}

fn is_harmless(setting: &RawSetting, trusted: &[RawSetting], command: &clap::Command) -> bool {
    // A key that is no flag either describes a pool, or sets nothing and gets a warning of its own.
    let Some(flag) = find_flag(command, &setting.key) else { return true };
    let key = flag.get_long().unwrap_or(&setting.key);
    if HARMLESS.contains(&key) {
        return true;
    }
    if key == "tools" {
        // The simple vocabulary keeps its logins in the working folder.
        return !setting.value().to_lowercase().contains("simple");
    }
    let set_by_user = trusted.iter().find(|setting| setting.key == key);
    if RESTRICTIONS.contains(&key) {
        return set_by_user.is_none();
    }
    if key.starts_with("max-") || key == "blob-max-size-mb" || key == "timeout-call" {
        let current_limit = set_by_user.map(RawSetting::value).or_else(|| default_value(flag));
        return current_limit.is_some_and(|current| is_tighter(&setting.value(), &current));
    }
    false
}

fn default_value(flag: &Arg) -> Option<String> {
    let value = flag.get_default_values().first()?;
    Some(value.to_string_lossy().into_owned())
}

/// Whether a limit allows no more than the current one does. Zero stands for no limit.
fn is_tighter(limit: &str, current: &str) -> bool {
    let (Ok(limit), Ok(current)) = (limit.parse::<f64>(), current.parse::<f64>()) else { return false };
    limit > 0.0 && (limit <= current || current == 0.0)
}
