//! Starting other programs, and this process's own user and limits.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::process::{Child, Command};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, STILL_ACTIVE, SetHandleInformation};
use windows_sys::Win32::System::JobObjects::{
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_PROCESS_MEMORY, JOB_OBJECT_LIMIT_PROCESS_TIME,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW, DETACHED_PROCESS, GetCurrentProcess, GetExitCodeProcess, OpenProcess,
    PROCESS_QUERY_LIMITED_INFORMATION,
};

use super::job::{Job, Limits};
use super::{check, own};

/// Windows counts processor time in units of this many nanoseconds.
const TICK: u128 = 100;
/// Handles are multiples of four, and a launcher has few of them.
const HANDLE_STEP: usize = 4;
const HIGHEST_INHERITED_HANDLE: usize = 8192;

/// A child inherits every inheritable handle, so children are started one at a time, under this lock. Otherwise one
/// could hold another's pipes open.
///
/// The standard streams are not passed on unasked either, or whoever reads them would wait for the child too.
pub(super) fn spawning() -> MutexGuard<'static, ()> {
    static SPAWNING: Mutex<()> = Mutex::new(());
    // This fails for a stream that the process does not have.
    let _ = set_inheritable(&io::stdin(), false);
    let _ = set_inheritable(&io::stdout(), false);
    let _ = set_inheritable(&io::stderr(), false);
    SPAWNING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn set_inheritable(handle: &impl AsRawHandle, is_inheritable: bool) -> io::Result<()> {
    let flags = if is_inheritable { HANDLE_FLAG_INHERIT } else { 0 };
    // SAFETY: The call only looks the handle up, and fails for one that is not valid.
    check(unsafe { SetHandleInformation(handle.as_raw_handle(), HANDLE_FLAG_INHERIT, flags) })
}

/// Starts a helper program that shows no window.
pub fn spawn_helper(mut command: Command) -> io::Result<Child> {
    let _alone = spawning();
    command.creation_flags(CREATE_NO_WINDOW).spawn()
}

/// Starts a program that is to outlive this one and its terminal. The program calls [`leave_terminal`].
pub fn spawn_background(mut command: std::process::Command) -> io::Result<std::process::Child> {
    let _alone = spawning();
    // A launcher may have passed on further copies of the caller's pipes, which nothing here can name.
    for number in (HANDLE_STEP..HIGHEST_INHERITED_HANDLE).step_by(HANDLE_STEP) {
        // SAFETY: The call only looks the handle up, and fails for one that is not valid.
        unsafe { SetHandleInformation(std::ptr::without_provenance_mut(number), HANDLE_FLAG_INHERIT, 0) };
    }
    // Launchers such as Node put their children into a job that ends with them. Not every job may be left.
    match command.creation_flags(DETACHED_PROCESS | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            command.creation_flags(DETACHED_PROCESS).spawn()
        }
        spawned => spawned,
    }
}

/// Does nothing, since [`spawn_background`] gives a program no console.
pub fn leave_terminal() {}

pub(super) fn open_process(id: u32) -> io::Result<OwnedHandle> {
    // SAFETY: The call takes no pointers, and the handle is new.
    unsafe { own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, id)) }
}

/// Whether there is a running process with this id that this user may look at.
pub fn process_exists(id: u32) -> bool {
    let Ok(process) = open_process(id) else { return false };
    let mut exit_code = 0;
    // SAFETY: The handle is open, and the pointer is to a local.
    unsafe { GetExitCodeProcess(process.as_raw_handle(), &mut exit_code) };
    exit_code == STILL_ACTIVE as u32
}

/// Chromium's sandbox works for every user of Windows.
pub fn is_root() -> bool {
    false
}

/// Does nothing, since Windows has no such limit.
pub fn raise_descriptor_limit() {}

/// Lowers this process's limits on memory and processor time, past which it is ended without a dialog.
pub fn limit_this_process(memory: u64, processor_time: Duration) {
    let mut limits = Limits { ProcessMemoryLimit: memory as usize, ..Default::default() };
    limits.BasicLimitInformation.PerProcessUserTimeLimit = (processor_time.as_nanos() / TICK) as i64;
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_PROCESS_TIME | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    // A job lasts as long as a process is in it, so its handle need not be kept.
    if let Ok(job) = Job::new(&limits) {
        // SAFETY: The call has no arguments, and its handle needs no closing.
        let _ = job.add(unsafe { GetCurrentProcess() });
    }
}

/// A path that starts this program again.
pub fn this_program() -> Option<PathBuf> {
    std::env::current_exe().ok()
}
