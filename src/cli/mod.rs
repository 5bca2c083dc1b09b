//! The `troupe` program: it serves, or runs one of its commands.

mod doctor;
mod install;
mod serve;
mod trial;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};

use crate::config::{Command, Config};
use crate::logging;
use crate::shell::{self, Words};

/// Runs the `troupe` program.
pub fn main() -> ExitCode {
    troupe_browser::run_as_helper();
    let outcome = match shell::split(std::env::args_os().skip(1).collect()) {
        Words::Shell(invocation) => shell::run(*invocation),
        Words::Server(arguments) => run(arguments).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("troupe: {error:#}");
        shell::status_of(&error)
    })
}

fn run(arguments: Vec<OsString>) -> Result<()> {
    // A background server reads its settings from its input.
    if arguments == [shell::background::COMMAND] {
        return shell::background::serve();
    }
    let config = Config::load(shell::program(), arguments)?;
    let _log = logging::start(config.flags.log_level);
    for warning in &config.warnings {
        tracing::warn!("{warning}");
    }
    actix::System::new().block_on(async {
        match config.flags.command {
            None => serve::serve(config).await,
            Some(Command::Doctor) => doctor::doctor(&config).await,
            Some(Command::Install) => install::install(&config).await,
            Some(Command::Config) => print_config(&config),
            Some(Command::Background) => bail!("the shell's commands start this, and it takes no flags"),
        }
    })
}

fn print_config(config: &Config) -> Result<()> {
    // Laying out the pools finds the mistakes that would stop a server from starting.
    config.layout(Vec::new())?;
    std::io::stdout().write_all(config.listing().as_bytes())?;
    Ok(())
}
