//! The things that a journal records: console messages and requests.

use std::time::Duration;

use tokio::time::Instant;

use crate::model::CodePlace;
use crate::text::clip;

/// A console message, an address or a header's value is clipped to this length.
pub(super) const LONGEST_ENTRY: usize = 10_000;

/// A console message with more bytes of arguments keeps only its text.
pub(super) const LONGEST_ARGUMENTS: usize = 30_000;

/// The headers of one request or response are kept up to this size in all.
const MOST_HEADER_BYTES: usize = 32 << 10;

/// Clips long values, and keeps the headers up to the first that does not fit.
pub(super) fn clipped_headers(headers: Vec<(String, String)>) -> Vec<(String, String)> {
    let mut size = 0;
    let mut kept = Vec::new();
    for (name, value) in headers {
        let value = clip(&value, LONGEST_ENTRY).into_owned();
        size += name.len() + value.len();
        if size > MOST_HEADER_BYTES {
            break;
        }
        kept.push((name, value));
    }
    kept
}

/// Console levels, the most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
    Info,
    Debug,
}

#[derive(Clone, Debug)]
pub struct ConsoleMessage {
    /// The console's method, or "exception".
    pub kind: String,
    pub text: String,
    pub source: Option<String>,
    /// The calls that led to the error in it, or to the logging of an error or a warning. The innermost is the first.
    pub stack: Vec<CodePlace>,
    /// What the engine needs to find out more about the objects in it.
    pub arguments: Option<String>,
}

impl ConsoleMessage {
    /// Joins a console call's arguments, filling in the `%s` and the like of the first.
    pub fn format(mut arguments: impl Iterator<Item = String>) -> String {
        let template = arguments.next().unwrap_or_default();
        let mut pieces = template.split('%');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let is_placeholder = piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']);
            if is_placeholder && let Some(argument) = arguments.next() {
                // The argument of `%c` is a style, which is not shown.
                if !piece.starts_with('c') {
                    text.push_str(&argument);
                }
                text.push_str(&piece[1..]);
            } else {
                text.push('%');
                text.push_str(piece);
            }
        }
        for argument in arguments {
            text.push(' ');
            text.push_str(&argument);
        }
        text
    }

    pub fn level(&self) -> Level {
        match self.kind.as_str() {
            "error" | "assert" | "exception" => Level::Error,
            "warning" => Level::Warning,
            "debug" | "trace" => Level::Debug,
            _ => Level::Info,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Document,
    /// Made by `fetch`, `XMLHttpRequest` or a beacon.
    Data,
    /// A script or style sheet, which can change what the page shows.
    Code,
    /// Images, fonts and the like.
    Other,
}

/// What answered a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnsweredBy {
    Network,
    Cache,
    ServiceWorker,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// What the engine needs to find it again.
    pub id: String,
    pub method: String,
    pub url: String,
    pub resource: Resource,
    pub started: Instant,
    /// How long it took until the response began, and until it ended.
    pub waited: Option<Duration>,
    pub took: Option<Duration>,
    pub status: Option<u16>,
    pub status_text: String,
    /// Such as `http/1.1` or `h2`.
    pub protocol: String,
    /// How many bytes came over the network, headers included.
    pub size: Option<u64>,
    pub answered_by: AnsweredBy,
    pub failure: Option<String>,
    pub request_headers: Vec<(String, String)>,
    pub response_headers: Vec<(String, String)>,
}

/// The start of a response.
pub struct ResponseHead {
    pub status: u16,
    pub status_text: String,
    pub protocol: String,
    pub headers: Vec<(String, String)>,
}

/// A `Cookie` or `Set-Cookie` header that the browser reports apart from its request, and in no fixed order with it.
///
/// Each step of a redirect has one of both, with an empty value if there was no such header.
#[derive(Debug)]
pub struct CookieHeader {
    /// The request's id.
    pub request: String,
    pub name: &'static str,
    /// Several values are on lines of their own.
    pub value: String,
}

impl Request {
    /// Whether a tab or a frame was sent a PDF by it, and could ask for that again.
    pub fn opens_pdf(&self) -> bool {
        let is_pdf = self.response_header("content-type").is_some_and(|kind| kind.starts_with("application/pdf"));
        is_pdf && self.resource == Resource::Document && self.method == "GET"
    }

    pub fn request_header(&self, name: &str) -> Option<&str> {
        header(&self.request_headers, name)
    }

    pub fn response_header(&self, name: &str) -> Option<&str> {
        header(&self.response_headers, name)
    }

    pub fn new(id: String, method: String, url: &str, resource: Resource, headers: Vec<(String, String)>) -> Self {
        Self {
            id,
            method: clip(&method, 100).into_owned(),
            url: clip(url, LONGEST_ENTRY).into_owned(),
            resource,
            started: Instant::now(),
            waited: None,
            took: None,
            status: None,
            status_text: String::new(),
            protocol: String::new(),
            size: None,
            answered_by: AnsweredBy::Network,
            failure: None,
            request_headers: clipped_headers(headers),
            response_headers: Vec::new(),
        }
    }
}

fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}
