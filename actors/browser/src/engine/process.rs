//! A browser's process group, which does not outlive the server.

use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::sync::{Mutex, watch};
use tokio::time::timeout;
use troupe_platform::{self as platform, BrowserPipes, ProcessGroup};

use super::folder::Folder;
use crate::error::{Error, Result};
use crate::text::inert;

const STARTUP_TIMEOUT: Duration = Duration::from_secs(30);
/// How long to wait for the rest of a killed program's output.
const LAST_OUTPUT_TIMEOUT: Duration = Duration::from_millis(200);
const KEPT_OUTPUT_BYTES: usize = 1500;

/// A program with all that it starts. Launchers are often shell scripts, so it is the whole group that is killed.
#[derive(Debug)]
pub struct Process {
    id: u32,
    program: String,
    /// This is `None` once the program has been killed.
    group: Mutex<Option<ProcessGroup>>,
    /// The end of what the program has printed so far.
    output: watch::Receiver<Arc<str>>,
}

impl Process {
    /// Only Chromium takes `pipes`.
    pub fn spawn(mut command: Command, pipes: Option<BrowserPipes>, folder: &Folder) -> Result<Self> {
        let program = command.as_std().get_program().to_string_lossy().into_owned();
        command.env_remove("TROUPE_PROFILE_KEY").env_remove("TROUPE_TOKEN");
        platform::set_utf8_locale(&mut command);
        platform::set_temp_folder(&mut command, folder.path());
        let (group, pipe) =
            ProcessGroup::spawn(command, pipes).map_err(|error| Error::Launch(format!("{program}: {error}")))?;
        let (sender, output) = watch::channel(Arc::from(""));
        tokio::spawn(follow_output(pipe, sender));
        Ok(Self { id: group.id(), program, group: Mutex::new(Some(group)), output })
    }

    /// Waits for one step of the program's startup.
    ///
    /// If the step fails or takes too long, or if the program exits, then the program is killed, and the error quotes
    /// the end of its output.
    pub async fn await_startup<T>(&self, step: impl Future<Output = Result<T>>) -> Result<T> {
        let cause = tokio::select! {
            biased;
            outcome = timeout(STARTUP_TIMEOUT, step) => match outcome {
                Ok(Ok(value)) => return Ok(value),
                Ok(Err(Error::Crashed)) => "exited".into(),
                Ok(Err(error)) => format!("failed ({error})"),
                Err(_) => "did not answer".into(),
            },
            () = self.output_closed() => "exited".into(),
        };
        self.kill().await;
        let _ = timeout(LAST_OUTPUT_TIMEOUT, self.output_closed()).await;
        let mut message = format!("{} {cause}.", self.program);
        let output = inert(&self.output.borrow());
        if !output.is_empty() {
            message += &format!(" It said: {output}");
        }
        Err(Error::Launch(message))
    }

    /// Waits for the program to print something as it starts, such as its address.
    pub async fn find_in_output<T>(&self, find: impl Fn(&str) -> Option<T>) -> Result<T> {
        let mut output = self.output.clone();
        let search = async {
            let text = output.wait_for(|text| find(text).is_some()).await.map_err(|_| Error::Crashed)?;
            find(&text).ok_or(Error::Crashed)
        };
        self.await_startup(search).await
    }

    /// Resolves when the program and all that share its output have ended.
    pub async fn output_closed(&self) {
        let mut output = self.output.clone();
        while output.changed().await.is_ok() {}
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub async fn kill(&self) {
        // The lock is held to the end, so that a second caller also returns only when the program is gone.
        let mut running = self.group.lock().await;
        if let Some(group) = running.take() {
            group.kill().await;
        }
    }
}

async fn follow_output(mut pipe: platform::PipeReader, output: watch::Sender<Arc<str>>) {
    let mut tail = Vec::new();
    while pipe.read_buf(&mut tail).await.is_ok_and(|count| count > 0) {
        let excess = tail.len().saturating_sub(KEPT_OUTPUT_BYTES);
        tail.drain(..excess);
        output.send_replace(String::from_utf8_lossy(&tail).into());
    }
}
