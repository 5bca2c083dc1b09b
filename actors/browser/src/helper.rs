//! Work that is too risky for the server's own process runs in a child, which is this same program started again.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::process::Command;

static THIS_PROGRAM_HELPS: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub(crate) enum Job {
    Pdf,
    Script,
}

impl Job {
    /// The first argument of a program that is started for this job.
    fn argument(self) -> &'static str {
        match self {
            Self::Pdf => "--troupe-pdf-reader",
            Self::Script => "--troupe-script-sandbox",
        }
    }

    /// Returns the job that this process was started for. If there is none, it records that this program takes jobs.
    pub fn of_this_process() -> Option<Self> {
        let first = std::env::args_os().nth(1).unwrap_or_default();
        let job = [Self::Pdf, Self::Script].into_iter().find(|job| first == job.argument());
        THIS_PROGRAM_HELPS.store(true, Relaxed);
        job
    }
}

/// A command for the job, with its output piped. The child is killed when it is dropped, as when its call is cancelled.
pub(crate) fn command(job: Job) -> Option<Command> {
    let mut command = Command::new(program()?);
    command.arg(job.argument());
    command.stdout(Stdio::piped());
    command.stderr(Stdio::null());
    command.kill_on_drop(true);
    Some(command)
}

/// A program that embeds Troupe must not be started again unless it has said that it knows the jobs' arguments.
fn program() -> Option<PathBuf> {
    if THIS_PROGRAM_HELPS.load(Relaxed) { troupe_platform::this_program() } else { which::which("troupe").ok() }
}
