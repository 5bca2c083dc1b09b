//! HTTP+SSE, of revision 2024-11-05: a stream carries the replies, and is the session.

use actix_web::http::StatusCode;
use actix_web::{HttpRequest, HttpResponse, web};
use actix_web_lab::sse::Data;
use tokio::sync::mpsc;
use tokio::sync::mpsc::error::SendTimeoutError;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;
use troupe_actors::SessionId;
use troupe_actors::registry::{Caller, Connect, Connected, Disconnect, Resume, Resumed, Transport};

use super::{Rejection, Shared, caller, charge, header, prefix_of, query, read_packet, stream};
use crate::mcp::{self, Peer};
use crate::transport::STREAM_BACKLOG;

/// Ends the session with its stream.
struct Open {
    server: Shared,
    caller: Caller,
    id: SessionId,
    endpoint: String,
}

impl Drop for Open {
    fn drop(&mut self) {
        tracing::info!(sessionId = %self.id, endpoint = self.endpoint, "SSE connection closed");
        self.server.registry.do_send(Disconnect(Caller { connection: Some(self.id), ..self.caller.clone() }));
    }
}

/// Where the client is to post. Behind a proxy, that must lie under whatever prefix the proxy strips.
fn message_endpoint(request: &HttpRequest) -> String {
    let route = if request.path() == "/sse" { "messages" } else { "mcp" };
    let proxied = request.version() == actix_web::http::Version::HTTP_10
        || ["X-Forwarded-For", "X-Real-IP", "Forwarded"].iter().any(|name| header(request, name).is_some());
    match prefix_of(request) {
        Some(prefix) => format!("{prefix}/{route}"),
        None if proxied && !request.path().ends_with('/') => route.into(),
        None => format!("/{route}"),
    }
}

pub async fn open(server: Shared, request: HttpRequest) -> Result<HttpResponse, Rejection> {
    let (endpoint, caller) = (request.path().to_owned(), caller(&server, &request)?);
    tracing::info!(endpoint, "SSE connection request received");
    charge(&request, 1)?;
    let (outbox, inbox) = mpsc::channel(STREAM_BACKLOG);
    let connected = server
        .registry
        .send(Connect { caller: caller.clone(), transport: Transport::Sse, stream: Some(outbox) })
        .await?;
    let Connected { id, count } = connected.inspect_err(
        |refusal| tracing::error!(endpoint, errorMessage = %refusal, "Error establishing SSE connection"),
    )?;
    let messages = message_endpoint(&request);
    tracing::info!(sessionId = %id, endpoint, messageEndpoint = messages, activeTransports = count, "Transport registered");
    tracing::info!(sessionId = %id, endpoint, "SSE transport connected");
    let first = Data::new(format!("{messages}?sessionId={id}")).event("endpoint").into();
    Ok(stream::respond(
        &server,
        &request,
        Some(first),
        stream::messages(inbox),
        Open { server: server.clone(), caller, id, endpoint },
    ))
}

pub async fn post(server: Shared, request: HttpRequest, body: web::Payload) -> Result<HttpResponse, Rejection> {
    let (endpoint, named) = (request.path(), query(&request, "sessionId"));
    let caller = Caller { connection: named.as_ref().and_then(|id| id.parse().ok()), ..caller(&server, &request)? };
    let Resumed { stream, count, .. } = server.registry.send(Resume(caller.clone(), Transport::Sse)).await?;
    let session = format!("{:.40}", named.as_deref().unwrap_or("missing"));
    tracing::info!(endpoint, sessionId = session, activeTransports = count, "POST message received");
    let Some(outbox) = stream else {
        if named.is_none() {
            return Err(Rejection::new(StatusCode::BAD_REQUEST, "Bad Request: sessionId query parameter required"));
        }
        tracing::warn!(
            sessionId = session,
            endpoint,
            activeTransports = count,
            transportExists = false,
            "Message received for unknown session"
        );
        return Err(Rejection::new(StatusCode::BAD_REQUEST, "Bad Request: No transport found for sessionId"));
    };
    let packet = read_packet(&server, &request, body).await;
    let packet = packet
        .inspect_err(|rejection| tracing::error!(endpoint, errorMessage = %rejection, "Error handling POST message"))?;

    let (shared, peer) =
        (server.clone().into_inner(), Peer { caller, outbox, gone: CancellationToken::new(), wants_events: false });
    let reply = async move {
        let Some(answer) = mcp::answer(&shared, &peer, packet).await else { return };
        if let Err(SendTimeoutError::Timeout(_)) =
            peer.outbox.send_timeout(answer.text, shared.config.flags.limits.timeout_slow_reader).await
        {
            tracing::warn!(sessionId = session, "Stream not read, so its session ends");
            shared.meters.hit("slow_reader_ms");
            shared.registry.do_send(Disconnect(peer.caller));
        }
    };
    actix::spawn(server.requests.track_future(reply.in_current_span()));
    Ok(HttpResponse::Accepted().body("Accepted"))
}
