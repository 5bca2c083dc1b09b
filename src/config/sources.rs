//! Settings as they were given, before they are parsed, and reading them from flags and variables.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::parser::ValueSource;

/// The source of a setting that was given as a flag.
pub const COMMAND_LINE: &str = "the command line";

/// The variables in which a machine names its proxies.
pub const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY", "NO_PROXY"];

/// Variables by their names in capitals.
pub type Variables = BTreeMap<String, Variable>;

/// A variable of the environment or of a dotenv file.
#[derive(Clone, Debug)]
pub struct Variable {
    pub value: String,
    /// Where it was set, in words for a message.
    pub source: String,
}

/// What a setting applies to.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    Global,
    Pool(String),
    Instance { pool: String, id: usize },
}

impl Scope {
    pub fn pool(&self) -> Option<&str> {
        match self {
            Self::Pool(pool) | Self::Instance { pool, .. } => Some(pool),
            Self::Global => None,
        }
    }

    pub fn instance(&self) -> Option<usize> {
        match self {
            Self::Instance { id, .. } => Some(*id),
            Self::Global | Self::Pool(_) => None,
        }
    }
}

/// One setting, as it was given.
#[derive(Clone, Debug)]
pub struct RawSetting {
    /// The flag's name, without its leading dashes.
    pub key: String,
    pub values: Vec<String>,
    /// Where it was set, in words for a message.
    pub source: String,
    /// Whether an unknown key is an error. For a variable, which may be another program's, it is only a warning.
    pub strict: bool,
    pub scope: Scope,
}

impl RawSetting {
    /// A setting of the whole server, with one value.
    pub fn new(key: &str, value: &str, source: &str) -> Self {
        Self { key: key.into(), values: vec![value.into()], source: source.into(), strict: false, scope: Scope::Global }
    }

    pub fn from_variable(key: &str, variable: &Variable) -> Self {
        Self::new(key, &variable.value, &variable.source)
    }

    /// The value of a setting that takes only one.
    pub fn value(&self) -> String {
        self.values.concat()
    }

    /// The value of a setting that is a switch.
    pub fn is_on(&self) -> Result<bool> {
        let value = self.value();
        switch(&value).with_context(|| format!("{value:?} is not valid for {}: expected true or false", self.source))
    }
}

/// Reads the words for on and off.
pub fn switch(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// Spells a name as a flag: `max_browsers`, `MAX_BROWSERS` and `maxBrowsers` all become `max-browsers`.
pub fn normalize_key(name: &str) -> String {
    let mut key = String::new();
    let mut after_lowercase = false;
    for character in name.trim().trim_start_matches('-').chars() {
        if character.is_uppercase() && after_lowercase {
            key.push('-');
        }
        after_lowercase = character.is_lowercase();
        match character {
            '_' | ' ' => key.push('-'),
            other => key.push(other.to_ascii_lowercase()),
        }
    }
    key
}

/// Reads a text file in UTF-8 or UTF-16, with any byte order mark and any line ends.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    // The decoder switches to UTF-16 if it finds that encoding's byte order mark.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{} is neither UTF-8 nor UTF-16 text. Save it as UTF-8", path.display());
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The process's own variables. As in curl, `https_proxy` wins over `HTTPS_PROXY` unless it is empty.
pub fn environment() -> Variables {
    let mut variables = Variables::new();
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        let value = value.to_string_lossy().trim().to_owned();
        let key = name.to_uppercase();
        let is_set_already = variables.get(&key).is_some_and(|earlier| !earlier.value.is_empty());
        let is_weaker = name == key || value.is_empty();
        if PROXY_VARIABLES.contains(&key.as_str()) && is_set_already && is_weaker {
            continue;
        }
        variables.insert(key, Variable { value, source: format!("the variable {name}") });
    }
    variables
}

/// Lays the environment's variables over those of a dotenv file. An empty variable counts as unset.
pub fn merge(from_file: &Variables, environment: &Variables) -> Variables {
    let mut variables = from_file.clone();
    variables.extend(environment.clone());
    variables.retain(|_, variable| !variable.value.is_empty());
    variables
}

/// The flags that were typed, without those that only have their default.
pub fn from_command_line(command: &clap::Command, matches: &clap::ArgMatches) -> Vec<RawSetting> {
    let mut settings = Vec::new();
    for flag in command.get_arguments() {
        let id = flag.get_id().as_str();
        if matches.value_source(id) == Some(ValueSource::CommandLine)
            && let Some(values) = matches.get_raw(id)
            && let Some(key) = flag.get_long()
        {
            settings.push(RawSetting {
                key: key.into(),
                values: values.map(|value| value.to_string_lossy().into_owned()).collect(),
                source: COMMAND_LINE.into(),
                strict: true,
                scope: Scope::Global,
            });
        }
    }
    settings
}

/// The settings in the variables whose names begin with `TROUPE_`.
pub fn from_variables(variables: &Variables) -> Vec<RawSetting> {
    let mut settings = Vec::new();
    for (name, variable) in variables {
        if let Some(name) = name.strip_prefix("TROUPE_") {
            settings.push(RawSetting::from_variable(&normalize_key(name), variable));
        }
    }
    settings
}
