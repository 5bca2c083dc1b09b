//! The tools as shell commands.
//!
//! A command is a short-lived client. Its session lives in a background server, which the first command starts in the
//! working folder, and which therefore has that folder's files, `.env` and settings. Each session has its own.

mod address;
mod arguments;
mod backend;
pub mod background;
mod client;
mod commands;
mod help;
mod import_login;
mod protocol;
mod run_flow;
pub mod skill;
mod start;
mod words;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use clap::error::ErrorKind;
use serde_json::json;

use self::address::Address;
use self::commands::{Builtin, Kind};
pub use self::help::program;
use self::protocol::{Call, Outcome, Status};
pub use self::words::{Invocation, Words, split};
use crate::config::{Config, Flags};

/// The exit status for bad usage. A failed call has 1.
const BAD_USAGE: u8 = 2;

/// A mistake in how a command was given.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadUsage(String);

/// Runs one command. A mistake in its arguments ends the process, with clap's message.
pub fn run(invocation: Invocation) -> Result<ExitCode> {
    let Invocation { kind, mut command, arguments, settings } = invocation;
    let matches = command.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    let outcome = match kind {
        Kind::Builtin(Builtin::Help) => return help::print(matches.get_one::<String>("command")),
        Kind::Builtin(Builtin::Completions) => return help::print_completions(&matches),
        Kind::Builtin(Builtin::Skill) => Outcome::success(skill::print_or_install(matches.get_one("install"))?),
        Kind::Builtin(Builtin::Run) => run_flow::run(as_shell(settings), &matches)?,
        Kind::Builtin(Builtin::ImportLogin) => block_on(import_login::run(as_shell(settings), &matches))?,
        Kind::Builtin(Builtin::Stop) => block_on(client::stop_all(&Config::load_data_dir(as_shell(settings))?))?,
        Kind::Tool(signature) => {
            let missing = |problem| command.error(ErrorKind::MissingRequiredArgument, problem).exit();
            let mut arguments = arguments::collect(&signature, &matches).unwrap_or_else(missing);
            let wants_data = matches.get_flag("json");
            if wants_data
                && signature.name == "browser_extract"
                && arguments["filename"].is_null()
                && arguments["format"].is_null()
            {
                arguments["format"] = "json".into();
            }
            let call = Call { tool: signature.name.into(), arguments, wants_data };
            block_on(call_in_session(as_shell(settings), matches.get_one("session"), call))?
        }
    };
    Ok(print(&outcome, matches.try_get_one("json").is_ok_and(|given| given == Some(&true))))
}

/// Marks the flags as a shell command's, for which a `.env` is never trusted merely because a port is set.
fn as_shell(mut settings: Vec<OsString>) -> Vec<OsString> {
    settings.insert(0, background::COMMAND.into());
    settings
}

fn block_on(work: impl Future<Output = Result<Outcome>>) -> Result<Outcome> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

/// A session's name picks a background server. An id from `troupe session new` picks a session in the folder's own.
async fn call_in_session(settings: Vec<OsString>, session: Option<&String>, mut call: Call) -> Result<Outcome> {
    let mut name = session.map(String::as_str);
    if let Some(id) = name.take_if(|name| name.parse::<troupe_actors::SessionId>().is_ok()) {
        call.arguments["session"] = id.into();
    } else if call.tool == commands::CLOSE {
        return client::close(&Address::of(&Config::load_data_dir(settings)?, name)?).await;
    }
    let config = Config::load(Flags::command(), settings).map_err(|error| BadUsage(format!("{error:#}")))?;
    client::call(&config, &Address::of(&config.flags.data_dir(), name)?, call).await
}

fn print(outcome: &Outcome, as_json: bool) -> ExitCode {
    let Outcome { status, text, data, files } = outcome;
    // A reader such as `head` may have gone, which is no failure of the call.
    let _ = if as_json {
        let ok = *status == Status::Succeeded;
        writeln!(std::io::stdout(), "{}", json!({ "ok": ok, "text": text, "data": data, "files": files }))
    } else if *status == Status::BadUsage {
        writeln!(std::io::stderr(), "{text}")
    } else {
        writeln!(std::io::stdout(), "{}", text.trim_end())
    };
    match status {
        Status::Succeeded => ExitCode::SUCCESS,
        Status::Failed => ExitCode::FAILURE,
        Status::BadUsage => BAD_USAGE.into(),
    }
}

/// The exit status for an error that ended a command.
pub fn status_of(error: &anyhow::Error) -> ExitCode {
    if error.is::<BadUsage>() { BAD_USAGE.into() } else { ExitCode::FAILURE }
}
