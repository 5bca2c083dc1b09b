//! Takes arguments as models and clients really send them, coercing each toward its declared type only.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Number, Value};
use troupe_browser::Outline;

use crate::config::MOST_VALUES;

/// Each pair is an alias, in the form that `normalize` gives, and the argument that it stands for.
const ALIASES: &[(&str, &str)] = &[
    ("ref", "target"),
    ("selector", "target"),
    ("startref", "startTarget"),
    ("endref", "endTarget"),
    ("includestatic", "static"),
    ("page", "pages"),
    ("value", "values"),
    ("value", "text"),
    ("script", "function"),
    ("expression", "function"),
    ("arguments", "args"),
    ("name", "profile"),
];
/// Only this optional argument can be empty. For any other, an empty string is a model's way to leave it out.
const MAY_BE_EMPTY: &str = "promptText";
/// The choice that a null stands for, where an enumeration has it.
const NULL_CHOICE: &str = "default";
/// A parsed argument has a size limit, because patterns and queries grow when parsed, and names stay in memory.
const LONGEST_PARSED: usize = 100_000;

/// A string argument that is parsed on arrival.
#[derive(Debug)]
pub struct Parsed<T>(pub T);

impl<'de, T: std::str::FromStr<Err: std::fmt::Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        if text.len() > LONGEST_PARSED {
            return Err(D::Error::custom(format!("it is over {} KB", LONGEST_PARSED / 1000)));
        }
        text.parse().map(Self).map_err(D::Error::custom)
    }
}

impl<T> JsonSchema for Parsed<T> {
    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

/// Returns the arguments in their declared types, and the names of those that the tool does not have.
pub fn coerce(arguments: Value, schema: &Value) -> Result<(Map<String, Value>, Vec<String>), String> {
    let mut coercer = Coercer::default();
    let arguments = if arguments.is_null() || arguments == "" { Map::new().into() } else { arguments };
    let coerced = coercer.coerce(arguments, schema);
    if coercer.parsed_values > MOST_VALUES {
        return Err(format!("they hold over {MOST_VALUES} JSON values"));
    }
    match coerced {
        Value::Object(arguments) => Ok((arguments, coercer.ignored)),
        _ => Err("they must be an object".into()),
    }
}

pub fn decode<T: DeserializeOwned>(arguments: Map<String, Value>) -> Result<T, String> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(reword)
}

/// Turns an error from serde's terms into those of a tool's caller.
fn reword(error: serde_path_to_error::Error<serde_json::Error>) -> String {
    let mut problem = error.inner().to_string();
    problem = problem.replace("missing field", "missing argument");
    problem = problem.replace("unknown variant", "unknown choice");
    for number_type in ["f64", "usize", "u64", "u32"] {
        problem = problem.replace(&format!("expected {number_type}"), "expected a number");
    }
    let is_top_level = error.path().iter().next().is_none();
    if is_top_level { format!("{problem:.400}") } else { format!("{}: {problem:.400}", error.path()) }
}

/// Removes case and separators, so that `full_page` matches `fullPage`.
fn normalize(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', ' '], "")
}

/// Coerces one call's arguments.
#[derive(Default)]
struct Coercer {
    /// The names that no schema has.
    ignored: Vec<String>,
    /// How many JSON values have arrived inside strings.
    parsed_values: usize,
}

