//! The signals that the server answers. A handler stays installed until the process ends.

use std::io;

use tokio::signal::unix::{Signal, SignalKind, signal};

/// Starts to listen for SIGINT and SIGTERM at once, and returns a future that resolves on the first of them.
pub fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Makes a write past the limit on file size fail with an error. By default, SIGXFSZ would end the process.
pub fn survive_file_size_limit() -> io::Result<()> {
    let file_too_large = SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw());
    signal(file_too_large).map(drop)
}

/// SIGHUP, with which a service manager asks for a reload. Once it is listened for, it no longer ends the process.
pub struct ReloadSignal(Signal);

impl ReloadSignal {
    pub fn listen() -> io::Result<Self> {
        signal(SignalKind::hangup()).map(Self)
    }

    /// Waits for the next signal, and returns `None` if no more can come.
    pub async fn recv(&mut self) -> Option<()> {
        self.0.recv().await
    }
}
