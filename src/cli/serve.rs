//! `troupe` without a command: serves one transport until a signal or the client ends it.

use std::time::Duration;

use anyhow::Result;
use troupe_platform as platform;

use crate::config::Config;
use crate::server::Server;
use crate::transport::http::{self, Listeners};
use crate::transport::{bridge, stdio};

pub async fn serve(config: Config) -> Result<()> {
    let shutdown = platform::shutdown_signal()?;
    platform::survive_file_size_limit()?;
    let signalled = async move {
        shutdown.await;
        tracing::info!("Shutdown signal received");
    };
    // Each stream takes a descriptor and each browser several, and the usual soft limit is 1,024.
    platform::raise_descriptor_limit();
    if let Some(url) = &config.flags.bridge.url {
        return bridge::serve(&config.flags, url, signalled).await;
    }
    // The ports are bound first, so that one which is taken stops the start before any browser runs.
    match Listeners::bind(&config.flags)? {
        Some(listeners) => serve_http(config, listeners, signalled).await,
        None => stdio::serve(config, signalled).await,
    }
}

async fn serve_http(config: Config, listeners: Listeners, signalled: impl Future<Output = ()>) -> Result<()> {
    let server = Server::start(config, listeners.ports()?)?;
    let result = http::serve(server.clone(), listeners, signalled).await;
    // Actors that are dropped before they have run start outside the runtime, and panic.
    if result.is_err() {
        server.shut_down(Duration::ZERO).await;
    }
    result
}
