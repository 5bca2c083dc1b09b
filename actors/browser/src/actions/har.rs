//! Saves the current tab's requests as an HTTP Archive.

use std::collections::{HashMap, VecDeque};

use crate::capture::{Exchange, Redaction, archive};
use crate::engine::{Body, BodyContent};
use crate::error::{Error, Result};
use crate::files::{NewFile, Placement, StoredFile};
use crate::journal::{Request, Tab};
use crate::model::Ability;
use crate::offload::off_thread;
use crate::page::Page;

const LARGEST_BODY: usize = 2 << 20;
const MOST_BODY_BYTES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub struct SaveHar {
    pub name: Option<String>,
    /// Cookies and tokens are kept. Passwords are masked even so.
    pub keeps_credentials: bool,
}

#[derive(Debug)]
pub struct SavedHar {
    pub file: StoredFile,
    pub requests: usize,
    /// How many earlier requests the history no longer had.
    pub lost: usize,
    /// How many bodies were too large to include.
    pub bodies_left_out: usize,
    pub has_credentials: bool,
}

pub(super) async fn save_har(page: &mut Page<'_>, SaveHar { name, keeps_credentials }: SaveHar) -> Result<SavedHar> {
    page.engine().require(Ability::Network)?;
    let (requests, lost) = page.read_tab(|tab| (with_cookies(tab), tab.requests.lost(true))).ok_or(Error::TabClosed)?;
    let mut bodies = Bodies { room: MOST_BODY_BYTES.min(page.settings.max_download as usize / 2), left_out: 0 };
    let mut exchanges: Vec<Exchange> = Vec::new();
    // The newest requests have the first claim on the room for bodies.
    for request in requests.into_iter().rev() {
        // The steps of a redirect share an id, and the browser has only the last one's response.
        let was_redirected = exchanges.iter().any(|later| later.request.id == request.id);
        let mut exchange = Exchange { request, sent: None, received: None };
        if !matches!(exchange.request.method.as_str(), "GET" | "HEAD") {
            exchange.sent = bodies.read(page, &exchange.request, Body::Request).await?;
        }
        if !was_redirected && exchange.request.took.is_some() && exchange.request.failure.is_none() {
            exchange.received = bodies.read(page, &exchange.request, Body::Response).await?;
        }
        exchanges.push(exchange);
    }
    exchanges.reverse();

    let count = exchanges.len();
    let passwords = page.session.passwords.clone();
    let write = move || {
        let redaction = if keeps_credentials {
            Redaction::of_passwords(passwords)
        } else {
            Redaction::of_credentials(passwords, exchanges.iter().map(|exchange| &exchange.request))
        };
        format!("{:#}", archive(exchanges, &redaction)).into_bytes()
    };
    let bytes = off_thread(write).await;
    let placement = Placement::of(&name);
    let file =
        page.files.store(NewFile { placement, name: name.unwrap_or_else(|| "network.har".into()), bytes }).await?;
    Ok(SavedHar { file, requests: count, lost, bodies_left_out: bodies.left_out, has_credentials: keeps_credentials })
}

/// Returns the tab's requests, with the headers for cookies put back among the others.
fn with_cookies(tab: &Tab) -> Vec<Request> {
    // The steps of a redirect share an id, and take their headers from its queue in turn.
    let mut queues: HashMap<(&str, &str), VecDeque<&str>> = HashMap::new();
    for (_, header) in tab.cookie_headers.numbered(true) {
        queues.entry((&header.request, header.name)).or_default().push_back(&header.value);
    }
    let mut requests = Vec::new();
    for (_, known) in tab.requests.numbered(true) {
        let mut take = |name: &'static str| {
            let value = queues.get_mut(&(known.id.as_str(), name)).and_then(VecDeque::pop_front).unwrap_or_default();
            value.lines().map(move |line| (name.to_owned(), line.to_owned()))
        };
        let mut request = known.clone();
        request.request_headers.extend(take("Cookie"));
        request.response_headers.extend(take("Set-Cookie"));
        requests.push(request);
    }
    requests
}

/// Reads bodies for as long as there is room for them.
struct Bodies {
    room: usize,
    left_out: usize,
}

impl Bodies {
    async fn read(&mut self, page: &Page<'_>, request: &Request, which: Body) -> Result<Option<BodyContent>> {
        let largest = self.room.min(LARGEST_BODY);
        if which == Body::Response && request.size.is_some_and(|size| size > largest as u64) {
            self.left_out += 1;
            return Ok(None);
        }
        let inspection = page.engine().network_inspection()?;
        let body = page.script.bounded(inspection.body(&page.tab(), request, which)).await?;
        let size = match &body {
            Some(BodyContent::Text(text)) => text.len(),
            Some(BodyContent::Bytes(bytes)) => bytes.len(),
            None => 0,
        };
        if size > largest {
            self.left_out += 1;
            return Ok(None);
        }
        self.room -= size;
        Ok(body)
    }
}
