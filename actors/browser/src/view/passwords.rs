//! Keeps typed passwords and the operator's secrets out of replies, wherever a page repeats them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use url::form_urlencoded::byte_serialize;

use crate::engine::lock;

const MASK: &str = "••••••";
const MOST_KEPT: usize = 32;
const SHORTEST: usize = 4;

/// Values that a client can have typed by their names, and never sees.
#[derive(Clone, Default)]
pub struct Secrets(Arc<[(String, Password)]>);

impl FromIterator<(String, String)> for Secrets {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        let mut secrets: Vec<_> = pairs.into_iter().filter(|(_, value)| !value.is_empty()).collect();
        // One may hold another.
        secrets.sort_by_key(|(_, value)| std::cmp::Reverse(value.len()));
        Self(secrets.into_iter().map(|(name, value)| (name, Password::new(&value))).collect())
    }
}

impl Secrets {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn mask(&self, text: String) -> String {
        self.0.iter().map(|(_, secret)| secret).fold(text, mask)
    }
}

/// Clones share what they know.
#[derive(Clone, Default)]
pub struct Passwords {
    typed: Arc<Mutex<VecDeque<Password>>>,
    secrets: Secrets,
}

impl std::fmt::Debug for Passwords {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(MASK)
    }
}

struct Password {
    /// As forms, addresses, HTML and JSON write it, and last, as it is typed.
    spellings: Vec<String>,
    /// It could be an ordinary word of a page, such as "admin".
    ordinary: bool,
}

impl Password {
    fn new(password: &str) -> Self {
        let form: String = byte_serialize(password.as_bytes()).collect();
        let json = serde_json::Value::from(password).to_string();
        let keeping = |kept: &str| {
            let restore = |text: String, byte: u8| text.replace(&format!("%{byte:02X}"), &char::from(byte).to_string());
            kept.bytes().fold(form.replace('+', "%20"), restore)
        };
        let html = password.replace('&', "&amp;");
        let (in_text, in_attribute) = (html.replace('<', "&lt;").replace('>', "&gt;"), html.replace('"', "&quot;"));
        let in_both = in_text.replace('"', "&quot;");
        // By encodeURIComponent, and by encodeURI.
        let (component, address) = (keeping("!'()~"), keeping("!'()~;/?:@&=+$,#"));
        let mut spellings = vec![
            json[1..json.len() - 1].to_owned(),
            in_both,
            in_text,
            in_attribute,
            component,
            address,
            form,
            password.split_whitespace().collect::<Vec<_>>().join(" "),
            password.to_owned(),
        ];
        spellings.retain(|spelling| !spelling.is_empty());
        spellings.dedup();
        let ordinary = password.len() < 6 || (password.len() < 12 && password.chars().all(char::is_alphabetic));
        Self { spellings, ordinary }
    }
}

impl From<Secrets> for Passwords {
    fn from(secrets: Secrets) -> Self {
        Self { secrets, ..Self::default() }
    }
}

impl Passwords {
    pub fn add(&self, password: &str) {
        let mut typed = lock(&self.typed);
        if password.len() >= SHORTEST
            && typed.iter().all(|known| known.spellings.iter().all(|spelling| spelling != password))
        {
            typed.push_front(Password::new(password));
            typed.truncate(MOST_KEPT);
        }
    }

    pub(crate) fn secret(&self, name: &str) -> Option<String> {
        self.secrets.0.iter().find(|(known, _)| known == name.trim())?.1.spellings.last().cloned()
    }

    /// For data: addresses, requests, console messages and script results.
    pub fn mask_data(&self, text: String) -> String {
        lock(&self.typed).iter().fold(self.secrets.mask(text), mask)
    }

    pub fn mask_json(&self, json: &mut serde_json::Value) {
        use serde_json::Value;
        match json {
            Value::String(text) => *text = self.mask_prose(std::mem::take(text)),
            Value::Number(number) if self.secrets.mask(number.to_string()) == MASK => *json = MASK.into(),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }

    /// For a page's own words, where masking an ordinary word would garble labels and give the password away.
    pub fn mask_prose(&self, text: String) -> String {
        lock(&self.typed).iter().filter(|password| !password.ordinary).fold(self.secrets.mask(text), mask)
    }
}

/// Also the start of one, where a long text was clipped.
fn mask(mut text: String, password: &Password) -> String {
    if let Some(typed) = password.spellings.last().filter(|_| text.contains('…')) {
        for (end, _) in typed.char_indices().skip(SHORTEST).take(500) {
            text = text.replace(&format!("{}…", &typed[..end]), &format!("{MASK}…"));
        }
    }
    password.spellings.iter().fold(text, |text, spelling| {
        if !text.contains(spelling) {
            return text;
        }
        let mut pieces = text.split(spelling);
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |done, piece| {
            let in_ref = done
                .trim_end_matches(|character: char| character == 'e' || character.is_ascii_digit())
                .ends_with("[ref=");
            // So short a value is part of many a word and number by chance.
            let in_word = spelling.len() < SHORTEST
                && (done.ends_with(char::is_alphanumeric) || piece.starts_with(char::is_alphanumeric));
            let is_digit = |character: char| character.is_ascii_digit();
            let in_number = spelling.chars().all(is_digit) && (done.ends_with(is_digit) || piece.starts_with(is_digit));
            done + if in_ref || in_word || in_number { spelling } else { MASK } + piece
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_is_masked_and_refs_and_ordinary_words_are_not() {
        let passwords = Passwords::default();
        ["p@ss \"w0rd\"!", "admin", "e12345"].into_iter().for_each(|password| passwords.add(password));
        let data = r#"p@ss "w0rd"! p%40ss+%22w0rd%22%21 p%40ss%20%22w0rd%22! p@ss \"w0rd\"! admin"#;
        assert_eq!(passwords.mask_data(data.into()), [MASK; 5].join(" "));
        assert_eq!(passwords.mask_data("p@ss%20%22w0rd%22! p@ss &quot;w0rd&quot;!".into()), [MASK; 2].join(" "));
        assert_eq!(passwords.mask_prose("admin e12345 [ref=e12345]".into()), format!("admin {MASK} [ref=e12345]"));
    }

    #[test]
    fn a_longer_number_is_not_a_pin() {
        let passwords = Passwords::default();
        passwords.add("123456");
        assert_eq!(passwords.mask_data("91234567 pin=123456&".into()), format!("91234567 pin={MASK}&"));
    }

    #[test]
    fn secrets_are_masked_however_short_or_ordinary() {
        let secrets = [("A", "e2"), ("B", "admin"), ("C", "admin-key"), ("D", "")]
            .map(|(name, value)| (name.into(), value.into()));
        let masked = Passwords::from(Secrets::from_iter(secrets))
            .mask_prose("e2 [ref=e2] phase2 e21 admin admin-key admin-k…".into());
        assert_eq!(masked, format!("{MASK} [ref=e2] phase2 e21 {MASK} {MASK} {MASK}…"));
    }
}
