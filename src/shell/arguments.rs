//! Turns a tool's schema into a command's arguments, and what was typed into the tool's JSON.
//!
//! Every argument is a flag. The required ones and the target may also be given by position. Values go on as strings,
//! which the server coerces to their types as it does for any client.

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};

use super::commands::name_of;
use crate::config::normalize_key;
use crate::tools::Signature;

/// The id of the arguments that were given by position.
const POSITIONS: &str = "ARGUMENTS";

/// Examples for the commands that need more than a target. Any other gets one made from its arguments.
const EXAMPLES: &[&str] = &[
    "navigate localhost:3000",
    "snapshot e40 --interactive",
    "click 'text=Sign in' --double-click",
    "type e3 'lima' --submit",
    "type e7 'Best wishes' --mode append",
    "press-key Control+Enter",
    r#"fill-form '[{"target": "e2", "value": "ann"}, {"target": "e3", "value": "true"}]'"#,
    "select-option e5 Peru Chile",
    "handle-dialog yes --prompt-text 'lima'",
    "file-upload e8 --paths photo.png --paths notes.txt",
    "drop e8 --paths photo.png",
    "find 'Order total'",
    "read --query refunds",
    "wait-for 'Export is ready'",
    "scroll --direction bottom",
    "extract --next 'text=Next' --filename orders.csv",
    r#"execute-bulk '[{"tool": "click", "args": {"target": "e4"}}, {"tool": "press_key", "args": {"key": "Escape"}}]'"#,
    "take-screenshot --full-page --filename page.png",
    "evaluate '() => document.title' --json",
    r#"run-code "await page.getByText('Next').click(); return page.url()""#,
    "run-code --filename steps.js",
    r#"flow save --filename login.yaml --values '{"user": "ann"}'"#,
    "tabs new --url example.com",
    "resize 390 844",
    "emulate-media --color-scheme dark",
    "session save --profile work",
    "route '**/api/orders' --status 500",
];

struct Parameter<'s> {
    name: &'s str,
    schema: &'s Value,
    is_required: bool,
}

impl Parameter<'_> {
    fn flag(&self) -> String {
        normalize_key(self.name)
    }

    fn placeholder(&self) -> String {
        self.flag().to_uppercase().replace('-', "_")
    }

    fn is_list(&self) -> bool {
        self.schema["type"] == "array"
    }

    fn choices(&self) -> Vec<&str> {
        self.schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// As in `<TEXT>`, `[TARGET]` or `<VALUES>...`.
    fn usage(&self) -> String {
        let word =
            if self.is_required { format!("<{}>", self.placeholder()) } else { format!("[{}]", self.placeholder()) };
        if self.is_list() { word + "..." } else { word }
    }

    fn help(&self) -> String {
        let mut sentences = Vec::from_iter(self.schema["description"].as_str().map(String::from));
        if !self.choices().is_empty() {
            sentences.push(format!("One of {}.", self.choices().join(", ")));
        }
        let object = if self.is_list() { &self.schema["items"] } else { self.schema };
        if let Some(fields) = object["properties"].as_object() {
            let names: Vec<_> = fields.keys().map(String::as_str).collect();
            sentences.push(if names.is_empty() { "JSON.".into() } else { format!("JSON with {}.", names.join(", ")) });
        }
        if self.is_list() {
            sentences.push("May be repeated.".into());
        }
        sentences.join(" ")
    }

    fn as_flag(&self) -> Arg {
        let flag = Arg::new(self.name.to_owned()).long(self.flag()).value_name(self.placeholder()).help(self.help());
        // Replies name an argument as the schema does.
        let flag = if self.flag() == self.name { flag } else { flag.alias(self.name.to_owned()) };
        if self.schema["type"] == "boolean" {
            return flag.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true");
        }
        let action = if self.is_list() { ArgAction::Append } else { ArgAction::Set };
        flag.action(action).allow_hyphen_values(true)
    }

    fn sample(&self) -> &str {
        match self.choices().first() {
            Some(choice) => choice,
            None if self.name.to_lowercase().ends_with("target") => "e12",
            None if self.schema["type"] == "number" || self.schema["type"] == "integer" => "1",
            None => self.name,
        }
    }
}

fn parameters(signature: &Signature) -> impl Iterator<Item = Parameter<'_>> {
    let required = signature.schema["required"].as_array();
    let properties = signature.schema["properties"].as_object().into_iter().flatten();
    properties.map(move |(name, schema)| Parameter {
        name,
        schema,
        is_required: required.is_some_and(|names| names.iter().any(|required| required == name)),
    })
}

