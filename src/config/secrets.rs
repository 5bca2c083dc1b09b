//! The file of `--secrets`, in TOML or as a dotenv file.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::{Table, Value};
use troupe_browser::{Secret, SecretSource};

use super::dotenv;
use super::sources::read_text;

pub fn read(path: &Path) -> Result<Vec<(String, Secret)>> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return Ok(dotenv::read_secrets(path)?.into_iter().map(|(name, value)| (name, value.into())).collect());
    }
    let text = read_text(path).context("--secrets")?;
    parse(&text).with_context(|| format!("--secrets {}", path.display()))
}

/// No error quotes the file, as those of the parser and of serde would.
fn parse(text: &str) -> Result<Vec<(String, Secret)>> {
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        let line = before.split(|&byte| byte == b'\n').count();
        anyhow!("line {line} is not TOML: {}", error.message())
    })?;
    let mut secrets = Vec::new();
    for (name, entry) in table {
        let secret = secret_of(entry).with_context(|| format!("the secret {name}"))?;
        secrets.push((name, secret));
    }
    Ok(secrets)
}

fn secret_of(entry: Value) -> Result<Secret> {
    let fields = match entry {
        Value::String(value) => return Ok(value.into()),
        Value::Table(fields) => fields,
        _ => bail!("it must be a text in quotes, or a table"),
    };
    let mut sources = Vec::new();
    let mut origins = None;
    let mut owners = None;
    for (key, value) in fields {
        let text = || value.as_str().with_context(|| format!("{key} must be a text in quotes"));
        match key.to_lowercase().as_str() {
            "value" => sources.push(SecretSource::Value(text()?.into())),
            "totp" => sources
                .push(SecretSource::totp(text()?).context("totp must be a seed in base 32, or an otpauth: address")?),
            "origins" => {
                let parsed: Result<_, String> = list_of(&key, &value)?.iter().map(|origin| origin.parse()).collect();
                origins = Some(parsed.map_err(anyhow::Error::msg)?);
            }
            "owners" => owners = Some(list_of(&key, &value)?),
            // A misspelled restriction must not leave the secret open to all.
            _ => bail!("{key:.40?} is none of value, totp, origins and owners"),
        }
    }
    ensure!(sources.len() == 1, "it needs either value or totp");
    Ok(Secret { source: sources.remove(0), origins, owners })
}

/// A text by itself counts as a list of one.
fn list_of(key: &str, value: &Value) -> Result<Vec<String>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    ensure!(!items.is_empty(), "{key} is empty, so nothing could use the secret");
    let texts: Option<_> = items.iter().map(|item| Some(item.as_str()?.trim().to_owned())).collect();
    texts.with_context(|| format!("{key} must be a list of texts in quotes"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistake_is_named_and_no_value_is_quoted() {
        for (text, cause) in [
            ("[A]\nvalue = hunter2", "line 2"),
            ("[A]\nvalue = 'hunter2'\norigin = ['https://a.test']", "\"origin\" is none of"),
            ("[A]\nvalue = 'hunter2'\norigins = ['a.test']", "not an origin"),
            ("[A]\nvalue = 'hunter2'\nowners = []", "owners is empty"),
            ("[A]\ntotp = 'hunter2!'", "base 32"),
            ("[A]\norigins = 'https://a.test'", "either value or totp"),
            ("A = ['hunter2']", "the secret A"),
        ] {
            let error = format!("{:#}", parse(text).err().unwrap());
            assert!(error.contains(cause) && !error.contains("hunter2"), "{error}");
        }
    }
}
