//! A Chromium process and the pipe to it.

use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex};

use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::target::SetAutoAttachParams;
use command_fds::{CommandFdExt, FdMapping};
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::sync::mpsc::UnboundedReceiver;

use super::targets::Targets;
use crate::engine::detect::Installation;
use crate::engine::process::{Folder, Process};
use crate::engine::rpc::{Rpc, lock};
use crate::{Error, Result, Settings};

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    // Nothing of its own goes over the network.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-crash-reporter",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-sync",
    "--metrics-recording-only",
    // Every tab behaves as the one in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // Nothing waits on a person.
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-search-engine-choice-screen",
    "--password-store=basic",
    "--use-mock-keychain",
    // A restored page would come back with no load for an action to wait on.
    "--disable-back-forward-cache",
    // Input reaches a page before its first paint.
    "--allow-pre-commit-input",
    "--disable-smooth-scrolling",
    // Containers have little shared memory.
    "--disable-dev-shm-usage",
    // In a process of its own, the network service could die unnoticed and take the cookies with it.
    "--enable-features=NetworkServiceInProcess2",
    // The headless shell isolates sites only when told to.
    "--site-per-process",
    "--disable-features=AutofillServerCommunication,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate",
];

const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    "--hide-scrollbars",
    "--mute-audio",
    // Pages see a mouse, and so show what they keep for hovering.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// Sends typed commands to the browser, or to one of its targets.
#[derive(Clone)]
pub struct Session {
    pub rpc: Rpc,
    pub id: Option<Arc<str>>,
}

impl Session {
    /// Sends at once. The reply is decoded into a small tolerant type, since generated ones lag behind the browser.
    pub fn ask<T: DeserializeOwned, C: Command>(&self, command: C) -> impl Future<Output = Result<T>> + use<T, C> {
        let method = command.identifier();
        self.rpc.send(self.id.as_ref(), &method, command)
    }

    pub fn tell<C: Command>(&self, command: C) -> impl Future<Output = Result<()>> + use<C> {
        let reply = self.ask::<IgnoredAny, C>(command);
        async { reply.await.map(drop) }
    }

    /// Sends a command whose reply is of no interest.
    pub fn post(&self, command: impl Command) {
        drop(self.tell(command));
    }

    /// Pauses each new target below this one until it has been set up.
    pub fn auto_attach(&self) -> impl Future<Output = Result<()>> + use<> {
        self.tell(SetAutoAttachParams { flatten: Some(true), ..SetAutoAttachParams::new(true, true) })
    }
}

pub struct Host {
    pub browser: Session,
    pub targets: Arc<Mutex<Targets>>,
    pub process: Process,
    pub folder: Folder,
}

impl Host {
    pub async fn launch(installation: &Installation, settings: &Settings) -> Result<Self> {
        let folder = Folder::new()?;
        let mut command = tokio::process::Command::new(&installation.path);
        command.args(FLAGS).arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        if settings.headless {
            command.args(HEADLESS_FLAGS);
        }
        if !settings.sandbox {
            command.arg("--no-sandbox");
        }
        let (commands, messages) =
            attach_pipes(&mut command).map_err(|error| Error::Launch(format!("no pipe: {error}")))?;
        let process = Process::spawn(command, &folder)?;

        let (rpc, outgoing) = Rpc::new();
        let browser = Session { rpc, id: None };
        let targets = Arc::new(Mutex::new(Targets::new(browser.clone())));
        tokio::spawn(write(commands, outgoing));
        tokio::spawn(read(messages, browser.rpc.clone(), targets.clone()));
        process.starting(browser.auto_attach()).await?;
        Ok(Self { browser, targets, process, folder })
    }

    pub async fn close(&self) {
        self.process.kill().await;
        self.folder.remove().await;
    }
}

/// Chromium reads commands from descriptor 3 and writes to 4. It exits when they close, so it cannot outlive us.
fn attach_pipes(command: &mut tokio::process::Command) -> std::io::Result<(pipe::Sender, pipe::Receiver)> {
    let (their_input, our_output) = std::io::pipe()?;
    let (our_input, their_output) = std::io::pipe()?;
    let mappings = [(OwnedFd::from(their_input), 3), (their_output.into(), 4)];
    command
        .fd_mappings(mappings.map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd }).into())
        .map_err(std::io::Error::other)?;
    Ok((pipe::Sender::from_owned_fd(our_output.into())?, pipe::Receiver::from_owned_fd(our_input.into())?))
}

async fn write(mut pipe: pipe::Sender, mut outgoing: UnboundedReceiver<String>) {
    let mut batch = Vec::new();
    while outgoing.recv_many(&mut batch, 64).await > 0 {
        let text = batch.join("\0") + "\0";
        batch.clear();
        if pipe.write_all(text.as_bytes()).await.is_err() {
            break;
        }
    }
}

async fn read(pipe: pipe::Receiver, rpc: Rpc, targets: Arc<Mutex<Targets>>) {
    let mut messages = BufReader::with_capacity(64 << 10, pipe).split(0);
    while let Ok(Some(message)) = messages.next_segment().await {
        rpc.receive(&String::from_utf8_lossy(&message), |event| lock(&targets).apply(event));
    }
    lock(&targets).disconnect();
    rpc.close();
}
