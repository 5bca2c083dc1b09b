//! Writes Chromium's network events into the journal.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::failures::{self, CorsStatus};
use super::navigation::ABORTED;
use crate::engine::rpc::Event;
use crate::error::Result;
use crate::journal::{AnsweredBy, CookieHeader, JournalWriter, Request, Resource, ResponseHead, State};
use crate::model::TabId;

/// The fields that we use of all the events. Each event has only some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NetworkEvent {
    request_id: String,
    r#type: Option<String>,
    request: Option<SentRequest>,
    response: Option<Response>,
    redirect_response: Option<Response>,
    error_text: Option<String>,
    blocked_reason: Option<String>,
    cors_error_status: Option<CorsStatus>,
    encoded_data_length: Option<f64>,
    #[serde(default)]
    canceled: bool,
}

#[derive(Deserialize)]
struct SentRequest {
    url: String,
    #[serde(default)]
    method: String,
    headers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Response {
    #[serde(default)]
    status: u16,
    #[serde(default)]
    status_text: String,
    #[serde(default)]
    protocol: String,
    #[serde(default)]
    encoded_data_length: f64,
    headers: BTreeMap<String, String>,
    #[serde(default)]
    from_disk_cache: bool,
    #[serde(default)]
    from_service_worker: bool,
}

pub fn record(journal: &JournalWriter, tab: &TabId, event: &Event) -> Result<()> {
    let apply = match event.method {
        "Network.requestWillBeSent" => request_sent,
        "Network.requestServedFromCache" => served_from_cache,
        "Network.responseReceived" => response_received,
        "Network.loadingFinished" | "Network.loadingFailed" => loading_ended,
        _ => return Ok(()),
    };
    let params = event.params()?;
    journal.write(|state| apply(state, tab, params));
    Ok(())
}

/// Records the header of that name, from an event that gives the headers as they went over the wire.
pub fn record_cookies(journal: &JournalWriter, tab: &TabId, name: &'static str, event: &Event) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct OnTheWire {
        request_id: String,
        headers: BTreeMap<String, String>,
    }
    let OnTheWire { request_id, headers } = event.params()?;
    let found = headers.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let header = CookieHeader { request: request_id, name, value: found.map(|(_, value)| value).unwrap_or_default() };
    journal.write(|state| state.note_cookie_header(tab, header));
    Ok(())
}

/// A page asks for a shared worker's script, but the worker reports how that request ended. The event does not say
/// which tab asked, so it is offered to all of them.
pub fn record_for_shared_worker(journal: &JournalWriter, event: &Event) -> Result<()> {
    if !matches!(event.method, "Network.responseReceived" | "Network.loadingFinished" | "Network.loadingFailed") {
        return Ok(());
    }
    let tabs: Vec<TabId> = journal.read(|state| state.tabs.iter().map(|tab| tab.id.clone()).collect());
    for tab in &tabs {
        record(journal, tab, event)?;
    }
    Ok(())
}

fn request_sent(state: &mut State, tab: &TabId, event: NetworkEvent) {
    let id = event.request_id;
    // One event ends a redirected request and starts the next, which has the same id.
    if let Some(redirect) = event.redirect_response {
        state.note_size(tab, &id, redirect.encoded_data_length as u64);
        record_response(state, tab, &id, redirect);
        state.end_request(tab, &id, None);
    }
    let Some(request) = event.request else { return };
    let resource = match event.r#type.as_deref() {
        Some("Document") => Resource::Document,
        Some("Fetch" | "XHR" | "Ping" | "EventSource") => Resource::Data,
        Some("Script" | "Stylesheet") => Resource::Code,
        _ => Resource::Other,
    };
    let headers = request.headers.into_iter().collect();
    state.start_request(tab, Request::new(id, request.method, &request.url, resource, headers));
}

fn served_from_cache(state: &mut State, tab: &TabId, event: NetworkEvent) {
    state.note_answerer(tab, &event.request_id, AnsweredBy::Cache);
}

fn response_received(state: &mut State, tab: &TabId, event: NetworkEvent) {
    if let Some(response) = event.response {
        record_response(state, tab, &event.request_id, response);
    }
}

fn record_response(state: &mut State, tab: &TabId, id: &str, response: Response) {
    if response.from_service_worker {
        state.note_answerer(tab, id, AnsweredBy::ServiceWorker);
    } else if response.from_disk_cache {
        state.note_answerer(tab, id, AnsweredBy::Cache);
    }
    let Response { status, status_text, protocol, headers, .. } = response;
    let headers = headers.into_iter().collect();
    state.answer_request(tab, id, ResponseHead { status, status_text, protocol, headers });
}

fn loading_ended(state: &mut State, tab: &TabId, event: NetworkEvent) {
    let id = event.request_id;
    let is_cancelled = event.canceled || event.error_text.as_deref() == Some(ABORTED);
    let by_cors = event.cors_error_status.as_ref().map(failures::blocked_by_cors);
    let blocked = by_cors.or_else(|| failures::blocked(event.blocked_reason.as_ref()?));
    let failure = blocked.or(event.error_text).map(|reason| (reason, is_cancelled));
    if let Some(bytes) = event.encoded_data_length {
        state.note_size(tab, &id, bytes as u64);
    }
    state.end_request(tab, &id, failure);
    // No document follows an aborted navigation, such as one answered with 204. Its request has the loader's id.
    if is_cancelled && let Some(tab) = state.tab_mut(tab) {
        tab.leaving.retain(|_, departure| departure.id.as_ref() != Some(&id));
    }
}
