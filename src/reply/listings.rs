//! Renders what lies behind a page: its requests, and its cookies and storage.

use std::fmt::Write;

use serde_json::json;
use troupe_browser::actions::{ListedCookie, PartContent, RequestDetails, RequestLog, RequestPart, RequestSummary};
use troupe_browser::{AnsweredBy, PageText, inert};

use super::Renderer;
use super::renderer::verbatim;

const LONGEST_LISTED_URL: usize = 300;

/// The lines, after a line about those that the history has lost.
pub(super) fn listing(lines: String, noun: &str, lost: usize) -> String {
    let mut text = String::new();
    if lost > 0 {
        let _ = writeln!(text, "{lost} earlier {noun} are no longer kept (--max-history).");
    }
    if lines.is_empty() { format!("{text}No {noun}.") } else { text + &lines }
}

/// `320 B`, `1.4 KB`, `2.0 MB`
fn byte_count(bytes: u64) -> String {
    match bytes {
        0..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} KB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

impl Renderer {
    pub(super) fn request_log(&self, log: &RequestLog) -> String {
        let mut lines = String::new();
        for (number, request) in &log.entries {
            let _ = writeln!(lines, "{number}. {}", self.request(request, LONGEST_LISTED_URL));
        }
        if log.static_left_out > 0 {
            let count = log.static_left_out;
            let _ = writeln!(lines, "Not listed: {count} for scripts, styles, images and other static files.");
        }
        listing(lines, "requests", log.lost)
    }

    /// `GET /api/cart 200, 12 ms, 1.4 KB`
    fn request(&self, request: &RequestSummary, longest_url: usize) -> String {
        let outcome = match (request.status, &request.failure) {
            (_, Some(failure)) => failure.clone(),
            (Some(status), None) => status.to_string(),
            (None, None) => "pending".into(),
        };
        let source = match request.answered_by {
            AnsweredBy::Network => "",
            AnsweredBy::Cache => " (from the cache)",
            AnsweredBy::ServiceWorker => " (from a service worker)",
        };
        let method = inert(&self.data(&request.method));
        let mut text = format!("{method} {} {outcome}{source}", self.address(&request.url, longest_url));
        if let Some(took) = request.took {
            let _ = write!(text, ", {} ms", took.as_millis());
        }
        if let Some(size) = request.size.filter(|&size| size > 0) {
            let _ = write!(text, ", {}", byte_count(size));
        }
        text
    }

    pub(super) fn request_details(&self, RequestDetails { summary, parts }: &RequestDetails) -> String {
        let Some(summary) = summary else {
            let text: String = parts.iter().map(|(_, content)| self.request_part(content)).collect();
            return if text.is_empty() { "(empty)".into() } else { text };
        };
        let mut text = format!("{}\n", self.request(summary, usize::MAX));
        for (part, content) in parts {
            let content = self.request_part(content);
            let _ = match part {
                RequestPart::RequestHeaders => write!(text, "\nRequest headers:\n{content}"),
                RequestPart::RequestBody => writeln!(text, "\nRequest body:\n{content}"),
                RequestPart::ResponseHeaders => write!(text, "\nResponse headers:\n{content}"),
                RequestPart::ResponseBody => write!(text, "\nResponse body:\n{content}"),
            };
        }
        text
    }

    fn request_part(&self, content: &PartContent) -> String {
        match content {
            PartContent::Headers(headers) => headers.iter().map(|(name, value)| self.header(name, value)).collect(),
            PartContent::Text(text) => verbatim(&self.data(text)),
            PartContent::Binary(file) => format!("({} bytes that are not text: {})", file.size, file.uri),
            PartContent::Missing => "(there is none, or the browser no longer has it)".into(),
        }
    }

    /// Basic authentication holds a password in base64, which no mask would find.
    fn header(&self, name: &PageText, value: &PageText) -> String {
        let name = inert(&self.data(name));
        let value = inert(&self.data(value));
        let is_password = name.to_lowercase().ends_with("authorization") && value.to_lowercase().starts_with("basic ");
        format!("{name}: {}\n", if is_password { "Basic ••••••" } else { &value })
    }

    pub(super) fn cookies(&self, cookies: &[ListedCookie]) -> String {
        if cookies.is_empty() {
            return "No such cookies.".into();
        }
        cookies.iter().map(|cookie| inert(&self.cookie(cookie)) + "\n").collect()
    }

    fn cookie(&self, cookie: &ListedCookie) -> String {
        let [pair, domain, path] = [&cookie.pair, &cookie.domain, &cookie.path].map(|text| self.data(text));
        let mut text = format!("{pair}; Domain={domain}; Path={path}");
        if let Some(expires) = cookie.expires {
            let _ = write!(text, "; Expires={expires}");
        }
        if cookie.http_only {
            text += "; HttpOnly";
        }
        if cookie.secure {
            text += "; Secure";
        }
        format!("{text}; SameSite={:?}", cookie.same_site)
    }

    pub(super) fn storage_items(&self, items: &[(PageText, PageText)]) -> String {
        if items.is_empty() {
            return "No such items.".into();
        }
        items.iter().map(|(key, value)| format!("{}: {}\n", json!(self.data(key)), json!(self.data(value)))).collect()
    }
}
