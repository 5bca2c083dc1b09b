//! Finds a session's background server, or starts one.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tokio::time::{sleep, timeout};
use troupe_platform::{self as platform, LocalClient};

use super::address::Address;
use super::background;
use super::protocol::{Assignment, Call, Channel, Greeting, Outcome, Request, Settings};

const GREETING_TIMEOUT: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A connection to a server that has greeted, which is good for one request.
pub struct Connection {
    pub greeting: Greeting,
    channel: Channel<LocalClient>,
}

impl Connection {
    /// Returns `None` if there is no server, or only one that is on its way out.
    pub async fn open(address: &Address) -> Result<Option<Self>> {
        let greeted = async {
            let Some(client) = platform::connect_local(&address.0).await? else { return Ok(None) };
            let mut channel = Channel::new(client);
            Ok(channel.receive().await.ok().map(|greeting| Self { greeting, channel }))
        };
        let silent = || format!("the background server does not answer. Its log is {}", address.log().display());
        timeout(GREETING_TIMEOUT, greeted).await.with_context(silent)?
    }

    pub async fn call(mut self, call: Call) -> Result<Outcome> {
        self.channel.send(&Request::Call(call)).await.context("the background server has ended. Nothing was done")?;
        let outcome = self.channel.receive().await.ok();
        outcome.context("the background server ended during the call, which may have had its effect")
    }

    /// Returns when the server has closed its browser and gone.
    pub async fn stop(mut self) {
        let _ = self.channel.send(&Request::Stop).await;
        let _ = self.channel.receive::<Outcome>().await;
        self.channel.closed().await;
    }
}

/// The sole right to start or replace a server. The kernel gives it up if its holder dies.
pub struct StartLock {
    _file: File,
}

impl StartLock {
    /// Waits for any other command that is starting a server.
    pub fn acquire(address: &Address) -> Result<Self> {
        let lock = || -> std::io::Result<File> {
            platform::create_private_folder(address.folder())?;
            let file = platform::private_file_options().write(true).create(true).open(address.start_lock())?;
            file.lock()?;
            Ok(file)
        };
        let file = lock().with_context(|| format!("cannot use {}. Choose a --data-dir", address.folder().display()))?;
        Ok(Self { _file: file })
    }

    /// Starts a server in the working folder, and waits until it listens. The error quotes one that could not start.
    pub async fn start(&self, address: &Address, settings: Settings) -> Result<Connection> {
        let mut server = spawn(address, settings).context("cannot start the background server")?;
        loop {
            if let Some(connection) = Connection::open(address).await? {
                return Ok(connection);
            }
            if server.try_wait()?.is_some() {
                let log = fs::read_to_string(address.log()).unwrap_or_default();
                let _ = fs::remove_file(address.log());
                let reason = log.split_once("troupe: ").map_or(log.as_str(), |(_, reason)| reason);
                bail!("the background server could not start: {}", reason.trim());
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}

fn spawn(address: &Address, settings: Settings) -> Result<Child> {
    let log = platform::private_file_options().write(true).create(true).truncate(true).open(address.log())?;
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(background::COMMAND);
    command.stdin(Stdio::piped());
    command.stdout(Stdio::null());
    command.stderr(log);
    let mut server = platform::spawn_background(command)?;
    let assignment = serde_json::to_vec(&Assignment { address: address.0.clone(), settings })?;
    server.stdin.take().context("it has no input")?.write_all(&assignment)?;
    Ok(server)
}
