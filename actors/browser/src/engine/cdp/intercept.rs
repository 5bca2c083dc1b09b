//! Decides the requests that Chromium has paused.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::cdp::browser_protocol::fetch;
use serde::Deserialize;
use serde_json::json;

use super::session::Session;
use super::targets::Target;
use super::tenant::Tenant;
use crate::engine::rpc::Event;
use crate::error::Result;
use crate::network::routes::Verdict;
use crate::sync::lock;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RequestPaused {
    request_id: fetch::RequestId,
    request: Request,
}

#[derive(Deserialize)]
struct Request {
    url: String,
    headers: BTreeMap<String, String>,
}

/// Answers the request from the tenant's routes, or lets it go on.
///
/// A session with no tenant is a hidden tab's. Its requests get a blank page, and never leave the browser.
pub fn answer(browser: &Session, tenant: Option<&Tenant>, event: &Event) -> Result<()> {
    let RequestPaused { request_id, request } = event.params()?;
    let session = browser.with_id(event.session.map(Into::into));
    let verdict = match tenant {
        Some(tenant) => lock(&tenant.overrides).judge(&request.url, request.headers.into_iter().collect()),
        None => Verdict::blank_page(),
    };
    match verdict {
        Verdict::Answer { status, headers, body } => session.post(fetch::FulfillRequestParams {
            response_headers: Some(header_entries(headers)),
            // Chromium refuses a status that it has no phrase for.
            response_phrase: Some("Mocked".into()),
            body: Some(BASE64_STANDARD.encode(body).into()),
            ..fetch::FulfillRequestParams::new(request_id, status)
        }),
        Verdict::Continue(headers) => session.post(fetch::ContinueRequestParams {
            headers: headers.map(header_entries),
            ..fetch::ContinueRequestParams::new(request_id)
        }),
    }
    Ok(())
}

/// Chromium reports the challenges of only those requests that it pauses. Without routes, documents are enough.
pub async fn hear_challenges(session: &Session, tenant: &Tenant) -> Result<()> {
    let has_routes = !lock(&tenant.overrides).routes.is_empty();
    let pattern = if has_routes { json!({}) } else { json!({ "resourceType": "Document" }) };
    session.execute_raw("Fetch.enable", json!({ "handleAuthRequests": true, "patterns": [pattern] })).await
}

/// Gives a server the credentials that were offered for it, if there are any.
pub fn answer_challenge(target: &Target, event: &Event) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct AuthRequired {
        request_id: fetch::RequestId,
        auth_challenge: Challenge,
    }
    /// If a proxy asks, the origin is the proxy's, for which nothing was offered.
    #[derive(Deserialize)]
    struct Challenge {
        origin: String,
    }
    let AuthRequired { request_id, auth_challenge: Challenge { origin } } = event.params()?;
    let credentials = target.tenant.journal.write(|state| state.tab_mut(&target.tab)?.use_credentials(&origin));
    let answer = match credentials {
        Some((username, password)) => {
            json!({ "response": "ProvideCredentials", "username": username, "password": password })
        }
        None => json!({ "response": "Default" }),
    };
    let params = json!({ "requestId": request_id, "authChallengeResponse": answer });
    target.session.post_raw("Fetch.continueWithAuth", params);
    Ok(())
}

fn header_entries(headers: Vec<(String, String)>) -> Vec<fetch::HeaderEntry> {
    headers.into_iter().map(|(name, value)| fetch::HeaderEntry::new(name, value)).collect()
}
