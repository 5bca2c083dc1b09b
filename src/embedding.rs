//! The API for programs that run Troupe in their own process.

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::ensure;
use serde_json::Value;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::oneshot;
use tokio_util::sync::{CancellationToken, DropGuard};
use troupe_actors::Refusal;
use troupe_actors::registry::{Caller, Connect, Disconnect, Subscribe, Transport};
use troupe_browser::ProblemKind;

use crate::config::Config;
use crate::reply::Renderer;
use crate::server::Server;

/// Why Troupe could not be asked. What goes wrong in a page is a [`Reply`] with `is_error`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A flag is not valid.
    #[error("{0}")]
    Settings(String),
    /// No tool has this name.
    #[error("Unknown tool: {0}")]
    UnknownTool(String),
    /// The server is full, or has shut down.
    #[error("{0}")]
    Unavailable(String),
    /// The blob has expired, or cannot be read.
    #[error("{0}")]
    Blob(String),
}

/// A running server, on threads of its own. Its futures work on any executor.
///
/// Dropping it starts a shutdown, which [`Troupe::shut_down`] also waits for.
pub struct Troupe {
    server: Arc<Server>,
    stop: DropGuard,
    stopped: oneshot::Receiver<()>,
}

/// An isolated browser, which starts at the first call and ends when this is dropped.
pub struct Session {
    server: Arc<Server>,
    caller: Caller,
}

/// A tool as a model should be told of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tool {
    /// What [`Session::call`] takes.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub input_schema: Value,
}

/// What a tool answered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply {
    /// What a model would read.
    pub text: String,
    /// The same, if it is wholly JSON.
    pub json: Option<Value>,
    /// Its screenshots.
    pub images: Vec<Image>,
    /// The tool failed, and the text says why.
    pub is_error: bool,
}

/// An encoded picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    /// Such as `image/png`.
    pub mime_type: &'static str,
    /// The file's content.
    pub bytes: Arc<[u8]>,
}

/// Something that went wrong in a page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// What sort of thing.
    pub kind: EventKind,
    /// The message, or a request's method, address and outcome.
    pub text: String,
    /// How many were left out before this one, because they came too fast or were not read.
    pub skipped: u64,
}

/// The sorts of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A script logged an error.
    ConsoleError,
    /// An exception or a rejection was not caught.
    Exception,
    /// A request got no answer, or a status from 400.
    FailedRequest,
}

/// A session's events, from when they were subscribed to.
pub struct Events(crate::call::Events);

/// Lets Troupe parse PDFs and run scripts in a child process that runs this same program. Call it on the first line of `main`.
///
/// In such a child it does that work and exits. Otherwise it returns at once. Without this call, those work only
/// if the `troupe` program is on the `PATH`.
pub fn enable_pdf_reading() {
    troupe_browser::run_as_helper();
}

fn unavailable(refusal: impl Into<Refusal>) -> Error {
    Error::Unavailable(refusal.into().to_string())
}

fn start_server(flags: Vec<OsString>) -> anyhow::Result<Arc<Server>> {
    let config = Config::from_flags(flags.into_iter())?;
    ensure!(
        config.flags.http.port.is_none() && config.flags.bridge.url.is_none(),
        "an embedded server takes neither --port nor --url"
    );
    for warning in &config.warnings {
        tracing::warn!("{warning}");
    }
    Server::start(config, Vec::new())
}

/// Runs an actor system on this thread. It starts the server, sends the result to `started`, and returns once `stop`
/// has been cancelled and the server has shut down.
fn run_server(flags: Vec<OsString>, started: oneshot::Sender<anyhow::Result<Arc<Server>>>, stop: CancellationToken) {
    let system = actix::System::new();
    system.block_on(async {
        let server = start_server(flags);
        let running = server.as_ref().ok().cloned();
        let _ = started.send(server);
        if let Some(server) = running {
            stop.cancelled().await;
            server.shut_down(server.config.flags.limits.timeout_shutdown).await;
        }
        actix::System::current().stop();
    });
    let _ = system.run();
}

