//! The console messages and network requests that the journal has kept.

use std::time::Duration;

use regex::Regex;

use super::check_result_size;
use crate::engine::{Body, BodyContent};
use crate::error::{Error, Result};
use crate::files::{NewFile, Placement, StoredFile, name_for_type};
use crate::journal::{AnsweredBy, ConsoleMessage, Incident, Level, Request, Resource, Tab};
use crate::model::Ability;
use crate::page::{ExplainedMessage, Page, explain};
use crate::pdf;
use crate::text::{LARGEST_RESULT, PageText, charset, clip, relative_url};

/// Of the messages that have objects or a stack, this many are explained, the newest first.
const MOST_EXPLAINED: usize = 200;
const MOST_PLACES: usize = 3;

#[derive(Clone, Debug)]
pub struct Console {
    pub span: Span,
    /// The least severe level to include.
    pub level: Level,
    /// Every tab's messages are forgotten afterwards.
    pub clear: bool,
}

/// How much of the history is meant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    Document,
    Tab,
    AllTabs,
}

#[derive(Debug, Default)]
pub struct ConsoleLog {
    pub entries: Vec<ConsoleEntry>,
    /// How many earlier messages are no longer kept.
    pub lost: usize,
}

#[derive(Debug)]
pub struct ConsoleEntry {
    /// The console's method, or "exception".
    pub kind: String,
    pub text: PageText,
    /// The script that an error or a warning came from.
    pub source: Option<PageText>,
    /// Only a list of one tab has this, and only where it says more than the text and the source do.
    pub explained: Option<ExplainedMessage>,
}

#[derive(Clone, Debug)]
pub struct Requests {
    /// Scripts, styles, images and fonts are listed too.
    pub with_static: bool,
    pub filter: Option<Regex>,
    /// The tab's earlier documents are included.
    pub all: bool,
}

#[derive(Debug, Default)]
pub struct RequestLog {
    /// Each request with its number.
    pub entries: Vec<(usize, RequestSummary)>,
    pub static_left_out: usize,
    pub lost: usize,
}

