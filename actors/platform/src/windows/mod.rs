//! Windows. This is the only unsafe code of the project: each block is a call to the Win32 API.

mod files;
mod group;
mod job;
mod local;
mod process;
mod security;
mod signals;
mod sockets;

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::core::BOOL;

pub use self::files::*;
pub use self::group::*;
pub use self::local::*;
pub use self::process::*;
pub use self::signals::*;
pub use self::sockets::*;

/// Turns the result of a call into the thread's last error, if the call failed.
fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Takes over the handle that a call returned, or gives the call's error.
///
/// # Safety
///
/// Nothing else may own the handle.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: The handle is open, and the caller hands it over.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Encodes a text as the API takes it: in UTF-16, with a zero at its end.
fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}
