//! Shows the settings in effect, with no credential among them.

use clap::{Arg, CommandFactory};
use serde_json::{Map, Value};

use super::browser::HEADING;
use super::pools::PoolConfig;
use super::resolve::{Resolved, canonical_key};
use super::sources::RawSetting;
use super::{Config, Flags};

/// A setting as it is shown.
struct Entry {
    key: String,
    value: Value,
    source: String,
}

impl Entry {
    fn of_setting(setting: &RawSetting) -> Self {
        Self { key: setting.key.clone(), value: to_json(setting.masked_values()), source: setting.source.clone() }
    }

    /// Finds the value that a flag has. There is none for a flag that is hidden, or unset and without a default.
    fn of_flag(flag: &Arg, resolved: &Resolved) -> Option<Self> {
        let key = flag.get_long()?;
        if key != canonical_key(key) || flag.is_hide_set() {
            return None;
        }
        let is_switch = !flag.get_action().takes_values();
        if let Some(setting) = resolved.chosen.iter().find(|setting| canonical_key(&setting.key) == key) {
            let mut entry = Self::of_setting(setting);
            if is_switch {
                entry.value = setting.is_on().ok()?.into();
            }
            return Some(entry);
        }
        let value = match flag.get_default_values() {
            // Only --headless is on by default.
            _ if is_switch => Value::Bool(key == "headless"),
            [default] if !flag.is_hide_default_value_set() => to_json(vec![default.to_string_lossy().into()]),
            _ => return None,
        };
        Some(Self { key: key.into(), value, source: "the default".into() })
    }

    fn to_toml(&self) -> String {
        let assignment = format!("{} = {}", self.key, self.value);
        format!("{assignment:56} # {}\n", self.source.escape_debug())
    }
}

/// Makes one value a number, a boolean or a string, and several values a list of strings.
fn to_json(values: Vec<String>) -> Value {
    let [text] = values.as_slice() else { return values.into() };
    match serde_json::from_str(text) {
        Ok(value @ (Value::Number(_) | Value::Bool(_))) => value,
        _ => text.as_str().into(),
    }
}

/// Writes a table for the pool, and one for each instance that has settings of its own.
fn pool_tables(pool: &PoolConfig) -> String {
    let mut settings: Vec<&RawSetting> = pool.settings.iter().collect();
    // The sort is stable, so of several values for one setting the strongest is kept.
    settings.sort_by_key(|setting| (setting.scope.instance(), canonical_key(&setting.key)));
    settings.dedup_by_key(|setting| (setting.scope.instance(), canonical_key(&setting.key).to_owned()));
    let mut text = String::new();
    for table in settings.chunk_by(|a, b| a.scope.instance() == b.scope.instance()) {
        text += &match table[0].scope.instance() {
            Some(id) => format!("\n[pools.{}.{id}]\n", pool.name),
            None => format!("\n[pools.{}]\n", pool.name),
        };
        for setting in table {
            text += &Entry::of_setting(setting).to_toml();
        }
    }
    text
}

/// A client may know how its browser behaves, and nothing about the server's files or access rules.
fn is_shown_to_clients(flag: &Arg) -> bool {
    let is_path =
        flag.get_value_names().is_some_and(|names| ["PATH", "FILE", "DIR", "ARG"].contains(&names[0].as_str()));
    !is_path && matches!(flag.get_help_heading(), Some(HEADING | "Tools" | "Limits"))
}

impl Config {
    /// Writes the settings as TOML, each with its source beside it.
    pub fn listing(&self) -> String {
        let mut text = String::new();
        for flag in Flags::command().get_arguments() {
            if let Some(entry) = Entry::of_flag(flag, &self.server) {
                text += &entry.to_toml();
            }
        }
        for pool in &self.pools {
            text += &pool_tables(pool);
        }
        text
    }

    /// The settings of a pool or an instance that a client may see, as a JSON object.
    pub fn for_client(&self, pool: usize, instance: Option<usize>) -> Value {
        let of_pool = self.pools.get(pool).and_then(|pool| pool.resolve(instance, &self.server).ok());
        let resolved = of_pool.as_ref().unwrap_or(&self.server);
        let mut settings = Map::new();
        for flag in Flags::command().get_arguments() {
            if is_shown_to_clients(flag)
                && let Some(entry) = Entry::of_flag(flag, resolved)
            {
                settings.insert(entry.key, entry.value);
            }
        }
        Value::Object(settings)
    }
}
