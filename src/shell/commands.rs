//! Which commands there are. Each `browser` tool is one, and a few belong to the shell itself.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command, value_parser};

use super::arguments;
use crate::config::parse_assignment;
use crate::tools::Signature;

pub const CLOSE: &str = "browser_close";

/// Shorter names, each with the command that it stands for.
pub const ALIASES: [(&str, &str); 10] = [
    ("open", "navigate"),
    ("back", "navigate-back"),
    ("forward", "navigate-forward"),
    ("screenshot", "take-screenshot"),
    ("press", "press-key"),
    ("select", "select-option"),
    ("upload", "file-upload"),
    ("eval", "evaluate"),
    ("console", "console-messages"),
    ("wait", "wait-for"),
];

const BUILTINS: [(&str, Builtin); 6] = [
    ("run", Builtin::Run),
    ("import-login", Builtin::ImportLogin),
    ("stop", Builtin::Stop),
    ("skill", Builtin::Skill),
    ("completions", Builtin::Completions),
    ("help", Builtin::Help),
];

#[derive(Clone, Copy)]
pub enum Builtin {
    Run,
    ImportLogin,
    Stop,
    Skill,
    Completions,
    Help,
}

pub enum Kind {
    Tool(Signature),
    Builtin(Builtin),
}

/// `browser_press_key` is `press-key`.
pub fn name_of(tool: &str) -> String {
    tool.trim_start_matches("browser_").replace('_', "-")
}

/// The name of every command, without the aliases.
pub fn names() -> impl Iterator<Item = String> {
    Signature::names().map(name_of).chain(BUILTINS.map(|(name, _)| name.into()))
}

impl Kind {
    /// A tool's own name works too, since replies give advice by those names.
    pub fn named(word: &str) -> Option<Self> {
        let name = name_of(word);
        if let Some(&(_, builtin)) = BUILTINS.iter().find(|(known, _)| *known == name) {
            return Some(Self::Builtin(builtin));
        }
        let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name.as_str(), |(_, name)| name);
        Signature::of(&format!("browser_{}", name.replace('-', "_"))).map(Self::Tool)
    }

    /// Describes the command's own arguments to clap. The server's flags are not among them.
    pub fn command(&self) -> Command {
        let command = match self {
            Self::Tool(signature) => arguments::command(signature).args(shared_flags()),
            Self::Builtin(builtin) => builtin.command(),
        };
        let program = format!("troupe {}", command.get_name());
        command.bin_name(program).no_binary_name(true).max_term_width(120)
    }
}

/// The flags of every tool's command.
pub fn shared_flags() -> [Arg; 2] {
    let session = Arg::new("session").long("session").value_name("NAME");
    let json = Arg::new("json").long("json").action(ArgAction::SetTrue);
    [
        session.help("Use another of this folder's sessions, each with a browser of its own"),
        json.help("Print {ok, text, data, files} as JSON"),
    ]
}

impl Builtin {
    fn command(self) -> Command {
        match self {
            Self::Run => {
                let file = Arg::new("file")
                    .value_name("FILE")
                    .required(true)
                    .help("A flow in the working folder, or in --workspace");
                let set = Arg::new("set")
                    .long("set")
                    .value_name("NAME=VALUE")
                    .action(ArgAction::Append)
                    .value_parser(parse_assignment);
                let [_, json] = shared_flags();
                let command = Command::new("run").about("Replay a flow in a browser of its own, which then closes");
                let command = command.args([file, set.help("A parameter's value. May be repeated"), json]);
                command.after_help("Example:\n  troupe run checkout.yaml --set user=bob")
            }
            Self::ImportLogin => {
                let site = Arg::new("site").value_name("SITE").required(true).help("A host, or an address on it");
                let about =
                    "Copy one site's cookies and storage from your running Chrome into the profile of --profile";
                let example = "Example:\n  troupe import-login example.com --profile work";
                Command::new("import-login").about(about).arg(site).after_help(example)
            }
            Self::Stop => Command::new("stop").about("End every session of the shell, in all folders"),
            Self::Skill => {
                let install =
                    Arg::new("install").long("install").value_name("DIR").value_parser(value_parser!(PathBuf));
                let install = install.help("Write it to DIR/troupe/SKILL.md, such as with .claude/skills");
                Command::new("skill").about("Print the skill that teaches a coding agent these commands").arg(install)
            }
            Self::Completions => {
                let shell = Arg::new("shell").required(true).value_parser(value_parser!(clap_complete::Shell));
                let command = Command::new("completions").about("Print a script that completes commands and flags");
                command.arg(shell).after_help("Example:\n  source <(troupe completions bash)")
            }
            Self::Help => Command::new("help").about("List the commands, or describe one").arg(Arg::new("command")),
        }
    }
}
