//! A browser's private temporary folder, which does not outlive it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use troupe_platform as platform;

use crate::error::{Error, Result};
use crate::sync::lock;

const NAME_PREFIX: &str = "troupe-browser-";
const LOCK_FILE: &str = "lock";
const REMOVAL_ATTEMPTS: u32 = 100;
const REMOVAL_INTERVAL: Duration = Duration::from_millis(10);
/// A folder that has had no lock file for longer than this is not just being created.
const LONGEST_CREATION_SECONDS: u64 = 60;

/// The folder is locked for as long as it is in use, so that a sweep can tell it from an abandoned one.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// This is closed before the folder is removed, since Windows may keep a file for as long as it is open.
    lock: Mutex<Option<File>>,
}

impl Folder {
    pub fn new() -> Result<Self> {
        Self::create()
            .map_err(|error| Error::Launch(format!("no folder in {}: {error}", std::env::temp_dir().display())))
    }

    fn create() -> io::Result<Self> {
        let path = platform::create_private_temp_folder(NAME_PREFIX)?;
        // The lock is held before its file has the name that a sweep looks for.
        let unlocked = path.join("unlocked");
        let lock = File::create(&unlocked)?;
        lock.lock()?;
        fs::rename(unlocked, path.join(LOCK_FILE))?;
        Ok(Self { path, lock: Mutex::new(Some(lock)) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes the folder without blocking this thread, as dropping it would.
    pub async fn remove(&self) {
        lock(&self.lock).take();
        let path = self.path.clone();
        let _ = tokio::task::spawn_blocking(move || remove(&path)).await;
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        lock(&self.lock).take();
        remove(&self.path);
    }
}

/// Tries several times, since a process that is being killed can still add a file, or hold one open.
fn remove(folder: &Path) {
    for _ in 0..REMOVAL_ATTEMPTS {
        match fs::remove_dir_all(folder) {
            Err(error) if platform::is_in_use(&error) => std::thread::sleep(REMOVAL_INTERVAL),
            _ => return,
        }
    }
}

/// Removes the folders of servers that were killed, and returns how many there were.
pub fn sweep_abandoned_folders() -> usize {
    let Ok(entries) = fs::read_dir(std::env::temp_dir()) else { return 0 };
    let mut removed = 0;
    for entry in entries.flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(NAME_PREFIX);
        if is_ours && is_abandoned(&entry) {
            remove(&entry.path());
            removed += 1;
        }
    }
    removed
}

fn is_abandoned(folder: &fs::DirEntry) -> bool {
    match File::open(folder.path().join(LOCK_FILE)) {
        Ok(lock) => lock.try_lock().is_ok(),
        // Its server may have been killed while it was creating or removing the folder.
        Err(_) => age_of(folder).is_some_and(|age| age.as_secs() > LONGEST_CREATION_SECONDS),
    }
}

fn age_of(entry: &fs::DirEntry) -> Option<Duration> {
    let modified = entry.metadata().ok()?.modified().ok()?;
    modified.elapsed().ok()
}
