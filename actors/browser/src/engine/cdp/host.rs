//! One running Chromium and the connection to it, which several sessions may share.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{CloseParams, GetVersionParams};
use futures::FutureExt;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use troupe_platform as platform;
use url::Url;

use super::pipe;
use super::session::{Session, auto_attach};
use super::targets::Targets;
use crate::engine::folder::Folder;
use crate::engine::incoming::Message;
use crate::engine::process::Process;
use crate::engine::rpc::Rpc;
use crate::engine::socket;
use crate::error::{Error, Result};
use crate::settings::{Ownership, SharedProcess, SharedProcesses};
use crate::sync::lock;

/// This limits the damage of a crash, which takes all of a process's sessions with it.
const SESSIONS_PER_PROCESS: usize = 32;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a browser may take to write out a user data folder that is kept.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    /// The name and version, such as `Chrome/156.0.8078.73`.
    pub product: String,
    pub user_agent: String,
}

pub struct Host {
    /// The session with the browser itself.
    pub browser: Session,
    pub targets: Arc<Mutex<Targets>>,
    pub version: Version,
    connection: Connection,
}

enum Connection {
    /// The browser is a process that Troupe started.
    Pipe {
        process: Box<Process>,
        folder: Arc<Folder>,
        /// The lock on `--user-data-dir`, if there is one.
        user_data_lock: Option<File>,
    },
    /// Someone else runs the browser. The token closes the socket.
    Socket(CancellationToken),
}

impl Host {
    /// Starts a Chromium. Its profile is in `user_data` if that is given, and otherwise in the temporary folder.
    pub async fn launch(
        program: &Path,
        flags: &[String],
        folder: Arc<Folder>,
        user_data: Option<&Path>,
    ) -> Result<Self> {
        let user_data_lock = user_data.map(lock_user_data).transpose()?;
        let profile = match user_data {
            Some(path) => path.to_owned(),
            None => create_profile(folder.path()).map_err(|error| Error::Launch(format!("no profile: {error}")))?,
        };
        let mut command = tokio::process::Command::new(program);
        command.args(flags);
        command.arg(format!("--user-data-dir={}", profile.display()));
        let (pipes, writer, reader) =
            platform::debugging_pipes().map_err(|error| Error::Launch(format!("no pipe: {error}")))?;
        let process = Process::spawn(command, Some(pipes), &folder)?;

        let Client { browser, targets, outgoing } = Client::new();
        tokio::spawn(pipe::write_messages(writer, outgoing));
        tokio::spawn(pipe::read_messages(reader, message_handler(&browser, &targets)));
        let version = process.await_startup(handshake(&browser, Ownership::Owned)).await?;
        let connection = Connection::Pipe { process: Box::new(process), folder, user_data_lock };
        Ok(Self { browser, targets, version, connection })
    }

    /// Returns a shared Chromium that has this program and these flags, and starts one if none has room.
    pub async fn join(shared: &SharedProcesses, program: &Path, flags: Vec<String>) -> Result<Arc<Self>> {
        // The lock is held through a launch, so that sessions which start together end up in one process.
        let mut processes = shared.0.lock().await;
        processes.retain(|process| Self::running(process).is_some());
        for process in processes.iter_mut() {
            let is_alike = process.program == program && process.flags == flags;
            let has_room = process.host.strong_count() < SESSIONS_PER_PROCESS;
            if is_alike
                && has_room
                && let Some(host) = Self::running(process)
            {
                process.sessions += 1;
                return Ok(host);
            }
        }
        let host = Arc::new(Self::launch(program, &flags, Folder::new()?.into(), None).await?);
        let weak: Weak<Self> = Arc::downgrade(&host);
        processes.push(SharedProcess { program: program.into(), flags, sessions: 1, host: weak });
        Ok(host)
    }

    /// Ends a shared process when its last session leaves. Leaving that to a drop would race with the server's exit.
    pub async fn leave(self: &Arc<Self>, shared: &SharedProcesses) {
        let mut processes = shared.0.lock().await;
        let index = processes.iter().position(|process| std::ptr::addr_eq(process.host.as_ptr(), Arc::as_ptr(self)));
        // A process that has crashed may be off the list already.
        if let Some(index) = index {
            processes[index].sessions -= 1;
            if processes[index].sessions > 0 {
                return;
            }
            processes.remove(index);
        }
        drop(processes);
        self.close().await;
    }

    fn running(process: &SharedProcess) -> Option<Arc<Self>> {
        let host: Arc<Self> = process.host.upgrade()?.downcast().ok()?;
        if host.browser.rpc.is_closed() { None } else { Some(host) }
    }

    /// Connects to a browser that someone else runs.
    pub async fn connect(endpoint: &Url, headers: &[(String, String)]) -> Result<Self> {
        let reason = match timeout(CONNECT_TIMEOUT, Self::open_endpoint(endpoint, headers)).await {
            Ok(Ok(host)) => return Ok(host),
            Ok(Err(Error::Launch(reason))) => reason,
            _ => "it did not answer as a browser does".into(),
        };
        // Only the origin is named, since the rest of the address may be a credential.
        let origin = endpoint.origin().ascii_serialization();
        Err(Error::Launch(format!("--cdp-endpoint {origin} failed: {reason}")))
    }

