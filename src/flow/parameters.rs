//! Parameters: named values become `{{name}}` when a flow is saved, and get their values back when it runs.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex::{Captures, Regex};
use serde_json::Value;

use super::file::VERSION;
use super::{Expectation, Flow, LoggedStep, Step};
use crate::reply::Renderer;

const MOST_PARAMETERS: usize = 50;
/// A longer value is looked for only as a whole argument.
const LONGEST_SOUGHT: usize = 2000;
/// These fields hold a word of ours, and never a value.
const FIXED: [&str; 11] =
    ["tool", "role", "field", "testId", "action", "button", "direction", "format", "key", "mode", "modifiers"];

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{ *([\w-]+) *\}\}").expect("the pattern is valid"));

/// Matches the password before an address's host, or a credential in its query.
static PASSWORD_IN_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(?:\w+://)?[^/:@]*:([^/?#]+)@|[?&#](?:access_token|api_?key|password|secret|token)=([^&#]+)")
        .expect("the pattern is valid")
});

/// Each parameter's value, by its name.
#[derive(Clone, Default)]
pub struct Values(pub BTreeMap<String, String>);

/// What kind of text a field holds, which decides how a value is written in it.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// An argument, such as what is typed.
    Given,
    /// A page's text, in which a value may have another case or other separators.
    Shown,
    Address,
    Script,
}

impl Context {
    fn of_field(self, name: &str) -> Self {
        match name {
            "expect" | "target" | "startTarget" | "endTarget" | "next" => Self::Shown,
            "url" => Self::Address,
            "code" | "function" => Self::Script,
            _ => self,
        }
    }
}

/// Applies `change` to each text that could hold a value.
fn rewrite(value: &mut Value, context: Context, change: &impl Fn(&str, Context) -> String) {
    match value {
        Value::String(text) => *text = change(text, context),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, context, change)),
        Value::Object(fields) => {
            for (name, field) in fields.iter_mut().filter(|(name, _)| !FIXED.contains(&name.as_str())) {
                rewrite(field, context.of_field(name), change);
            }
        }
        _ => {}
    }
}

fn rewritten(step: &Step, change: impl Fn(&str, Context) -> String) -> Step {
    let mut json = serde_json::to_value(step).expect("a step is JSON");
    rewrite(&mut json, Context::Given, &change);
    serde_json::from_value(json).expect("only its texts have changed")
}

impl Values {
    /// Puts each parameter's value in. A value stays text, also in an address or a script.
    pub fn fill_in(&self, step: &Step) -> Step {
        rewritten(step, |text, context| {
            let value_for = |found: &Captures| match (self.0.get(&found[1]), context) {
                (None, _) => found[0].to_owned(),
                // At the start of an address, a parameter is the site or the whole address.
                (Some(value), Context::Address) if found.get_match().start() > 0 => {
                    utf8_percent_encode(value, NON_ALPHANUMERIC).to_string()
                }
                (Some(value), Context::Script) => value.encode_utf16().map(escaped_for_script).collect(),
                (Some(value), _) => value.clone(),
            };
            PLACEHOLDER.replace_all(text, value_for).into()
        })
    }

    /// Puts a placeholder wherever a value stands. The longest values go first, since one may hold another.
    pub fn take_out(&self, step: &Step) -> Step {
        let mut values: Vec<_> = self.0.iter().filter(|(_, value)| !value.is_empty()).collect();
        values.sort_by_key(|(_, value)| Reverse(value.len()));
        rewritten(step, |text, context| {
            if let Some((name, _)) = values.iter().find(|(_, value)| *value == text) {
                return format!("{{{{{name}}}}}");
            }
            let sought = values.iter().filter(|(_, value)| value.len() <= LONGEST_SOUGHT);
            sought.fold(text.to_owned(), |text, (name, value)| with_placeholder(&text, name, value, context))
        })
    }
}

/// Any character that could end a string or a comment is written as its code.
fn escaped_for_script(unit: u16) -> String {
    match char::from_u32(unit.into()) {
        Some(plain) if plain.is_ascii_alphanumeric() => plain.into(),
        _ => format!("\\u{unit:04x}"),
    }
}

