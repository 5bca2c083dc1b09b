//! A browser's process group, which does not outlive the server, and the pipes to it.

use std::io;
use std::os::fd::OwnedFd;
use std::process::Stdio;

use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Signal, kill_process_group};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};

use super::process::pid;

pub type PipeReader = pipe::Receiver;
pub type PipeWriter = pipe::Sender;

/// Chromium's ends of the pipes of `--remote-debugging-pipe`.
pub struct BrowserPipes {
    input: OwnedFd,
    output: OwnedFd,
}

/// Returns Chromium's ends of its debugging pipes, and ours.
pub fn debugging_pipes() -> io::Result<(BrowserPipes, PipeWriter, PipeReader)> {
    let (their_input, our_output) = io::pipe()?;
    let (our_input, their_output) = io::pipe()?;
    let theirs = BrowserPipes { input: their_input.into(), output: their_output.into() };
    Ok((theirs, PipeWriter::from_owned_fd(our_output.into())?, PipeReader::from_owned_fd(our_input.into())?))
}

/// A program with all that it starts. They are killed when this is dropped, and when the server ends in whatever way.
#[derive(Debug)]
pub struct ProcessGroup {
    leader: Child,
    leash: Option<Child>,
}

impl ProcessGroup {
    /// Starts the program. The pipe that is returned carries its standard output and standard error.
    ///
    /// Chromium exits when its debugging pipes close. A program without them gets a leash.
    pub fn spawn(mut command: Command, pipes: Option<BrowserPipes>) -> io::Result<(Self, PipeReader)> {
        let needs_leash = pipes.is_none();
        if let Some(BrowserPipes { input, output }) = pipes {
            let mappings =
                vec![FdMapping { parent_fd: input, child_fd: 3 }, FdMapping { parent_fd: output, child_fd: 4 }];
            command.fd_mappings(mappings).map_err(io::Error::other)?;
        }
        let (reader, writer) = io::pipe()?;
        command.process_group(0);
        command.stdin(Stdio::null());
        command.stdout(writer.try_clone()?);
        command.stderr(writer);
        let mut group = Self { leader: command.spawn()?, leash: None };
        if needs_leash {
            group.leash = Some(spawn_leash(group.id())?);
        }
        Ok((group, PipeReader::from_owned_fd(reader.into())?))
    }

    pub fn id(&self) -> u32 {
        self.leader.id().unwrap_or_default()
    }

    /// Returns when the program has ended.
    pub async fn kill(mut self) {
        self.signal_kill();
        if let Some(leash) = &mut self.leash {
            let _ = leash.kill().await;
        }
        // The leader is reaped last, since until then it keeps the group's id from being used again.
        let _ = self.leader.wait().await;
    }

    /// Does nothing once the leader has been reaped.
    fn signal_kill(&self) {
        if let Some(group) = self.leader.id().and_then(pid) {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.signal_kill();
        if let Some(leash) = &mut self.leash {
            let _ = leash.start_kill();
        }
    }
}

/// Starts a shell that waits for its standard input to close, as it does when the server ends, and then kills the group.
///
/// The kernel's parent-death signal would not do, because it follows threads and reaches only one process.
fn spawn_leash(leader: u32) -> io::Result<Child> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", "read -r _; kill -s KILL -- -$0", &leader.to_string()]);
    command.process_group(0);
    command.stdin(Stdio::piped());
    command.stdout(Stdio::null());
    command.stderr(Stdio::null());
    command.spawn()
}
