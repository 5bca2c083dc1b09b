//! `--url`: one client on stdio, carried to a Troupe server over Streamable HTTP.

mod incoming;
mod remote;
mod upstream;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;
use futures::StreamExt;
use rmcp::model::ErrorData;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::remote::Remote;
use self::upstream::{Failure, Upstream};
use super::STREAM_BACKLOG;
use super::lines::{GRACE_AT_END_OF_INPUT, Line, MAX_IN_FLIGHT, Writer, read_stdin, too_long};
use crate::config::Flags;
use crate::mcp::envelope::{Message, Packet, Request, Response};

const SESSION_LOST: &str = "The Troupe server restarted, or ended this session, so this is a new one. \
    Its tabs, cookies and refs are lost, but for what a profile had saved.";

/// The highest value that a server's `--max-nesting` can have. The server applies its own limit.
const MAX_NESTING: u8 = 100;

/// A line on its way to the server.
struct Outgoing {
    body: Vec<u8>,
    /// The parsed line, if it is a single request.
    request: Option<Request>,
    cancel: CancellationToken,
}

struct Bridge {
    upstream: Upstream,
    /// The lines for the client.
    outbox: mpsc::Sender<String>,
    /// The requests that the client can still cancel, by id.
    running: RefCell<HashMap<String, CancellationToken>>,
    /// The tasks that carry responses back to the client.
    relays: TaskTracker,
    in_flight: Arc<Semaphore>,
}

/// Carries messages both ways until the input ends, the output closes or `signalled` resolves.
///
/// Reading and sending run side by side, with a queue between them. Reading thus goes on while the server is away,
/// and a call that is cancelled in that time is never sent.
pub async fn serve(flags: &Flags, url: &url::Url, signalled: impl Future<Output = ()>) -> Result<()> {
    let (writer, outbox) = Writer::start();
    let bridge = Rc::new(Bridge {
        upstream: Upstream::new(flags, url, outbox.clone())?,
        outbox,
        running: RefCell::default(),
        relays: TaskTracker::new(),
        in_flight: Arc::new(Semaphore::new(MAX_IN_FLIGHT)),
    });
    tracing::info!("Server ready, listening on stdio");

    let (queue, mut queued) = mpsc::channel(STREAM_BACKLOG);
    let read = async {
        bridge.read_input(flags, queue).await;
        tokio::time::sleep(GRACE_AT_END_OF_INPUT).await;
    };
    tokio::select! {
        () = read => {}
        () = bridge.send_all(&mut queued) => {}
        () = bridge.outbox.closed() => {}
        () = signalled => {}
    }
    for cancel in bridge.running.take().values() {
        cancel.cancel();
    }
    bridge.upstream.close_session().await;
    drop(bridge);
    writer.finish().await;
    Ok(())
}

impl Bridge {
    /// Queues each line of the input, or refuses it. The queue closes when the input ends.
    async fn read_input(&self, flags: &Flags, queue: mpsc::Sender<Outgoing>) {
        let mut lines = read_stdin(flags.limits.max_body_bytes.get());
        while let Some(line) = lines.recv().await {
            match line {
                Line::Message(body) => match Packet::read(&body, MAX_NESTING) {
                    Ok(packet) => {
                        let _ = queue.send(self.track(body, packet)).await;
                    }
                    Err(unreadable) => self.respond(&unreadable.response).await,
                },
                Line::TooLong { id } => self.respond(&too_long(flags, id)).await,
            }
        }
    }

    async fn respond(&self, response: &Response) {
        let _ = self.outbox.send(response.encode()).await;
    }

