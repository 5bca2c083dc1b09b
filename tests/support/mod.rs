//! What the tests stand on: a server process, clients for each transport, and a site on loopback.

// Only Linux runs all of the tests.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

#[macro_use]
mod macros;

#[cfg(unix)]
mod bare;
mod client;
pub mod imports;
mod page;
mod process;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
mod proxy;
pub mod site;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

#[cfg(unix)]
pub use bare::*;
pub use client::*;
pub use page::*;
pub use process::*;
#[cfg(unix)]
pub use programs::*;
#[cfg(unix)]
pub use proxy::*;
pub use serde_json::{Value, json};
pub use system::*;

/// The limit only keeps a failing test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(30), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The first group of the first match.
#[track_caller]
pub fn capture(text: &str, pattern: &str) -> String {
    let found = regex::Regex::new(pattern).unwrap().captures(text);
    found.unwrap_or_else(|| panic!("no match for {pattern} in:\n{text}"))[1].to_owned()
}

/// The first ref after these words on their line.
#[track_caller]
pub fn ref_of(text: &str, words: &str) -> String {
    capture(text, &format!(r"{}.*?\[ref=(e\d+)\]", regex::escape(words)))
}

pub fn session_in(text: &str) -> String {
    capture(text, "([0-9a-f]{8}-[0-9a-f-]{27})")
}

pub fn project(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A command's exit status and all its output.
pub fn finish(command: &mut Command) -> (bool, String) {
    let output = command
        .stdin(std::process::Stdio::null())
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}. Run scripts/test"));
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let (succeeded, output) = finish(command);
    assert!(succeeded, "{command:?} failed:\n{output}");
    output
}

pub const CAPABILITIES: &str = "vision,pdf,testing,network,storage,config,devtools,query";

pub fn blob_in(text: &str) -> String {
    capture(text, r"(blob://\d{10}-[0-9a-f]{16}\.\w+)")
}
