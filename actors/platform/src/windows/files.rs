//! Files and folders that only this user can read, their locks, and replacing them whole.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::os::windows::io::AsRawHandle;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_DIR_NOT_EMPTY, ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION,
};
use windows_sys::Win32::Storage::FileSystem::{
    CreateDirectoryW, LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use super::security::with_private_access;
use super::{check, wide};

const REPLACE_ATTEMPTS: u32 = 100;
const REPLACE_INTERVAL: Duration = Duration::from_millis(10);

/// Creates the folder and its missing parents. A folder that exists is left as it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    if path.as_os_str().is_empty() || path.is_dir() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_private_folder)?;
    match create_one_folder(path) {
        // Another process was quicker.
        Err(_) if path.is_dir() => Ok(()),
        created => created,
    }
}

fn create_one_folder(path: &Path) -> io::Result<()> {
    // SAFETY: The path ends with a zero, and both arguments outlive the call.
    with_private_access(|attributes| check(unsafe { CreateDirectoryW(wide(path).as_ptr(), attributes) }))
}

/// Creates a folder with a random name in the system's temporary folder. The caller removes it.
pub fn create_private_temp_folder(prefix: &str) -> io::Result<PathBuf> {
    // The name is short, since a browser's deepest files come near the limit of 260 characters for a path.
    let (random, ..) = uuid::Uuid::new_v4().as_fields();
    let path = std::env::temp_dir().join(format!("{prefix}{random:08x}"));
    create_one_folder(&path)?;
    Ok(path)
}

/// Returns options for a new file in a private folder, whose access list the file inherits.
pub fn private_file_options() -> OpenOptions {
    File::options()
}

/// Puts a finished file in the place of `path`, whole or not at all.
///
/// Windows refuses that while a reader or a virus scanner has the old file open, so it is tried for a second.
pub fn replace_file(mut file: NamedTempFile, path: &Path) -> io::Result<()> {
    let mut attempts = 1;
    loop {
        let Err(failure) = file.persist(path) else { return Ok(()) };
        if attempts == REPLACE_ATTEMPTS || !is_in_use(&failure.error) {
            return Err(failure.error);
        }
        file = failure.file;
        attempts += 1;
        std::thread::sleep(REPLACE_INTERVAL);
    }
}

/// Whether removing or replacing something failed only because another program is still using it.
pub fn is_in_use(error: &io::Error) -> bool {
    let code = error.raw_os_error().unwrap_or_default() as u32;
    [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_DIR_NOT_EMPTY].contains(&code)
}

/// Locks a file in such a way that others can still read it.
///
/// Windows keeps everyone else from the bytes that are locked, so the lock is on one byte far behind the file's end.
pub fn try_lock_readable(file: &File) -> Result<(), TryLockError> {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous.OffsetHigh = 1;
    let flags = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
    // SAFETY: The handle is open and not asynchronous, so the call is done with `place` when it returns.
    match check(unsafe { LockFileEx(file.as_raw_handle(), flags, 0, 1, 0, &mut place) }) {
        Err(error) if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => Err(TryLockError::WouldBlock),
        locked => locked.map_err(TryLockError::Error),
    }
}
