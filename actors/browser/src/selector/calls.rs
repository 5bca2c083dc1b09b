//! Reads a Playwright locator, such as `getByRole('button', { name: 'Add' }).first()`.

use super::scan::{bracketed, unquote};
use super::{Parsed, Pattern, STATES, SelectorError, Step, chain, regex, split_top_level};

pub fn looks_like_one(source: &str) -> bool {
    let source = source.strip_prefix("page.").unwrap_or(source);
    source.contains('(') && ["getBy", "locator(", "frameLocator("].iter().any(|start| source.starts_with(start))
}

pub fn parse(source: &str) -> Parsed<Vec<Step>> {
    let mut steps = Vec::new();
    for call in split_top_level(source.strip_prefix("page.").unwrap_or(source).trim_end_matches(';'), '.') {
        let (method, rest) = call.split_at(call.find('(').unwrap_or(call.len()));
        let (arguments, _) = bracketed(rest).ok_or_else(|| SelectorError::Unclosed(call.into()))?;
        steps.extend(Call::new(arguments).steps(method.trim())?);
    }
    Ok(steps)
}

struct Call<'a> {
    first: &'a str,
    options: Vec<(&'a str, &'a str)>,
}

impl<'a> Call<'a> {
    fn new(arguments: &'a str) -> Self {
        let arguments = split_top_level(arguments, ',');
        let object = arguments.iter().find(|argument| argument.starts_with('{')).and_then(|object| bracketed(object));
        let entries = split_top_level(object.map_or("", |(inside, _)| inside), ',');
        let options = entries.into_iter().filter_map(|entry| entry.split_once(':'));
        Self {
            first: arguments[0],
            options: options.map(|(key, value)| (key.trim().trim_matches(['"', '\'']), value.trim())).collect(),
        }
    }

    fn pattern(&self, value: &str) -> Parsed<Pattern> {
        let exact = self.options.contains(&("exact", "true"));
        let text = || unquote(value).map(if exact { Pattern::Exact } else { Pattern::Contains });
        regex(value).or_else(text).ok_or_else(|| SelectorError::Unknown(value.into()))
    }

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
            "getByTestId" => {
                attribute("data-testid", regex(self.first).map_or_else(|| string().map(Pattern::Exact), Ok)?)
            }
            "locator" | "frameLocator" if looks_like_one(&string()?) => return Err(unknown(self.first)),
            "locator" | "frameLocator" => chain(&string()?)?,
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
