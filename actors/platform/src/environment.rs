//! The environment variables through which a program learns of its display, home folder, locale and time zone.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use tokio::process::Command;

/// Whether a browser could show a window.
pub fn has_display() -> bool {
    cfg!(any(target_os = "macos", windows)) || first_set(&["DISPLAY", "WAYLAND_DISPLAY"]).is_some()
}

/// The folder in which this user's programs keep their data. On Windows, it is the one that stays on this machine.
pub fn user_data_folder() -> Option<PathBuf> {
    let folders = etcetera::base_strategy::choose_native_strategy().ok()?;
    Some(if cfg!(windows) { folders.cache_dir() } else { folders.data_dir() })
}

/// Has a program keep its settings and caches in `folder`, and not in the user's home.
pub fn set_home(command: &mut Command, folder: &Path) {
    // By default, the X display's key is looked for in the home folder, which is about to change.
    if let Some(authority) = x_authority() {
        command.env("XAUTHORITY", authority);
    }
    command.env("HOME", folder);
    for name in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
        command.env_remove(name);
    }
}

/// Leaves a program only the variables without which it would not start.
pub fn clear_environment(command: &mut Command) {
    let needed = ["SystemRoot", "LD_LIBRARY_PATH"].into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
    command.env_clear().envs(needed);
}

pub fn set_temp_folder(command: &mut Command, folder: &Path) {
    let names: &[&str] = if cfg!(windows) { &["TMP", "TEMP"] } else { &["TMPDIR"] };
    for name in names {
        command.env(name, folder);
    }
}

pub fn set_time_zone(command: &mut Command, zone: &str) {
    command.env("TZ", zone);
}

/// Gives a program a UTF-8 locale that every Linux has, and keeps the user's language.
///
/// Without such a locale, a browser silently drops the files whose names are not ASCII.
pub fn set_utf8_locale(command: &mut Command) {
    if !cfg!(target_os = "linux") {
        return;
    }
    command.env("LC_ALL", "C.UTF-8");
    if let Some(language) = first_set(&["LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"]) {
        command.env("LANGUAGE", language);
    }
}

fn x_authority() -> Option<OsString> {
    if let Some(path) = env::var_os("XAUTHORITY") {
        return Some(path);
    }
    Some(env::home_dir()?.join(".Xauthority").into())
}

/// Returns the value of the first of these variables that is not empty.
fn first_set(names: &[&str]) -> Option<OsString> {
    names.iter().filter_map(env::var_os).find(|value| !value.is_empty())
}
