//! Keeps typed passwords and the operator's secrets out of replies, wherever a page repeats them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex::Regex;

use super::{MASK, PageText, Secret, SecretProblem, SecretValue};
use crate::sync::lock;

const MOST_KEPT: usize = 32;
const MOST_BYTES_KEPT: usize = 1 << 20;
const SHORTEST: usize = 4;
/// A typed password gets a pattern only if it has at most this many characters that a page might escape. Each of them
/// adds some 50 KB while the pattern is compiled.
const MOST_ESCAPABLE: usize = 128;
const LONGEST_SPELLED: usize = 4096;
/// The start of a password is looked for in this many bytes before an ellipsis.
const LONGEST_START: usize = 500;

/// Values that a client can have typed by their names, and never sees.
#[derive(Clone, Default)]
pub struct Secrets {
    by_name: Arc<BTreeMap<String, Secret>>,
    /// What is masked, whoever the owner is.
    masked: Arc<[Password]>,
    /// The owner who uses the secrets, unless that is the anonymous one.
    owner: Option<Arc<str>>,
    /// Matches a parameter of an address whose value is secret, whatever it is. The first group ends before the value.
    url_parameter: Option<Regex>,
}

impl FromIterator<(String, Secret)> for Secrets {
    fn from_iter<I: IntoIterator<Item = (String, Secret)>>(pairs: I) -> Self {
        let by_name = BTreeMap::from_iter(pairs);
        let mut texts: Vec<_> = by_name.values().map(Secret::lasting_text).filter(|text| !text.is_empty()).collect();
        // The longest is masked first, because one secret may contain another.
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        let masked = texts.iter().map(|text| Password::new(text)).collect();
        Self { by_name: by_name.into(), masked, ..Self::default() }
    }
}

impl Secrets {
    /// Also masks these parameters of addresses, even in an address that is escaped inside another or in HTML.
    pub fn with_url_parameters(mut self, names: &[String]) -> Self {
        if !names.is_empty() {
            let names: Vec<_> = names.iter().map(|name| regex::escape(name)).collect();
            let before_value = format!(r"(?:[?&#;]|%3f|%26|%23|\\u0026)(?:{})(?:=|%3d)", names.join("|"));
            let pattern = format!(r#"((?i-u:{before_value}))[^&#\s"'<>\\)]+"#);
            self.url_parameter = Some(Regex::new(&pattern).expect("the names are escaped"));
        }
        self
    }

    pub fn used_by(&self, owner: Option<&str>) -> Self {
        Self { owner: owner.map(Arc::from), ..self.clone() }
    }

    /// The names of the secrets that the owner can have typed.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let is_usable = |secret: &Secret| secret.is_for(self.owner.as_deref()) && !secret.lasting_text().is_empty();
        self.by_name.iter().filter(move |(_, secret)| is_usable(secret)).map(|(name, _)| name.as_str())
    }

    pub fn mask(&self, mut text: String) -> String {
        if let Some(parameter) = &self.url_parameter {
            text = parameter.replace_all(&text, format!("${{1}}{MASK}")).into_owned();
        }
        self.masked.iter().fold(text, mask)
    }
}

/// The passwords that a session has typed, and the operator's secrets. Clones share what they know.
#[derive(Clone, Default)]
pub struct Passwords {
    typed: Arc<Mutex<VecDeque<Arc<Password>>>>,
    secrets: Secrets,
}

impl std::fmt::Debug for Passwords {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(MASK)
    }
}

struct Password {
    typed: String,
    /// Matches the password however it is escaped. A password too long for a pattern is matched only as typed.
    spellings: Option<Regex>,
    /// It could be an ordinary word of a page, such as "admin".
    ordinary: bool,
    /// It is being typed key by key, so it may be only the start of a password.
    is_draft: bool,
}

/// Builds a pattern for a character as addresses, HTML, JSON and Markdown write it, even if it is escaped twice.
fn spellings_of(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.into();
    }
    let text = character.to_string();
    let code = u32::from(character);
    let percent: String = text.bytes().map(|byte| format!("%(?:25)?{byte:02x}")).collect();
    let unicode: String = text.encode_utf16().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let spaces = if character.is_whitespace() { r"|\s|\+|\\+[nrt]" } else { "" };
    let named = if character.is_ascii() && !"&<>\"' ".contains(character) { "" } else { "|&[a-z]{2,8};" };
    format!(r"(?:(?i-u:{percent}|{unicode}|&#0*{code};|&#x0*{code:x};{named})|\\*{}{spaces})", regex::escape(&text))
}

