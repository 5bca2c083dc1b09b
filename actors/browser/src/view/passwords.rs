//! Keeps typed passwords and the operator's secrets out of replies, wherever a page repeats them.

use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};

use regex::Regex;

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
    typed: String,
    /// None, for one too long for a pattern, which is known only as it is typed.
    spellings: Option<Regex>,
    /// It could be an ordinary word of a page, such as "admin".
    ordinary: bool,
}

/// A character as addresses, HTML, JSON and Markdown write it, also one inside another.
fn spellings_of(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.into();
    }
    let (text, code) = (character.to_string(), u32::from(character));
    let percent: String = text.bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let unicode: String = text.encode_utf16().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let spaces = if character.is_whitespace() { r"|\s|\+|\\+[nrt]" } else { "" };
    let named = if character.is_ascii() && !"&<>\"' ".contains(character) { "" } else { "|&[a-z]{2,8};" };
    format!(r"(?:(?i-u:{percent}|{unicode}|&#0*{code};|&#x0*{code:x};{named})|\\*{}{spaces})", regex::escape(&text))
}

impl Password {
    fn new(password: &str) -> Self {
        // A page may fold or trim white space.
        let word = |word: &str| word.chars().map(spellings_of).collect::<String>();
        let gap = password.trim().chars().filter(|character| character.is_whitespace()).chain([' ']);
        let gap = gap.collect::<BTreeSet<_>>().into_iter().map(spellings_of).collect::<Vec<_>>().join("|");
        let pattern = password.split_whitespace().map(word).collect::<Vec<_>>().join(&format!("(?:{gap})+"));
        let ordinary = password.len() < 6 || (password.len() < 12 && password.chars().all(char::is_alphabetic));
        Self { typed: password.into(), spellings: Regex::new(&pattern).ok().filter(|_| !pattern.is_empty()), ordinary }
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
        if password.len() >= SHORTEST && typed.iter().all(|known| known.typed != password) {
            typed.push_front(Password::new(password));
            typed.truncate(MOST_KEPT);
        }
    }

    pub(crate) fn secret(&self, name: &str) -> Option<String> {
        self.secrets.0.iter().find(|(known, _)| known == name.trim()).map(|(_, secret)| secret.typed.clone())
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
fn mask(mut text: String, Password { typed, spellings, .. }: &Password) -> String {
    if text.contains('…') {
        for (end, _) in typed.char_indices().skip(SHORTEST).take(500) {
            text = text.replace(&format!("{}…", &typed[..end]), &format!("{MASK}…"));
        }
    }
    let Some(spellings) = spellings else { return text.replace(typed, MASK) };
    let is_digit = |character: char| character.is_ascii_digit();
    let masked = spellings.replace_all(&text, |found: &regex::Captures| {
        let found = found.get_match();
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        let touches = |kind: fn(char) -> bool| before.ends_with(kind) || after.starts_with(kind);
        let in_ref = before.trim_end_matches(|character| character == 'e' || is_digit(character)).ends_with("[ref=");
        // So short a value is part of many a word by chance, and a PIN of many a number.
        let by_chance = (typed.len() < SHORTEST && touches(char::is_alphanumeric))
            || (typed.chars().all(is_digit) && touches(is_digit));
        if in_ref || by_chance { found.as_str() } else { MASK }.to_owned()
    });
    match masked {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => text,
    }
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
    fn each_character_may_be_escaped_in_its_own_way() {
        for (secret, spelled) in [
            ("a|b/c", r"a\|b\/c"),
            ("x[1]'é&<ok>", "x[1]%27%C3%A9&%3Cok%3E"),
            ("x[1]'é&<ok>", r"x%255b1]&#39;\u00e9&amp;&lt;ok&#x3E;"),
            (r"C:\dir\new1", r"C:\\\\dir\\\\new1"),
            (" two\t\nlines ", "two lines"),
        ] {
            let secrets = Secrets::from_iter([("KEY".into(), secret.into())]);
            assert_eq!(secrets.mask(format!("({spelled})")), format!("({MASK})"), "{spelled}");
        }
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
