//! Reads settings from variables, `.env` and the TOML file, as people really save them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};

/// The source of what was typed.
pub const FLAG: &str = "the command line";

/// By name in capitals, the value and where it came from.
pub type Variables = BTreeMap<String, (String, String)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    Global,
    Pool(String),
    Instance(String, usize),
}

/// One setting, as it was given.
#[derive(Clone, Debug)]
pub struct Given {
    /// The flag's name, without its dashes.
    pub key: String,
    pub values: Vec<String>,
    pub source: String,
    /// An unknown key is a mistake, and not just someone else's variable.
    pub strict: bool,
    pub scope: Scope,
}

impl Given {
    pub fn of_variable(key: &str, (value, source): &(String, String)) -> Self {
        Self {
            key: key.into(),
            values: vec![value.clone()],
            source: source.clone(),
            strict: false,
            scope: Scope::Global,
        }
    }
}

/// `max_browsers`, `MAX_BROWSERS` and `maxBrowsers` all name `max-browsers`.
pub fn key_of(name: &str) -> String {
    let mut key = String::new();
    let mut after_lower = false;
    for character in name.trim().trim_start_matches('-').chars() {
        if character.is_uppercase() && after_lower {
            key.push('-');
        }
        after_lower = character.is_lowercase();
        key.push(if "_ ".contains(character) { '-' } else { character.to_ascii_lowercase() });
    }
    key
}

/// A text file in UTF-8 or UTF-16, with any byte order mark and line ends.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).ok()
    };
    let text = match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    let text = text.with_context(|| format!("{} is neither UTF-8 nor UTF-16 text", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

/// The `NAME=value` lines of a dotenv file. Nothing is expanded, since values are often secrets with a `$` in them.
pub fn parse_dotenv(text: &str) -> impl Iterator<Item = (usize, Option<(String, String)>)> {
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    lines.map(|(line, number)| {
        let pair = line
            .strip_prefix("export ")
            .unwrap_or(line)
            .split_once('=')
            .map(|(name, value)| (name.trim().to_owned(), dotenv_value(value.trim())));
        (number, pair)
    })
}

fn dotenv_value(value: &str) -> String {
    let quoted = |quote: char| {
        let inside = value.strip_prefix(quote)?;
        let closes =
            |&(at, _): &(usize, &str)| inside[at + 1..].trim().is_empty() || inside[at + 1..].trim().starts_with('#');
        inside.match_indices(quote).find(closes).map(|(at, _)| &inside[..at])
    };
    match (quoted('"'), quoted('\'')) {
        (Some(inside), _) => inside.replace("\\\"", "\""),
        (_, Some(inside)) => inside.into(),
        _ => value.split(" #").next().and_then(|value| value.split("\t#").next()).unwrap_or_default().trim().into(),
    }
}

/// Real ones win over `.env`.
pub fn variables() -> Variables {
    let mut found = BTreeMap::new();
    let dotenv = Path::new(".env");
    // The file may be another program's, so what cannot be read is left alone.
    let text = if dotenv.is_file() { read_text(dotenv).unwrap_or_default() } else { String::new() };
    for (line, (name, value)) in parse_dotenv(&text).filter_map(|(line, pair)| Some((line, pair?))) {
        found.insert(name.to_uppercase(), (value, format!("{name} in .env, line {line}")));
    }
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        found.insert(name.to_uppercase(), (value.to_string_lossy().trim().to_owned(), format!("the variable {name}")));
    }
    found.retain(|_, (value, _)| !value.is_empty());
    found
}

pub fn from_command_line(command: &clap::Command, matches: &clap::ArgMatches) -> Vec<Given> {
    let typed = |flag: &clap::Arg| {
        let id = Some(flag.get_id().as_str())
            .filter(|id| matches.value_source(id) == Some(clap::parser::ValueSource::CommandLine))?;
        let values = matches.get_raw(id)?.map(|value| value.to_string_lossy().into_owned()).collect();
        Some(Given { key: flag.get_long()?.into(), values, source: FLAG.into(), strict: true, scope: Scope::Global })
    };
    command.get_arguments().filter_map(typed).collect()
}

pub fn from_variables(variables: &Variables) -> impl Iterator<Item = Given> {
    variables.iter().filter_map(|(name, found)| Some(Given::of_variable(&key_of(name.strip_prefix("TROUPE_")?), found)))
}

/// A pool's settings are in the table `[pools.NAME]`, and an instance's in `[pools.NAME.ID]`.
pub fn from_file(path: &Path) -> Result<Vec<Given>> {
    fn read(table: &toml::Table, scope: &Scope, place: &str, found: &mut Vec<Given>) -> Result<()> {
        for (name, value) in table {
            let (key, source) = (key_of(name), format!("{name} in {place}"));
            let text = |value: &toml::Value| match value {
                toml::Value::String(text) => Ok(text.trim().to_owned()),
                toml::Value::Table(_) | toml::Value::Array(_) => bail!("{source} must be a value or a list of values"),
                other => Ok(other.to_string()),
            };
            match (scope, value.as_table()) {
                (Scope::Global, Some(pools)) if key == "pools" => {
                    for (pool, table) in pools {
                        let table =
                            table.as_table().with_context(|| format!("pools.{pool} in {place} must be a table"))?;
                        ensure!(!table.is_empty(), "[pools.{pool}] in {place} needs instances");
                        read(table, &Scope::Pool(pool.clone()), &format!("[pools.{pool}] of {place}"), found)?;
                    }
                }
                (Scope::Pool(pool), Some(table)) if let Ok(id) = name.parse() => {
                    read(table, &Scope::Instance(pool.clone(), id), &format!("instance {id} of {place}"), found)?;
                }
                _ => {
                    let values = value
                        .as_array()
                        .map_or(std::slice::from_ref(value), Vec::as_slice)
                        .iter()
                        .map(text)
                        .collect::<Result<_>>()?;
                    found.push(Given { key, values, source, strict: true, scope: scope.clone() });
                }
            }
        }
        Ok(())
    }
    let text = read_text(path)?;
    // The parser's own report quotes the line, which may hold a credential.
    let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().and_then(|span| text.get(..span.start)).map_or(1, |before| before.split('\n').count());
        anyhow!("{} is not valid TOML at line {line}: {}", path.display(), error.message())
    })?;
    let mut found = Vec::new();
    read(&table, &Scope::Global, &path.display().to_string(), &mut found).map(|()| found)
}
