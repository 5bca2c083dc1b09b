//! One client on standard input and output, a JSON-RPC message a line.

use std::io::{BufRead, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::ErrorCode;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use troupe_actors::registry::{Caller, Connect, Transport};

use super::STREAM_BACKLOG;
use crate::config::Flags;
use crate::mcp::envelope::Response;
use crate::mcp::{self, Peer};
use crate::server::Server;

/// Enough for calls that were piped in to finish, and short of when clients lose patience and send a signal.
pub const GRACE_AT_END_OF_INPUT: Duration = Duration::from_secs(2);

pub enum Line {
    Message(Vec<u8>),
    TooLong,
}

/// The lines of standard input. Threads serve here, since a blocked read would hold up the runtime's shutdown.
pub fn read_lines(longest: usize) -> mpsc::Receiver<Line> {
    let (lines, received) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        loop {
            let mut line = Vec::new();
            let line = match (&mut input).take(longest as u64 + 1).read_until(b'\n', &mut line) {
                Ok(0) | Err(_) => return,
                Ok(length) if length > longest && !line.ends_with(b"\n") => {
                    input.skip_until(b'\n').map_or(Line::TooLong, |_| Line::TooLong)
                }
                Ok(_) if line.trim_ascii().is_empty() => continue,
                Ok(_) => Line::Message(line),
            };
            if lines.blocking_send(line).is_err() {
                return;
            }
        }
    });
    received
}

/// Takes lines for standard output. The receiver resolves once all senders are gone and all lines written.
pub fn write_lines() -> (mpsc::Sender<String>, oneshot::Receiver<()>) {
    let ((outbox, mut lines), (written, done)) = (mpsc::channel::<String>(STREAM_BACKLOG), oneshot::channel());
    std::thread::spawn(move || {
        let mut output = std::io::stdout().lock();
        while lines.blocking_recv().is_some_and(|line| output.write_all((line + "\n").as_bytes()).is_ok()) {}
        let _ = written.send(());
    });
    (outbox, done)
}

pub fn too_long(flags: &Flags) -> Response {
    let message = format!("The message is over {} bytes (--max-body-bytes)", flags.limits.max_body_bytes);
    Response::error(serde_json::Value::Null, ErrorCode::INVALID_REQUEST, message)
}

/// `base` is the console's server, if there is one.
pub async fn serve(server: Arc<Server>, base: Option<Arc<str>>, signalled: impl Future<Output = ()>) -> Result<()> {
    let limits = &server.config.flags.limits;
    let (outbox, written) = write_lines();
    let caller = Caller { profile: server.config.profile(), base, ..Caller::default() };
    let connect = Connect { caller: caller.clone(), transport: Transport::Stdio, stream: Some(outbox.clone()) };
    let caller = Caller { connection: Some(server.registry.send(connect).await??.id), ..caller };
    let peer = Peer { caller, outbox, gone: CancellationToken::new(), wants_events: false };
    tracing::info!("Server ready, listening on stdio");

    let read = async {
        let mut lines = read_lines(limits.max_body_bytes.get());
        while let Some(line) = lines.recv().await {
            let packet = match line {
                Line::Message(bytes) => server.parse(&bytes),
                Line::TooLong => {
                    server.meters.hit("body_bytes");
                    Err(too_long(&server.config.flags).into())
                }
            };
            let (shared, peer) = (server.clone(), peer.clone());
            actix::spawn(server.requests.track_future(async move {
                let text = match packet {
                    Ok(packet) => mcp::answer(&shared, &peer, packet).await.map(|answer| answer.text),
                    Err(response) => Some(response.encode()),
                };
                if let Some(text) = text {
                    let _ = peer.outbox.send(text).await;
                }
            }));
        }
        server.requests.close();
        let _ = tokio::time::timeout(limits.timeout_shutdown.min(GRACE_AT_END_OF_INPUT), server.requests.wait()).await;
    };
    let grace = tokio::select! {
        () = read => Duration::ZERO,
        () = peer.outbox.closed() => Duration::ZERO,
        () = signalled => limits.timeout_shutdown,
    };
    server.shut_down(grace).await;
    drop(peer);
    let _ = tokio::time::timeout(Duration::from_secs(1), written).await;
    Ok(())
}
