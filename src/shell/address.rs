//! Where a session's background server is found.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

const LOG_EXTENSION: &str = "log";

/// A path in the data folder, without an extension. Its file name is unique to the session.
pub struct Address(pub PathBuf);

fn folder(data_dir: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(data_dir)?.join("shell"))
}

impl Address {
    /// The address of the working folder's session with this name, or of its default one.
    pub fn of(data_dir: &Path, name: Option<&str>) -> Result<Self> {
        let working_folder = troupe_platform::canonicalize(".").context("cannot find the working folder")?;
        let folder = folder(data_dir)?;
        let name = name.unwrap_or("default").trim().to_lowercase();
        let mut hash = Sha256::new();
        for part in [folder.as_os_str(), working_folder.as_os_str(), name.as_ref()] {
            hash.update(part.as_encoded_bytes());
            hash.update([0]);
        }
        Ok(Self(folder.join(format!("{:.20x}", hash.finalize()))))
    }

    /// The addresses of the servers that may be running. Each has a log, which it removes when it ends in order.
    pub fn all(data_dir: &Path) -> Result<Vec<Self>> {
        let files = fs::read_dir(folder(data_dir)?).into_iter().flatten().flatten().map(|entry| entry.path());
        let logs = files.filter(|path| path.extension().is_some_and(|extension| extension == LOG_EXTENSION));
        Ok(logs.map(|log| Self(log.with_extension(""))).collect())
    }

    pub fn folder(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    pub fn log(&self) -> PathBuf {
        self.0.with_extension(LOG_EXTENSION)
    }

    /// Whoever starts the server holds a lock on this file.
    pub fn start_lock(&self) -> PathBuf {
        self.folder().join("start.lock")
    }

    /// The profile in which the session's state passes from one version of Troupe to the next.
    pub fn handover_profile(&self) -> String {
        format!("shell-{}", self.0.file_name().unwrap_or_default().display())
    }
}
