//! The HTTP server: its ports, routes and banner.

mod blobs;
mod guard;
mod legacy;
mod stream;
mod streamable;
mod trace;

use std::io::{ErrorKind, Write};
use std::net::TcpListener;
use std::sync::Arc;

use actix_web::http::StatusCode;
use actix_web::http::header::{CONTENT_LENGTH, ContentType};
use actix_web::middleware::from_fn;
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, ResponseError, web};
use anyhow::{Result, anyhow};
use serde_json::json;
use tracing_actix_web::TracingLogger;
use troupe_actors::Refusal;
use troupe_actors::metrics::Listen;
use troupe_actors::registry::{Caller, CountSessions};
use troupe_actors::store::profiles::Profile;

use self::guard::Hosts;
use crate::VERSION;
use crate::config::Flags;
use crate::mcp::envelope::{Packet, Response};
use crate::server::Server;

type Shared = web::Data<Server>;

pub struct Listeners {
    main: TcpListener,
    monitor: TcpListener,
}

impl Listeners {
    pub fn ports(&self) -> Result<Vec<u16>> {
        Ok(vec![self.main.local_addr()?.port(), self.monitor.local_addr()?.port()])
    }

    /// None, if the flags ask for stdio.
    pub fn bind(Flags { http, limits, .. }: &Flags) -> Result<Option<Self>> {
        let Some(port) = http.port else { return Ok(None) };
        let main = listen(&http.host, port, "--host", "--port")?;
        // A stream that is not read is not polled either, so only the kernel can end it. Connections inherit this.
        #[cfg(target_os = "linux")]
        rustix::net::sockopt::set_tcp_user_timeout(
            &main,
            (limits.timeout_slow_reader.as_millis() * 2 + 10_000).min(i32::MAX as u128) as u32,
        )?;
        let monitor = |port| listen(&http.monitor_host, port, "--monitor-host", "--monitor-port");
        let next = if port == 0 { 0 } else { port.wrapping_add(1) };
        Ok(Some(Self {
            main,
            monitor: http.monitor_port.map_or_else(|| monitor(next).or_else(|_| monitor(0)), monitor)?,
        }))
    }
}

fn listen(host: &str, port: u16, host_flag: &str, port_flag: &str) -> Result<TcpListener> {
    let listener = TcpListener::bind((host.trim_matches(['[', ']']), port)).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => {
            anyhow!("port {port} on {host} is in use. Stop the program that has it, or choose another {port_flag}")
        }
        _ => anyhow!("cannot listen on {host} port {port}: {error}. Check {host_flag} and {port_flag}"),
    })?;
    // The standard library's backlog of 128 is short for a crowd that connects at once.
    rustix::net::listen(&listener, 4096)?;
    Ok(listener)
}

/// An HTTP error with a JSON-RPC body.
#[derive(Debug, thiserror::Error)]
#[error("{status}")]
struct Rejection {
    status: StatusCode,
    response: Box<Response>,
}

impl Rejection {
    fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, response: Response::refusal(message).into() }
    }
}

impl ResponseError for Rejection {
    fn status_code(&self) -> StatusCode {
        self.status
    }

    fn error_response(&self) -> HttpResponse {
        HttpResponse::build(self.status).content_type(ContentType::json()).body(self.response.encode())
    }
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, refusal.to_string())
    }
}

impl From<actix::MailboxError> for Rejection {
    fn from(error: actix::MailboxError) -> Self {
        Refusal::from(error).into()
    }
}

fn header<'r>(request: &'r HttpRequest, name: &str) -> Option<&'r str> {
    request.headers().get(name)?.to_str().ok()
}

fn query(request: &HttpRequest, name: &str) -> Option<String> {
    url::form_urlencoded::parse(request.query_string().as_bytes())
        .find(|(key, _)| key == name)
        .map(|(_, value)| value.into_owned())
}

async fn read_packet(server: &Server, request: &HttpRequest, body: web::Payload) -> Result<Packet, Rejection> {
    let limit = server.config.flags.limits.max_body_bytes.get();
    let too_large = || {
        server.meters.hit("body_bytes");
        Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, format!("The body is over {limit} bytes (--max-body-bytes)"))
    };
    if header(request, CONTENT_LENGTH.as_str())
        .and_then(|length| length.parse::<usize>().ok())
        .is_some_and(|length| length > limit)
    {
        return Err(too_large());
    }
    let bytes = body.to_bytes_limited(limit).await.map_err(|_| too_large())?;
    let bytes = bytes
        .map_err(|error| Rejection::new(StatusCode::BAD_REQUEST, format!("The body could not be read: {error}")))?;
    server.parse(&bytes).map_err(|response| Rejection { status: StatusCode::BAD_REQUEST, response })
}

