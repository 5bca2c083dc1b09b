//! Signals, processes and variables on Windows.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

pub use troupe_platform::process_exists as is_alive;

/// What Windows and its browsers need, and the stand-in browser's two variables.
const INHERITED: [&str; 5] =
    ["SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "TROUPE_EXECUTABLE_PATH", "STAND_IN_RELAY"];

/// Windows has no signal that one process could send to another, so both end it at once.
#[allow(clippy::upper_case_acronyms)]
pub enum Signal {
    TERM,
    KILL,
}

pub fn signal(process: u32, _: Signal) {
    Command::new("taskkill").args(["/f", "/pid", &process.to_string()]).output().unwrap();
}

pub fn home_variables(home: &Path) -> Vec<(&'static str, OsString)> {
    let mut variables = vec![("LOCALAPPDATA", home.join("Local").into()), ("TMP", home.join("tmp").into())];
    variables.extend(INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    variables
}
