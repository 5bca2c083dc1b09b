//! Parses a target (a ref, CSS, XPath, or one of Playwright's forms) into the steps that the page's agent follows.

mod calls;
mod chain;
mod css;
mod scan;
mod strict;

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

pub(crate) use self::strict::Locator;

const LONGEST_SELECTOR: usize = 4096;
/// Stands for the attribute of `getByTestId` until the settings are known. No real attribute has an empty name.
const TEST_ID: &str = "";
/// The states by which a role selector can filter.
const STATES: [&str; 6] = ["checked", "disabled", "expanded", "level", "pressed", "selected"];

#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    source: String,
    pub(crate) steps: Vec<Step>,
    /// Takes the first of several matches, instead of refusing them.
    pub(crate) first: bool,
    /// It is a script's [`Locator`].
    pub(crate) is_strict: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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
    // Only a script's locator has these.
    Holds(Vec<Step>),
    Lacks(Vec<Step>),
    And(Vec<Step>),
    Or(Vec<Step>),
    EnterFrame,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Pattern {
    /// This matches a part of the text, in any letter case.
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

    /// Returns the steps from this one on, with `test_id` as the attribute of `getByTestId`.
    pub(crate) fn steps_from(&self, first: usize, test_id: &str) -> Vec<Step> {
        let mut steps = self.steps[first..].to_vec();
        name_test_id(&mut steps, test_id);
        steps
    }

    pub(crate) fn of_ref(number: u64) -> Self {
        Self { source: format!("e{number}"), steps: vec![Step::Ref(number)], first: false, is_strict: false }
    }

    pub(crate) fn of_text(text: &str) -> Self {
        Self {
            source: text.into(),
            steps: vec![Step::Text(Pattern::Contains(text.into()))],
            first: true,
            is_strict: false,
        }
    }

    /// Returns how deeply its parentheses nest.
    pub(crate) fn nesting(&self) -> usize {
        let mut depth = 0_usize;
        let mut deepest = 0;
        for character in self.source.chars() {
            match character {
                '(' => depth += 1,
                ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            deepest = deepest.max(depth);
        }
        deepest
    }

    pub fn is_ref(&self) -> bool {
        self.as_ref_number().is_some()
    }

    pub(crate) fn as_ref_number(&self) -> Option<u64> {
        if let [Step::Ref(number)] = self.steps[..] { Some(number) } else { None }
    }

    /// Returns the words by which it finds its element, if it goes by text.
    pub(crate) fn words(&self) -> Option<&Pattern> {
        let last_search = self.steps.iter().rfind(|step| !matches!(step, Step::Nth(_) | Step::Visible(_)));
        if let Some(Step::Text(words)) = last_search { Some(words) } else { None }
    }

    /// Returns the role and words that it seems to be after, for suggestions when it matches nothing.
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

fn name_test_id(steps: &mut [Step], test_id: &str) {
    for step in steps {
        match step {
            Step::Attribute { name, .. } if name == TEST_ID => *name = test_id.into(),
            Step::Holds(inner) | Step::Lacks(inner) | Step::And(inner) | Step::Or(inner) => {
                name_test_id(inner, test_id)
            }
            _ => {}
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
        Ok(Self { source: source.trim().into(), steps: chain::parse(source)?, first: false, is_strict: false })
    }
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
        #![proptest_config(crate::text::seeded(2000))]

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
