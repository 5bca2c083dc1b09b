//! The console events that the server answers. A handler stays installed until the process ends.

use std::io;

use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

/// Starts to listen for Ctrl+C, Ctrl+Break, a closing console and a shutdown. The future resolves on the first of them.
pub fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = ctrl_c()?;
    let mut pause = ctrl_break()?;
    let mut close = ctrl_close()?;
    let mut shutdown = ctrl_shutdown()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = pause.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}

/// Does nothing, since Windows has no limit on file size that would end a process.
pub fn survive_file_size_limit() -> io::Result<()> {
    Ok(())
}

/// Windows has no signal that asks for a reload.
pub struct ReloadSignal;

impl ReloadSignal {
    pub fn listen() -> io::Result<Self> {
        Ok(Self)
    }

    /// Returns `None`, since no signal can come.
    pub async fn recv(&mut self) -> Option<()> {
        None
    }
}
