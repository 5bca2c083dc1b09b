//! Job objects. A job holds a process with all that it starts, and can end or limit them together.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::ptr::{from_ref, null};

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject, TerminateJobObject,
};

use super::{check, own};

pub type Limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION;

#[derive(Debug)]
pub struct Job(OwnedHandle);

impl Job {
    pub fn new(limits: &Limits) -> io::Result<Self> {
        // SAFETY: Both arguments are optional, and the handle is new.
        let job = unsafe { own(CreateJobObjectW(null(), null())) }?;
        let size = size_of::<Limits>() as u32;
        // SAFETY: The pointer and the size are those of the structure that this class of information takes.
        check(unsafe {
            SetInformationJobObject(
                job.as_raw_handle(),
                JobObjectExtendedLimitInformation,
                from_ref(limits).cast(),
                size,
            )
        })?;
        Ok(Self(job))
    }

    pub fn add(&self, process: HANDLE) -> io::Result<()> {
        // SAFETY: The call only looks the handles up, and fails for one that is not valid.
        check(unsafe { AssignProcessToJobObject(self.0.as_raw_handle(), process) })
    }

    pub fn terminate(&self) {
        // SAFETY: The job's handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}