impl Password {
    fn new(password: &str) -> Self {
        // A page may fold or trim white space, so the words may be separated by any run of it.
        let mut spaces = BTreeSet::from([' ']);
        spaces.extend(password.trim().chars().filter(|character| character.is_whitespace()));
        let spaces: Vec<String> = spaces.into_iter().map(spellings_of).collect();
        let separator = format!("(?:{})+", spaces.join("|"));

        let word_pattern = |word: &str| word.chars().map(spellings_of).collect::<String>();
        let words: Vec<String> = password.split_whitespace().map(word_pattern).collect();
        let pattern = words.join(&separator);
        let spellings = if pattern.is_empty() { None } else { Regex::new(&pattern).ok() };
        Self { spellings, ..Self::literal(password) }
    }

    fn literal(password: &str) -> Self {
        let ordinary = password.len() < 6 || (password.len() < 12 && password.chars().all(char::is_alphabetic));
        Self { typed: password.into(), spellings: None, ordinary, is_draft: false }
    }

    /// A client or a page chooses a field's password, so the password gets a pattern only if that is cheap.
    fn of_field(password: &str) -> Self {
        let escapable = || password.chars().filter(|character| !character.is_ascii_alphanumeric()).count();
        if password.len() <= LONGEST_SPELLED && escapable() <= MOST_ESCAPABLE {
            Self::new(password)
        } else {
            Self::literal(password)
        }
    }
}

impl From<Secrets> for Passwords {
    fn from(secrets: Secrets) -> Self {
        Self { secrets, ..Self::default() }
    }
}

impl Passwords {
    pub fn add(&self, password: &str) {
        self.insert(password, false);
    }

    /// Adds what a password field holds so far. Its shorter drafts go, or they would crowd out other passwords.
    pub(crate) fn add_draft(&self, password: &str) {
        let is_outgrown = |known: &Password| known.typed.len() < password.len() && password.starts_with(&known.typed);
        lock(&self.typed).retain(|known| !(known.is_draft && is_outgrown(known)));
        self.insert(password, true);
    }

    fn insert(&self, password: &str, is_draft: bool) {
        let mut typed = lock(&self.typed);
        if password.len() >= SHORTEST && typed.iter().all(|known| known.typed != password) {
            typed.push_front(Password { is_draft, ..Password::of_field(password) }.into());
            typed.truncate(MOST_KEPT);
        }
        while typed.len() > 1 && typed.iter().map(|known| known.typed.len()).sum::<usize>() > MOST_BYTES_KEPT {
            typed.pop_back();
        }
    }

    /// Masks a password of HTTP authentication, also as the header Authorization has it. Returns `USER:PASSWORD`.
    pub(crate) fn add_http_credentials(&self, username: &str, password: &str) -> String {
        let credentials = format!("{username}:{password}");
        self.add(password);
        self.add(&BASE64_STANDARD.encode(&credentials));
        credentials
    }

    /// Also masks what another session has typed so far.
    pub fn inherit(&self, other: &Self) {
        *lock(&self.typed) = other.typed();
    }

    /// A copy, so that masking a long text keeps nobody else waiting for the lock.
    fn typed(&self) -> VecDeque<Arc<Password>> {
        lock(&self.typed).clone()
    }

    /// Opens a page's data: an address, a request, a console message or a script's result.
    pub fn reveal_data(&self, text: &PageText) -> String {
        self.mask_data(text.as_str().to_owned())
    }

    /// Opens a page's own words, as [`Self::mask_prose`] masks them.
    pub fn reveal_prose(&self, text: &PageText) -> String {
        self.mask_prose(text.as_str().to_owned())
    }

    /// The value of the secret with this name, if there is one.
    pub(crate) fn secret(&self, name: &str) -> Result<Option<SecretValue>, SecretProblem> {
        let Secrets { by_name, owner, .. } = &self.secrets;
        let name = name.trim();
        by_name.get(name).map(|secret| secret.value_for(name, owner.as_deref())).transpose()
    }

