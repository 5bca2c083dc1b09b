//! Parses a target (a ref, CSS, XPath, or one of Playwright's forms) into the steps that the page's agent follows.

mod calls;
mod css;
mod scan;

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use self::scan::{split_top_level, unquote};

const LONGEST_SELECTOR: usize = 4096;
const STATES: [&str; 6] = ["checked", "disabled", "expanded", "level", "pressed", "selected"];

#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    source: String,
    pub(crate) steps: Vec<Step>,
    /// Takes the first of several matches, instead of refusing them.
    pub(crate) first: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "step", content = "value", rename_all = "camelCase")]
pub(crate) enum Step {
    Ref(u64),
    Css(css::List),
    Xpath(String),
    Text(Pattern),
    Label(Pattern),
    Attribute { name: String, pattern: Pattern },
    Role { role: String, name: Option<Pattern>, states: Vec<(String, String)> },
    // The rest narrow down what earlier steps found.
    Nth(i64),
    Visible(bool),
    OwnText(Pattern),
    HasText(Pattern),
    HasNotText(Pattern),
    Has(css::List),
    Not(css::List),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Pattern {
    /// In any letter case.
    Contains(String),
    Exact(String),
    Regex {
        source: String,
        flags: String,
    },
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SelectorError {
    #[error("it is empty")]
    Empty,
    #[error("it is longer than {LONGEST_SELECTOR} characters")]
    TooLong,
    #[error("it is nested more than {} levels deep", css::DEEPEST)]
    TooDeep,
    #[error("a quote or bracket in {0:?} is not closed")]
    Unclosed(String),
    #[error("{0:?} is not understood")]
    Unknown(String),
}

type Parsed<T> = Result<T, SelectorError>;

impl Selector {
    pub fn first_match(self) -> Self {
        Self { first: true, ..self }
    }

    pub(crate) fn visible(mut self) -> Self {
        self.steps.push(Step::Visible(true));
        self
    }

    pub(crate) fn of_ref(number: u64) -> Self {
        Self { source: format!("e{number}"), steps: vec![Step::Ref(number)], first: false }
    }

    pub(crate) fn of_text(text: &str) -> Self {
        Self { source: text.into(), steps: vec![Step::Text(Pattern::Contains(text.into()))], first: true }
    }

    pub(crate) fn nesting(&self) -> usize {
        let depths = self.source.chars().scan(0_usize, |depth, character| {
            *depth = if character == '(' { *depth + 1 } else { depth.saturating_sub((character == ')').into()) };
            Some(*depth)
        });
        depths.max().unwrap_or_default()
    }

    pub(crate) fn as_ref_number(&self) -> Option<u64> {
        if let [Step::Ref(number)] = self.steps[..] { Some(number) } else { None }
    }

    /// The role and words that it seems to be after, for suggestions when it matches nothing.
    pub(crate) fn gist(&self) -> (&str, &str) {
        fn words(pattern: &Pattern) -> &str {
            let (Pattern::Contains(words) | Pattern::Exact(words) | Pattern::Regex { source: words, .. }) = pattern;
            words
        }
        match self.steps.last() {
            Some(Step::Role { role, name, .. }) => (role, name.as_ref().map_or("", words)),
            Some(Step::Text(pattern) | Step::Label(pattern) | Step::Attribute { pattern, .. }) => ("", words(pattern)),
            _ => ("", &self.source),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.source)
    }
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(source: &str) -> Parsed<Self> {
        if source.len() > LONGEST_SELECTOR {
            return Err(SelectorError::TooLong);
        }
        Ok(Self { source: source.trim().into(), steps: chain(source)?, first: false })
    }
}

fn chain(source: &str) -> Parsed<Vec<Step>> {
    let mut steps = Vec::new();
    let mut rest = source.trim();
    loop {
        // Unquoted text may hold a lone quote or bracket, as in `text=Don't save`.
        let bare_text = rest.strip_prefix("text=").is_some_and(|text| !text.starts_with(['"', '\'', '/']));
        let end = if bare_text { rest.find(">>") } else { scan::find_top_level(rest, ">>") };
        let part = rest[..end.unwrap_or(rest.len())].trim();
        if calls::looks_like_one(part) {
            steps.extend(calls::parse(part)?)
        } else {
            steps.push(single(part)?)
        }
        match end {
            Some(end) => rest = rest[end + 2..].trim_start_matches('>').trim_start(),
            None => return Ok(steps),
        }
    }
}

fn single(part: &str) -> Parsed<Step> {
    if part.is_empty() {
        return Err(SelectorError::Empty);
    }
    if let Some(number) = ref_number(part) {
        return Ok(Step::Ref(number));
    }
    if part.trim_start_matches('(').starts_with('/') || part.starts_with("..") || part.starts_with("./") {
        return Ok(Step::Xpath(part.into()));
    }
    if let Some(text) = unquote(part) {
        return Ok(Step::Text(Pattern::Exact(text)));
    }
    // No tag is written "Sign in" or "確認".
    let is_words = part.chars().all(|character| character.is_alphanumeric() || character == ' ');
    if is_words && (!part.is_ascii() || (part.starts_with(char::is_uppercase) && part.contains(char::is_lowercase))) {
        return Ok(Step::Text(Pattern::Contains(part.into())));
    }
    // As a snapshot writes it: `button "Add"`.
    if let Some((role, name)) = part.split_once(' ').and_then(|(role, name)| Some((role, unquote(name.trim())?))) {
        return Ok(Step::Role { role: role.into(), name: Some(Pattern::Exact(name)), states: Vec::new() });
    }
    let unknown = || SelectorError::Unknown(part.into());
    let attribute = |name: &str, pattern| Step::Attribute { name: name.into(), pattern };
    let (engine, body) = part.split_once('=').map_or(("", part), |(engine, body)| (engine.trim(), body.trim()));
    Ok(match engine {
        "css" => Step::Css(css::parse(body, 0)?),
        "xpath" => Step::Xpath(body.into()),
        "text" => Step::Text(text_pattern(body)?),
        "label" => Step::Label(text_pattern(body)?),
        "placeholder" | "alt" | "title" => attribute(engine, text_pattern(body)?),
        "id" | "data-testid" | "data-test-id" | "data-test" => {
            attribute(engine, Pattern::Exact(unquote(body).unwrap_or(body.into())))
        }
        "role" => role(body)?,
        "nth" => Step::Nth(body.parse().map_err(|_| unknown())?),
        "visible" => Step::Visible(body.parse().map_err(|_| unknown())?),
        _ => Step::Css(css::parse(part, 0)?),
    })
}

/// `e12`, `@e12`, `ref=e12`, `[ref=e12]`, or a whole snapshot line that ends so.
fn ref_number(part: &str) -> Option<u64> {
    let bracketed =
        part.strip_suffix(']').and_then(|part| part.rsplit_once("[ref=")).map(|(_, id)| id.trim_matches(['"', '\'']));
    let prefixed = || ["@", "ref=", "aria-ref=", "ref:"].into_iter().find_map(|prefix| part.strip_prefix(prefix));
    let digits = bracketed.or_else(prefixed).unwrap_or(part).strip_prefix('e')?;
    digits.starts_with(|first: char| first.is_ascii_digit()).then(|| digits.parse().ok())?
}

fn regex(body: &str) -> Option<Pattern> {
    let (source, flags) = body.strip_prefix('/')?.rsplit_once('/')?;
    (!source.is_empty() && flags.chars().all(|flag| "dgimsuvy".contains(flag)))
        .then(|| Pattern::Regex { source: source.into(), flags: flags.into() })
}

/// Quoted text is exact, and bare text is a part.
fn text_pattern(body: &str) -> Parsed<Pattern> {
    if body.is_empty() {
        return Err(SelectorError::Empty);
    }
    Ok(regex(body).or_else(|| unquote(body).map(Pattern::Exact)).unwrap_or_else(|| Pattern::Contains(body.into())))
}

/// `button[name="Add" i][checked]`
fn role(body: &str) -> Parsed<Step> {
    let (role, mut rest) = body.split_at(body.find('[').unwrap_or(body.len()));
    let (mut name, mut states) = (None, Vec::new());
    while !rest.is_empty() {
        let (inside, after) = scan::bracketed(rest).ok_or_else(|| SelectorError::Unclosed(body.into()))?;
        let (key, value) =
            inside.split_once('=').map_or((inside.trim(), "true"), |(key, value)| (key.trim(), value.trim()));
        match key {
            "name" | "name*" => {
                let flagged = value.strip_suffix(['i', 's']).and_then(|value| unquote(value.trim_end()));
                let exact = key == "name" && !(flagged.is_some() && value.ends_with('i'));
                let text = flagged.or_else(|| unquote(value)).unwrap_or(value.into());
                name = Some(regex(value).unwrap_or(if exact { Pattern::Exact(text) } else { Pattern::Contains(text) }));
            }
            "include-hidden" => {}
            _ if STATES.contains(&key) => states.push((key.into(), unquote(value).unwrap_or(value.into()))),
            _ => return Err(SelectorError::Unknown(key.into())),
        }
        rest = after.trim_start();
    }
    Ok(Step::Role { role: role.trim().to_lowercase(), name, states })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn steps(source: &str) -> Vec<Step> {
        source.parse::<Selector>().unwrap_or_else(|error| panic!("{source}: {error}")).steps
    }

    #[test]
    fn different_spellings_mean_the_same() {
        for spellings in [
            &["e12", "@e12", "ref=e12", "[ref=e12]", " aria-ref=e12 ", r#"button "Add" [ref=e12]"#][..],
            &[r#"role=button[name="Add"]"#, r#"button "Add""#, "getByRole('button', { name: 'Add', exact: true })"],
            &[r#"role=button[name="Add" i][checked]"#, r#"page.getByRole("button", {name: "Add", checked: true})"#],
            &["text=Don't save", r#"getByText("Don't save")"#, r"getByText('Don\'t save')"],
            &["text=/^it's (a|b)$/i", "getByText(/^it's (a|b)$/i)"],
            &["ul >> text=a >> nth=0", "locator('ul').getByText('a').first()"],
            &[
                "#pay >> button",
                "frameLocator('#pay').locator('button')",
                "locator('#pay').contentFrame().locator('button')",
            ],
            &["//a[@b='>>']", "xpath=//a[@b='>>']"],
            &["text=Sign in", "Sign in"],
            &["data-testid=cart", "getByTestId('cart')"],
        ] {
            for spelling in spellings {
                assert_eq!(steps(spelling), steps(spellings[0]), "{spelling}");
            }
        }
    }

    #[test]
    fn broken_selectors_name_their_fault() {
        let deep = format!("{}a:visible{}", "a:has(".repeat(120), ")".repeat(120));
        for (source, error) in [
            ("", SelectorError::Empty),
            ("a >> ", SelectorError::Empty),
            ("a[b", SelectorError::Unclosed("a[b".into())),
            ("getByMood('x')", SelectorError::Unknown("getByMood".into())),
            (&deep, SelectorError::TooDeep),
            (&"a".repeat(5000), SelectorError::TooLong),
        ] {
            assert_eq!(source.parse::<Selector>().unwrap_err(), error);
        }
    }

    proptest! {
        #![proptest_config(crate::view::seeded(2000))]

        #[test]
        fn the_parser_never_panics(source in r#"(getByRole\(|locator\(|\.filter\(|text=|role=|:has\(|:has-text\(|:not\(|name|>>|[\[\](){}'"`/\\,:=.>+~ ]|e1|é|🎉|[a-z]){0,24}"#) {
            if let Ok(selector) = source.parse::<Selector>() {
                prop_assert!(serde_json::to_string(&selector.steps).is_ok());
            }
        }

        #[test]
        fn any_quoted_text_comes_through_whole(text in r"\PC{1,30}") {
            let quoted = serde_json::to_string(&text).unwrap();
            prop_assert_eq!(steps(&format!("text={quoted}")), [Step::Text(Pattern::Exact(text.clone()))]);
            prop_assert_eq!(steps(&format!("getByText({quoted})")), [Step::Text(Pattern::Contains(text))]);
        }
    }
}