/// Replaces the value where it stands by itself, and not as a part of a word, of a host or of a placeholder.
fn with_placeholder(text: &str, name: &str, value: &str, context: Context) -> String {
    let words: Vec<_> =
        value.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let spelling = match context {
        Context::Shown if !words.is_empty() => format!(r"{}|(?i:{})", regex::escape(value), words.join(r"[\W_]{1,3}")),
        Context::Address => {
            let in_query: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            let spellings = [value.to_owned(), in_query.replace('+', "%20"), in_query];
            spellings.map(|spelling| regex::escape(&spelling)).join("|")
        }
        // A string in a script may have a backslash before any symbol.
        Context::Script => value.chars().map(|each| format!(r"\\?{}", regex::escape(&each.to_string()))).collect(),
        _ => regex::escape(value),
    };
    let Ok(pattern) = Regex::new(&format!(r"\{{\{{[\w-]+\}}\}}|({spelling})")) else { return text.into() };
    let joins =
        |character: char| character.is_alphanumeric() || (context == Context::Address && !"/?=&#".contains(character));
    let replace = |found: &Captures| match found.get(1) {
        Some(place) if !text[..place.start()].ends_with(joins) && !text[place.end()..].starts_with(joins) => {
            format!("{{{{{name}}}}}")
        }
        _ => found[0].to_owned(),
    };
    pattern.replace_all(text, replace).into()
}

impl Flow {
    /// Makes a flow of logged steps. Each of `named` becomes a parameter, and so does every password.
    ///
    /// `secrets` are the names of the operator's secrets, which stay as they were typed.
    pub fn new(logged: Vec<LoggedStep>, named: Values, secrets: &[&str], renderer: &Renderer) -> Result<Self, String> {
        check_names(&named)?;
        let mut flow = Self { version: VERSION, parameters: BTreeMap::new(), steps: Vec::new() };
        let is_secret = |text: &str| {
            let unmasked = Value::from(text).to_string();
            renderer.arguments(&text.into()) != unmasked
        };
        for (name, value) in &named.0 {
            let holds_password = is_secret(value) || PASSWORD_IN_ADDRESS.is_match(value);
            flow.parameters.insert(name.clone(), if holds_password { None } else { Some(value.clone()) });
        }
        let mut values = named;
        let mut passwords = Values::default();
        for (index, LoggedStep { mut step, observed, flaw, .. }) in logged.into_iter().enumerate() {
            if let Some(flaw) = flaw {
                return Err(format!("Nothing was saved, because step {} ({}) {flaw}.", index + 1, step.tool));
            }
            if step.expect.is_empty() {
                step.expect = Expectation::of(&observed, |text| values.0.values().any(|value| text.contains(value)));
            }
            if step.needs_no_expectation() && observed.place.is_none() {
                step.expect = Expectation { dialog: step.expect.dialog, ..Expectation::default() };
            }
            for password in step.passwords_mut() {
                let typed = password.as_str().unwrap_or_default();
                if !secrets.contains(&typed.trim()) {
                    *password = flow.password_placeholder(typed, &values, &mut passwords).into();
                }
            }
            if let Some(Value::String(url)) = step.arguments.get_mut("url") {
                flow.replace_passwords_in_address(url, &values, &mut passwords);
            }
            flow.steps.push(step);
        }
        // A password that is an ordinary word stands for itself anywhere else.
        values.0.extend(passwords.0.into_iter().filter(|(_, typed)| is_secret(typed)));
        flow.steps = flow.steps.iter().map(|step| values.take_out(step)).collect();
        flow.steps.iter_mut().for_each(Step::finish_targets);

        let written = serde_json::to_value(&flow.steps).expect("steps are JSON");
        let text = written.to_string();
        if let Some(unused) = flow.parameters.keys().find(|name| !text.contains(&format!("{{{{{name}}}}}"))) {
            return Err(format!(
                "Nothing was saved, because no step has the value of {unused}. Give the text as it was typed."
            ));
        }
        if renderer.arguments(&written) != text {
            return Err(
                "Nothing was saved, because a step holds a password. Name it in values, to make it a parameter.".into(),
            );
        }
        Ok(flow)
    }

    /// Leaves alone a password that is part of a named value, since that whole value becomes a parameter.
    fn replace_passwords_in_address(&mut self, url: &mut String, named: &Values, passwords: &mut Values) {
        let given = url.clone();
        let found: Vec<_> = PASSWORD_IN_ADDRESS.captures_iter(&given).collect();
        for parts in found.iter().rev() {
            let Some(password) = parts.get(1).or(parts.get(2)) else { continue };
            if named.0.values().any(|value| value.contains(&parts[0]) && given.contains(value)) {
                continue;
            }
            let typed = percent_decode_str(password.as_str()).decode_utf8_lossy();
            url.replace_range(password.range(), &self.password_placeholder(&typed, named, passwords));
        }
    }

