//! Signals, processes and variables on Linux and macOS.

use std::ffi::OsString;
use std::path::Path;

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};

pub fn signal(process: u32, signal: Signal) {
    let _ = kill_process(Pid::from_raw(process as i32).unwrap(), signal);
}

/// A process that has ended and waits to be reaped is not alive.
pub fn is_alive(process: u32) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    troupe_platform::process_exists(process) && !stat.contains(") Z ")
}

pub fn home_variables(home: &Path) -> Vec<(&'static str, OsString)> {
    vec![("HOME", home.into()), ("TMPDIR", home.join("tmp").into())]
}
