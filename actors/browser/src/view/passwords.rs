//! Keeps typed passwords out of replies, wherever a page repeats them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use url::form_urlencoded::byte_serialize;

use crate::engine::lock;

const MASK: &str = "••••••";
const MOST_KEPT: usize = 32;
const SHORTEST: usize = 4;

/// Clones share what they know.
#[derive(Clone, Debug, Default)]
pub struct Passwords(Arc<Mutex<VecDeque<Password>>>);

#[derive(Debug)]
struct Password {
    /// As typed, and as forms, addresses, HTML and JSON write it.
    spellings: Vec<String>,
    /// It could be an ordinary word of a page, such as "admin".
    ordinary: bool,
}

impl Passwords {
    pub fn add(&self, password: &str) {
        let mut kept = lock(&self.0);
        if password.len() < SHORTEST
            || kept.iter().any(|known| known.spellings.iter().any(|spelling| spelling == password))
        {
            return;
        }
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
            password.to_owned(),
        ];
        spellings.dedup();
        let ordinary = password.len() < 6 || (password.len() < 12 && password.chars().all(char::is_alphabetic));
        kept.push_front(Password { spellings, ordinary });
        kept.truncate(MOST_KEPT);
    }

    /// For data: addresses, requests, console messages and script results.
    pub fn mask_data(&self, text: String) -> String {
        lock(&self.0).iter().fold(text, mask)
    }

    pub fn mask_json(&self, json: &mut serde_json::Value) {
        use serde_json::Value;
        match json {
            Value::String(text) => *text = self.mask_prose(std::mem::take(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }

    /// For a page's own words, where masking an ordinary word would garble labels and give the password away.
    pub fn mask_prose(&self, text: String) -> String {
        lock(&self.0).iter().filter(|password| !password.ordinary).fold(text, mask)
    }
}

fn mask(text: String, password: &Password) -> String {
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
            done + if in_ref { spelling } else { MASK } + piece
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
}