    /// Gives a password a parameter without a default, and adds it to `passwords`.
    ///
    /// A named value counts only if it has no default, or is called a password: a user may have their name as theirs.
    fn password_placeholder(&mut self, typed: &str, named: &Values, passwords: &mut Values) -> String {
        let is_for_password = |name: &str| self.parameters[name].is_none() || name.to_lowercase().contains("pass");
        let known = passwords.0.iter().chain(&named.0).find(|(name, value)| *value == typed && is_for_password(name));
        let name = known.filter(|_| !typed.is_empty()).map(|(name, _)| name.clone()).unwrap_or_else(|| {
            let mut names =
                (1..).map(|count| if count == 1 { "password".to_owned() } else { format!("password{count}") });
            names.find(|name| !self.parameters.contains_key(name)).unwrap_or_default()
        });
        self.parameters.insert(name.clone(), None);
        passwords.0.insert(name.clone(), typed.into());
        format!("{{{{{name}}}}}")
    }

    /// Adds the defaults to the given values. The error names a parameter that is missing, or that the flow lacks.
    pub fn values(&self, mut given: Values) -> Result<Values, String> {
        if let Some(unknown) = given.0.keys().find(|name| !self.parameters.contains_key(*name)) {
            let known = Vec::from_iter(self.parameters.keys().map(String::as_str)).join(", ");
            return Err(format!("Nothing was run, because the flow has no parameter {unknown:.60?}. It has: {known}"));
        }
        let mut values = Values::default();
        for (name, default) in &self.parameters {
            let value = given.0.remove(name).or(default.clone());
            values
                .0
                .insert(name.clone(), value.ok_or_else(|| format!("Nothing was run, because {name} needs a value."))?);
        }
        Ok(values)
    }
}

fn check_names(values: &Values) -> Result<(), String> {
    if values.0.len() > MOST_PARAMETERS {
        return Err(format!("A flow has at most {MOST_PARAMETERS} parameters."));
    }
    let is_name = |name: &str| {
        (1..=40).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    match values.0.keys().find(|name| !is_name(name)) {
        Some(name) => {
            Err(format!("{name:.60?} is not a parameter's name, which is letters, digits, dashes and underscores."))
        }
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    fn step(json: Value) -> Step {
        serde_json::from_value(json).unwrap()
    }

    fn values(pairs: &[(&str, &str)]) -> Values {
        Values(pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect())
    }

    #[test]
    fn a_value_is_found_as_each_kind_of_text_spells_it_and_nowhere_else() {
        let named = values(&[("page", "Tide table"), ("n", "1"), ("user", "page")]);
        let taken = named.take_out(&step(json!({
            "tool": "page",
            "with": { "url": "http://127.0.0.1:1/1?q=Tide+table", "text": "pages of Tide table" },
            "expect": { "path": "/wiki/tide_table" },
        })));
        assert_eq!(taken.tool, "page");
        assert_eq!(taken.arguments["url"], "http://127.0.0.1:1/{{n}}?q={{page}}");
        assert_eq!(taken.arguments["text"], "pages of {{page}}");
        assert_eq!(taken.expect.path.unwrap(), "/wiki/{{page}}");
    }

    proptest! {
        #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(8931), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_value_stays_text_in_an_address_and_a_script(value in r#"[a-c "'`$\\&#/\n{}é😀]{1,12}"#) {
            let with = json!({ "url": "http://a.test/?q={{v}}", "function": "\"{{v}}\"", "text": "{{v}}" });
            let filled = values(&[("v", &value)]).fill_in(&step(json!({ "tool": "any", "with": with }))).arguments;
            let url = url::Url::parse(filled["url"].as_str().unwrap()).unwrap();
            prop_assert_eq!(url.query_pairs().next().unwrap().1, value.as_str());
            let script = filled["function"].as_str().unwrap();
            prop_assert_eq!(&serde_json::from_str::<String>(script).unwrap(), &value);
            prop_assert!(!script.contains(['\'', '`', '$']));
            prop_assert_eq!(&filled["text"], &value);
        }
    }
}
