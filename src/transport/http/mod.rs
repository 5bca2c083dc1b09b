//! The HTTP server: binds its ports, starts it and stops it.

mod banner;
mod blobs;
mod body;
mod console;
mod cors;
mod guard;
mod identity;
mod legacy;
mod rejection;
mod request;
mod resumable;
mod routes;
mod stream;
mod streamable;
mod trace;

use std::io::{ErrorKind, IsTerminal, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::middleware::from_fn;
use actix_web::{App, HttpServer, ResponseError, web};
use anyhow::{Result, anyhow};
use tracing_actix_web::TracingLogger;
use troupe_actors::metrics::Listen;
use troupe_actors::registry::Expel;
use troupe_platform::{self as platform, ReloadSignal};

use self::console::Console;
use self::guard::Hosts;
use self::identity::{Identity, Tokens};
use self::rejection::Rejection;
use self::request::{header, public_url, query};
use crate::config::Flags;
use crate::server::Server;

/// How long a connection stays open between requests.
const IDLE_CONNECTION_TIMEOUT: Duration = Duration::from_secs(75);
/// How long connections get to close, once the server has shut down.
const STOP_TIMEOUT: Duration = Duration::from_millis(200);

/// The server, as a handler takes it.
type ServerData = web::Data<Server>;

/// The main port and the monitoring port.
pub struct Listeners {
    main: TcpListener,
    monitor: TcpListener,
}

impl Listeners {
    pub fn ports(&self) -> Result<Vec<u16>> {
        Ok(vec![self.main.local_addr()?.port(), self.monitor.local_addr()?.port()])
    }

    /// Binds the ports, unless the flags ask for stdio.
    pub fn bind(Flags { http, limits, .. }: &Flags) -> Result<Option<Self>> {
        let Some(port) = http.port else { return Ok(None) };
        let main = listen(&http.host, port, "--host", "--port")?;
        // A stream that is not read is not polled either, so only the kernel can end it. Connections inherit this.
        platform::set_send_timeout(&main, limits.timeout_slow_reader * 2 + Duration::from_secs(10))?;
        let monitor = |port| listen(&http.monitor_host, port, "--monitor-host", "--monitor-port");
        let next_port = if port == 0 { 0 } else { port.wrapping_add(1) };
        let monitor = match http.monitor_port {
            Some(chosen) => monitor(chosen)?,
            None => monitor(next_port).or_else(|_| monitor(0))?,
        };
        Ok(Some(Self { main, monitor }))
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
    platform::set_backlog(&listener, 4096)?;
    Ok(listener)
}

/// Serves until `signalled` resolves, and then shuts the server down.
pub async fn serve(server: Arc<Server>, listeners: Listeners, signalled: impl Future<Output = ()>) -> Result<()> {
    let flags = &server.config.flags;
    let address = listeners.main.local_addr()?;
    let base = public_url(flags).unwrap_or_else(|| banner::url_of(address));
    let identity = web::Data::new(Identity::new(&server, address, &base)?);
    let console =
        if identity.is_required() { Console::Authenticated(identity.clone()) } else { Console::with_new_key() };
    let banner = banner::text(address, listeners.monitor.local_addr()?, &base, &identity, &console.link(&base));

    let reloadable = identity.tokens.clone().filter(|_| flags.access.token_file.is_some());
    // A service manager's reload must not end the server, but a terminal that closes should.
    if reloadable.is_some() || !std::io::stdin().is_terminal() {
        actix::spawn(reload_tokens(ReloadSignal::listen()?, reloadable, server.clone()));
    }
    serve_monitoring(&server, listeners.monitor).await?;

    let mut host_names = flags.http.allowed_hosts.clone();
    if let Some(host) = flags.http.public_url.as_ref().and_then(|url| url.host_str()) {
        host_names.push(host.to_owned());
    }
    let hosts = web::Data::new(Hosts::new(&host_names, address).with_origins(&flags.http.cors_origins));
    let console = web::Data::new(console);
    let server_data = ServerData::from(server.clone());
    let app = move || {
        App::new()
            .app_data(server_data.clone())
            .app_data(hosts.clone())
            .app_data(identity.clone())
            .wrap(from_fn(body::enforce_timeout))
            .wrap(from_fn(guard::check_host))
            .wrap(TracingLogger::<trace::Requests>::new())
            .configure(|config| routes::add(config, console.clone(), &server_data.config.flags.http.cors_origins))
    };
    // Without half-closed connections, a client that has left is noticed at once.
    let http = HttpServer::new(app)
        .disable_signals()
        .h1_allow_half_closed(false)
        .tcp_nodelay(true)
        .keep_alive(IDLE_CONNECTION_TIMEOUT)
        .listen(listeners.main)?
        .run();
    let handle = http.handle();
    actix::spawn(http);
    // It is no error if nobody reads standard output.
    let _ = std::io::stdout().write_all(banner.as_bytes());

    signalled.await;
    server.shut_down(flags.limits.timeout_shutdown).await;
    let graceful = true;
    let _ = tokio::time::timeout(STOP_TIMEOUT, handle.stop(graceful)).await;
    Ok(())
}

/// Hands the monitoring port to the metrics actor, with the same check of Host and Origin that the main port has.
async fn serve_monitoring(server: &Server, listener: TcpListener) -> Result<()> {
    let hosts = Hosts::new(&server.config.flags.http.allowed_hosts, listener.local_addr()?);
    let listen = Listen {
        listener,
        guard: Arc::new(move |headers| hosts.check(headers).err().map(|rejection| rejection.error_response())),
    };
    server.metrics.send(listen).await??;
    Ok(())
}

/// Serves the console alone, for a server on stdio, and returns its base address.
pub fn serve_console(server: Arc<Server>, listener: TcpListener) -> Result<Arc<str>> {
    let address = listener.local_addr()?;
    let base = banner::url_of(address);
    let console = web::Data::new(Console::with_new_key());
    // The link holds the key, so it is kept out of the log.
    let _ = writeln!(std::io::stderr(), "Console: {}", console.link(&base));

    let server_data = ServerData::from(server);
    let hosts = web::Data::new(Hosts::new(&[], address));
    let app = move || {
        App::new()
            .app_data(server_data.clone())
            .app_data(hosts.clone())
            .wrap(from_fn(body::enforce_timeout))
            .wrap(from_fn(guard::check_host))
            .configure(console::routes(console.clone()))
    };
    let http = HttpServer::new(app)
        .workers(1)
        .disable_signals()
        .h1_allow_half_closed(false)
        .tcp_nodelay(true)
        .listen(listener)?
        .run();
    actix::spawn(http);
    Ok(base.into())
}

/// Reads the token file again at each signal, and ends the sessions of owners who have no token left.
async fn reload_tokens(mut hangups: ReloadSignal, tokens: Option<Arc<Tokens>>, server: Arc<Server>) {
    while hangups.recv().await.is_some() {
        let Some(tokens) = &tokens else { continue };
        match tokens.reload() {
            Ok(removed) => {
                for owner in removed {
                    server.registry.do_send(Expel(owner));
                }
                tracing::info!("Tokens reloaded");
            }
            Err(error) => tracing::error!(errorMessage = format!("{error:#}"), "Tokens not reloaded"),
        }
    }
}