/// Who sends a request, and which profile it asks for.
fn caller(server: &Server, request: &HttpRequest) -> Result<Caller, Rejection> {
    let named = query(request, "profile").map(|name| name.parse().map(Profile::Named)).transpose();
    let named = named.map_err(|reason| Rejection::new(StatusCode::BAD_REQUEST, format!("Bad Request: {reason}")))?;
    Ok(Caller { profile: named.or_else(|| server.config.profile()), ..Caller::default() })
}

async fn health(server: Shared) -> Result<HttpResponse, Rejection> {
    let sessions = server.registry.send(CountSessions).await?;
    Ok(HttpResponse::Ok().json(json!({ "status": "ok", "version": VERSION, "activeSessions": sessions })))
}

async fn not_found() -> Result<HttpResponse, Rejection> {
    Err(Rejection::new(StatusCode::NOT_FOUND, "Not Found: MCP is served at /mcp and /sse"))
}

pub async fn serve(
    server: Arc<Server>,
    Listeners { main, monitor }: Listeners,
    signalled: impl Future<Output = ()>,
) -> Result<()> {
    let flags = &server.config.flags;
    let banner = banner(main.local_addr()?, monitor.local_addr()?);
    let hosts = web::Data::new(Hosts::new(&flags.http.allowed_hosts, main.local_addr()?));
    let monitor_hosts = Hosts::new(&flags.http.allowed_hosts, monitor.local_addr()?);
    server
        .metrics
        .send(Listen {
            listener: monitor,
            guard: Arc::new(move |headers| monitor_hosts.check(headers).err().map(|refusal| refusal.error_response())),
        })
        .await??;

    let shared = Shared::from(server.clone());
    let app = move || {
        App::new()
            .app_data(shared.clone())
            .app_data(hosts.clone())
            .wrap(from_fn(guard::admit))
            .wrap(TracingLogger::<trace::Requests>::new())
            .service(web::resource("/health").get(health))
            .service(web::resource("/blobs/{id}").get(blobs::get))
            .service(web::resource("/sse").get(legacy::open))
            .service(web::resource("/messages").post(legacy::post))
            .service(
                web::resource(["/mcp", "/mcp/"]).get(streamable::get).post(streamable::post).delete(streamable::delete),
            )
            .default_service(web::to(not_found))
    };
    // Without half-closed connections, a client that has left is noticed at once.
    let http = HttpServer::new(app)
        .disable_signals()
        .h1_allow_half_closed(false)
        .tcp_nodelay(true)
        .keep_alive(std::time::Duration::from_secs(75))
        .listen(main)?
        .run();
    let handle = http.handle();
    actix::spawn(http);
    // Nobody may be reading.
    let _ = std::io::stdout().write_all(banner.as_bytes());

    signalled.await;
    server.shut_down(flags.limits.timeout_shutdown).await;
    let _ = tokio::time::timeout(std::time::Duration::from_millis(200), handle.stop(true)).await;
    Ok(())
}

fn banner(main: std::net::SocketAddr, monitor: std::net::SocketAddr) -> String {
    let url = |address: std::net::SocketAddr| {
        if address.ip().is_unspecified() {
            format!("http://localhost:{}", address.port())
        } else {
            format!("http://{address}")
        }
    };
    let (base, monitoring, port) = (url(main), url(monitor), monitor.port());
    let reach = if main.ip().is_loopback() { " (localhost only)" } else { "" };
    format!(
        r#"Troupe
Version: {VERSION}
Listening: {main}{reach}

Endpoints:
  POST {base}/mcp       Streamable HTTP
  GET  {base}/mcp       its event stream, or HTTP+SSE
  GET  {base}/sse       HTTP+SSE
  POST {base}/messages  its messages
  GET  {base}/health

Client configuration:
  {{ "mcpServers": {{ "troupe": {{ "type": "http", "url": "{base}/mcp" }} }} }}

Monitoring HTTP server listening on port {port}
Health check: {monitoring}/health
Metrics: {monitoring}/metrics
"#
    )
}
