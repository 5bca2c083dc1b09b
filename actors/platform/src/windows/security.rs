//! Users, and the access list that lets only this one in.

use std::ffi::c_void;
use std::io;
use std::os::windows::io::AsRawHandle;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    GetTokenInformation, SECURITY_ATTRIBUTES, SECURITY_MAX_SID_SIZE, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::Threading::OpenProcessToken;

use super::process::open_process;
use super::{check, own, wide};

/// Memory that the system has allocated for us.
struct Allocation(*mut c_void);

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: The pointer is from a call that asks for `LocalFree`, and is freed only here.
        unsafe { LocalFree(self.0) };
    }
}

/// Returns the id of the user who runs a process, such as `S-1-5-21-7-8-9-1001`.
pub fn user_of(process: u32) -> io::Result<String> {
    /// The system writes the id behind the structure that points to it.
    #[repr(C)]
    struct Answer {
        user: TOKEN_USER,
        room_for_id: [u8; SECURITY_MAX_SID_SIZE as usize],
    }
    let process = open_process(process)?;
    let mut token = null_mut();
    // SAFETY: The process's handle is open, and the pointer is to a local.
    check(unsafe { OpenProcessToken(process.as_raw_handle(), TOKEN_QUERY, &mut token) })?;
    // SAFETY: The handle is new.
    let token = unsafe { own(token) }?;

    let mut answer = Answer { user: TOKEN_USER::default(), room_for_id: [0; _] };
    let size = size_of::<Answer>() as u32;
    // SAFETY: The pointer and the size are those of the answer.
    check(unsafe { GetTokenInformation(token.as_raw_handle(), TokenUser, (&raw mut answer).cast(), size, &mut 0) })?;
    let mut text = null_mut();
    // SAFETY: The id lies inside the answer, which has not moved.
    check(unsafe { ConvertSidToStringSidW(answer.user.User.Sid, &mut text) })?;
    let _allocation = Allocation(text.cast());
    // SAFETY: The text ends with a zero, and nothing behind that is read.
    let units = (0..).map(|index| unsafe { *text.add(index) }).take_while(|&unit| unit != 0);
    Ok(String::from_utf16_lossy(&units.collect::<Vec<_>>()))
}

/// Calls `create` with attributes under which only this user and the system can open a new object, or anything that
/// is later made inside it.
pub fn with_private_access<T>(create: impl FnOnce(&mut SECURITY_ATTRIBUTES) -> io::Result<T>) -> io::Result<T> {
    let user = user_of(std::process::id())?;
    // The list is protected from its parent's (P), and allows (A) all access (GA), which files (OI) and folders (CI)
    // inherit.
    let list = wide(format!("D:P(A;OICI;GA;;;{user})(A;OICI;GA;;;SY)"));
    let mut descriptor = null_mut();
    // SAFETY: The text ends with a zero, and the size is optional.
    check(unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            list.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor,
            null_mut(),
        )
    })?;
    let _allocation = Allocation(descriptor);
    let length = size_of::<SECURITY_ATTRIBUTES>() as u32;
    create(&mut SECURITY_ATTRIBUTES { nLength: length, lpSecurityDescriptor: descriptor, bInheritHandle: 0 })
}
