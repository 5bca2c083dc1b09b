//! One step of a flow: a tool, its arguments with descriptions in place of refs, and what is to follow.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use troupe_browser::{Description, clip, inert};

use super::Expectation;
use crate::reply::flows::target;

/// The arguments that name an element.
const TARGETS: [&str; 4] = ["target", "startTarget", "endTarget", "next"];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The tool's name, without `browser_`.
    pub tool: String,
    /// A target is a description. In a file that was written by hand, it may also be a selector.
    #[serde(rename = "with", default, skip_serializing_if = "Map::is_empty")]
    pub arguments: Map<String, Value>,
    /// The step is repeated until the page shows this text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    #[serde(default, skip_serializing_if = "Expectation::is_empty")]
    pub expect: Expectation,
}

impl Step {
    pub fn new(tool: &str, arguments: Map<String, Value>) -> Self {
        Self {
            tool: tool.trim_start_matches("browser_").into(),
            arguments,
            until: None,
            expect: Expectation::default(),
        }
    }

    pub fn navigate(url: &str) -> Self {
        Self::new("navigate", Map::from_iter([("url".into(), url.into())]))
    }

    /// The tool's full name, however a file spells it.
    pub fn tool_name(&self) -> String {
        format!("browser_{}", self.tool.trim().to_lowercase().replace('-', "_").trim_start_matches("browser_"))
    }

    /// The step on one line, as in `type textbox "User" "{{user}}"`.
    pub fn summary(&self) -> String {
        let mut arguments = self.arguments.clone();
        let mut words = vec![inert(&self.tool)];
        words.extend(targets_in(&mut arguments).into_iter().map(|each| target(each)));
        let main_argument = ["url", "text", "key", "values", "action"].into_iter().find_map(|name| arguments.get(name));
        words.extend(main_argument.map(|value| inert(&clip(&value.to_string(), 100))));
        let fields = arguments.get("fields").and_then(Value::as_array).into_iter().flatten();
        words.extend(fields.map(|field| inert(&clip(&field["value"].to_string(), 40))));
        words.join(" ")
    }

    /// Whether what it brings back belongs in the flow's reply.
    pub fn yields_data(&self) -> bool {
        matches!(
            self.tool_name().as_str(),
            "browser_extract" | "browser_evaluate" | "browser_read" | "browser_run_code"
        )
    }

    /// Whether the tool reads its effect back itself, or has none that would be the same another time.
    pub(super) fn needs_no_expectation(&self) -> bool {
        let submits = self.arguments.get("submit").is_some_and(|submit| submit == true);
        let tools =
            ["type", "fill_form", "select_option", "select_text", "hover", "scroll", "resize", "wait_for", "extract"];
        tools.contains(&self.tool.as_str()) && !submits
    }

    /// Settles what each description keeps, once the parameters have been taken out.
    pub(super) fn finish_targets(&mut self) {
        let is_click = self.tool == "click";
        let has_placeholder = |text: &Value| text.as_str().is_some_and(|text| text.contains("{{"));
        for fields in targets_in(&mut self.arguments).into_iter().filter_map(Value::as_object_mut) {
            // An item that shows a parameter's value is the one that the parameter chooses.
            if let Some(Value::Array(keys)) = fields.shift_remove("keys") {
                fields.extend(keys.into_iter().find(has_placeholder).map(|key| ("within".into(), key)));
            }
            if fields.get("name").is_some_and(has_placeholder) {
                fields.insert("exact".into(), true.into());
            }
            if !is_click {
                fields.shift_remove("wasOn");
            }
        }
    }

    /// The texts that go into password fields, or that sign in as a password does.
    pub(super) fn passwords_mut(&mut self) -> Vec<&mut Value> {
        let has_password_target =
            |fields: &Map<String, Value>| fields.get("target").is_some_and(|target| target["password"] == true);
        match self.tool.as_str() {
            "cookie_set" => return self.arguments.get_mut("value").into_iter().collect(),
            "handle_dialog" => return self.arguments.get_mut("password").into_iter().collect(),
            _ => {}
        }
        if has_password_target(&self.arguments) {
            return self.arguments.get_mut("text").into_iter().collect();
        }
        let fields = self.arguments.get_mut("fields").and_then(Value::as_array_mut).into_iter().flatten();
        let of_passwords = fields.filter_map(Value::as_object_mut).filter(|field| has_password_target(field));
        of_passwords.filter_map(|field| field.get_mut("value")).collect()
    }
}

/// Each argument that names an element, in order.
pub fn targets_in(arguments: &mut Map<String, Value>) -> Vec<&mut Value> {
    let mut targets = Vec::new();
    for (name, value) in arguments {
        if TARGETS.contains(&name.as_str()) {
            targets.push(value);
        } else if let ("fields", Value::Array(fields)) = (name.as_str(), value) {
            targets.extend(fields.iter_mut().filter_map(|field| field.get_mut("target")));
        }
    }
    targets
}

/// Reads the page's JSON of a description, and drops the fields that say nothing.
pub fn tidy_description(json: &str) -> Option<Value> {
    let given: Value = troupe_browser::decode_json(json).ok()?;
    serde_json::to_value(Description::deserialize(given).ok()?).ok()
}

/// An element's new description, with what the old one said of its item and its state.
pub fn repaired_target(old: &Value, new: Option<Value>) -> Value {
    let Some(Value::Object(mut fields)) = new else { return old.clone() };
    fields.retain(|name, _| name != "keys" && name != "wasOn");
    for name in ["within", "wasOn"] {
        fields.extend(old.get(name).map(|kept| (name.into(), kept.clone())));
    }
    fields.into()
}
