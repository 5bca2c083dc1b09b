//! The course of a download: running, ended, stored, and at last reported.

use std::path::{Path, PathBuf};

use tokio::time::Instant;

use super::State;
use crate::text::clip;
use crate::{Result, StoredFile};

/// Of those that no reply has reported yet.
pub const MOST_DOWNLOADS: usize = 100;

#[derive(Debug)]
pub struct Download {
    pub id: String,
    pub name: String,
    pub started: Instant,
    pub state: DownloadState,
}

#[derive(Debug)]
pub enum DownloadState {
    Running,
    /// It lies in the browser's folder, and has yet to be stored.
    Done(PathBuf),
    Stored(Box<Result<StoredFile>>),
    /// A person's browser has it, and saves it where they choose.
    LeftToPerson,
    Failed,
    /// It was stopped because it, or one that ran beside it, passed the size limit.
    Stopped,
}

impl Download {
    pub fn is_running(&self) -> bool {
        matches!(self.state, DownloadState::Running)
    }

    /// Whether the download has finished into this file.
    pub fn lies_at(&self, path: &Path) -> bool {
        matches!(&self.state, DownloadState::Done(own) if own == path)
    }

    pub fn awaits_storing(&self) -> bool {
        matches!(self.state, DownloadState::Done(_))
    }
}

impl State {
    /// Says whether there was room for it.
    pub fn begin_download(&mut self, id: String, name: &str) -> bool {
        if self.downloads.len() >= MOST_DOWNLOADS {
            self.refused_downloads = true;
            return false;
        }
        let name = clip(name, 1000).into_owned();
        self.downloads.push(Download { id, name, started: Instant::now(), state: DownloadState::Running });
        true
    }

    /// The file of a download that is not listed is removed, since nobody would hear of it.
    pub fn end_download(&mut self, id: &str, ending: DownloadState) {
        let running = self.downloads.iter_mut().find(|download| download.id == id && download.is_running());
        match (running, ending) {
            (Some(download), ending) => download.state = ending,
            (None, DownloadState::Done(path)) => drop(std::fs::remove_file(path)),
            (None, _) => {}
        }
    }

    pub fn is_downloading(&self) -> bool {
        self.downloads.iter().any(Download::is_running)
    }
}
