//! Troupe: an MCP server that gives each AI agent a browser of its own.

mod commands;
mod config;
mod logging;
mod mcp;
mod server;
mod tools;
mod transport;

use std::process::ExitCode;

use config::{Command, Config};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The `troupe` program.
#[doc(hidden)]
pub fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("troupe: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> anyhow::Result<()> {
    let config = Config::load()?;
    let _log = logging::start(config.flags.log_level);
    for warning in &config.warnings {
        tracing::warn!("{warning}");
    }
    actix::System::new().block_on(async {
        match config.flags.command {
            None => server::run(config).await,
            Some(Command::Doctor) => commands::doctor(&config).await,
            Some(Command::Install) => commands::install(&config).await,
            Some(Command::Config) => {
                config.layout(Vec::new())?;
                Ok(std::io::Write::write_all(&mut std::io::stdout(), config.listing().as_bytes())?)
            }
        }
    })
}