    /// Remembers a request so that it can be cancelled, or cancels the request that a notification names.
    fn track(&self, body: Vec<u8>, mut packet: Packet) -> Outgoing {
        let mut running = self.running.borrow_mut();
        running.retain(|_, cancel| !cancel.is_cancelled());
        let mut outgoing = Outgoing { body, request: None, cancel: CancellationToken::new() };
        if packet.is_batch {
            return outgoing;
        }
        match packet.messages.pop() {
            Some(Message::Request(request)) => {
                running.insert(request.id.to_string(), outgoing.cancel.clone());
                outgoing.request = Some(request);
            }
            // Hanging up is what cancels a stateless call. In a session, the notification itself does it.
            Some(Message::Notification { method, params }) if method == "notifications/cancelled" => {
                if let Some(id) = params.get("requestId")
                    && let Some(cancel) = running.get(&id.to_string())
                {
                    cancel.cancel();
                }
            }
            _ => {}
        }
        outgoing
    }

    /// Sends the queued messages, and waits for their responses. Each message has reached the server before the next
    /// is sent, which keeps their order.
    async fn send_all(self: &Rc<Self>, queued: &mut mpsc::Receiver<Outgoing>) {
        while let Some(outgoing) = queued.recv().await {
            let cancel = outgoing.cancel.clone();
            cancel.run_until_cancelled(self.send(outgoing)).await;
        }
        self.relays.close();
        self.relays.wait().await;
    }

    /// Posts one message, and leaves its response to a task of its own.
    async fn send(self: &Rc<Self>, Outgoing { body, request, cancel }: Outgoing) {
        let permit = self.in_flight.clone().acquire_owned().await;
        let posted = self.upstream.post(body, request.as_ref()).await;
        let relay = self.relays.track_future(self.clone().relay(posted, request));
        actix::spawn(async move {
            cancel.run_until_cancelled(relay).await;
            // A cancelled token marks the request as over, so that `track` forgets it.
            cancel.cancel();
            drop(permit);
        });
    }

    /// Passes on what the server answers. A request gets a response whatever becomes of the connection.
    async fn relay(self: Rc<Self>, posted: Result<reqwest::Response, Failure>, request: Option<Request>) {
        let http_response = match posted {
            Ok(http_response) => http_response,
            Err(failure) => return self.report_failure(request, &failure).await,
        };
        let is_tool_call = request.as_ref().is_some_and(|request| request.method == "tools/call");
        let mut messages = incoming::messages(http_response);
        while let Some(mut message) = messages.next().await {
            let is_last = is_response(&message);
            if is_last && is_tool_call {
                message = self.mention_lost_session(message);
            }
            let sent = self.outbox.send(message).await;
            if is_last || sent.is_err() {
                return;
            }
        }
        self.report_failure(request, &Failure::Broken).await;
    }

    async fn report_failure(&self, request: Option<Request>, failure: &Failure) {
        let Some(Request { id, method, .. }) = request else { return };
        let text = self.upstream.explain(failure);
        tracing::warn!(errorMessage = text, "Request not forwarded");
        // A failed tool call is a result and not an error, so that the client shows it to the model.
        let outcome = if method == "tools/call" {
            Ok(json!({ "content": [{ "type": "text", "text": text }], "isError": true, "resultType": "complete" }))
        } else {
            Err(ErrorData::internal_error(text, None))
        };
        self.respond(&Response { id, outcome }).await;
    }

    /// Tells of a lost session in the first tool result that has no structured content.
    fn mention_lost_session(&self, response: String) -> String {
        if !self.upstream.has_unreported_loss.get() {
            return response;
        }
        let mut parsed: Value = serde_json::from_str(&response).unwrap_or_default();
        if parsed["result"].get("structuredContent").is_some() {
            return response;
        }
        let Some(Value::Array(content)) = parsed.pointer_mut("/result/content") else { return response };
        // A client may parse a text that is JSON, so that is left whole and the notice gets a block of its own.
        match content.first_mut().and_then(|block| block.get_mut("text")) {
            Some(Value::String(text)) if !is_json(text) => *text = format!("{SESSION_LOST}\n{text}"),
            _ => content.push(json!({ "type": "text", "text": SESSION_LOST })),
        }
        self.upstream.has_unreported_loss.set(false);
        parsed.to_string()
    }
}

fn is_response(message: &str) -> bool {
    let Ok(fields) = serde_json::from_str::<HashMap<&str, IgnoredAny>>(message) else { return false };
    fields.contains_key("result") || fields.contains_key("error")
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}
