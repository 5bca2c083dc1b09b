//! Finds an element's listeners, and the scripts that they are in.

use chromiumoxide::cdp::browser_protocol::dom::DescribeNodeParams;
use serde::Deserialize;
use serde_json::{Value, json};

use super::console::RemoteObject;
use super::evaluate;
use super::host::Host;
use super::objects::Properties;
use super::session::Session;
use crate::engine::EventListener;
use crate::error::{Error, Result};
use crate::model::{CodePlace, Frame};
use crate::sync::{OnDrop, lock};

/// The objects that are looked at here are all in this group, and are released together.
const GROUP: &str = "troupe-listeners";
const MOST_OBJECTS_SEARCHED: usize = 8;
const MOST_HANDLERS: usize = 12;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Script {
    script_id: String,
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Handler {
    #[serde(default, rename = "type")]
    event: String,
    script_id: String,
    line_number: u32,
    column_number: u32,
}

/// Turns the debugger on, which lists the session's scripts. It goes off again when the guard is dropped.
async fn scripts_of(host: &Host, session: &Session) -> Result<(Vec<Script>, impl Send + use<>)> {
    let mut parsed = lock(&host.targets).taps.open(session, "Debugger.scriptParsed");
    let owner = session.clone();
    let guard = OnDrop(move || owner.post_raw("Debugger.disable", json!({})));
    let enabled = session.execute_raw("Debugger.enable", json!({}));
    // A `debugger` statement must not stop the page meanwhile.
    session.post_raw("Debugger.setSkipAllPauses", json!({ "skip": true }));
    enabled.await?;
    Ok((parsed.arrived(), guard))
}

pub async fn script_source(host: &Host, session: &Session, name: &str) -> Result<Option<String>> {
    let (scripts, _guard) = scripts_of(host, session).await?;
    let named = scripts.iter().filter(|script| script.url == name);
    let Some(newest) = named.max_by_key(|script| script.script_id.parse::<u64>().ok()) else { return Ok(None) };
    let reply: Value = session.query_raw("Debugger.getScriptSource", json!({ "scriptId": newest.script_id })).await?;
    Ok(reply["scriptSource"].as_str().map(str::to_owned))
}

pub async fn of_elements(host: &Host, frame: &Frame, elements: &[String]) -> Result<Vec<Vec<EventListener>>> {
    let session = lock(&host.targets).target_of(&frame.id).ok_or(Error::DocumentGone)?.session.clone();
    let _release = OnDrop(|| session.post_raw("Runtime.releaseObjectGroup", json!({ "objectGroup": GROUP })));
    let mut found = Vec::new();
    for element in elements {
        let object = in_page_world(host, frame, &session, element).await?;
        let mut handlers = kept_handlers(&session, &object).await?;
        handlers.extend(registered_handlers(&session, &object).await?);
        found.push(handlers);
    }

    let mut scripts = Vec::new();
    if found.iter().any(|handlers| !handlers.is_empty()) {
        (scripts, _) = scripts_of(host, &session).await?;
    }
    let locate = |handler: Handler| {
        let script = scripts.iter().find(|script| script.script_id == handler.script_id);
        let url = script.map(|script| script.url.clone()).unwrap_or_default();
        let place = CodePlace { url, line: handler.line_number, column: handler.column_number };
        EventListener { event: handler.event, place }
    };
    Ok(found.into_iter().map(|handlers| handlers.into_iter().map(&locate).collect()).collect())
}

/// Each world sees only its own listeners, so this finds the element as the page's scripts have it.
async fn in_page_world(host: &Host, frame: &Frame, session: &Session, element: &str) -> Result<RemoteObject> {
    #[derive(Deserialize)]
    struct Resolved {
        object: RemoteObject,
    }
    let describe = |object_id| DescribeNodeParams { object_id, ..Default::default() };
    let described: Value = evaluate::with_element(host, frame, element, describe).await?;
    let node = json!({ "backendNodeId": described["node"]["backendNodeId"], "objectGroup": GROUP });
    let resolved: Resolved = session.query_raw("DOM.resolveNode", node).await?;
    Ok(resolved.object)
}

async fn registered_handlers(session: &Session, element: &RemoteObject) -> Result<Vec<Handler>> {
    #[derive(Deserialize)]
    struct Registered {
        listeners: Vec<Handler>,
    }
    let params = json!({ "objectId": element.object_id });
    let registered: Registered = session.query_raw("DOMDebugger.getEventListeners", params).await?;
    Ok(registered.listeners)
}

/// A framework that listens at the root keeps each element's handlers in an object on that element, under names such
/// as `onClick`.
async fn kept_handlers(session: &Session, element: &RemoteObject) -> Result<Vec<Handler>> {
    let is_handler_name = |name: &str| name.strip_prefix("on").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    let values = properties_of(session, element).await?.own.into_iter().filter_map(|property| property.value);
    let holders: Vec<_> = values.filter(|value| value.description.as_deref() == Some("Object")).collect();
    let mut handlers = Vec::new();
    for holder in holders.iter().take(MOST_OBJECTS_SEARCHED) {
        for property in properties_of(session, holder).await?.own {
            let Some(function) = property.value.filter(|value| value.r#type == "function") else { continue };
            if is_handler_name(&property.name)
                && handlers.len() < MOST_HANDLERS
                && let Some(handler) = location_of(session, &function).await
            {
                handlers.push(Handler { event: property.name, ..handler });
            }
        }
    }
    Ok(handlers)
}

/// A bound function is where the function that it binds is.
async fn location_of(session: &Session, function: &RemoteObject) -> Option<Handler> {
    let mut internals = properties_of(session, function).await.ok()?.internal_properties;
    if let Some(bound) = internals.iter().find(|internal| internal.name == "[[TargetFunction]]") {
        internals = properties_of(session, bound.value.as_ref()?).await.ok()?.internal_properties;
    }
    let location = internals.into_iter().find(|internal| internal.name == "[[FunctionLocation]]")?;
    serde_json::from_value(location.value?.value?).ok()
}

async fn properties_of(session: &Session, object: &RemoteObject) -> Result<Properties> {
    session.query_raw("Runtime.getProperties", json!({ "objectId": object.object_id, "ownProperties": true })).await
}
