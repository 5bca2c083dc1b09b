//! Serves one client on standard input and output, with one JSON-RPC message on each line.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::Semaphore;
use troupe_actors::registry::{Caller, Connect, Transport};

use super::lines::{GRACE_AT_END_OF_INPUT, Line, MAX_IN_FLIGHT, Writer, read_stdin, too_long};
use super::roots::Roots;
use super::{Received, http};
use crate::config::{Capability, Config};
use crate::mcp::envelope::Response;
use crate::mcp::{self, Peer};
use crate::server::Server;

/// Starts a server for one client on this machine. Returns it with its console's address, if it has a console.
pub fn start_for_one_client(config: Config) -> Result<(Arc<Server>, Option<Arc<str>>)> {
    if !config.flags.tools.caps.contains(&Capability::Handoff) {
        return Ok((Server::start(config, Vec::new())?, None));
    }
    // A handoff needs the console, and so a port, although MCP itself needs none.
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let server = Server::start(config, vec![listener.local_addr()?.port()])?;
    let console_url = http::serve_console(server.clone(), listener)?;
    Ok((server, Some(console_url)))
}

/// Serves until the input ends, the output closes or `signalled` resolves, and then shuts the server down.
pub async fn serve(config: Config, signalled: impl Future<Output = ()>) -> Result<()> {
    let (server, console_url) = start_for_one_client(config)?;
    let (writer, outbox) = Writer::start();
    let mut caller = Caller { profile: server.config.profile(), base: console_url, ..Caller::default() };
    let connect = Connect { caller: caller.clone(), transport: Transport::Stdio, stream: Some(outbox.clone()) };
    let connected = server.registry.send(connect).await??;
    caller.connection = Some(connected.connection.keep());
    let peer = Peer::with_stream(caller, outbox);
    tracing::info!("Server ready, listening on stdio");

    let grace = tokio::select! {
        () = answer_input(&server, &peer) => Duration::ZERO,
        () = peer.outbox.closed() => Duration::ZERO,
        () = signalled => server.config.flags.limits.timeout_shutdown,
    };
    server.shut_down(grace).await;
    drop(peer);
    writer.finish().await;
    Ok(())
}

/// Answers each line in a task of its own. When the input ends, it gives those tasks a moment to finish.
async fn answer_input(server: &Arc<Server>, peer: &Peer) {
    let limits = &server.config.flags.limits;
    let mut lines = read_stdin(limits.max_body_bytes.get());
    let in_flight = Arc::new(Semaphore::new(MAX_IN_FLIGHT));
    let mut roots = Roots::default();
    while let Ok(permit) = in_flight.clone().acquire_owned().await
        && let Some(line) = lines.recv().await
    {
        // Lines are parsed here and not in their tasks, so that calls start in the order in which they came.
        let received = receive(server, line).await;
        if let Ok(Received { packet, .. }) = &received {
            roots.observe(packet, server, &peer.outbox).await;
        }
        let reply = reply(server.clone(), peer.clone(), received);
        actix::spawn(server.requests.track_future(async move {
            reply.await;
            drop(permit);
        }));
    }
    server.requests.close();
    let grace = limits.timeout_shutdown.min(GRACE_AT_END_OF_INPUT);
    let _ = tokio::time::timeout(grace, server.requests.wait()).await;
}

/// Parses a line, and finds room for it if it is large. The error is the response that refuses it.
async fn receive(server: &Server, line: Line) -> Result<Received, Box<Response>> {
    let bytes = match line {
        Line::Message(bytes) => bytes,
        Line::TooLong { id } => {
            server.meters.hit("body_bytes");
            return Err(too_long(&server.config.flags, id).into());
        }
    };
    let room = server.allowance.bytes(bytes.len()).await;
    // The line is parsed even if there is no room, since the refusal needs its id.
    let packet = mcp::parse(server, bytes).await?;
    match room {
        Ok(share) => Ok(Received { packet, share }),
        Err(overloaded) => Err(Response { id: packet.id(), outcome: Err(overloaded.into()) }.into()),
    }
}

async fn reply(server: Arc<Server>, peer: Peer, received: Result<Received, Box<Response>>) {
    match received {
        Ok(Received { packet, share }) => {
            if let Some(answer) = mcp::answer(&server, &peer, packet).await {
                answer.deliver(&peer.outbox).await;
            }
            drop(share);
        }
        Err(refusal) => {
            let _ = peer.outbox.send(refusal.encode()).await;
        }
    }
}
