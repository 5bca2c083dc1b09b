//! The syntax of dotenv files.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::sources::{PROXY_VARIABLES, Variable, Variables, read_text};
use super::{inherited, playwright};

const MAX_FILE_BYTES: u64 = 1 << 20;

/// A line that is neither empty nor a comment.
pub struct Line<'t> {
    /// The first line of the file has the number 1.
    pub number: usize,
    pub text: &'t str,
    /// The name and the value, if the line has an equals sign.
    pub assignment: Option<(String, String)>,
}

/// Parses `NAME=value` lines. Nothing is expanded, since values are often secrets with a `$` in them.
pub fn parse(text: &str) -> impl Iterator<Item = Line<'_>> {
    text.lines().zip(1..).filter_map(|(text, number)| parse_line(text.trim(), number))
}

fn parse_line(text: &str, number: usize) -> Option<Line<'_>> {
    if text.is_empty() || text.starts_with('#') {
        return None;
    }
    let statement = text.strip_prefix("export ").unwrap_or(text);
    let assignment = statement.split_once('=').map(|(name, rest)| (name.trim().to_owned(), parse_value(rest)));
    Some(Line { number, text, assignment })
}

/// Takes the quotes and the comment off what follows the equals sign.
fn parse_value(rest: &str) -> String {
    if let Some(value) = between_quotes(rest, '"') {
        return value.replace("\\\"", "\"");
    }
    if let Some(value) = between_quotes(rest, '\'') {
        return value.into();
    }
    before_comment(rest).trim().into()
}

/// The closing quote is the first one that is followed by nothing, or by a comment.
fn between_quotes(rest: &str, quote: char) -> Option<&str> {
    let opened = rest.trim().strip_prefix(quote)?;
    for (index, _) in opened.match_indices(quote) {
        let after = opened[index + 1..].trim();
        if after.is_empty() || after.starts_with('#') {
            return Some(&opened[..index]);
        }
    }
    None
}

/// A password may hold a `#` or begin with one, so only a `#` that is set off by a space begins a comment.
fn before_comment(rest: &str) -> &str {
    for (index, _) in rest.match_indices('#') {
        let before = &rest[..index];
        let after = &rest[index + 1..];
        let stands_alone_at_start = before.is_empty() && after.chars().next().is_none_or(char::is_whitespace);
        if stands_alone_at_start || before.ends_with(char::is_whitespace) {
            return before;
        }
    }
    rest
}

/// Reads a file's variables. Other programs may use the file too, so a malformed line gets a warning only if it
/// names one of Troupe's settings.
pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Variables> {
    let size = path.metadata().map_or(0, |metadata| metadata.len());
    ensure!(size <= MAX_FILE_BYTES, "{} is larger than the limit of 1 MB", path.display());
    let text = read_text(path)?;
    let mut variables = Variables::new();
    for line in parse(&text) {
        let place = format!("{}, line {}", path.display(), line.number);
        if let Some((name, value)) = line.assignment
            && !name.contains([' ', '\t', ':'])
        {
            variables.insert(name.to_uppercase(), Variable { value, source: format!("{name} in {place}") });
        } else if names_a_setting(line.text) {
            warnings.push(format!("Ignored {place}, which is not of the form NAME=value"));
        }
    }
    Ok(variables)
}

/// Reads the file of `--secrets`, in which a value in quotes may go on for several lines.
pub fn read_secrets(path: &Path) -> Result<Vec<(String, String)>> {
    let text = read_text(path).context("--secrets")?;
    let mut secrets = Vec::new();
    let mut lines = text.lines().zip(1..);
    while let Some((first_line, number)) = lines.next() {
        let malformed = || format!("line {number} of --secrets {} is not NAME=value", path.display());
        let mut statement = first_line.trim_start().to_owned();
        while has_open_quote(&statement) {
            let (next_line, _) = lines.next().with_context(|| format!("{}: its quote is not closed", malformed()))?;
            statement.extend(["\n", next_line]);
        }
        let Some(line) = parse_line(statement.trim(), number) else { continue };
        let (name, value) = line.assignment.filter(|(name, _)| !name.is_empty()).with_context(malformed)?;
        if value.is_empty() {
            tracing::warn!("{name} has no value in --secrets {}, so typing it will fail", path.display());
        }
        secrets.push((name, value));
    }
    Ok(secrets)
}

fn has_open_quote(statement: &str) -> bool {
    let Some((_, value)) = statement.split_once('=').filter(|_| !statement.starts_with('#')) else { return false };
    ['"', '\'']
        .into_iter()
        .any(|quote| value.trim_start().strip_prefix(quote).is_some_and(|rest| !rest.contains(quote)))
}

fn names_a_setting(line: &str) -> bool {
    let line = line.to_uppercase();
    let mut words = line.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    words.any(|word| {
        word.starts_with("TROUPE_")
            || word.starts_with(playwright::VARIABLE_PREFIX)
            || PROXY_VARIABLES.contains(&word)
            || inherited::is_known(word)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_never_a_value() {
        for (rest, value) in [
            (" # fill this in", ""),
            ("# fill this in", ""),
            ("\t#todo", ""),
            ("a # b", "a"),
            ("a#b", "a#b"),
            ("#1secret", "#1secret"),
            (" 'a # b' # c", "a # b"),
        ] {
            assert_eq!(parse_value(rest), value, "{rest:?}");
        }
    }
}
