//! Records a session's calls, pictures, console and requests, in version 8 of the format of Playwright's trace viewer.

use std::io::{Cursor, Write};
use std::time::{Duration, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::error::{Error, Result};
use crate::handle::BrowserHandle;
use crate::journal::{BrowserEvent, ConsoleMessage, Journal, Request, Resource};
use crate::model::{ImageFormat, Size};
use crate::offload::off_thread;
use crate::settings::Settings;
use crate::text::{Passwords, clip, inert, mask_credentials};

/// A trace takes no more pictures past the first of these sizes, and nothing more past the second.
const PICTURES_UP_TO: usize = 64 << 20;
const EVENTS_UP_TO: usize = 96 << 20;
const BACKLOG: usize = 4096;
const PICTURE_LIMIT: Duration = Duration::from_secs(3);
const PAGE: &str = "page@1";

/// A call that has been answered. Its reply is masked already.
pub struct TracedCall {
    pub name: &'static str,
    pub began: Instant,
    pub ended: Instant,
    pub failed: bool,
    pub reply: String,
}

/// A browser event that has yet to be written into the trace.
enum PendingEvent {
    Console(Instant, ConsoleMessage),
    Request(Box<Request>),
}

/// A trace gets passed around, so all that goes into it is masked.
pub(crate) struct Trace {
    passwords: Passwords,
    began: Instant,
    /// The same moment, in Unix milliseconds.
    epoch: f64,
    sender: mpsc::Sender<PendingEvent>,
    receiver: mpsc::Receiver<PendingEvent>,
    events: String,
    requests: String,
    pictures: Vec<Vec<u8>>,
    calls: usize,
    is_cut: bool,
}

impl Trace {
    pub fn new(settings: &Settings, passwords: Passwords) -> Self {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let epoch = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as f64;
        let Size { width, height } = settings.viewport;
        let opening = json!({
            "version": 8,
            "type": "context-options",
            "origin": "library",
            "title": "Troupe",
            "sdkLanguage": "javascript",
            "browserName": settings.engine.name(),
            "platform": troupe_platform::SYSTEM,
            "contextId": "context@1",
            "wallTime": epoch,
            "monotonicTime": 0,
            "options": { "viewport": { "width": width, "height": height } },
        });
        Self {
            passwords,
            began: Instant::now(),
            epoch,
            sender,
            receiver,
            events: format!("{opening}\n"),
            requests: String::new(),
            pictures: Vec::new(),
            calls: 0,
            is_cut: false,
        }
    }

    /// Events that come while the backlog is full are missed.
    pub fn listen_to(&self, journal: &Journal) {
        let sender = self.sender.clone();
        journal.listen("trace", move |event| {
            let Ok(slot) = sender.try_reserve() else { return };
            match event {
                BrowserEvent::Console(message) => slot.send(PendingEvent::Console(Instant::now(), message.clone())),
                BrowserEvent::RequestEnded(request) => slot.send(PendingEvent::Request(request.clone().into())),
                _ => {}
            }
        });
    }

    /// Whether anything is missing from the trace.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    fn masked(&self, text: String) -> String {
        mask_credentials(&self.passwords.mask_data(text))
    }

    fn time(&self, at: Instant) -> f64 {
        at.saturating_duration_since(self.began).as_secs_f64() * 1000.0
    }

    /// Whether the trace is still under this size. If it is not, the trace is marked as cut.
    fn has_room(&mut self, limit: usize) -> bool {
        let picture_bytes: usize = self.pictures.iter().map(Vec::len).sum();
        if self.events.len() + self.requests.len() + picture_bytes >= limit {
            self.is_cut = true;
            return false;
        }
        true
    }

    fn add(&mut self, event: Value) {
        if self.has_room(EVENTS_UP_TO) {
            let file = if event["type"] == "resource-snapshot" { &mut self.requests } else { &mut self.events };
            *file += &format!("{event}\n");
        }
    }

    fn add_pending_events(&mut self) {
        if self.receiver.len() == BACKLOG {
            self.is_cut = true;
        }
        while let Ok(pending) = self.receiver.try_recv() {
            let event = match pending {
                PendingEvent::Console(at, message) => json!({
                    "type": "console",
                    "time": self.time(at),
                    "pageId": PAGE,
                    "args": [],
                    "messageType": message.kind.replace("exception", "error"),
                    "text": self.masked(message.text),
                    "location": {
                        "url": self.masked(message.source.unwrap_or_default()),
                        "lineNumber": 0,
                        "columnNumber": 0,
                    },
                }),
                PendingEvent::Request(request) => self.har_entry(&request),
            };
            self.add(event);
        }
    }

    /// Lists headers in HAR's format, with their credentials masked.
    fn har_headers(&self, headers: &[(String, String)]) -> Vec<Value> {
        let mut listed = Vec::new();
        for (name, value) in headers {
            let is_secret = ["authorization", "cookie"].iter().any(|word| name.to_lowercase().ends_with(word));
            let value = if is_secret { "••••••".into() } else { self.masked(value.clone()) };
            listed.push(json!({ "name": name, "value": value }));
        }
        listed
    }

    /// Describes a request in HAR's format, with its credentials masked.
    fn har_entry(&self, request: &Request) -> Value {
        let content_type = request.response_headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let start = self.time(request.started);
        let took = request.took.unwrap_or_default().as_secs_f64() * 1000.0;
        let resource_type = match request.resource {
            Resource::Document => "document",
            Resource::Data => "fetch",
            _ => "other",
        };
        json!({ "type": "resource-snapshot", "snapshot": {
            "pageref": PAGE,
            "_frameref": "frame@1",
            "_monotonicTime": start,
            "time": took,
            "cache": {},
            "_resourceType": resource_type,
            "startedDateTime": jiff::Timestamp::from_millisecond((self.epoch + start) as i64).ok(),
            "timings": { "send": -1, "wait": took, "receive": -1 },
            "request": {
                "method": request.method,
                "url": self.masked(request.url.clone()),
                "httpVersion": "HTTP/1.1",
                "headers": self.har_headers(&request.request_headers),
                "cookies": [],
                "queryString": [],
                "headersSize": -1,
                "bodySize": -1,
            },
            "response": {
                "status": request.status.map_or(-1, i32::from),
                "statusText": "",
                "_failureText": request.failure,
                "httpVersion": "HTTP/1.1",
                "headers": self.har_headers(&request.response_headers),
                "cookies": [],
                "redirectURL": "",
                "content": { "size": -1, "mimeType": content_type.map_or("x-unknown", |(_, value)| value) },
                "headersSize": -1,
                "bodySize": -1,
            },
        }})
    }

    /// Adds a picture to the film strip. The viewer's main pane shows markup, so the picture goes in as a page too.
    fn add_picture(&mut self, bytes: Vec<u8>, url: String, Size { width, height }: Size, call: &str) {
        let now = self.time(Instant::now());
        let mime_type = image::guess_format(&bytes).map_or("image/png", |format| format.to_mime_type());
        let source = format!("data:{mime_type};base64,{}", BASE64_STANDARD.encode(&bytes));
        let image = json!(["IMG", { "src": source, "style": "display:block;width:100%" }]);
        let page = json!(["HTML", {}, ["BODY", { "style": "margin:0" }, image]]);
        self.add(json!({ "type": "frame-snapshot", "snapshot": {
            "callId": call, "snapshotName": format!("after@{call}"),
            "pageId": PAGE, "frameId": "frame@1", "frameUrl": url, "isMainFrame": true,
            "doctype": "html", "html": page, "viewport": { "width": width, "height": height },
            "timestamp": now, "wallTime": self.epoch + now, "collectionTime": 0, "resourceOverrides": [],
        }}));
        self.add(json!({
            "type": "screencast-frame", "pageId": PAGE, "sha1": picture_name(self.pictures.len()),
            "width": width, "height": height, "timestamp": now,
        }));
        self.pictures.push(bytes);
    }

    /// Adds a call, with a picture of what it left in a viewport of this size.
    pub async fn add_call(&mut self, call: TracedCall, browser: &BrowserHandle, viewport: Size) {
        self.add_pending_events();
        self.calls += 1;
        let id = format!("call@{}", self.calls);
        let reply = mask_credentials(&clip(&call.reply, 4000));
        // The viewer reads braces in a title as a parameter's name.
        let first_line = inert(&clip(reply.lines().next().unwrap_or_default(), 120)).replace(['{', '}'], "");
        self.add(json!({
            "type": "before", "callId": id, "startTime": self.time(call.began), "pageId": PAGE,
            "class": "Troupe", "method": call.name, "title": format!("{}: {first_line}", call.name), "params": {},
        }));
        let mut after = json!({
            "type": "after", "callId": id, "endTime": self.time(call.ended), "afterSnapshot": format!("after@{id}"),
        });
        if call.failed {
            after["error"] = json!({ "name": "Error", "message": reply });
        } else {
            after["result"] = json!({ "reply": reply });
        }
        self.add(after);

        let url = browser.journal.read_tab(&browser.chosen_tab(), |tab| tab.url.clone()).unwrap_or_default();
        if browser.dialog().is_none()
            && self.has_room(PICTURES_UP_TO)
            && let Ok(Ok(bytes)) = timeout(PICTURE_LIMIT, browser.glance(ImageFormat::Jpeg)).await
        {
            self.add_picture(bytes, self.masked(url), viewport, &id);
        }
    }

    /// Packs the trace as a zip.
    pub async fn archive(&mut self) -> Result<Vec<u8>> {
        self.add_pending_events();
        let mut files = vec![
            ("trace.trace".to_owned(), self.events.clone().into_bytes()),
            ("trace.network".to_owned(), self.requests.clone().into_bytes()),
        ];
        for (index, bytes) in self.pictures.iter().enumerate() {
            files.push((format!("resources/{}", picture_name(index)), bytes.clone()));
        }
        off_thread(move || zip(files)).await.map_err(|_| Error::File("The trace could not be packed.".into()))
    }
}

fn zip(files: Vec<(String, Vec<u8>)>) -> zip::result::ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1)))?;
        zip.write_all(&bytes)?;
    }
    zip.finish().map(Cursor::into_inner)
}

fn picture_name(index: usize) -> String {
    format!("{PAGE}-{index}.jpeg")
}
