//! Sorts a command line into the command, its own arguments, and the server's flags.
//!
//! A server's flag may stand anywhere. After the command, a flag of the same name that the command has wins, as in
//! `troupe --url SERVER tabs new --url PAGE`.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind;
use clap::{Arg, CommandFactory, ValueEnum};

use super::commands::{self, Kind};
use crate::config::{self, Flags, find_flag, is_leftover};

pub enum Words {
    /// There is no command, or one of those that [`Flags`] has.
    Server(Vec<OsString>),
    Shell(Box<Invocation>),
}

pub struct Invocation {
    pub(super) kind: Kind,
    pub(super) command: clap::Command,
    pub(super) arguments: Vec<OsString>,
    pub(super) settings: Vec<OsString>,
}

/// Takes the arguments without the program's name. An unknown command ends the process, with a message.
pub fn split(mut rest: VecDeque<OsString>) -> Words {
    let server = Flags::command();
    let shared = clap::Command::new("troupe").args(commands::shared_flags());
    let mut settings = Vec::new();
    let mut arguments = Vec::new();
    while let Some(word) = rest.pop_front() {
        if is_leftover(&word) {
            continue;
        }
        if let Some(flag) = flag_in(&shared, &word) {
            take_flag(flag, word, &mut rest, &mut arguments);
        } else if let Some(flag) = flag_in(&server, &word) {
            take_flag(flag, word, &mut rest, &mut settings);
        } else if word.as_encoded_bytes().starts_with(b"-") {
            settings.push(word);
        } else if is_servers_command(&word) {
            // At the front, it cannot be taken for one more value of a flag.
            settings.insert(0, word);
        } else {
            let kind = word.to_str().and_then(Kind::named).unwrap_or_else(|| refuse_command(&word));
            let mut invocation = Invocation { command: kind.command(), kind, arguments, settings };
            invocation.sort(rest, &server);
            return Words::Shell(invocation.into());
        }
    }
    Words::Server([settings, arguments].concat())
}

impl Invocation {
    /// Sorts the words that follow the command.
    fn sort(&mut self, mut rest: VecDeque<OsString>, server: &clap::Command) {
        while let Some(word) = rest.pop_front() {
            if word == "--" {
                self.arguments.push(word);
                self.arguments.extend(rest.drain(..));
            } else if let Some(flag) = flag_in(&self.command, &word) {
                take_flag(flag, word, &mut rest, &mut self.arguments);
            } else if let Some(flag) = flag_in(server, &word).filter(|flag| has_optional_value(flag)) {
                // The next word may be the command's, as in `troupe open --attach example.com`. It is the flag's only if
                // it names a browser's user data folder.
                let is_folder = |next: &mut OsString| {
                    ["Local State", "DevToolsActivePort"].iter().any(|file| Path::new(next).join(file).exists())
                };
                let has_value = word.as_encoded_bytes().contains(&b'=') || flag.is_require_equals_set();
                self.settings.push(word);
                self.settings.extend(rest.pop_front_if(|next| !has_value && is_folder(next)));
            } else if let Some(flag) = flag_in(server, &word) {
                // A flag takes one value here, since the next word may be the command's.
                take_flag(
                    &flag.clone().num_args(flag.get_action().takes_values() as usize),
                    word,
                    &mut rest,
                    &mut self.settings,
                );
            } else {
                self.arguments.push(word);
            }
        }
    }
}

/// Finds the flag that a word such as `--port` or `--port=0` names.
fn flag_in<'c>(command: &'c clap::Command, word: &OsString) -> Option<&'c Arg> {
    let word = word.to_string_lossy();
    let name = word.strip_prefix("--")?.split('=').next()?;
    find_flag(command, name)
}

/// Moves a flag, with the words that are its values, to `taken`.
fn take_flag(flag: &Arg, word: OsString, rest: &mut VecDeque<OsString>, taken: &mut Vec<OsString>) {
    let has_value = word.as_encoded_bytes().contains(&b'=');
    taken.push(word);
    if has_value || flag.is_require_equals_set() || !flag.get_action().takes_values() {
        return;
    }
    let is_value = |word: &mut OsString| {
        let is_command = is_servers_command(word) || word.to_str().and_then(Kind::named).is_some();
        !word.as_encoded_bytes().starts_with(b"-") && !is_command && !is_leftover(word)
    };
    if has_optional_value(flag) {
        return taken.extend(rest.pop_front_if(is_value));
    }
    taken.extend(rest.pop_front());
    if flag.get_num_args().is_some_and(|count| count.max_values() > 1) {
        while let Some(value) = rest.pop_front_if(is_value) {
            taken.push(value);
        }
    }
}

fn has_optional_value(flag: &Arg) -> bool {
    flag.get_num_args().is_some_and(|count| count.min_values() == 0 && count.takes_values())
}

fn is_servers_command(word: &OsString) -> bool {
    let ignore_case = false;
    config::Command::from_str(&word.to_string_lossy(), ignore_case).is_ok()
}

fn refuse_command(word: &OsString) -> ! {
    let word = word.to_string_lossy();
    let start: String = word.chars().take(4).collect();
    let similar: Vec<_> = commands::names().filter(|name| name.contains(&start)).take(5).collect();
    let mut message = format!("{word:.60?} is not a command. `troupe help` lists them");
    if !similar.is_empty() {
        message += &format!(". Similar ones: {}", similar.join(", "));
    }
    Flags::command().error(ErrorKind::InvalidSubcommand, message).exit()
}
