//! What a command and a background server say to each other, as one line of JSON for each message.
//!
//! The server greets, the command sends one request, and the server answers it. A command of a later version must be
//! able to replace an earlier server, so these messages may gain optional fields, and nothing else may change.

use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};

/// What a new server reads from its standard input, where no other user can see it.
#[derive(Serialize, Deserialize)]
pub struct Assignment {
    pub address: PathBuf,
    pub settings: Settings,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Settings {
    /// Each is `--key` or `--key=value`.
    pub arguments: Vec<String>,
    /// The keys that were typed as flags, and so won over any variable or file.
    pub typed: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Greeting {
    /// This differs between any two builds of the program.
    pub build: String,
    pub settings: Settings,
}

#[derive(Serialize, Deserialize)]
pub enum Request {
    Call(Call),
    /// The answer comes when the browser has closed.
    Stop,
}

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub tool: String,
    pub arguments: Value,
    pub wants_data: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    pub text: String,
    pub data: Value,
    /// The files that the call has written.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Status {
    Succeeded,
    Failed,
    BadUsage,
}

impl Outcome {
    pub fn new(status: Status, text: impl Into<String>) -> Self {
        Self { status, text: text.into(), data: Value::Null, files: Vec::new() }
    }

    pub fn success(text: impl Into<String>) -> Self {
        Self::new(Status::Succeeded, text)
    }
}

/// Names this build by its version and the size of its file, so that two copies of one build count as the same.
pub fn this_build() -> String {
    let size = std::env::current_exe().and_then(|program| program.metadata()).map_or(0, |file| file.len());
    format!("{} {size}", crate::VERSION)
}

pub struct Channel<S>(BufReader<S>);

impl<S: AsyncRead + AsyncWrite + Unpin> Channel<S> {
    pub fn new(stream: S) -> Self {
        Self(BufReader::new(stream))
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(message)?;
        line.push(b'\n');
        self.0.write_all(&line).await
    }

    /// Fails if the other side has hung up.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line).await?;
        Ok(serde_json::from_slice(&line)?)
    }

    /// Resolves when the other side hangs up, provided that it has nothing more to say.
    pub async fn closed(&mut self) {
        let _ = self.0.fill_buf().await;
    }
}