impl Coercer {
    /// Converts a value to the schema's type. One that cannot be converted is kept, for `decode` to report.
    fn coerce(&mut self, value: Value, schema: &Value) -> Value {
        let declared_type = schema["type"].as_str().unwrap_or_default();
        match (declared_type, value) {
            ("string", Value::String(text)) => matching_choice(&text, schema).unwrap_or(text.into()),
            ("string", scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string().into(),
            ("number" | "integer", Value::String(text)) => match text.trim().parse().ok().and_then(Number::from_f64) {
                Some(number) => self.coerce(number.into(), schema),
                None => text.into(),
            },
            ("integer", Value::Number(number)) => match number.as_f64() {
                Some(float) if number.is_f64() && float.fract() == 0.0 => (float as i64).into(),
                _ => number.into(),
            },
            ("boolean", value @ (Value::String(_) | Value::Number(_))) => {
                match normalize(value.to_string().trim_matches('"')).as_str() {
                    "true" | "yes" | "1" => true.into(),
                    "false" | "no" | "0" => false.into(),
                    _ => value,
                }
            }
            ("array", value) => {
                let items = self.items_of(value);
                items.into_iter().map(|item| self.coerce(item, &schema["items"])).collect()
            }
            ("object", Value::String(text)) => match self.parse_json(&text) {
                Some(Value::Object(fields)) => self.coerce_fields(fields, schema).into(),
                _ => text.into(),
            },
            ("object", Value::Object(fields)) => self.coerce_fields(fields, schema).into(),
            (_, value) => value,
        }
    }

    /// Reads a value as a list. It may be an array, an array written in a string, or a single item.
    fn items_of(&mut self, value: Value) -> Vec<Value> {
        match value {
            Value::Array(items) => items,
            Value::String(text) => match self.parse_json(&text) {
                Some(Value::Array(items)) => items,
                _ => vec![text.into()],
            },
            single => vec![single],
        }
    }

    /// Gives each field its declared name and type, and drops those that are unknown or were meant to be left out.
    /// If a field arrives under both its own name and an alias, its own name wins.
    fn coerce_fields(&mut self, fields: Map<String, Value>, schema: &Value) -> Map<String, Value> {
        let properties = &schema["properties"];
        let additional = &schema["additionalProperties"];
        let mut coerced = Map::new();
        for (given, mut value) in fields {
            let declared = declared_name(&given, properties);
            let Some(name) = declared.or_else(|| aliased_name(&given, properties)) else {
                if !additional.is_null() {
                    coerced.insert(given, self.coerce(value, additional));
                } else if !value.is_null() {
                    self.ignored.push(given);
                }
                continue;
            };
            if value.is_null() && list_contains(&properties[name]["enum"], NULL_CHOICE) {
                value = NULL_CHOICE.into();
            }
            let may_be_empty = name == MAY_BE_EMPTY || list_contains(&schema["required"], name);
            let is_left_out = value.is_null() || (value == "" && !may_be_empty);
            let is_redundant_alias = declared.is_none() && coerced.contains_key(name);
            if !is_left_out && !is_redundant_alias {
                coerced.insert(name.into(), self.coerce(value, &properties[name]));
            }
        }
        coerced
    }

    /// Parses JSON that was sent as a string, while there are no more values in all than a message may hold.
    fn parse_json(&mut self, text: &str) -> Option<Value> {
        let text = text.trim();
        if !text.starts_with(['[', '{']) {
            return None;
        }
        self.parsed_values += Outline::of(text.as_bytes()).values;
        if self.parsed_values > MOST_VALUES {
            return None;
        }
        serde_json::from_str(text).ok()
    }
}

/// Finds the choice of an enumeration that the text names, whatever its case and separators.
fn matching_choice(text: &str, schema: &Value) -> Option<Value> {
    let choices = schema["enum"].as_array()?;
    let wanted = normalize(text);
    choices.iter().find(|choice| choice.as_str().is_some_and(|choice| normalize(choice) == wanted)).cloned()
}

/// Finds the property that has this name, whatever its case and separators.
fn declared_name<'s>(given: &str, properties: &'s Value) -> Option<&'s str> {
    let names = properties.as_object()?.keys();
    let wanted = normalize(given);
    names.map(String::as_str).find(|name| normalize(name) == wanted)
}

/// Finds the property for which this name is an alias.
fn aliased_name(given: &str, properties: &Value) -> Option<&'static str> {
    let wanted = normalize(given);
    let (_, name) = ALIASES.iter().find(|(alias, name)| *alias == wanted && properties.get(name).is_some())?;
    Some(name)
}

fn list_contains(list: &Value, wanted: &str) -> bool {
    list.as_array().is_some_and(|items| items.iter().any(|item| item == wanted))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_move_toward_their_declared_type_only() {
        let schema = json!({ "type": "object", "required": ["text"], "properties": {
            "text": { "type": "string" },
            "target": { "type": "string" },
            "index": { "type": "integer" },
            "fullPage": { "type": "boolean" },
            "values": { "type": "array", "items": { "type": "string" } },
            "button": { "type": "string", "enum": ["left", "right"] },
        }});
        for (given, meant) in [
            (json!({ "text": "00713", "index": "2" }), json!({ "text": "00713", "index": 2 })),
            (json!({ "text": 713, "index": 2.0 }), json!({ "text": "713", "index": 2 })),
            (json!({ "text": "", "target": "", "index": null }), json!({ "text": "" })),
            (json!({ "text": "[1]", "values": "[\"a\", 1]" }), json!({ "text": "[1]", "values": ["a", "1"] })),
            (json!({ "values": "Peru", "full_page": "False" }), json!({ "values": ["Peru"], "fullPage": false })),
            (json!(r#"{"ref": "e1", "button": "RIGHT"}"#), json!({ "target": "e1", "button": "right" })),
            (json!({ "target": "e2", "ref": "e1" }), json!({ "target": "e2" })),
        ] {
            assert_eq!(coerce(given, &schema).unwrap(), (meant.as_object().unwrap().clone(), vec![]));
        }
        assert_eq!(coerce(json!({ "colour": "red" }), &schema).unwrap().1, ["colour"]);
    }
}
