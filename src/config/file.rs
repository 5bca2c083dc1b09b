//! Reads the file of `--config`, which is in TOML or in Playwright MCP's JSON.
//!
//! A pool's settings are in the table `[pools.NAME]`, and an instance's in `[pools.NAME.ID]`.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::{Table, Value};

use super::playwright;
use super::sources::{RawSetting, Scope, normalize_key, read_text};

pub fn read(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<RawSetting>> {
    let text = read_text(path)?;
    if text.trim_start().starts_with('{') {
        return playwright::json::read(&text, path, warnings);
    }
    let is_ini = path.extension().is_some_and(|extension| extension == "ini") && text.parse::<Table>().is_err();
    ensure!(!is_ini, "{} is an INI file. Give the same settings as JSON or TOML", path.display());
    // The parser's own report quotes the line, which may hold a credential.
    let table = text.parse::<Table>().map_err(|error| {
        let before_error = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before_error.split('\n').count();
        anyhow!("{} is not valid TOML at line {line}: {}", path.display(), error.message())
    })?;
    read_table(&table, &Scope::Global, &path.display().to_string())
}

/// `place` names the table in messages.
fn read_table(table: &Table, scope: &Scope, place: &str) -> Result<Vec<RawSetting>> {
    let mut settings = Vec::new();
    for (name, value) in table {
        let key = normalize_key(name);
        match (scope, value) {
            (Scope::Global, Value::Table(pools)) if key == "pools" => settings.extend(read_pools(pools, place)?),
            (Scope::Pool(pool), Value::Table(instance)) if let Ok(id) = name.parse() => {
                let scope = Scope::Instance { pool: pool.clone(), id };
                settings.extend(read_table(instance, &scope, &format!("instance {id} of {place}"))?);
            }
            _ => {
                let source = format!("{name} in {place}");
                let values = read_values(value, &source)?;
                settings.push(RawSetting { key, values, source, strict: true, scope: scope.clone() });
            }
        }
    }
    Ok(settings)
}

fn read_pools(pools: &Table, place: &str) -> Result<Vec<RawSetting>> {
    let mut settings = Vec::new();
    for (pool, value) in pools {
        let table = value.as_table().with_context(|| format!("pools.{pool} in {place} must be a table"))?;
        ensure!(!table.is_empty(), "[pools.{pool}] in {place} needs instances");
        settings.extend(read_table(table, &Scope::Pool(pool.clone()), &format!("[pools.{pool}] of {place}"))?);
    }
    Ok(settings)
}

/// Writes a value, or each value of a list, as it would be typed after a flag.
fn read_values(value: &Value, source: &str) -> Result<Vec<String>> {
    let items = match value {
        Value::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    };
    let mut values = Vec::new();
    for item in items {
        match item {
            Value::String(text) => values.push(text.trim().to_owned()),
            Value::Table(_) | Value::Array(_) => bail!("{source} must be a value or a list of values"),
            other => values.push(other.to_string()),
        }
    }
    Ok(values)
}
