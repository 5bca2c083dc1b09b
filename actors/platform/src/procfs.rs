//! What Linux tells of processes and sockets through `/proc`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tokio::net::TcpStream;

/// The kernel cuts a program's name to this many bytes.
const LONGEST_PROGRAM_NAME: usize = 15;

/// Whether a thread of the process, or of one below it, is running or waiting for a processor or a disk.
pub fn is_busy(process: u32) -> bool {
    threads_of(process).any(|thread| is_thread_busy(&thread) || children_of(&thread).into_iter().any(is_busy))
}

/// Returns the processes below `process` that run a program of this name. Without `/proc`, there are none.
pub fn descendants_named(name: &str, process: u32) -> Vec<u32> {
    let short_name = name.get(..LONGEST_PROGRAM_NAME).unwrap_or(name);
    let mut found = Vec::new();
    for child in threads_of(process).flat_map(|thread| children_of(&thread)) {
        if read(format!("/proc/{child}/comm")).trim() == short_name {
            found.push(child);
        }
        found.extend(descendants_named(name, child));
    }
    found
}

/// Returns a process's memory in bytes, with each shared page split among the processes that use it.
///
/// A sum of resident sizes would count such a page many times over. Without `/proc`, this is `None`.
pub fn proportional_memory(process: u32) -> Option<u64> {
    let summary = read(format!("/proc/{process}/smaps_rollup"));
    let line = summary.lines().find_map(|line| line.strip_prefix("Pss:"))?;
    let kilobytes: u64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes << 10)
}

/// Whether the other end of a connection over IPv4 loopback belongs to this user. Without `/proc`, it is taken to.
pub async fn is_peer_this_user(connection: &TcpStream) -> io::Result<bool> {
    let Ok(sockets) = tokio::fs::read_to_string("/proc/net/tcp").await else { return Ok(true) };
    let peer_port = format!(":{:04X}", connection.peer_addr()?.port());
    let our_port = format!(":{:04X}", connection.local_addr()?.port());
    let status = read("/proc/self/status");
    // The line has the real user first, and then the effective one.
    let user = status.lines().find_map(|line| line.strip_prefix("Uid:")?.split_whitespace().nth(1));
    for line in sockets.lines() {
        let columns: Vec<&str> = line.split_whitespace().collect();
        let [_, from, to, _, _, _, _, owner, ..] = columns[..] else { continue };
        if from.ends_with(&peer_port) && to.ends_with(&our_port) && Some(owner) == user {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns the folder of each of the process's threads.
fn threads_of(process: u32) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten();
    entries.flatten().map(|entry| entry.path())
}

fn children_of(thread: &Path) -> Vec<u32> {
    read(thread.join("children")).split_whitespace().flat_map(str::parse).collect()
}

fn is_thread_busy(thread: &Path) -> bool {
    // The state follows the thread's name, which is in brackets and may hold more of them.
    let status = read(thread.join("stat"));
    status.rsplit_once(") ").is_some_and(|(_, state)| state.starts_with(['R', 'D']))
}

/// The file of a process that has ended reads as empty.
fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap_or_default()
}
