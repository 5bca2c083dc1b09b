//! Writes out what a logged object holds, beyond the one level that comes with the console's event.
//!
//! Properties are read as the debugger reads them, so no getter of the page runs.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use super::console::{Preview, Property, RemoteObject};
use super::session::Session;
use crate::error::Result;
use crate::journal::ConsoleMessage;
use crate::json;

/// The last level that is read comes with a preview, which shows one more.
const DEEPEST_READ: usize = 3;
const MOST_READS: usize = 20;
const MOST_PROPERTIES: usize = 30;
/// Reading an array yields all of its items, so a longer one keeps to its preview.
const LONGEST_ARRAY_READ: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Properties {
    #[serde(rename = "result")]
    pub own: Vec<OwnProperty>,
    pub internal_properties: Vec<OwnProperty>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OwnProperty {
    pub name: String,
    /// A property with a getter has none.
    pub value: Option<RemoteObject>,
    pub enumerable: bool,
}

/// Writes a console call's arguments. The event does not say which of the tab's sessions has their objects.
pub async fn expand(sessions: Vec<Session>, arguments: &str) -> Result<String> {
    let arguments: Vec<RemoteObject> = json::decode(arguments)?;
    let mut reader = Reader { sessions, reads: 0 };
    let mut texts = Vec::new();
    for argument in &arguments {
        let text = if argument.preview.is_some() { reader.write(argument, 0).await } else { argument.text() };
        texts.push(text);
    }
    Ok(ConsoleMessage::format(texts.into_iter()))
}

struct Reader {
    sessions: Vec<Session>,
    reads: usize,
}

impl Reader {
    fn write<'a>(&'a mut self, object: &'a RemoteObject, depth: usize) -> BoxFuture<'a, String> {
        async move {
            let Some(preview) = &object.preview else { return plain_value(object) };
            let may_read = depth < DEEPEST_READ && self.reads < MOST_READS;
            if may_read
                && hides_more(preview)
                && let Some(properties) = self.read(object).await
            {
                return self.write_properties(preview, &properties, depth).await;
            }
            write_preview(preview)
        }
        .boxed()
    }

    async fn read(&mut self, object: &RemoteObject) -> Option<Vec<OwnProperty>> {
        self.reads += 1;
        let params = json!({ "objectId": object.object_id.as_ref()?, "ownProperties": true, "generatePreview": true });
        for session in &self.sessions {
            if let Ok(properties) = session.query_raw::<Properties>("Runtime.getProperties", params.clone()).await {
                return Some(properties.own);
            }
        }
        None
    }

    async fn write_properties(&mut self, preview: &Preview, properties: &[OwnProperty], depth: usize) -> String {
        let shown: Vec<_> = properties.iter().filter(|each| each.enumerable || each.name == "cause").collect();
        let mut entries = Vec::new();
        for property in shown.iter().take(MOST_PROPERTIES) {
            // The preview has the value from when it was logged, and the object may have changed since.
            let logged = preview.properties.iter().find(|logged| logged.name == property.name && is_whole(logged));
            let text = match (logged, &property.value) {
                (Some(logged), _) => write_property(logged),
                (None, Some(value)) => self.write(value, depth + 1).await,
                (None, None) => "(getter)".into(),
            };
            entries.push((property.name.clone(), text));
        }
        enclose(preview, entries, shown.len() > MOST_PROPERTIES)
    }
}

/// Whether a preview gives all that there is to say of the property.
fn is_whole(property: &Property) -> bool {
    let is_shortened = property.value.as_ref().is_some_and(|value| value.contains('…'));
    let is_object = property.r#type == "object" && property.subtype != "null";
    !is_shortened && !is_object
}

fn hides_more(preview: &Preview) -> bool {
    let can_be_read = match preview.subtype.as_str() {
        "" | "error" => true,
        "array" => array_length(&preview.description).is_some_and(|length| length <= LONGEST_ARRAY_READ),
        _ => false,
    };
    can_be_read && (preview.overflow || !shown_properties(preview).all(is_whole))
}

/// Reads the length in `Array(3)`.
fn array_length(description: &str) -> Option<usize> {
    description.strip_suffix(')')?.rsplit('(').next()?.parse().ok()
}

/// An error's description has its stack and its message already.
fn shown_properties(preview: &Preview) -> impl Iterator<Item = &Property> {
    let is_repeated = |name: &str| preview.subtype == "error" && matches!(name, "stack" | "message");
    preview.properties.iter().filter(move |property| !is_repeated(&property.name))
}

fn plain_value(object: &RemoteObject) -> String {
    match &object.value {
        Some(Value::String(text)) => format!("\"{text}\""),
        _ if object.r#type == "function" => "function".into(),
        _ => object.text(),
    }
}

fn write_property(property: &Property) -> String {
    let value = property.value.as_deref().unwrap_or_default();
    match property.r#type.as_str() {
        "string" => format!("\"{value}\""),
        "function" => "function".into(),
        "accessor" => "(getter)".into(),
        _ => ConsoleMessage::without_stack(value),
    }
}

fn write_preview(preview: &Preview) -> String {
    match (preview.r#type.as_str(), preview.subtype.as_str()) {
        ("string", _) => format!("\"{}\"", preview.description),
        ("object", "map" | "set") => write_collection(preview),
        ("object", "" | "array" | "typedarray" | "error" | "promise" | "proxy") => {
            let entries = shown_properties(preview).map(|property| (property.name.clone(), write_property(property)));
            enclose(preview, entries.collect(), preview.overflow)
        }
        _ => preview.description.clone(),
    }
}

fn write_collection(preview: &Preview) -> String {
    let mut entries = Vec::new();
    for entry in &preview.entries {
        let value = write_preview(&entry.value);
        entries.push(entry.key.as_ref().map_or(value.clone(), |key| format!("{} => {value}", write_preview(key))));
    }
    if preview.overflow {
        entries.push("…".into());
    }
    format!("{} {{{}}}", preview.description, entries.join(", "))
}

/// Puts an object's written properties into the form for its kind.
fn enclose(preview: &Preview, mut properties: Vec<(String, String)>, has_more: bool) -> String {
    let is_error = preview.subtype == "error";
    let is_array = preview.subtype.ends_with("array");
    let cause = properties.extract_if(.., |(name, _)| is_error && name == "cause").next();
    let write_entry = |(name, value): (String, String)| if is_array { value } else { format!("{name}: {value}") };
    let mut entries: Vec<String> = properties.into_iter().map(write_entry).collect();
    if has_more {
        entries.push("…".into());
    }
    let list = entries.join(", ");

    let name = ConsoleMessage::without_stack(&preview.description);
    let text = match name.as_str() {
        _ if is_array => format!("[{list}]"),
        _ if is_error && list.is_empty() => name,
        "Object" => format!("{{{list}}}"),
        _ => format!("{name} {{{list}}}"),
    };
    match cause {
        Some((_, cause)) => format!("{text}, caused by {cause}"),
        None => text,
    }
}