impl Troupe {
    /// Takes the program's flags, less `--port` and `--url`, and reads no variables. Logs go to `tracing`.
    pub async fn start(flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, Error> {
        let flags: Vec<OsString> = flags.into_iter().map(Into::into).collect();
        let (started_sender, started) = oneshot::channel();
        let (stopped_sender, stopped) = oneshot::channel();
        let stop = CancellationToken::new();
        let stopping = stop.clone();
        std::thread::spawn(move || {
            run_server(flags, started_sender, stopping);
            let _ = stopped_sender.send(());
        });
        // The guard is made before waiting, so that dropping this future also stops the server.
        let stop = stop.drop_guard();
        let started = started.await.map_err(|_| unavailable(Refusal::Panicked))?;
        let server = started.map_err(|error| Error::Settings(format!("{error:#}")))?;
        Ok(Self { server, stop, stopped })
    }

    /// The tools that the flags turned on.
    pub fn tools(&self) -> Vec<Tool> {
        let describe = |tool: rmcp::model::Tool| Tool {
            input_schema: tool.schema_as_json_value(),
            name: tool.name.into(),
            description: tool.description.unwrap_or_default().into(),
        };
        self.server.catalog.list(false).into_iter().map(describe).collect()
    }

    /// A new session or, with `--profile` or `--state-dir`, the one that keeps that state.
    pub async fn open_session(&self) -> Result<Session, Error> {
        let caller = Caller { profile: self.server.config.profile(), ..Caller::default() };
        let connect = Connect { caller: caller.clone(), transport: Transport::Stdio, stream: None };
        let answer = self.server.registry.send(connect).await.map_err(unavailable)?;
        let id = answer.map_err(unavailable)?.connection.keep();
        Ok(Session { server: self.server.clone(), caller: Caller { connection: Some(id), ..caller } })
    }

    /// Lets running calls finish, saves profiles, and closes every browser.
    pub async fn shut_down(self) {
        drop(self.stop);
        let _ = self.stopped.await;
    }
}

impl Session {
    /// Calls run in the order of their first poll. Dropping the future cancels the call.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Reply, Error> {
        if self.server.stopping.is_cancelled() {
            return Err(unavailable(Refusal::ShuttingDown));
        }
        let call = self.server.requests.track_future(self.server.call_tool(&self.caller, tool, arguments, &()));
        let reply = call.await.ok_or_else(|| Error::UnknownTool(tool.into()))?;
        let images =
            reply.pictures.into_iter().map(|picture| Image { mime_type: picture.mime_type, bytes: picture.bytes });
        Ok(Reply { text: reply.text, json: reply.json, images: images.collect(), is_error: reply.failed })
    }

    /// Console errors, uncaught exceptions and failed requests, as they happen.
    pub async fn subscribe(&self) -> Result<Events, Error> {
        let subscribe = Subscribe(self.caller.clone(), None);
        let answer = self.server.registry.send(subscribe).await.map_err(unavailable)?;
        answer.map(Events).map_err(unavailable)
    }

    /// Where the file of a `blob://` URI in a reply lies, until it expires.
    pub async fn blob_path(&self, uri: &str) -> Result<std::path::PathBuf, Error> {
        match self.server.blobs.find(&self.caller.owner, uri).await {
            Ok(blob) => Ok(blob.path),
            Err(error) => Err(Error::Blob(error.to_string())),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.server.registry.do_send(Disconnect(self.caller.clone()));
    }
}

impl Events {
    /// Waits for the next event. Returns `None` once the session has ended.
    pub async fn next(&mut self) -> Option<Event> {
        let mut unread = 0;
        let event = loop {
            match self.0.recv().await {
                Ok(event) => break event,
                Err(RecvError::Lagged(count)) => unread += count,
                Err(RecvError::Closed) => return None,
            }
        };
        let kind = match event.problem.kind {
            ProblemKind::ConsoleError => EventKind::ConsoleError,
            ProblemKind::Exception => EventKind::Exception,
            ProblemKind::FailedRequest => EventKind::FailedRequest,
        };
        Some(Event {
            kind,
            text: Renderer::new(event.passwords.clone()).problem(&event.problem.text),
            skipped: event.skipped + unread,
        })
    }
}
