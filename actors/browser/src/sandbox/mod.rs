//! A child process that runs a client's script in QuickJS, and can reach nothing but its own standard streams.
//!
//! The script's `page` is JavaScript too, in `scripts/sandbox/`. It turns each call into a line of JSON for the server.

mod child;

use std::process::Stdio;
use std::time::Duration;

use futures::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio_util::codec::{FramedRead, LinesCodec};
use troupe_platform as platform;

pub(crate) use self::child::serve;
use crate::error::{Error, Result};
use crate::helper::{self, Job};
use crate::text::LARGEST_RESULT;

pub const SCRIPT_MEMORY: usize = 256 << 20;
/// This ends a script whose server was killed. It is longer than any script's timeout.
const PROCESSOR_TIME: Duration = Duration::from_secs(310);

/// What the sandbox says. The process is killed when this is dropped.
pub(crate) struct FromSandbox {
    lines: FramedRead<ChildStdout, LinesCodec>,
    _process: Child,
}

pub(crate) struct ToSandbox(ChildStdin);

pub(crate) fn start() -> Result<(FromSandbox, ToSandbox)> {
    let no_program = || Error::NoSandbox("this program cannot run one, and troupe is not on the PATH".into());
    let mut command = helper::command(Job::Script).ok_or_else(no_program)?;
    platform::clear_environment(&mut command);
    command.stdin(Stdio::piped());
    let mut process = platform::spawn_helper(command).map_err(|error| Error::NoSandbox(error.to_string()))?;
    let input = process.stdin.take().expect("its input is piped");
    let output = process.stdout.take().expect("its output is piped");
    let lines = FramedRead::new(output, LinesCodec::new_with_max_length(LARGEST_RESULT));
    Ok((FromSandbox { lines, _process: process }, ToSandbox(input)))
}

impl FromSandbox {
    /// Returns `None` once the process has ended, or has sent a line that is too long.
    pub async fn next(&mut self) -> Option<String> {
        self.lines.next().await?.ok()
    }
}

impl ToSandbox {
    /// A process that has ended is noticed by its output.
    pub async fn send(&mut self, mut line: String) {
        line.push('\n');
        let _ = self.0.write_all(line.as_bytes()).await;
    }
}