#[derive(Debug)]
pub struct RequestSummary {
    pub method: PageText,
    pub url: PageText,
    pub status: Option<u16>,
    pub failure: Option<String>,
    pub answered_by: AnsweredBy,
    pub took: Option<Duration>,
    /// How many bytes came over the network.
    pub size: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct ShowRequest {
    pub number: usize,
    pub part: Option<RequestPart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestPart {
    RequestHeaders,
    RequestBody,
    ResponseHeaders,
    ResponseBody,
}

#[derive(Debug)]
pub struct RequestDetails {
    /// There is no summary if one part was asked for.
    pub summary: Option<RequestSummary>,
    pub parts: Vec<(RequestPart, PartContent)>,
}

#[derive(Debug)]
pub enum PartContent {
    Headers(Vec<(PageText, PageText)>),
    Text(PageText),
    Binary(StoredFile),
    /// There was no body, or the browser no longer has it.
    Missing,
}

impl ConsoleLog {
    pub(super) fn size(&self) -> usize {
        self.entries.iter().map(|entry| entry.text.len()).sum()
    }
}

impl RequestLog {
    pub(super) fn size(&self) -> usize {
        self.entries.iter().map(|(_, request)| request.url.len()).sum()
    }
}

impl RequestDetails {
    pub(super) fn size(&self) -> usize {
        self.parts.iter().map(|(_, content)| if let PartContent::Text(text) = content { text.len() } else { 0 }).sum()
    }
}

pub(super) async fn console(page: &mut Page<'_>, Console { span, level, clear }: Console) -> Result<ConsoleLog> {
    page.engine().require(Ability::Console)?;
    let log = if span == Span::AllTabs {
        page.journal().read(|state| console_of(&state.tabs, span, level))
    } else {
        // The list itself tells of any errors.
        page.journal().take_incidents(|incident| matches!(incident, Incident::ConsoleError(_)));
        explained_console(page, span, level).await?
    };
    if clear {
        page.journal().clear_consoles();
    }
    Ok(log)
}

async fn explained_console(page: &mut Page<'_>, span: Span, level: Level) -> Result<ConsoleLog> {
    let read = |tab: &Tab| (console_of(std::slice::from_ref(tab), span, level), worth_explaining(tab, level));
    let (mut log, chosen) = page.read_tab(read).ok_or(Error::TabClosed)?;
    if chosen.is_empty() {
        return Ok(log);
    }
    let (browser, tab) = (page.browser.clone(), page.tab());
    let mut sources = page.sources_unless_busy().await;
    for (from_end, message) in chosen {
        if let Some(entry) = log.entries.iter_mut().nth_back(from_end) {
            entry.explained = Some(explain(&browser, &mut sources, &tab, &message, MOST_PLACES).await);
        }
    }
    Ok(log)
}

/// Returns the messages that have objects or a stack, each with its distance from the end of the list. Those of an
/// earlier document are left as they were logged, since its objects are gone and its scripts may have changed.
fn worth_explaining(tab: &Tab, level: Level) -> Vec<(usize, ConsoleMessage)> {
    let newest_first = tab.console.numbered(false).rev().map(|(_, message)| message);
    let listed = newest_first.filter(|message| message.level() <= level).enumerate();
    let telling = listed.filter(|(_, message)| message.arguments.is_some() || !message.stack.is_empty());
    telling.take(MOST_EXPLAINED).map(|(from_end, message)| (from_end, message.clone())).collect()
}

/// The newest messages, as far as they fit in a result.
fn console_of(tabs: &[Tab], span: Span, level: Level) -> ConsoleLog {
    let with_earlier_documents = span != Span::Document;
    let mut log = ConsoleLog::default();
    let mut size = 0;
    for tab in tabs.iter().rev() {
        log.lost += tab.console.lost(with_earlier_documents);
        let newest_first = tab.console.numbered(with_earlier_documents).rev().map(|(_, message)| message);
        for message in newest_first.filter(|message| message.level() <= level) {
            size += message.text.len();
            if size > LARGEST_RESULT {
                log.lost += 1;
            } else {
                log.entries.push(console_entry(message, tab));
            }
        }
    }
    log.entries.reverse();
    log
}

fn console_entry(message: &ConsoleMessage, tab: &Tab) -> ConsoleEntry {
    let source = message.source.as_ref().filter(|_| message.level() <= Level::Warning);
    let source = source.map(|source| relative_url(source, &tab.url));
    ConsoleEntry { kind: message.kind.clone(), text: message.text.as_str().into(), source, explained: None }
}

pub(super) async fn requests(
    page: &mut Page<'_>,
    Requests { with_static, filter, all }: Requests,
) -> Result<RequestLog> {
    page.engine().require(Ability::Network)?;
    let list = |tab: &Tab| {
        let mut log = RequestLog { lost: tab.requests.lost(all), ..RequestLog::default() };
        for (number, request) in tab.requests.numbered(all) {
            if filter.as_ref().is_some_and(|filter| !filter.is_match(&request.url)) {
                continue;
            }
            let has_failed = request.failure.is_some() || request.status.is_some_and(|status| status >= 400);
            if with_static || has_failed || matches!(request.resource, Resource::Document | Resource::Data) {
                log.entries.push((number, summary_of(request, relative_url(&request.url, &tab.url))));
            } else {
                log.static_left_out += 1;
            }
        }
        log
    };
    page.read_tab(list).ok_or(Error::TabClosed)
}

fn summary_of(request: &Request, url: PageText) -> RequestSummary {
    RequestSummary {
        method: request.method.as_str().into(),
        url,
        status: request.status,
        failure: request.failure.clone(),
        answered_by: request.answered_by,
        took: request.took,
        size: request.size.filter(|_| request.answered_by == AnsweredBy::Network),
    }
}

pub(super) async fn request(page: &mut Page<'_>, ShowRequest { number, part }: ShowRequest) -> Result<RequestDetails> {
    page.engine().require(Ability::Network)?;
    let find =
        |tab: &Tab| tab.requests.numbered(true).find(|(known, _)| *known == number).map(|(_, found)| found.clone());
    let request = page.read_tab(find).ok_or(Error::TabClosed)?.ok_or(Error::NoSuchRequest(number))?;

    let mut details = RequestDetails { summary: None, parts: Vec::new() };
    if part.is_none() {
        details.summary = Some(summary_of(&request, request.url.as_str().into()));
    }
    for part in part.map_or_else(|| usual_parts(&request), |part| vec![part]) {
        let content = match part {
            RequestPart::RequestHeaders => headers(&request.request_headers),
            RequestPart::ResponseHeaders => headers(&request.response_headers),
            RequestPart::RequestBody => body(page, &request, Body::Request).await?,
            RequestPart::ResponseBody => body(page, &request, Body::Response).await?,
        };
        details.parts.push((part, content));
    }
    check_result_size(details.size())?;
    Ok(details)
}

/// The headers, a request's body if it can have one, and a response's body if a script asked for it.
fn usual_parts(request: &Request) -> Vec<RequestPart> {
    let mut parts = vec![RequestPart::RequestHeaders];
    if !matches!(request.method.as_str(), "GET" | "HEAD") {
        parts.push(RequestPart::RequestBody);
    }
    parts.push(RequestPart::ResponseHeaders);
    if request.resource == Resource::Data {
        parts.push(RequestPart::ResponseBody);
    }
    parts
}

fn headers(headers: &[(String, String)]) -> PartContent {
    PartContent::Headers(headers.iter().map(|(name, value)| (name.as_str().into(), value.as_str().into())).collect())
}

/// A body that is not text is stored as a file.
async fn body(page: &Page<'_>, request: &Request, which: Body) -> Result<PartContent> {
    let inspection = page.engine().network_inspection()?;
    let bytes = match page.script.bounded(inspection.body(&page.tab(), request, which)).await? {
        None => return Ok(PartContent::Missing),
        Some(BodyContent::Text(text)) => return Ok(PartContent::Text(text.into())),
        Some(BodyContent::Bytes(bytes)) => bytes,
    };
    let is_pdf = pdf::has_header(&bytes);
    if !is_pdf && let Some(text) = charset::decode_if_text(&bytes, which.content_type(request)) {
        return Ok(PartContent::Text(text.into()));
    }
    let path = request.url.split(['?', '#']).next().unwrap_or_default();
    let name = clip(path.rsplit('/').next().unwrap_or_default(), 100).into();
    let name = name_for_type(name, is_pdf.then_some("application/pdf"));
    page.files.store(NewFile { name, placement: Placement::BlobOnly, bytes }).await.map(PartContent::Binary)
}
