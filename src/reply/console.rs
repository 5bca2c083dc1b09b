//! Renders console messages, and places in a page's source.

use std::collections::HashMap;
use std::fmt::Write;

use troupe_browser::actions::{ConsoleEntry, ConsoleLog};
use troupe_browser::{ExplainedMessage, SourcePlace, inert};

use super::Renderer;
use super::listings::listing;
use super::renderer::one_line;

const LONGEST_ERROR_IN_NOTE: usize = 400;
const LONGEST_SOURCE: usize = 300;
const LONGEST_FILE_NAME: usize = 160;
const LONGEST_CODE: usize = 200;
/// Up to this many messages that differ only in their numbers are all listed.
const MOST_SIMILAR: usize = 10;
/// Of more than that, this many of the first are listed, and the last.
const FIRST_OF_SIMILAR: usize = 3;

impl Renderer {
    /// `/src/cart.js:12`
    pub(super) fn file_and_line(&self, place: &SourcePlace) -> String {
        let file = self.address(&place.file, LONGEST_FILE_NAME);
        match place.line {
            Some(line) => format!("{file}:{line}"),
            None => file,
        }
    }

    /// `/src/cart.js:12: return order.total;`
    pub(super) fn place(&self, place: &SourcePlace) -> String {
        let mut text = self.file_and_line(place);
        if let Some(code) = &place.code {
            let _ = write!(text, ": {}", one_line(&self.data(code), LONGEST_CODE));
        }
        text
    }

    fn calls(&self, places: &[SourcePlace]) -> String {
        places.iter().map(|place| format!("\n  at {}", self.place(place))).collect()
    }

    pub(super) fn console_error(&self, ExplainedMessage { text, places }: &ExplainedMessage) -> String {
        format!("Console error: {}{}", one_line(&self.data(text), LONGEST_ERROR_IN_NOTE), self.calls(places))
    }

    pub(super) fn console_log(&self, log: &ConsoleLog) -> String {
        let messages = log.entries.iter().map(|entry| self.console_message(entry)).collect();
        listing(fold(messages), "console messages", log.lost)
    }

    /// A file has room for every message.
    pub(super) fn whole_console_log(&self, log: &ConsoleLog) -> String {
        let lines = log.entries.iter().map(|entry| self.console_message(entry) + "\n").collect();
        listing(lines, "console messages", log.lost)
    }

    fn console_message(&self, ConsoleEntry { kind, text, source, explained }: &ConsoleEntry) -> String {
        let text = explained.as_ref().map_or(text, |explained| &explained.text);
        let origin = match (explained, source) {
            (Some(ExplainedMessage { places, .. }), _) if !places.is_empty() => self.calls(places),
            (_, Some(source)) => format!(" ({})", self.address(source, LONGEST_SOURCE)),
            (_, None) => String::new(),
        };
        format!("[{kind}] {}{origin}", inert(&self.data(text)))
    }

    /// A console message with its line breaks, as the `playwright` vocabulary gives it.
    pub fn console_entry(&self, entry: &ConsoleEntry) -> String {
        format!("[{}] {}", entry.kind, self.data(&entry.text).replace('\n', "\n  "))
    }
}

/// What similar messages have in common: their text without its numbers, and the calls below it as they are.
fn shape_of(message: &str) -> (String, &str) {
    let (text, calls) = message.split_once('\n').unwrap_or((message, ""));
    let words = text.split(|character: char| character.is_ascii_digit() || character == '.');
    (words.collect(), calls)
}

/// Lists a message that repeats once, and leaves out the middle of a long series of similar ones.
fn fold(messages: Vec<String>) -> String {
    let runs: Vec<&[String]> = messages.chunk_by(|one, next| one == next).collect();
    let shapes: Vec<_> = runs.iter().map(|run| shape_of(&run[0])).collect();
    let mut series: HashMap<_, Series> = HashMap::new();
    for shape in &shapes {
        series.entry(shape).or_default().length += 1;
    }

    let mut lines = String::new();
    let mut has_left_out = false;
    for (run, shape) in runs.iter().zip(&shapes) {
        let own = series.entry(shape).or_default();
        own.seen += 1;
        if own.length > MOST_SIMILAR && own.seen > FIRST_OF_SIMILAR && own.seen < own.length {
            own.left_out += run.len();
            has_left_out = true;
            continue;
        }
        if own.left_out > 0 {
            let _ = writeln!(lines, "({} similar messages, and then:)", own.left_out);
        }
        let times = if run.len() > 1 { format!("{} times: ", run.len()) } else { String::new() };
        let _ = writeln!(lines, "{times}{}", run[0]);
    }
    if has_left_out {
        lines += "With filename, every message is saved.\n";
    }
    lines
}

/// The messages that have one shape. A message and its repeats count as one, except in `left_out`.
#[derive(Default)]
struct Series {
    length: usize,
    seen: usize,
    left_out: usize,
}
