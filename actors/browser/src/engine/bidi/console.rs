//! Reads Firefox's console messages and exceptions as text.

use serde::Deserialize;
use serde_json::Value;

use crate::journal::ConsoleMessage;
use crate::model::{CodePlace, FrameId};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    source: Source,
    /// The console's method. An exception has none.
    method: Option<String>,
    text: Option<String>,
    #[serde(default)]
    args: Vec<Value>,
    #[serde(default)]
    stack_trace: Value,
}

#[derive(Deserialize)]
struct Source {
    context: Option<FrameId>,
}

impl LogEntry {
    pub fn context(&self) -> Option<&FrameId> {
        self.source.context.as_ref()
    }

    pub fn into_message(self) -> ConsoleMessage {
        let kind = match self.method.as_deref() {
            None => "exception",
            Some("warn") => "warning",
            Some(method) => method,
        };
        let source = self.location();
        let stack =
            if matches!(kind, "exception" | "error" | "warning" | "assert") { self.stack() } else { Vec::new() };
        let text = if self.args.is_empty() {
            self.text.unwrap_or_default()
        } else {
            ConsoleMessage::format(self.args.iter().map(describe))
        };
        ConsoleMessage { kind: kind.into(), text, source, stack, arguments: None }
    }

    fn stack(&self) -> Vec<CodePlace> {
        let place_of = |call: &Value| {
            let url = call["url"].as_str().filter(|url| url::Url::parse(url).is_ok())?;
            let number = |name: &str| u32::try_from(call[name].as_u64()?).ok();
            Some(CodePlace { url: url.into(), line: number("lineNumber")?, column: number("columnNumber")? })
        };
        self.stack_trace["callFrames"].as_array().into_iter().flatten().filter_map(place_of).collect()
    }

    fn location(&self) -> Option<String> {
        let call = &self.stack_trace["callFrames"][0];
        let url = call["url"].as_str()?;
        // BiDi counts lines from zero.
        let line = call["lineNumber"].as_u64().unwrap_or_default() + 1;
        Some(format!("{url}:{line}"))
    }
}

/// Returns a remote value as the console would show it.
fn describe(remote: &Value) -> String {
    let kind = remote["type"].as_str().unwrap_or_default();
    match &remote["value"] {
        Value::String(text) => text.clone(),
        Value::Array(properties) if kind == "object" => {
            let properties: Vec<String> = properties.iter().map(describe_property).collect();
            format!("{{{}}}", properties.join(", "))
        }
        Value::Array(items) if kind != "map" => {
            let items: Vec<String> = items.iter().map(describe).collect();
            format!("[{}]", items.join(", "))
        }
        scalar @ (Value::Number(_) | Value::Bool(_)) => scalar.to_string(),
        _ => kind.into(),
    }
}

/// A property is a list of its name and its value.
fn describe_property(property: &Value) -> String {
    let name = property[0].as_str().unwrap_or_default();
    format!("{name}: {}", describe(&property[1]))
}
