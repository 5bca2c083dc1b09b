//! Decides the requests that Firefox has paused, and writes its network events into the journal.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::bytes::Bytes;
use super::events::Contexts;
use crate::journal::{AnsweredBy, Request, Resource, ResponseHead, State};
use crate::model::{Frame, FrameId};
use crate::network::routes::Verdict;

/// The fields that we use of all `network` events. Each event has only some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NetworkEvent {
    context: Option<FrameId>,
    /// Only a request for a document has one.
    navigation: Option<String>,
    is_blocked: bool,
    #[serde(default)]
    intercepts: Vec<String>,
    request: RequestData,
    response: Option<ResponseData>,
    #[serde(default)]
    error_text: String,
}

#[derive(Deserialize)]
struct RequestData {
    #[serde(rename = "request")]
    id: String,
    url: String,
    method: String,
    #[serde(default)]
    destination: String,
    headers: Vec<Header>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ResponseData {
    status: u16,
    #[serde(default)]
    status_text: String,
    #[serde(default)]
    protocol: String,
    #[serde(default)]
    from_cache: bool,
    bytes_received: Option<u64>,
    headers: Vec<Header>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Header {
    name: String,
    value: Bytes,
}

impl NetworkEvent {
    /// Returns the request's id in the journal. It ends with the navigation's id, by which a document finds the request
    /// that fetched it.
    fn journal_id(&self) -> String {
        format!("{} {}", self.request.id, self.navigation.as_deref().unwrap_or("-"))
    }
}

/// Returns Firefox's id of a request, given its id in the journal.
pub fn request_id(journal_id: &str) -> &str {
    journal_id.split(' ').next().unwrap_or_default()
}

impl Contexts {
    /// A challenge that has no credentials is cancelled, since Firefox's own prompt would hold the page up for ever.
    fn answer_challenge(&self, event: &NetworkEvent) {
        let frame = event.context.as_ref().and_then(|context| self.frame(context));
        let credentials = self.journal.write(|state| state.tab_mut(&frame?.tab)?.use_credentials(&event.request.url));
        let mut params = json!({ "request": event.request.id, "action": "cancel" });
        if let Some((username, password)) = credentials {
            params["action"] = "provideCredentials".into();
            params["credentials"] = json!({ "type": "password", "username": username, "password": password });
        }
        self.post("network.continueWithAuth", params);
    }

    pub fn handle_network_event(&mut self, name: &str, mut event: NetworkEvent) {
        // Firefox reports the load of an embedded file as a navigation of the document that holds it.
        if matches!(event.request.destination.as_str(), "object" | "embed") {
            event.navigation = None;
        }
        if event.is_blocked && name == "authRequired" {
            self.answer_challenge(&event);
        } else if event.is_blocked {
            self.answer_paused_request(&event);
        }

        let mut was_download = false;
        if matches!(name, "responseCompleted" | "fetchError")
            && let Some(navigation) = &event.navigation
        {
            was_download = self.download_navigations.remove(navigation);
        }

        let Some(frame) = event.context.as_ref().and_then(|context| self.frame(context)) else { return };
        self.journal.write(|state| match name {
            "beforeRequestSent" => request_sent(state, &frame, event),
            "responseStarted" => response_started(state, &frame, event),
            "responseCompleted" => response_completed(state, &frame, &event),
            "fetchError" => {
                // The last is how the load of an embedded PDF ends, since the viewer is off.
                let cancellations = ["ABORT", "CANCEL", "WONT_HANDLE_CONTENT"];
                let is_cancelled = cancellations.iter().any(|reason| event.error_text.contains(reason));
                state.end_request(&frame.tab, &event.journal_id(), Some((event.error_text.clone(), is_cancelled)));
                if frame.is_top() && !is_cancelled && !was_download {
                    commit_error_page(state, &frame, event);
                }
            }
            _ => {}
        });
    }

    /// Answers a request from the routes or lets it go on. A hidden tab's request gets a blank page.
    fn answer_paused_request(&self, event: &NetworkEvent) {
        let request = &event.request;
        let verdict = if self.is_paused_for_routes(&event.intercepts) {
            self.overrides.judge(&request.url, to_pairs(request.headers.clone()))
        } else {
            Verdict::blank_page()
        };
        match verdict {
            Verdict::Answer { status, headers, body } => {
                let response = json!({
                    "request": request.id,
                    "statusCode": status,
                    "headers": from_pairs(headers),
                    "body": Bytes::Base64(BASE64_STANDARD.encode(body)),
                });
                self.post("network.provideResponse", response);
            }
            Verdict::Continue(changed_headers) => {
                let mut params = json!({ "request": request.id });
                if let Some(headers) = changed_headers {
                    params["headers"] = json!(from_pairs(headers));
                }
                self.post("network.continueRequest", params);
            }
        }
    }

    fn is_paused_for_routes(&self, intercepts: &[String]) -> bool {
        match &self.route_intercept {
            Some(route_intercept) => intercepts.iter().all(|intercept| intercept == route_intercept),
            // The routes' intercept can pause a request before the reply that gives its id has been read.
            None => !self.overrides.routes.is_empty() || intercepts.is_empty(),
        }
    }

    /// Sends a command and ignores its reply.
    fn post(&self, method: &str, params: Value) {
        drop(self.rpc.send::<Value, _>(None, method, params));
    }
}

fn request_sent(state: &mut State, frame: &Frame, event: NetworkEvent) {
    let id = event.journal_id();
    let request = event.request;
    let resource = match request.destination.as_str() {
        _ if event.navigation.is_some() => Resource::Document,
        "" => Resource::Data,
        "script" | "style" => Resource::Code,
        _ => Resource::Other,
    };
    state
        .start_request(&frame.tab, Request::new(id, request.method, &request.url, resource, to_pairs(request.headers)));
}

fn response_started(state: &mut State, frame: &Frame, event: NetworkEvent) {
    let id = event.journal_id();
    let Some(response) = event.response else { return };
    if response.from_cache {
        state.note_answerer(&frame.tab, &id, AnsweredBy::Cache);
    }
    let ResponseData { status, status_text, protocol, headers, .. } = response;
    state.answer_request(&frame.tab, &id, ResponseHead { status, status_text, protocol, headers: to_pairs(headers) });

    let leaves_page_as_it_is = event.navigation.is_some() && matches!(status, 204 | 205);
    if leaves_page_as_it_is && let Some(tab) = state.tab_mut(&frame.tab) {
        tab.leaving.remove(&frame.id);
    }
}

fn response_completed(state: &mut State, frame: &Frame, event: &NetworkEvent) {
    let id = event.journal_id();
    if let Some(bytes) = event.response.as_ref().and_then(|response| response.bytes_received) {
        state.note_size(&frame.tab, &id, bytes);
    }
    state.end_request(&frame.tab, &id, None);
}

/// Records the error page that follows the failed request for a document, since that page has no reliable events.
fn commit_error_page(state: &mut State, frame: &Frame, event: NetworkEvent) {
    let Some(navigation) = event.navigation else { return };
    let Some(tab) = state.tab_mut(&frame.tab) else { return };
    tab.commit(event.request.url, &navigation);
    tab.failed_load = Some(navigation);
}

fn to_pairs(headers: Vec<Header>) -> Vec<(String, String)> {
    headers.into_iter().map(|header| (header.name, header.value.into_text())).collect()
}

fn from_pairs(headers: Vec<(String, String)>) -> Vec<Header> {
    headers.into_iter().map(|(name, value)| Header { name, value: Bytes::String(value) }).collect()
}
