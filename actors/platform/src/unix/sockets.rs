//! The options of a listening socket that the standard library does not offer.

use std::io;
use std::net::TcpListener;
use std::time::Duration;

/// Sets how many connections may wait to be accepted.
pub fn set_backlog(listener: &TcpListener, connections: i32) -> io::Result<()> {
    Ok(rustix::net::listen(listener, connections)?)
}

/// Has the kernel end an accepted connection whose peer takes no data for this long.
#[cfg(target_os = "linux")]
pub fn set_send_timeout(listener: &TcpListener, timeout: Duration) -> io::Result<()> {
    let milliseconds = timeout.as_millis().min(i32::MAX as u128) as u32;
    Ok(rustix::net::sockopt::set_tcp_user_timeout(listener, milliseconds)?)
}

/// Does nothing, since only Linux has such a timeout.
#[cfg(not(target_os = "linux"))]
pub fn set_send_timeout(_listener: &TcpListener, _timeout: Duration) -> io::Result<()> {
    Ok(())
}