    /// Returns what to give a dialog of that origin: the text itself, or the value of the secret that it names.
    pub(crate) fn fill_in(&self, text: String, origin: Option<&str>) -> Result<String, SecretProblem> {
        let Some(secret) = self.secret(&text)? else { return Ok(text) };
        secret.check_origin(origin)?;
        self.add(&secret.text);
        Ok(secret.text)
    }

    /// Masks every password in data: addresses, requests, console messages and script results.
    pub fn mask_data(&self, text: String) -> String {
        self.typed().iter().map(Arc::as_ref).fold(self.secrets.mask(text), mask)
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

    /// Masks a page's own words. A password that is an ordinary word is left alone, because masking it would garble
    /// labels and give the password away.
    pub fn mask_prose(&self, text: String) -> String {
        self.typed().iter().map(Arc::as_ref).filter(|password| !password.ordinary).fold(self.secrets.mask(text), mask)
    }
}

fn mask(text: String, Password { typed, spellings, .. }: &Password) -> String {
    let text = mask_clipped(text, typed);
    match spellings {
        Some(spellings) => {
            let found = spellings.find_iter(&text).map(|found| found.range());
            mask_ranges(&text, found.filter(|found| !is_by_chance(&text, found, typed))).unwrap_or(text)
        }
        None if text.contains(typed) => text.replace(typed, MASK),
        None => text,
    }
}

/// Masks the start of a password where a long text was clipped in the middle of it.
fn mask_clipped(text: String, typed: &str) -> String {
    let Some((shortest, _)) = typed.char_indices().nth(SHORTEST) else { return text };
    let mut earliest = 0;
    let start_before = |(end, ellipsis): (usize, &str)| {
        let from = text.ceil_char_boundary(end.saturating_sub(LONGEST_START).max(earliest));
        earliest = end + ellipsis.len();
        let mut starts = (from..end).filter(|&start| text.is_char_boundary(start) && end - start >= shortest);
        starts.find(|&start| typed.starts_with(&text[start..end])).map(|start| start..end)
    };
    if !text.contains(&typed[..shortest]) {
        return text;
    }
    mask_ranges(&text, text.match_indices('…').filter_map(start_before)).unwrap_or(text)
}

/// Replaces each of these ranges with a mask. Returns `None` if there are no ranges.
fn mask_ranges(text: &str, places: impl Iterator<Item = Range<usize>>) -> Option<String> {
    let mut masked = String::new();
    let mut copied = 0;
    for place in places {
        masked.extend([&text[copied..place.start], MASK]);
        copied = place.end;
    }
    if copied == 0 {
        return None;
    }
    Some(masked + &text[copied..])
}

/// Whether a match is a coincidence. A short value occurs in many words, and a PIN in many numbers and refs.
fn is_by_chance(text: &str, found: &Range<usize>, typed: &str) -> bool {
    const LONGEST_REF: usize = 30;
    let before = &text[text.ceil_char_boundary(found.start.saturating_sub(LONGEST_REF))..found.start];
    let touches = |kind: fn(char) -> bool| before.ends_with(kind) || text[found.end..].starts_with(kind);
    let is_digit = |character: char| character.is_ascii_digit();
    let in_ref = before.trim_end_matches(|character| character == 'e' || is_digit(character)).ends_with("[ref=");
    let in_word = typed.len() < SHORTEST && touches(char::is_alphanumeric);
    let in_number = touches(is_digit) && typed.chars().all(is_digit);
    in_ref || in_word || in_number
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
            let secrets = Secrets::from_iter([("KEY".into(), secret.to_owned().into())]);
            assert_eq!(secrets.mask(format!("({spelled})")), format!("({MASK})"), "{spelled}");
        }
    }

    #[test]
    fn a_very_long_password_is_masked_without_a_pattern() {
        let passwords = Passwords::default();
        let long = "!".repeat(20_000);
        passwords.add(&long);
        assert!(passwords.typed()[0].spellings.is_none());
        assert_eq!(passwords.mask_data(format!("a{long}b {}…", &long[..50])), format!("a{MASK}b {MASK}…"));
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
            .map(|(name, value)| (name.into(), value.to_owned().into()));
        let masked = Passwords::from(Secrets::from_iter(secrets))
            .mask_prose("e2 [ref=e2] phase2 e21 admin admin-key admin-k…".into());
        assert_eq!(masked, format!("{MASK} [ref=e2] phase2 e21 {MASK} {MASK} {MASK}…"));
    }
}
