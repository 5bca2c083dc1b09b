//! Files that outlive a call: blobs for any client, and the workspace for one that shares the server's disk.

mod authorship;
pub mod blobs;
mod current_workspace;
mod profile_key;
pub mod profiles;
mod workspace;

use std::io::Write;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use troupe_browser::{
    Error, FileSource, FileStore, FolderListing, NewFile, OpenFolders, Placement, Result, StoredFile, off_thread,
};
use troupe_platform::{create_private_folder, replace_file, safe_file_name};

use self::blobs::{Blobs, Content};
pub use self::current_workspace::CurrentWorkspace;
pub use self::workspace::{FileAccess, Workspace, expand_home};
use crate::ids::{Owner, SessionId};

#[derive(Clone)]
pub struct Files {
    pub blobs: Blobs,
    pub workspace: CurrentWorkspace,
    /// The client is on this machine and is a model, which can open a path more easily than a blob.
    pub downloads_need_paths: bool,
    /// The client started this server for itself, and may go to the `file:` addresses of its workspace.
    pub opens_as_pages: bool,
}

/// The files as one session may use them.
pub struct SessionFiles {
    files: Files,
    owner: Owner,
    session: SessionId,
}

impl Files {
    pub fn of(&self, owner: Owner, session: SessionId) -> SessionFiles {
        SessionFiles { files: self.clone(), owner, session }
    }
}

/// Returns how the names of the temporary files begin that are written to replace `path`.
fn partial_prefix(path: &Path) -> String {
    format!(".troupe-{:.100}~", path.file_name().unwrap_or_default().to_string_lossy())
}

/// Replaces a file whole or not at all, and durably. Only its owner can read it.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(&partial_prefix(path)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    replace_file(file, path)
}

/// Makes a safe file name from one that a page or client chose. A long name keeps its end, which has the extension.
fn sanitize_name(name: &str) -> String {
    const MAX_BYTES: usize = 200;
    let last_part = name.rsplit(['/', '\\']).next().unwrap_or_default();
    let printable: String = last_part.chars().filter(|character| !character.is_control()).collect();
    let start = printable.ceil_char_boundary(printable.len().saturating_sub(MAX_BYTES));
    let name = &printable[start..];
    if name.trim_matches('.').is_empty() { "file".into() } else { safe_file_name(name) }
}

/// Adds the path of the workspace's copy to the result. That copy stays even if the blob was refused.
fn with_workspace_copy(stored: Result<StoredFile>, path: Option<PathBuf>) -> Result<StoredFile> {
    match (stored, path) {
        (Ok(stored), path) => Ok(StoredFile { path, ..stored }),
        (Err(error), Some(path)) => {
            Err(Error::File(format!("{error} The file was still written to {}.", path.display())))
        }
        (Err(error), None) => Err(error),
    }
}

impl SessionFiles {
    async fn readable_workspace(&self) -> Option<Workspace> {
        self.files.workspace.get().await.filter(Workspace::is_readable)
    }

    /// A copy that `--output-dir` asks for must succeed. Any other is a convenience, and the blob can stand in for it.
    async fn copy_download(&self, name: String, download: PathBuf) -> Result<Option<PathBuf>> {
        let Some(workspace) = self.files.workspace.get().await else { return Ok(None) };
        let is_required = workspace.has_output_folder();
        if !is_required && !self.files.downloads_need_paths {
            return Ok(None);
        }
        let copy = move || {
            let unreadable = |error| Error::File(format!("{name:?} could not be read: {error}."));
            workspace.keep(&name, std::fs::File::open(download).map_err(unreadable)?)
        };
        match off_thread(copy).await {
            Err(_) if !is_required => Ok(None),
            copied => copied.map(Some),
        }
    }
}

#[async_trait]
impl FileStore for SessionFiles {
    async fn store(&self, NewFile { name, placement, bytes }: NewFile) -> Result<StoredFile> {
        let workspace = if placement == Placement::BlobOnly { None } else { self.files.workspace.get().await };
        let path = match workspace {
            Some(workspace) => {
                let name = name.clone();
                let bytes = bytes.clone();
                Some(off_thread(move || workspace.write(Path::new(&name), &bytes, placement)).await?)
            }
            None => None,
        };
        let stored = self.files.blobs.put(&self.owner, self.session, sanitize_name(&name), Content::Bytes(bytes)).await;
        with_workspace_copy(stored, path)
    }

    async fn adopt(&self, name: &str, download: &Path) -> Result<StoredFile> {
        let name = sanitize_name(name);
        let path = self.copy_download(name.clone(), download.into()).await?;
        let stored = self.files.blobs.put(&self.owner, self.session, name, Content::File(download.into())).await;
        let _ = tokio::fs::remove_file(download).await;
        let mut stored = with_workspace_copy(stored, path)?;
        if stored.path.is_none() && self.files.downloads_need_paths {
            stored.path = Some(self.files.blobs.find(&self.owner, &stored.uri).await?.path);
        }
        Ok(stored)
    }

    async fn provide(&self, source: &FileSource, scratch: &Path) -> Result<PathBuf> {
        let failed = |error: std::io::Error| Error::File(format!("The file could not be prepared: {error}."));
        match source {
            FileSource::Path(path) => match self.readable_workspace().await {
                Some(workspace) => workspace.find(path),
                None => Err(Error::File(
                    "This server has no --workspace, so it takes no paths. Send the file's content instead.".into(),
                )),
            },
            FileSource::Uri { uri, name } => {
                let blob = self.files.blobs.find(&self.owner, uri).await?;
                let path = scratch.join(sanitize_name(name.as_ref().unwrap_or(&blob.meta.filename)));
                tokio::fs::copy(&blob.path, &path).await.map_err(failed)?;
                Ok(path)
            }
            FileSource::Inline { name, mime_type, bytes } => {
                let path = scratch.join(troupe_browser::name_for_type(sanitize_name(name), mime_type.as_deref()));
                tokio::fs::write(&path, bytes).await.map_err(failed)?;
                Ok(path)
            }
        }
    }

    async fn list_folder(&self, path: &Path) -> Result<Option<FolderListing>> {
        let Some(workspace) = self.readable_workspace().await else {
            return Ok(None);
        };
        let path = path.to_owned();
        off_thread(move || workspace.list_folder(&path)).await
    }

    async fn find(&self, uri: &str) -> Result<(String, PathBuf)> {
        let blob = self.files.blobs.find(&self.owner, uri).await?;
        Ok((blob.meta.filename, blob.path))
    }

    async fn open_folders(&self) -> Result<OpenFolders, &'static str> {
        if !self.files.opens_as_pages {
            return Err("file: addresses are not allowed, except in the workspace of a server that runs over stdio");
        }
        let folders = self.readable_workspace().await.and_then(|workspace| workspace.open_folders());
        folders.ok_or(
            "file: addresses are not allowed while the workspace is the root or the home folder. Start the server \
             with a project's folder as --workspace",
        )
    }
}
