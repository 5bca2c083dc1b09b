//! Reads a Playwright locator, such as `getByRole('button', { name: 'Add' }).first()`.

use super::chain::{self, regex};
use super::scan::{bracketed, split_top_level, unquote};
use super::{Parsed, Pattern, STATES, SelectorError, Step};

pub fn is_locator(source: &str) -> bool {
    let source = source.strip_prefix("page.").unwrap_or(source);
    source.contains('(') && ["getBy", "locator(", "frameLocator("].iter().any(|start| source.starts_with(start))
}

pub fn parse(source: &str) -> Parsed<Vec<Step>> {
    let mut steps = Vec::new();
    let calls = source.strip_prefix("page.").unwrap_or(source).trim_end_matches(';');
    for call in split_top_level(calls, '.') {
        let (method, rest) = call.split_at(call.find('(').unwrap_or(call.len()));
        let (arguments, _) = bracketed(rest).ok_or_else(|| SelectorError::Unclosed(call.into()))?;
        steps.extend(Arguments::new(arguments).steps(method.trim())?);
    }
    Ok(steps)
}

/// The arguments of one call, as they are written.
struct Arguments<'a> {
    first: &'a str,
    /// The keys and values of the object among them, if there is one.
    options: Vec<(&'a str, &'a str)>,
}

impl<'a> Arguments<'a> {
    fn new(source: &'a str) -> Self {
        let arguments = split_top_level(source, ',');
        let object = arguments.iter().find(|argument| argument.starts_with('{'));
        let mut options = Vec::new();
        if let Some((entries, _)) = object.and_then(|object| bracketed(object)) {
            for entry in split_top_level(entries, ',') {
                if let Some((key, value)) = entry.split_once(':') {
                    options.push((key.trim().trim_matches(['"', '\'']), value.trim()));
                }
            }
        }
        Self { first: arguments[0], options }
    }

    /// Reads a regular expression or a string. A string must match exactly only if the options say so.
    fn pattern(&self, value: &str) -> Parsed<Pattern> {
        if let Some(pattern) = regex(value) {
            return Ok(pattern);
        }
        let text = unquote(value).ok_or_else(|| SelectorError::Unknown(value.into()))?;
        let is_exact = self.options.contains(&("exact", "true"));
        Ok(if is_exact { Pattern::Exact(text) } else { Pattern::Contains(text) })
    }

    /// Returns the steps of the method itself, followed by those of the options that filter.
    fn steps(&self, method: &str) -> Parsed<Vec<Step>> {
        let unknown = |what: &str| SelectorError::Unknown(what.into());
        let string = || unquote(self.first).ok_or_else(|| unknown(self.first));
        let attribute = |name: &str, pattern| vec![Step::Attribute { name: name.into(), pattern }];
        let mut steps = match method {
            "getByRole" => vec![Step::Role { role: string()?, name: None, states: Vec::new() }],
            "getByText" => vec![Step::Text(self.pattern(self.first)?)],
            "getByLabel" => vec![Step::Label(self.pattern(self.first)?)],
            "getByPlaceholder" => attribute("placeholder", self.pattern(self.first)?),
            "getByAltText" => attribute("alt", self.pattern(self.first)?),
            "getByTitle" => attribute("title", self.pattern(self.first)?),
            "getByTestId" => match regex(self.first) {
                Some(pattern) => attribute(super::TEST_ID, pattern),
                None => attribute(super::TEST_ID, Pattern::Exact(string()?)),
            },
            "locator" | "frameLocator" if is_locator(&string()?) => return Err(unknown(self.first)),
            "locator" | "frameLocator" => chain::parse(&string()?)?,
            "first" => vec![Step::Nth(0)],
            "last" => vec![Step::Nth(-1)],
            "nth" => vec![Step::Nth(self.first.parse().map_err(|_| unknown(self.first))?)],
            "filter" | "contentFrame" => Vec::new(),
            _ => return Err(unknown(method)),
        };
        for &(key, value) in &self.options {
            match (key, steps.first_mut()) {
                ("exact" | "includeHidden", _) => {}
                ("name", Some(Step::Role { name, .. })) => *name = Some(self.pattern(value)?),
                (_, Some(Step::Role { states, .. })) if STATES.contains(&key) => {
                    states.push((key.into(), value.into()))
                }
                ("hasText", _) => steps.push(Step::HasText(self.pattern(value)?)),
                ("hasNotText", _) => steps.push(Step::HasNotText(self.pattern(value)?)),
                ("visible", _) => steps.push(Step::Visible(value == "true")),
                _ => return Err(unknown(key)),
            }
        }
        Ok(steps)
    }
}