/// The required arguments and the target or, for a tool with neither, a first argument that is plain text.
fn by_position(signature: &Signature) -> Vec<Parameter<'_>> {
    let usual: Vec<_> = parameters(signature).filter(|each| each.is_required || each.name == "target").collect();
    if !usual.is_empty() {
        return usual;
    }
    let is_text = |first: &Parameter| first.schema["type"] == "string" && first.name != "cursor";
    parameters(signature).take(1).filter(is_text).collect()
}

pub fn command(signature: &Signature) -> Command {
    let name = name_of(signature.name);
    let positions = by_position(signature);
    let usage: String = positions.iter().map(|each| format!(" {}", each.usage())).collect();
    let mut examples: Vec<_> =
        EXAMPLES.iter().filter(|example| example.split(' ').next() == Some(&name)).map(|&each| each.into()).collect();
    if examples.is_empty() {
        let samples = positions.iter().filter(|each| each.is_required).map(|each| format!(" {}", each.sample()));
        examples.push(name.clone() + &samples.collect::<String>());
    }
    let examples: String = examples.iter().map(|example: &String| format!("\n  troupe {example}")).collect();
    Command::new(&name)
        .about(&signature.description)
        .override_usage(format!("troupe {name}{usage} [OPTIONS]"))
        .after_help(format!(
            "Example:{examples}\n\nThe flags of `troupe --help` apply to the command that starts a session."
        ))
        .arg(Arg::new(POSITIONS).action(ArgAction::Append).allow_negative_numbers(true).hide(true))
        .args(parameters(signature).map(|parameter| parameter.as_flag()))
}

/// Returns the tool's arguments. The error names the one that is missing, or the word that is too many.
pub fn collect(signature: &Signature, matches: &ArgMatches) -> Result<Value, String> {
    let texts = |id: &str| -> Vec<String> { matches.get_many(id).into_iter().flatten().cloned().collect() };
    let mut arguments = Map::new();
    for parameter in parameters(signature).filter(|parameter| matches.contains_id(parameter.name)) {
        arguments.insert(parameter.name.into(), one_or_list(texts(parameter.name)));
    }

    let mut words = texts(POSITIONS);
    let mut unfilled = by_position(signature);
    unfilled.retain(|parameter| !arguments.contains_key(parameter.name));
    // An optional argument is passed over if the required ones need all the words. A ref is always meant as a target.
    let required_count = unfilled.iter().filter(|parameter| parameter.is_required).count();
    if words.len() <= required_count && !words.first().is_some_and(|word| is_ref(word)) {
        unfilled.retain(|parameter| parameter.is_required);
    }
    for parameter in unfilled {
        if !words.is_empty() {
            let count = if parameter.is_list() { words.len() } else { 1 };
            arguments.insert(parameter.name.into(), one_or_list(words.drain(..count).collect()));
        } else if parameter.is_required {
            return Err(format!("the argument {} is missing", parameter.usage()));
        }
    }
    if let Some(surplus) = words.first() {
        return Err(format!("the argument {surplus:?} is one too many. Put quotes around a text that has spaces"));
    }
    Ok(arguments.into())
}

/// One value stays a string, which may itself be a list in JSON.
fn one_or_list(mut values: Vec<String>) -> Value {
    if values.len() == 1 { values.remove(0).into() } else { values.into() }
}

pub fn is_ref(word: &str) -> bool {
    word.strip_prefix('e').is_some_and(|number| number.parse::<u64>().is_ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(tool: &str, words: &[&str]) -> Result<Value, String> {
        let signature = Signature::of(tool).unwrap();
        let matches = command(&signature).no_binary_name(true).try_get_matches_from(words).unwrap();
        collect(&signature, &matches)
    }

    #[test]
    fn words_fill_the_required_arguments_and_then_the_target() {
        let typed = |words| parse("browser_type", words);
        assert_eq!(typed(&["e3", "--submit", "-5"]), Ok(json!({ "submit": "true", "target": "e3", "text": "-5" })));
        assert_eq!(typed(&["lima"]), Ok(json!({ "text": "lima" })));
        assert_eq!(typed(&["--text", "--x", "#name"]), Ok(json!({ "text": "--x", "target": "#name" })));
        assert_eq!(typed(&["e3"]), Err("the argument <TEXT> is missing".into()));
        assert!(typed(&["e3", "two", "words"]).unwrap_err().contains(r#""words" is one too many"#));
        assert_eq!(
            parse("browser_select_option", &["e1", "a", "b"]),
            Ok(json!({ "target": "e1", "values": ["a", "b"] }))
        );
    }

    #[test]
    fn every_tool_is_a_valid_command_and_every_example_has_a_tool() {
        for name in Signature::names() {
            super::super::commands::Kind::named(name).unwrap().command().debug_assert();
        }
        for example in EXAMPLES {
            assert!(Signature::names().any(|tool| example.starts_with(&(name_of(tool) + " "))), "{example}");
        }
    }
}
