//! The list of commands, each command's help, and completions.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{ArgMatches, Command, CommandFactory};
use clap_complete::Shell;

use super::BadUsage;
use super::commands::{self, ALIASES, Kind};
use crate::config::Flags;

const INTRODUCTION: &str = "\
A browser for the shell. Each working folder has a session of its own, which lasts from one command to the next:

  troupe open localhost:3000      # prints the page, with a ref such as e12 on each control
  troupe type e3 lima --submit    # prints what changed
  troupe close";

/// The server's flags, with a pointer to the commands.
pub fn program() -> Command {
    Flags::command()
        .before_help(format!("{INTRODUCTION}\n\n`troupe help` lists the commands. Without one, Troupe serves MCP."))
}

/// Every command, each with its aliases.
fn all_commands() -> impl Iterator<Item = Command> {
    commands::names().filter_map(|name| {
        let aliases = ALIASES.iter().filter(|(_, proper)| *proper == name).map(|(alias, _)| *alias);
        Some(Kind::named(&name)?.command().visible_aliases(aliases))
    })
}

pub fn print(name: Option<&String>) -> Result<ExitCode> {
    let help = match name {
        Some(name) => {
            let unknown = || BadUsage(format!("{name:?} is not a command. `troupe help` lists them"));
            Kind::named(name).ok_or_else(unknown)?.command().render_help()
        }
        None => Command::new("troupe")
            .about(INTRODUCTION)
            .subcommands(all_commands())
            .disable_help_subcommand(true)
            .disable_help_flag(true)
            .args(commands::shared_flags())
            .after_help(
                "`troupe help COMMAND` has a command's arguments and examples, and `troupe --help` the settings.",
            )
            .max_term_width(120)
            .render_help(),
    };
    let _ = write!(std::io::stdout(), "{help}");
    Ok(ExitCode::SUCCESS)
}

pub fn print_completions(matches: &ArgMatches) -> Result<ExitCode> {
    let shell: Shell = *matches.get_one("shell").context("no shell was named")?;
    let commands = all_commands().map(|command| command.no_binary_name(false));
    let mut program =
        Flags::command().args(commands::shared_flags()).subcommands(commands).disable_help_subcommand(true);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "troupe", &mut script);
    let _ = std::io::stdout().write_all(&script);
    Ok(ExitCode::SUCCESS)
}
