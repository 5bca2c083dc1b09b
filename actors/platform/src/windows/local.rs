//! A connection between this user's own programs: a named pipe that nobody else may open.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::ptr::from_mut;
use std::time::Duration;

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};
use windows_sys::Win32::Foundation::ERROR_PIPE_BUSY;
use windows_sys::Win32::System::Pipes::GetNamedPipeServerProcessId;

use super::check;
use super::security::{user_of, with_private_access};

const BUSY_INTERVAL: Duration = Duration::from_millis(5);

pub type LocalClient = NamedPipeClient;
pub type LocalConnection = NamedPipeServer;

pub struct LocalListener {
    name: String,
    /// The instance of the pipe that the next client gets.
    waiting: NamedPipeServer,
}

impl LocalListener {
    /// The file name of `address` must be unique.
    pub fn bind(address: &Path) -> io::Result<Self> {
        let name = pipe_name(address);
        let waiting = create_instance(ServerOptions::new().first_pipe_instance(true), &name)?;
        Ok(Self { name, waiting })
    }

    pub async fn accept(&mut self) -> io::Result<LocalConnection> {
        self.waiting.connect().await?;
        let next = create_instance(&ServerOptions::new(), &self.name)?;
        Ok(std::mem::replace(&mut self.waiting, next))
    }
}

fn create_instance(options: &ServerOptions, name: &str) -> io::Result<NamedPipeServer> {
    // SAFETY: The attributes are valid throughout the call.
    with_private_access(|attributes| unsafe {
        options.create_with_security_attributes_raw(name, from_mut(attributes).cast())
    })
}

/// Returns `None` if nothing listens at the address. It waits for as long as the listener is busy.
pub async fn connect_local(address: &Path) -> io::Result<Option<LocalClient>> {
    let name = pipe_name(address);
    let client = loop {
        match ClientOptions::new().open(&name) {
            Ok(client) => break client,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => {
                tokio::time::sleep(BUSY_INTERVAL).await
            }
            Err(error) => return Err(error),
        }
    };
    // All users share the names of pipes, so another could have taken this one.
    let mut server = 0;
    // SAFETY: The pipe's handle is open, and the pointer is to a local.
    check(unsafe { GetNamedPipeServerProcessId(client.as_raw_handle(), &mut server) })?;
    if user_of(server)? != user_of(std::process::id())? {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("{name} belongs to another user")));
    }
    Ok(Some(client))
}

fn pipe_name(address: &Path) -> String {
    format!(r"\\.\pipe\troupe-{}", address.file_name().unwrap_or_default().display())
}
