//! The options of a listening socket that Windows does not have.

use std::io;
use std::net::TcpListener;
use std::time::Duration;

/// Does nothing, since Windows keeps the backlog that a socket first listened with.
pub fn set_backlog(_listener: &TcpListener, _connections: i32) -> io::Result<()> {
    Ok(())
}

/// Does nothing, since only Linux has such a timeout.
pub fn set_send_timeout(_listener: &TcpListener, _timeout: Duration) -> io::Result<()> {
    Ok(())
}
