//! A connection between this user's own programs: a socket in a folder that nobody else may enter.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::process::geteuid;
use tokio::net::{UnixListener, UnixStream};

use super::create_private_folder;

/// macOS takes no longer path for a socket, and Linux only four bytes more.
const LONGEST_PATH: usize = 103;
const ACCESS_FOR_OTHERS: u32 = 0o077;

pub type LocalClient = UnixStream;
pub type LocalConnection = UnixStream;

pub struct LocalListener {
    listener: UnixListener,
    path: PathBuf,
}

impl LocalListener {
    /// Takes the place of any socket that an earlier listener left. The file name of `address` must be unique.
    pub fn bind(address: &Path) -> io::Result<Self> {
        let path = socket_path(address)?;
        let _ = fs::remove_file(&path);
        Ok(Self { listener: UnixListener::bind(&path)?, path })
    }

    pub async fn accept(&mut self) -> io::Result<LocalConnection> {
        let (connection, _) = self.listener.accept().await?;
        Ok(connection)
    }
}

impl Drop for LocalListener {
    /// The file goes before the socket closes, and so before a successor could have made its own.
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Returns `None` if nothing listens at the address.
pub async fn connect_local(address: &Path) -> io::Result<Option<LocalClient>> {
    match UnixStream::connect(socket_path(address)?).await {
        Ok(client) => Ok(Some(client)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Returns where the socket lies, having checked that its folder is this user's alone.
fn socket_path(address: &Path) -> io::Result<PathBuf> {
    let user = geteuid().as_raw();
    let mut path = address.to_owned();
    if path.as_os_str().len() > LONGEST_PATH {
        path = Path::new(&format!("/tmp/troupe-{user}")).join(address.file_name().unwrap_or_default());
    }
    let folder = path.parent().unwrap_or(&path);
    create_private_folder(folder)?;
    let metadata = folder.symlink_metadata()?;
    if metadata.uid() != user || metadata.mode() & ACCESS_FOR_OTHERS != 0 {
        let problem = format!("{} must be a folder of yours that nobody else may open (mode 700)", folder.display());
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, problem));
    }
    Ok(path)
}
