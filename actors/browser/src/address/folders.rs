//! The folders whose files a browser may open.

use std::io::{self, ErrorKind};
use std::path::{Component, PathBuf};

use troupe_platform::{canonicalize, is_on_another_machine};
use url::Url;

/// Why a `file:` address is refused.
pub const OUTSIDE_WORKSPACE: &str = "it is outside the workspace";

/// Each folder is given by its real path, which has no link in it.
#[derive(Clone, Debug)]
pub struct OpenFolders(pub Vec<PathBuf>);

impl OpenFolders {
    /// Whether a `file:` address leads into one of the folders once links are followed. The file need not exist.
    pub(crate) fn contain(&self, address: &str) -> bool {
        let real = self.real_path(address);
        real.is_some_and(|real| self.0.iter().any(|folder| real.starts_with(folder)))
    }

    /// Returns the real path of as much of the address as exists.
    fn real_path(&self, address: &str) -> Option<PathBuf> {
        let url = Url::parse(address).ok().filter(|url| url.scheme() == "file" && url.host().is_none())?;
        // The browser takes a run of slashes for one. The system may find such a path too long to look at.
        let path: PathBuf = url.to_file_path().ok()?.components().collect();
        // An escaped slash can hide a `..` from the parser of addresses.
        let goes_up = path.components().any(|part| part == Component::ParentDir);
        if goes_up || is_on_another_machine(&path, self.0.first()?) {
            return None;
        }
        let is_missing = |error: io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        let existing = path.ancestors().find(|ancestor| !ancestor.symlink_metadata().is_err_and(is_missing))?;
        canonicalize(existing).ok()
    }
}
