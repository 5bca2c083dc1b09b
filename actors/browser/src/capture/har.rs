//! Writes requests as an HTTP Archive, version 1.2.

use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use url::Url;

use super::redaction::Redaction;
use crate::engine::BodyContent;
use crate::journal::{AnsweredBy, Request};
use crate::text::charset;

/// A request, with its bodies as far as they are known.
pub(crate) struct Exchange {
    pub request: Request,
    pub sent: Option<BodyContent>,
    pub received: Option<BodyContent>,
}

pub(crate) fn archive(exchanges: Vec<Exchange>, redaction: &Redaction) -> Value {
    let entries: Vec<_> = exchanges.into_iter().map(|exchange| entry(exchange, redaction)).collect();
    let creator = json!({ "name": "Troupe", "version": env!("CARGO_PKG_VERSION") });
    json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } })
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

fn entry(Exchange { request, sent, received }: Exchange, redaction: &Redaction) -> Value {
    let age = request.started.elapsed();
    let took = request.took.unwrap_or(age);
    let waited = request.waited.unwrap_or(took).min(took);
    let started = jiff::Timestamp::now().checked_sub(age).unwrap_or_default();
    let mut entry = json!({
        "startedDateTime": format!("{started:.3}"),
        "time": milliseconds(took),
        "request": request_part(&request, sent, redaction),
        "response": response_part(&request, received, redaction),
        "cache": {},
        "timings": { "send": 0, "wait": milliseconds(waited), "receive": milliseconds(took - waited) },
    });
    // The names with an underscore are those that Chrome's DevTools read.
    match request.answered_by {
        AnsweredBy::Network => {}
        AnsweredBy::Cache => entry["_fromCache"] = "disk".into(),
        AnsweredBy::ServiceWorker => entry["response"]["_fetchedViaServiceWorker"] = true.into(),
    }
    entry
}

fn request_part(request: &Request, body: Option<BodyContent>, redaction: &Redaction) -> Value {
    let url = redaction.address(&request.url);
    let parameters = Url::parse(&url).map(|url| url.query_pairs().map(|(name, value)| pair(&name, &value)).collect());
    let headers = redaction.headers(&request.request_headers);
    let cookies = values_of(&headers, "cookie").flat_map(|line| line.split(';')).filter_map(cookie);
    let mut part = json!({
        "method": request.method,
        "url": url,
        "httpVersion": request.protocol,
        "cookies": Value::from_iter(cookies),
        "headers": Value::from_iter(headers.iter().map(|(name, value)| pair(name, value))),
        "queryString": parameters.unwrap_or(json!([])),
        "headersSize": -1,
        "bodySize": if matches!(request.method.as_str(), "GET" | "HEAD") { 0 } else { -1 },
    });
    if let Some(body) = body {
        let mut data = content(with_text_parts_only(body, request), request.request_header("content-type"), redaction);
        part["bodySize"] = data.as_object_mut().and_then(|data| data.shift_remove("size")).into();
        part["postData"] = data;
    }
    part
}

/// A form with a binary file is read as text, which spoils the file. In base 64, its passwords could not be masked.
fn with_text_parts_only(body: BodyContent, request: &Request) -> BodyContent {
    let is_form = request.request_header("content-type").is_some_and(|kind| kind.starts_with("multipart/"));
    match body {
        BodyContent::Bytes(bytes) if is_form => BodyContent::Text(String::from_utf8_lossy(&bytes).into_owned()),
        other => other,
    }
}

fn response_part(request: &Request, body: Option<BodyContent>, redaction: &Redaction) -> Value {
    let headers = redaction.headers(&request.response_headers);
    let cookies = values_of(&headers, "set-cookie").filter_map(|line| cookie(line.split(';').next()?));
    let mime_type = request.response_header("content-type");
    let mut part = json!({
        "status": request.status.unwrap_or(0),
        "statusText": request.status_text,
        "httpVersion": request.protocol,
        "cookies": Value::from_iter(cookies),
        "headers": Value::from_iter(headers.iter().map(|(name, value)| pair(name, value))),
        "content": match body {
            Some(body) => content(body, mime_type, redaction),
            None => json!({ "size": 0, "mimeType": mime_type.unwrap_or("x-unknown") }),
        },
        "redirectURL": values_of(&headers, "location").next().unwrap_or_default(),
        "headersSize": -1,
        "bodySize": -1,
    });
    if let Some(size) = request.size {
        part["_transferSize"] = size.into();
    }
    if let Some(failure) = &request.failure {
        part["_error"] = failure.as_str().into();
    }
    part
}

fn content(body: BodyContent, mime_type: Option<&str>, redaction: &Redaction) -> Value {
    let kind = mime_type.unwrap_or("x-unknown");
    let (size, text) = match body {
        BodyContent::Text(text) => (text.len(), text),
        BodyContent::Bytes(bytes) => match charset::decode_if_text(&bytes, mime_type) {
            Some(text) => (bytes.len(), text),
            None => {
                let text = BASE64_STANDARD.encode(&bytes);
                return json!({ "size": bytes.len(), "mimeType": kind, "text": text, "encoding": "base64" });
            }
        },
    };
    json!({ "size": size, "mimeType": kind, "text": redaction.body(text, kind) })
}

fn values_of<'h>(headers: &'h [(String, String)], wanted: &'h str) -> impl Iterator<Item = &'h str> {
    headers.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
}

fn pair(name: &str, value: &str) -> Value {
    json!({ "name": name, "value": value })
}

fn cookie(text: &str) -> Option<Value> {
    let (name, value) = text.trim().split_once('=')?;
    Some(pair(name, value))
}
