//! Takes away this process's means of reaching anything but the streams that it already has.

use std::io;

/// From now on, every system call fails but those that an interpreter needs to compute, read and write.
#[cfg(target_os = "linux")]
pub fn confine_this_process() -> io::Result<()> {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

    let streams = [libc::SYS_read, libc::SYS_write, libc::SYS_writev];
    let memory = [libc::SYS_brk, libc::SYS_madvise, libc::SYS_mmap, libc::SYS_mremap, libc::SYS_munmap];
    let time = [libc::SYS_clock_gettime, libc::SYS_gettimeofday];
    let others = [libc::SYS_exit_group, libc::SYS_futex, libc::SYS_getrandom, libc::SYS_rt_sigreturn];
    let allowed = [&streams[..], &memory, &time, &others].concat().into_iter().map(|call| (call, Vec::new()));

    let processor = std::env::consts::ARCH.try_into().map_err(io::Error::other)?;
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(allowed.collect(), refusal, SeccompAction::Allow, processor);
    let program = BpfProgram::try_from(filter.map_err(io::Error::other)?).map_err(io::Error::other)?;
    seccompiler::apply_filter(&program).map_err(io::Error::other)
}

/// Does nothing, since only Linux has such a filter.
#[cfg(not(target_os = "linux"))]
pub fn confine_this_process() -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// A filter holds for the thread that installs it.
    #[test]
    fn a_confined_thread_opens_no_file_and_no_socket() {
        let (sender, results) = mpsc::channel();
        std::thread::spawn(move || {
            confine_this_process().unwrap();
            let file = std::fs::File::open(env!("CARGO_MANIFEST_PATH")).map(drop);
            let socket = std::net::TcpListener::bind("127.0.0.1:0").map(drop);
            sender.send([file, socket].map(|opened| opened.map_err(|error| error.kind()))).unwrap();
            // It may not even end itself.
            loop {
                std::thread::park();
            }
        });
        assert_eq!(results.recv().unwrap(), [Err(io::ErrorKind::PermissionDenied); 2]);
    }
}
