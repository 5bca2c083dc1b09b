//! Files and folders that only this user can read, and changes to them that survive a power cut.

use std::fs::{DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

const PRIVATE_FOLDER_MODE: u32 = 0o700;
const PRIVATE_FILE_MODE: u32 = 0o600;

/// Creates the folder and its missing parents. A folder that exists is left as it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER_MODE).create(path)
}

/// Creates a folder with a random name in the system's temporary folder. The caller removes it.
pub fn create_private_temp_folder(prefix: &str) -> io::Result<PathBuf> {
    let permissions = Permissions::from_mode(PRIVATE_FOLDER_MODE);
    let folder = tempfile::Builder::new().prefix(prefix).permissions(permissions).tempdir()?;
    Ok(folder.keep())
}

/// Returns options under which a new file can be read only by this user.
pub fn private_file_options() -> OpenOptions {
    let mut options = File::options();
    options.mode(PRIVATE_FILE_MODE);
    options
}

/// Puts a finished file in the place of `path`, whole or not at all, and writes the folder's list of names to disk.
pub fn replace_file(file: NamedTempFile, path: &Path) -> io::Result<()> {
    file.persist(path)?;
    File::open(path.parent().unwrap_or(Path::new(".")))?.sync_all()
}

/// Whether removing or replacing something failed only because another program is still using it.
pub fn is_in_use(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::DirectoryNotEmpty
}

/// Locks a file in such a way that others can still read it.
pub fn try_lock_readable(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}
