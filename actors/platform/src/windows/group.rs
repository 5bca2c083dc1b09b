//! A browser's job, which does not outlive the server, and the pipes to it.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::Stdio;
use std::ptr::null;

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient};
use tokio::process::{Child, Command};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

use super::job::{Job, Limits};
use super::process::{set_inheritable, spawning};
use super::{check, own, wide};

pub type PipeReader = NamedPipeClient;
pub type PipeWriter = NamedPipeClient;

const PIPE_BUFFER: u32 = 64 << 10;

/// Chromium's ends of the pipes of `--remote-debugging-pipe`.
pub struct BrowserPipes {
    input: OwnedHandle,
    output: OwnedHandle,
}

/// Returns Chromium's ends of its debugging pipes, and ours.
pub fn debugging_pipes() -> io::Result<(BrowserPipes, PipeWriter, PipeReader)> {
    let (input, writer) = pipe()?;
    let (output, reader) = pipe()?;
    Ok((BrowserPipes { input, output }, writer, reader))
}

/// Returns a blocking end for a child, and an asynchronous one for us. Only a named pipe can have such ends.
///
/// The pipe takes one client, so nobody can join it after we have.
fn pipe() -> io::Result<(OwnedHandle, NamedPipeClient)> {
    let name = format!(r"\\.\pipe\troupe-{}", uuid::Uuid::new_v4());
    let access = PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE;
    let mode = PIPE_REJECT_REMOTE_CLIENTS;
    // SAFETY: The name ends with a zero and outlives the call. The handle is new.
    let theirs =
        unsafe { own(CreateNamedPipeW(wide(&name).as_ptr(), access, mode, 1, PIPE_BUFFER, PIPE_BUFFER, 0, null())) }?;
    Ok((theirs, ClientOptions::new().open(name)?))
}

/// A program with all that it starts. They are killed when this is dropped, and when the server ends in whatever way,
/// because the job's only handle then closes.
#[derive(Debug)]
pub struct ProcessGroup {
    leader: Child,
    job: Job,
}

impl ProcessGroup {
    /// Starts the program. The pipe that is returned carries its standard output and standard error.
    ///
    /// The program is suspended until it is in its job, so that nothing which it starts can be outside.
    pub fn spawn(mut command: Command, pipes: Option<BrowserPipes>) -> io::Result<(Self, PipeReader)> {
        let mut limits = Limits::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let job = Job::new(&limits)?;
        let (writer, reader) = pipe()?;
        command.stdin(Stdio::null());
        command.stdout(writer.try_clone()?);
        command.stderr(writer);
        // Without a console in common with the server, Ctrl+C reaches only the server, which then saves state first.
        command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW);
        command.kill_on_drop(true);

        let group = Self { leader: spawn_with_pipes(command, pipes)?, job };
        group.job.add(group.leader.raw_handle().ok_or(io::ErrorKind::NotFound)?)?;
        resume(group.id())?;
        Ok((group, reader))
    }

    pub fn id(&self) -> u32 {
        self.leader.id().unwrap_or_default()
    }

    /// Returns when the program has ended.
    pub async fn kill(mut self) {
        self.job.terminate();
        let _ = self.leader.wait().await;
    }
}

/// Chromium inherits its ends of the pipes, and is told their numbers.
fn spawn_with_pipes(mut command: Command, pipes: Option<BrowserPipes>) -> io::Result<Child> {
    let _alone = spawning();
    // Bound after the lock, the handles are closed before it is released.
    let Some(BrowserPipes { input, output }) = pipes else { return command.spawn() };
    set_inheritable(&input, true)?;
    set_inheritable(&output, true)?;
    let number = |end: &OwnedHandle| end.as_raw_handle().addr();
    command.arg(format!("--remote-debugging-io-pipes={},{}", number(&input), number(&output)));
    command.spawn()
}

/// The standard library does not give a child's first thread, so it is looked for among the machine's.
fn resume(process: u32) -> io::Result<()> {
    // SAFETY: The call takes no pointers, and the handle is new.
    let threads = unsafe { own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0)) }?;
    let mut entry = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: The snapshot is open, and the entry states its own size.
    check(unsafe { Thread32First(threads.as_raw_handle(), &mut entry) })?;
    while entry.th32OwnerProcessID != process {
        // SAFETY: The same holds.
        check(unsafe { Thread32Next(threads.as_raw_handle(), &mut entry) })?;
    }
    // SAFETY: The call takes no pointers, and the handle is new.
    let thread = unsafe { own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID)) }?;
    // SAFETY: The thread's handle is open.
    let earlier_count = unsafe { ResumeThread(thread.as_raw_handle()) };
    check((earlier_count != u32::MAX).into())
}
