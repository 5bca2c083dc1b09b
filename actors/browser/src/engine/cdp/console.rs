//! Reads Chromium's console, exception and log events as text.

use serde::{Deserialize, Serialize};

use crate::engine::rpc::Event;
use crate::error::Result;
use crate::journal::ConsoleMessage;
use crate::model::CodePlace;

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RemoteObject {
    pub r#type: String,
    subtype: String,
    pub value: Option<serde_json::Value>,
    pub description: Option<String>,
    pub object_id: Option<String>,
    pub preview: Option<Preview>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Preview {
    pub r#type: String,
    pub subtype: String,
    pub description: String,
    pub overflow: bool,
    pub properties: Vec<Property>,
    /// What a map or a set holds.
    pub entries: Vec<CollectionEntry>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Property {
    pub name: String,
    pub r#type: String,
    pub subtype: String,
    pub value: Option<String>,
}

#[derive(Deserialize, Serialize)]
pub struct CollectionEntry {
    pub key: Option<Preview>,
    pub value: Preview,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFrame {
    url: String,
    /// What is in no script has the line and column -1.
    line_number: i64,
    column_number: i64,
}

impl CallFrame {
    pub fn place(&self) -> Option<CodePlace> {
        let line = self.line_number.try_into().ok().filter(|_| !self.url.is_empty())?;
        Some(CodePlace { url: self.url.clone(), line, column: self.column_number.try_into().ok()? })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    url: Option<String>,
    line_number: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exception {
    text: String,
    stack_trace: Option<StackTrace>,
    exception: Option<RemoteObject>,
    #[serde(flatten)]
    location: Location,
}

impl RemoteObject {
    /// Returns the value as the console would show it.
    pub fn text(&self) -> String {
        match &self.value {
            Some(serde_json::Value::String(text)) => return text.clone(),
            Some(value) => return value.to_string(),
            None => {}
        }
        match (self.subtype.as_str(), &self.preview) {
            ("null", _) => "null".into(),
            ("array", Some(preview)) => format!("[{}]", preview.list(|_, value| value.to_owned())),
            ("", Some(preview)) => format!("{{{}}}", preview.list(|name, value| format!("{name}: {value}"))),
            _ => self.description.clone().unwrap_or_else(|| self.r#type.clone()),
        }
    }
}

impl Preview {
    /// Joins the properties with commas. `show` makes the text of each from its name and value.
    fn list(&self, show: impl Fn(&str, &str) -> String) -> String {
        let mut entries = Vec::new();
        for property in &self.properties {
            entries.push(show(&property.name, property.value.as_deref().unwrap_or_default()));
        }
        if self.overflow {
            entries.push("…".into());
        }
        entries.join(", ")
    }
}

impl Exception {
    pub fn text(&self) -> String {
        self.exception.as_ref().map_or_else(|| self.text.clone(), RemoteObject::text)
    }
}

impl Location {
    fn text(&self) -> Option<String> {
        let url = self.url.as_ref().filter(|url| !url.is_empty())?;
        match self.line_number {
            // CDP counts lines from zero.
            Some(line) => Some(format!("{url}:{}", line + 1)),
            None => Some(url.clone()),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConsoleApiCalled {
    r#type: String,
    args: Vec<RemoteObject>,
    stack_trace: Option<StackTrace>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StackTrace {
    call_frames: Vec<CallFrame>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExceptionThrown {
    exception_details: Exception,
}

#[derive(Deserialize)]
struct EntryAdded {
    entry: LogEntry,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LogEntry {
    stack_trace: Option<StackTrace>,
    source: String,
    level: String,
    text: String,
    #[serde(flatten)]
    location: Location,
}

/// Returns the message that an event carries, if it carries one that is worth showing.
pub fn message(event: &Event) -> Result<Option<ConsoleMessage>> {
    Ok(match event.method {
        "Runtime.consoleAPICalled" => Some(from_console_call(event.params()?)),
        "Runtime.exceptionThrown" => Some(from_exception(event.params()?)),
        "Log.entryAdded" => from_log_entry(event.params()?),
        _ => None,
    })
}

fn from_console_call(call: ConsoleApiCalled) -> ConsoleMessage {
    let text = ConsoleMessage::format(call.args.iter().map(RemoteObject::text));
    let caller = call.stack_trace.as_ref().and_then(|stack| stack.call_frames.first()?.place());
    let source = caller.map(|caller| format!("{}:{}", caller.url, caller.line + 1));
    let is_problem = matches!(call.r#type.as_str(), "error" | "warning" | "assert");
    let stack = stack_of(&text, call.stack_trace.filter(|_| is_problem));
    ConsoleMessage { kind: call.r#type, text, source, stack, arguments: kept_for_later(&call.args) }
}

fn from_exception(thrown: ExceptionThrown) -> ConsoleMessage {
    let exception = thrown.exception_details;
    let text = exception.text();
    let thrown = exception.exception.as_slice();
    let stack = stack_of(&text, exception.stack_trace);
    let source = exception.location.text();
    ConsoleMessage { kind: "exception".into(), text, source, stack, arguments: kept_for_later(thrown) }
}

/// Where an error was made says more than where it was logged, or thrown again.
fn stack_of(text: &str, of_call: Option<StackTrace>) -> Vec<CodePlace> {
    let of_error = ConsoleMessage::stack_in(text);
    if !of_error.is_empty() {
        return of_error;
    }
    of_call.iter().flat_map(|stack| &stack.call_frames).filter_map(CallFrame::place).collect()
}

/// Arguments with an object among them are kept, in case a client comes to ask what it holds.
fn kept_for_later(arguments: &[RemoteObject]) -> Option<String> {
    let has_object = arguments.iter().any(|argument| argument.preview.is_some());
    if has_object { serde_json::to_string(arguments).ok() } else { None }
}

fn from_log_entry(EntryAdded { entry }: EntryAdded) -> Option<ConsoleMessage> {
    // Workers report for themselves, and a failed request is reported as a request.
    if entry.source == "worker" || entry.text.starts_with("Failed to load resource") {
        return None;
    }
    // A frame that may run no script refuses the probe too, which is no error of the page.
    if entry.text.starts_with("Blocked script execution") {
        return None;
    }
    let kind = if entry.level == "verbose" { "debug".into() } else { entry.level };
    let stack = stack_of(&entry.text, entry.stack_trace);
    Some(ConsoleMessage { kind, source: entry.location.text(), text: entry.text, stack, arguments: None })
}
