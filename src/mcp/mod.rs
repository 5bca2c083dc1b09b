//! The Model Context Protocol, whatever the transport: each message goes to the code that answers it.

mod call;
pub mod envelope;
mod events;
pub mod headers;
mod methods;
mod resources;
pub mod revision;

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use rmcp::model::ErrorData;
use tokio_util::sync::CancellationToken;
use troupe_actors::metrics::Answered;
use troupe_actors::registry::{Caller, Cancel, Outbox, Track};
use troupe_browser::off_thread_if_large;

pub use self::call::DATA_KEY;
use self::envelope::{Message, Packet, Request, Response, is_id};
use self::revision::Era;
use crate::server::Server;
use crate::server::allowance::{Overloaded, Share, bytes_held};

/// The client that sent a packet.
#[derive(Clone)]
pub struct Peer {
    pub caller: Caller,
    /// Where the notifications that belong to the client's requests are sent.
    pub outbox: Outbox,
    /// This token is cancelled when the client has left, which cancels its requests.
    pub gone: CancellationToken,
    /// Whether the client has asked for events and only the streams of its requests can carry them.
    pub wants_events: bool,
}

impl Peer {
    /// A client with one lasting stream, which carries all of its replies and events.
    pub fn with_stream(caller: Caller, outbox: Outbox) -> Self {
        Self { caller, outbox, gone: CancellationToken::new(), wants_events: false }
    }
}

/// The encoded reply to a packet.
pub struct Answer {
    pub text: String,
    pub http_status: u16,
    /// The room that large resources in the text take in the server's allowance. Keep it until the text is sent.
    pub shares: Vec<Share>,
}

impl Answer {
    /// Queues the answer for the client. The queue is not counted in the allowance, so a large answer waits until the
    /// queue is empty.
    pub async fn deliver(self, outbox: &Outbox) {
        if !self.shares.is_empty() {
            let _ = outbox.reserve_many(outbox.max_capacity()).await;
        }
        let _ = outbox.send(self.text).await;
    }
}

/// One request that is being answered.
struct Exchange<'a> {
    server: &'a Arc<Server>,
    peer: &'a Peer,
    era: Era,
    request: Request,
    /// Collects the shares that go into the [`Answer`].
    shares: &'a RefCell<Vec<Share>>,
}

/// A response, with the HTTP status that it has unless it is part of a batch.
struct StatusResponse {
    response: Response,
    http_status: u16,
}

impl From<Overloaded> for ErrorData {
    fn from(overloaded: Overloaded) -> Self {
        Self::internal_error(overloaded.to_string(), None)
    }
}

/// Parses what a client sent. The error is the response that refuses it, which has been counted in the metrics.
pub async fn parse(server: &Server, bytes: Vec<u8>) -> Result<Packet, Box<Response>> {
    let max_nesting = server.config.flags.limits.max_nesting;
    let parsed = off_thread_if_large(bytes.len(), move || Packet::read(&bytes, max_nesting)).await;
    parsed.map_err(|unreadable| {
        if let Some(limit) = unreadable.limit {
            server.meters.hit(limit);
        }
        server.metrics.do_send(Answered { took: Duration::ZERO, failed: true });
        unreadable.response
    })
}

/// Handles all of a packet's messages at once. There is no answer if it holds no request, or was cancelled.
pub async fn answer(server: &Arc<Server>, peer: &Peer, packet: Packet) -> Option<Answer> {
    let Packet { messages, is_batch } = packet;
    let shares = RefCell::new(Vec::new());
    let handlers = messages.into_iter().map(|message| handle(server, peer, message, &shares));
    let responses: Vec<_> = join_all(handlers).await.into_iter().flatten().collect();
    let first = responses.first()?;
    let http_status = if is_batch { 200 } else { first.http_status };

    let encode = move || {
        let mut texts: Vec<_> = responses.into_iter().map(|each| each.response.encode()).collect();
        if is_batch { format!("[{}]", texts.join(",")) } else { texts.remove(0) }
    };
    let shares = shares.into_inner();
    let text = off_thread_if_large(bytes_held(&shares), encode).await;
    Some(Answer { text, http_status, shares })
}

async fn handle(
    server: &Arc<Server>,
    peer: &Peer,
    message: Message,
    shares: &RefCell<Vec<Share>>,
) -> Option<StatusResponse> {
    match message {
        Message::Request(request) => respond(server, peer, request, shares).await,
        Message::Invalid(response) => Some(StatusResponse { response, http_status: 400 }),
        Message::Notification { method, params } => {
            if method == "notifications/cancelled"
                && let Some(id) = params.get("requestId")
                && is_id(id)
            {
                server.registry.do_send(Cancel(peer.caller.clone(), id.to_string()));
            }
            None
        }
        Message::Response { .. } => None,
    }
}

/// Admits a request, lets the client cancel it, runs it, and counts it. A cancelled request has no response.
async fn respond(
    server: &Arc<Server>,
    peer: &Peer,
    request: Request,
    shares: &RefCell<Vec<Share>>,
) -> Option<StatusResponse> {
    let id = request.id.clone();
    let _share = match server.allowance.request() {
        Ok(share) => share,
        Err(overloaded) => {
            let response = Response { id, outcome: Err(overloaded.into()) };
            return Some(StatusResponse { response, http_status: 503 });
        }
    };
    let method = request.method.clone();
    let start = Instant::now();
    let cancel = peer.gone.child_token();
    // The registry takes a cancelled token to mean that the request is over, however it ended.
    let _cancel_at_end = cancel.clone().drop_guard();
    server.registry.do_send(Track { caller: peer.caller.clone(), request: id.to_string(), cancel: cancel.clone() });

    let (outcome, http_status) = match Era::of(&request) {
        Ok(era) => {
            let exchange = Exchange { server, peer, era, request, shares };
            match cancel.run_until_cancelled(exchange.dispatch()).await? {
                Ok(result) => (Ok(era.adapt_result(&method, result)), 200),
                Err(error) => {
                    let http_status = era.http_status(&error);
                    (Err(error), http_status)
                }
            }
        }
        Err(error) => (Err(error), 400),
    };
    // A subscription lasts as long as its client likes, which says nothing of the server's speed.
    if method != "subscriptions/listen" {
        server.metrics.do_send(Answered { took: start.elapsed(), failed: outcome.is_err() });
    }
    Some(StatusResponse { response: Response { id, outcome }, http_status })
}
