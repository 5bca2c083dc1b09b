//! Starting other programs, and this process's own user and limits.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, geteuid, getrlimit, setrlimit, setsid, test_kill_process};
use tokio::process::{Child, Command};

/// The limits on open files to try. Older versions of macOS refuse the first, although their hard limit is "unlimited".
const DESCRIPTOR_LIMITS: [u64; 2] = [65_536, 10_240];

/// Starts a helper program that shows no window.
pub fn spawn_helper(mut command: Command) -> io::Result<Child> {
    command.spawn()
}

/// Starts a program that is to outlive this one and its terminal. The program calls [`leave_terminal`].
pub fn spawn_background(mut command: std::process::Command) -> io::Result<std::process::Child> {
    command.spawn()
}

/// Takes this process out of the reach of its terminal's signals, and of those for its parent's process group.
pub fn leave_terminal() {
    let _ = setsid();
}

/// Whether there is a process with this id that this user may signal.
pub fn process_exists(id: u32) -> bool {
    pid(id).is_some_and(|process| test_kill_process(process).is_ok())
}

pub fn is_root() -> bool {
    geteuid().is_root()
}

/// Raises this process's soft limit on open files as far as the hard limit allows, and never lowers it.
pub fn raise_descriptor_limit() {
    let limit = getrlimit(Resource::Nofile);
    for wanted in DESCRIPTOR_LIMITS {
        let allowed = limit.maximum.map_or(wanted, |maximum| maximum.min(wanted));
        let raised = Rlimit { current: limit.current.map(|current| current.max(allowed)), ..limit };
        if setrlimit(Resource::Nofile, raised).is_ok() {
            return;
        }
    }
}

/// Lowers this process's limits on memory and processor time, past which it is ended without leaving a core file.
///
/// macOS does not enforce the limit on memory.
pub fn limit_this_process(memory: u64, processor_time: Duration) {
    for (resource, most) in [(Resource::Data, memory), (Resource::Cpu, processor_time.as_secs()), (Resource::Core, 0)] {
        let mut limit = getrlimit(resource);
        limit.current = Some(limit.current.map_or(most, |current| current.min(most)));
        let _ = setrlimit(resource, limit);
    }
}

/// A path that starts this program again. On Linux there is one even after an upgrade has replaced the file.
pub fn this_program() -> Option<PathBuf> {
    let mut candidates = std::env::current_exe().into_iter().chain(["/proc/self/exe".into()]);
    candidates.find(|path| path.exists())
}

pub(super) fn pid(id: u32) -> Option<Pid> {
    Pid::from_raw(i32::try_from(id).ok()?)
}