    /// Connects to a person's browser, which takes as long as they need to decide.
    pub async fn borrow(address: &str) -> Result<Self> {
        Self::open_socket(address, &[], Ownership::Borrowed).await
    }

    async fn open_endpoint(endpoint: &Url, headers: &[(String, String)]) -> Result<Self> {
        let url = match endpoint.scheme() {
            "http" | "https" => {
                let found = discover_socket(endpoint, headers).await;
                found.map_err(|error| Error::Launch(error.without_url().to_string()))?
            }
            _ => endpoint.to_string(),
        };
        Self::open_socket(&url, headers, Ownership::Owned).await
    }

    async fn open_socket(url: &str, headers: &[(String, String)], ownership: Ownership) -> Result<Self> {
        let Client { browser, targets, outgoing } = Client::new();
        let receive = message_handler(&browser, &targets);
        let hang_up = CancellationToken::new();
        // The host exists before the socket does, so that dropping it closes the socket if a later step fails.
        let connection = Connection::Socket(hang_up.clone());
        let mut host = Self { browser, targets, version: Version::default(), connection };
        socket::connect(url, headers, hang_up, outgoing, receive).await?;
        host.version = handshake(&host.browser, ownership).await?;
        Ok(host)
    }

    /// Returns `None` for a browser that someone else runs.
    pub fn process(&self) -> Option<&Process> {
        match &self.connection {
            Connection::Pipe { process, .. } => Some(process),
            Connection::Socket(_) => None,
        }
    }

    pub async fn close(&self) {
        match &self.connection {
            Connection::Pipe { process, folder, user_data_lock } => {
                if user_data_lock.is_some() {
                    // Only a browser that is asked to close writes its profile out.
                    self.browser.post(CloseParams::default());
                    let _ = timeout(CLOSE_TIMEOUT, process.output_closed()).await;
                }
                process.kill().await;
                if let Some(lock) = user_data_lock {
                    let _ = lock.unlock();
                }
                folder.remove().await;
            }
            Connection::Socket(hang_up) => hang_up.cancel(),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Self::Socket(hang_up) = self {
            hang_up.cancel();
        }
    }
}

/// Our side of a connection that is yet to be made.
struct Client {
    browser: Session,
    targets: Arc<Mutex<Targets>>,
    /// The messages that are to be written to the browser.
    outgoing: UnboundedReceiver<String>,
}

impl Client {
    fn new() -> Self {
        let (rpc, outgoing) = Rpc::new();
        let browser = Session { rpc, id: None };
        let targets = Arc::new(Mutex::new(Targets::new(browser.clone())));
        Self { browser, targets, outgoing }
    }
}

/// Returns the function that takes each message from the browser, and `None` when the connection has ended.
fn message_handler(browser: &Session, targets: &Arc<Mutex<Targets>>) -> impl Fn(Option<Message>) + Send + Sync + use<> {
    let rpc = browser.rpc.clone();
    let targets = targets.clone();
    move |message| match message {
        Some(message) => rpc.receive(message, |event| lock(&targets).handle_event(event)),
        None => {
            lock(&targets).disconnect();
            rpc.close();
        }
    }
}

async fn handshake(browser: &Session, ownership: Ownership) -> Result<Version> {
    let version = browser.query(GetVersionParams::default());
    let attaching = match ownership {
        Ownership::Owned => browser.execute(auto_attach()).boxed(),
        // This is the only way to hear of the popups of our own tabs.
        Ownership::Borrowed => {
            let new_tabs = json!({ "discover": true, "filter": [{ "type": "page" }] });
            browser.execute_raw("Target.setDiscoverTargets", new_tabs).boxed()
        }
    };
    let (version, ()) = tokio::try_join!(version, attaching)?;
    Ok(version)
}

fn lock_user_data(path: &Path) -> Result<File> {
    let failed = |reason: String| Error::Launch(format!("--user-data-dir {} {reason}.", path.display()));
    let created = fs::create_dir_all(path).and_then(|()| File::create(path.join("troupe.lock")));
    let file = created.map_err(|error| failed(format!("cannot be written ({error})")))?;
    file.try_lock().map_err(|_| failed("is in use by another Troupe".into()))?;
    Ok(file)
}

/// Asks an `http:` endpoint for the address of its WebSocket.
async fn discover_socket(endpoint: &Url, headers: &[(String, String)]) -> reqwest::Result<String> {
    let mut url = endpoint.clone();
    url.set_path(&format!("{}/json/version", endpoint.path().trim_end_matches('/')));
    let mut request = reqwest::Client::builder().no_proxy().build()?.get(url);
    for (name, value) in headers {
        request = request.header(name, value);
    }
    let response = request.send().await?.error_for_status()?;
    let version: serde_json::Value = response.json().await?;
    Ok(version["webSocketDebuggerUrl"].as_str().unwrap_or_default().into())
}

/// The full browser is told to download a PDF, as the headless shell does. Its viewer would keep the file to itself.
fn create_profile(folder: &Path) -> std::io::Result<PathBuf> {
    const PREFERENCES: &str = r#"{"plugins":{"always_open_pdf_externally":true}}"#;
    let profile = folder.join("profile");
    std::fs::create_dir_all(profile.join("Default"))?;
    std::fs::write(profile.join("Default/Preferences"), PREFERENCES)?;
    Ok(profile)
}
