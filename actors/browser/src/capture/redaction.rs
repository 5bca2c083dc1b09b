//! Takes credentials out of requests and traces that are about to be written to a file.

use std::sync::LazyLock;

use regex::{Captures, Regex, RegexBuilder};
use serde_json::Value;

use crate::journal::Request;
use crate::text::{MASK, Passwords, mask_credentials, names_a_credential};

/// A shorter value, such as that of a cookie for the theme, would also match text that has nothing to do with it.
const SHORTEST_TOKEN: usize = 12;
const MOST_TOKENS: usize = 500;
const LARGEST_PATTERN: usize = 64 << 20;

/// The session's passwords are masked in any case.
pub(crate) struct Redaction {
    passwords: Passwords,
    keeps_credentials: bool,
    /// Matches the values that were seen in headers for credentials, since a body may repeat them.
    tokens: Option<Regex>,
}

fn is_credential_header(name: &str) -> bool {
    let name = name.to_lowercase();
    let is_harmless = name.starts_with("access-control-") || name.starts_with("sec-");
    name.ends_with("cookie") || (names_a_credential(&name) && !is_harmless)
}

/// Returns the secret parts of a header: a token without its scheme, or each cookie's value.
fn tokens_in<'v>(name: &str, value: &'v str) -> Vec<&'v str> {
    let cookie_value = |pair: &'v str| Some(pair.split_once('=')?.1.trim());
    match name.to_lowercase().as_str() {
        "cookie" => value.split(';').filter_map(cookie_value).collect(),
        "set-cookie" => value.split(';').take(1).filter_map(cookie_value).collect(),
        _ => value.rsplit(' ').take(1).collect(),
    }
}

impl Redaction {
    pub fn of_passwords(passwords: Passwords) -> Self {
        Self { passwords, keeps_credentials: true, tokens: None }
    }

    pub fn of_credentials<'r>(passwords: Passwords, requests: impl DoubleEndedIterator<Item = &'r Request>) -> Self {
        let headers =
            requests.rev().flat_map(|request| request.request_headers.iter().chain(&request.response_headers));
        let mut tokens = Vec::new();
        for (name, value) in headers.filter(|(name, _)| is_credential_header(name)) {
            for token in tokens_in(name, value) {
                if token.len() >= SHORTEST_TOKEN && tokens.len() < MOST_TOKENS && !tokens.contains(&token) {
                    tokens.push(token);
                }
            }
        }
        // Of two tokens that begin alike, the longer must be tried first.
        tokens.sort_by_key(|token| std::cmp::Reverse(token.len()));
        let pattern = tokens.into_iter().map(regex::escape).collect::<Vec<_>>().join("|");
        let tokens =
            RegexBuilder::new(&pattern).size_limit(LARGEST_PATTERN).build().ok().filter(|_| !pattern.is_empty());
        Self { passwords, keeps_credentials: false, tokens }
    }

    fn text(&self, text: String) -> String {
        let text = self.passwords.mask_data(text);
        match &self.tokens {
            Some(tokens) => tokens.replace_all(&text, MASK).into_owned(),
            None => text,
        }
    }

    pub fn address(&self, address: &str) -> String {
        let text = self.text(address.into());
        if self.keeps_credentials { text } else { mask_credentials(&text) }
    }

    pub fn headers(&self, headers: &[(String, String)]) -> Vec<(String, String)> {
        let mut redacted = Vec::new();
        for (name, value) in headers {
            // Basic authentication holds a password in base64, which no mask would find.
            let is_password =
                name.to_lowercase().ends_with("authorization") && value.to_lowercase().starts_with("basic ");
            let is_hidden = is_password || (!self.keeps_credentials && is_credential_header(name));
            redacted.push((name.clone(), if is_hidden { MASK.into() } else { self.address(value) }));
        }
        redacted
    }

    /// A trace gets passed around, so its addresses and headers always lose their credentials. The JSON around them stays whole.
    pub fn performance_trace(&self, json: String) -> String {
        static ADDRESS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"https?://[^"\\]+"#).expect("the pattern is valid"));
        static HEADER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"("name":"([^"\\]+)","value":)"(?:[^"\\]|\\.)*""#).expect("the pattern is valid")
        });
        let mask_header = |found: &Captures| {
            if is_credential_header(&found[2]) { format!("{}\"{MASK}\"", &found[1]) } else { found[0].to_owned() }
        };
        let json = self.text(json);
        let json = HEADER.replace_all(&json, mask_header);
        ADDRESS.replace_all(&json, |found: &Captures| mask_credentials(&found[0])).into_owned()
    }

    /// In JSON and in a form, the fields that are named as credentials are masked.
    pub fn body(&self, text: String, mime_type: &str) -> String {
        // The fields go first, since a mask in place of a number would make the JSON unreadable.
        self.text(if self.keeps_credentials { text } else { mask_body(text, mime_type) })
    }
}

fn mask_body(text: String, mime_type: &str) -> String {
    if mime_type.starts_with("application/x-www-form-urlencoded") {
        return mask_credentials(&format!("?{text}"))[1..].to_owned();
    }
    if mime_type.starts_with("multipart/form-data") {
        return mask_parts(&text);
    }
    let Ok(original) = serde_json::from_str::<Value>(&text) else { return text };
    let mut masked = original.clone();
    mask_fields(&mut masked);
    if masked == original { text } else { masked.to_string() }
}

fn mask_fields(json: &mut Value) {
    match json {
        Value::String(text) => *text = mask_credentials(text),
        Value::Array(items) => items.iter_mut().for_each(mask_fields),
        Value::Object(fields) => {
            for (name, field) in fields {
                // A number of three digits under such a name is a status, as in `"code": 404`.
                let could_be_secret = field.is_string() || field.as_u64().is_some_and(|number| number > 999);
                if could_be_secret && names_a_credential(name) {
                    *field = MASK.into();
                } else {
                    mask_fields(field);
                }
            }
        }
        _ => {}
    }
}

/// Masks the values of a multipart form's fields that are named as credentials.
fn mask_parts(form: &str) -> String {
    const BOUNDARY_START: &str = "\r\n--";
    let mask_part = |part: &str| {
        let (head, _) = part.split_once("\r\n\r\n")?;
        let name = head.split_once(" name=\"")?.1.split('"').next()?;
        names_a_credential(name).then(|| format!("{head}\r\n\r\n{MASK}"))
    };
    let parts = form.split(BOUNDARY_START).map(|part| mask_part(part).unwrap_or_else(|| part.into()));
    parts.collect::<Vec<_>>().join(BOUNDARY_START)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_a_credential_is_left() {
        let passwords = Passwords::default();
        passwords.add("1234567");
        let redaction = Redaction::of_credentials(passwords, std::iter::empty());
        let json = r#"{"user":1234567,"access_token":"leak","code":987654,"status_code":404}"#;
        assert_eq!(
            redaction.body(json.into(), "application/json").replace(MASK, "*"),
            r#"{"user":*,"access_token":"*","code":"*","status_code":404}"#
        );
        let form =
            redaction.body("user%5Bapi_token%5D=leak&user[key]=leak".into(), "application/x-www-form-urlencoded");
        let trace = redaction.performance_trace(r#"[{"name":"x-auth-token","value":"le\"ak leak"}]"#.into());
        assert!(!(form + &trace).contains("leak"));
    }
}
