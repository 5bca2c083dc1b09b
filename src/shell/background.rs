//! A session's background server. It answers commands until it is stopped, or has been idle for long enough.

use std::cell::RefCell;
use std::ffi::OsString;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::CommandFactory;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use troupe_platform::{self as platform, LocalConnection, LocalListener};

use super::address::Address;
use super::backend::Backend;
use super::protocol::{Assignment, Channel, Greeting, Outcome, Request, this_build};
use crate::config::{Config, Flags};
use crate::logging;
use crate::tools::shell_capabilities;

/// The hidden command with which the program becomes a background server.
pub const COMMAND: &str = "background";

struct Session {
    backend: Backend,
    greeting: Greeting,
    stopping: CancellationToken,
    /// The commands that have asked the server to stop, and are answered when it has.
    awaiting_stop: RefCell<Vec<Channel<LocalConnection>>>,
}

pub fn serve() -> Result<()> {
    platform::leave_terminal();
    platform::raise_descriptor_limit();
    let Assignment { address, settings } = serde_json::from_reader(std::io::stdin())?;
    let address = Address(address);
    let greeting = Greeting { build: this_build(), settings: settings.clone() };
    let arguments = std::iter::once(COMMAND.into()).chain(settings.arguments).map(OsString::from);
    let config = Config::load(Flags::command(), arguments.collect())?.for_shell(shell_capabilities());
    let _log = logging::start(config.flags.log_level);
    actix::System::new().block_on(run(config, &address, greeting))
}

async fn run(config: Config, address: &Address, greeting: Greeting) -> Result<()> {
    let signalled = platform::shutdown_signal()?;
    platform::survive_file_size_limit()?;
    let longest_idle = config.shell_ttl();
    let mut listener = LocalListener::bind(&address.0).context("cannot listen for commands")?;
    let backend = Backend::start(config).await?;
    let session =
        Rc::new(Session { backend, greeting, stopping: CancellationToken::new(), awaiting_stop: RefCell::default() });

    let mut commands = JoinSet::new();
    let accepted = tokio::select! {
        accepted = accept_until_idle(&mut listener, &session, &mut commands, longest_idle) => accepted,
        () = session.stopping.cancelled() => Ok(()),
        () = signalled => Ok(()),
    };
    // The log goes first, since a successor may start as soon as the listener has gone.
    let _ = std::fs::remove_file(address.log());
    drop(listener);
    session.backend.stop().await;
    for mut channel in session.awaiting_stop.take() {
        let _ = channel.send(&Outcome::success("Stopped.")).await;
    }
    accepted
}

async fn accept_until_idle(
    listener: &mut LocalListener,
    session: &Rc<Session>,
    commands: &mut JoinSet<()>,
    longest_idle: Duration,
) -> Result<()> {
    loop {
        tokio::select! {
            connection = listener.accept() => {
                commands.spawn_local(answer(Channel::new(connection?), session.clone()));
            }
            Some(_) = commands.join_next() => {}
            () = tokio::time::sleep(longest_idle), if commands.is_empty() => return Ok(()),
        }
    }
}

/// A command that hangs up, as after Ctrl+C, cancels its call.
async fn answer(mut channel: Channel<LocalConnection>, session: Rc<Session>) {
    if channel.send(&session.greeting).await.is_err() {
        return;
    }
    match channel.receive().await {
        Ok(Request::Call(call)) => {
            let outcome = tokio::select! {
                outcome = session.backend.call(call) => outcome,
                () = channel.closed() => return,
            };
            // A pipe that is closed may lose what has not been read from it.
            if channel.send(&outcome).await.is_ok() {
                channel.closed().await;
            }
        }
        Ok(Request::Stop) => {
            session.awaiting_stop.borrow_mut().push(channel);
            session.stopping.cancel();
        }
        Err(_) => {}
    }
}
