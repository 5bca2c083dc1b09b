//! Hides the parts of a call's arguments that may be a password, where no mask would find them.

use serde_json::Value;
use troupe_browser::actions::{ActionResult, Outcome};
use troupe_browser::{Chord, clip, mask_credentials};

use super::CallOutcome;
use crate::reply::Renderer;

const HIDDEN: &str = "••••••";
const LONGEST_STRING: usize = 4000;
const LONGEST_SHOWN: usize = 16 << 10;

/// These arguments say where or how to act, and are never typed into a field.
const NEVER_TYPED: [&str; 21] = [
    "action",
    "button",
    "cursor",
    "direction",
    "element",
    "endTarget",
    "filename",
    "format",
    "function",
    "index",
    "mode",
    "name",
    "reason",
    "ref",
    "selector",
    "startTarget",
    "target",
    "time",
    "timeout",
    "tool",
    "url",
];
/// These are hidden even in a call that succeeded. A session's id is a key to that session.
const ALWAYS_HIDDEN: [&str; 5] = ["headers", "password", "promptText", "session", "token"];

/// Whether the action, or a step of it, pressed a key of a password.
pub(super) fn has_secret_key(outcome: &Outcome) -> bool {
    match &outcome.result {
        Ok(ActionResult::Press(pressed)) => pressed.is_secret,
        Ok(ActionResult::Bulk(steps)) => steps.done.iter().any(|step| has_secret_key(&step.outcome)),
        _ => false,
    }
}

/// Hides each `key` argument that types a character.
pub(super) fn hide_keys(arguments: &mut Value) {
    let types_character = |key: &str| key.parse::<Chord>().is_ok_and(|chord| chord.character().is_some());
    match arguments {
        Value::Array(items) => items.iter_mut().for_each(hide_keys),
        Value::Object(fields) => {
            for (name, value) in fields {
                if name == "key" && value.as_str().is_some_and(types_character) {
                    *value = "•".into();
                }
                hide_keys(value);
            }
        }
        _ => {}
    }
}

/// The arguments as JSON for the console, with the passwords masked that are known so far.
///
/// A password that never reached its field is not known to be one. So of a call that did not succeed, every value that
/// could have been typed is hidden.
pub(super) fn for_timeline(arguments: &Value, outcome: CallOutcome, renderer: &Renderer) -> String {
    let shown = without_hidden("", arguments, outcome);
    renderer.data(&clip(&shown.to_string(), LONGEST_SHOWN).as_ref().into())
}

/// Copies the value of the argument with this name.
fn without_hidden(name: &str, value: &Value, outcome: CallOutcome) -> Value {
    let may_be_password = outcome != CallOutcome::Succeeded && !NEVER_TYPED.contains(&name);
    match value {
        _ if ALWAYS_HIDDEN.contains(&name) => HIDDEN.into(),
        Value::Array(items) => items.iter().map(|item| without_hidden(name, item, outcome)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.clone(), without_hidden(name, value, outcome))).collect()
        }
        Value::String(_) | Value::Number(_) if may_be_password => HIDDEN.into(),
        Value::String(text) => mask_credentials(&clip(text, LONGEST_STRING)).into(),
        _ => value.clone(),
    }
}
