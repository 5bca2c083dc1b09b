//! JSON Schemas plain enough for every model API: one type a field, and no references or unions.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

const KEPT: [&str; 7] = ["type", "description", "properties", "required", "items", "enum", "additionalProperties"];

/// A type's doc comment and schema.
pub fn of<T: JsonSchema>() -> (String, Value) {
    written_by(T::json_schema)
}

/// This is not generic, so that it is compiled once and not for each tool.
fn written_by(write: fn(&mut SchemaGenerator) -> Schema) -> (String, Value) {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = write(&mut settings.into_generator()).to_value();
    simplify(&mut schema);
    let description = schema.as_object_mut().and_then(|fields| fields.shift_remove("description"));
    (description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned(), schema)
}

fn simplify(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.retain(|keyword, _| KEPT.contains(&keyword.as_str()));
    for (keyword, value) in fields.iter_mut() {
        match (keyword.as_str(), value) {
            // An optional field is one that may be left out, and not one that may be null.
            ("type", value @ Value::Array(_)) => *value = value[0].take(),
            ("enum", Value::Array(choices)) => choices.retain(|choice| !choice.is_null()),
            ("description", Value::String(text)) => *text = text.replace('\n', " "),
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(simplify),
            ("items" | "additionalProperties", inner) => simplify(inner),
            _ => {}
        }
    }
    if fields.get("type").is_some_and(|kind| kind == "object") {
        fields.entry("properties").or_insert(json!({}));
    }
}
