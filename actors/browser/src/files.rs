//! The files that go into a page or come out of one. Whoever owns the browser decides where they live.

use std::path::{Path, PathBuf};

use async_trait::async_trait;

use crate::Result;
use crate::address::OpenFolders;

/// A file that a client supplies.
#[derive(Clone, Debug)]
pub enum FileSource {
    Path(PathBuf),
    Uri { uri: String, name: Option<String> },
    Inline { name: String, mime_type: Option<String>, bytes: Vec<u8> },
}

impl From<String> for FileSource {
    /// A path, or a blob's URI given in place of one.
    fn from(name: String) -> Self {
        if name.starts_with("blob://") { Self::Uri { uri: name, name: None } } else { Self::Path(name.into()) }
    }
}

/// A file that the browser produced.
#[derive(Debug)]
pub struct NewFile {
    pub name: String,
    pub placement: Placement,
    pub bytes: Vec<u8>,
}

/// Where a new file goes. It always becomes a blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    BlobOnly,
    /// The client chose the name, and expects the file in its workspace too. It replaces only what Troupe wrote.
    Workspace,
    /// The same, in place of any file. Only a tool that is declared destructive may ask for this.
    Overwriting,
}

impl Placement {
    pub(crate) fn of(name: &Option<String>) -> Self {
        if name.is_some() { Self::Workspace } else { Self::BlobOnly }
    }
}

#[derive(Clone, Debug)]
pub struct StoredFile {
    pub name: String,
    pub uri: String,
    pub mime_type: String,
    pub size: u64,
    pub expires_at: String,
    /// Its copy in the workspace.
    pub path: Option<PathBuf>,
}

impl StoredFile {
    pub fn is_pdf(&self) -> bool {
        self.mime_type == "application/pdf"
    }
}

/// A folder of the workspace, with every file in it or below it.
#[derive(Debug)]
pub struct FolderListing {
    pub root: PathBuf,
    pub files: Vec<PathBuf>,
}

#[async_trait]
pub trait FileStore: Send + Sync {
    async fn store(&self, file: NewFile) -> Result<StoredFile>;

    /// Takes over a finished download.
    async fn adopt(&self, name: &str, path: &Path) -> Result<StoredFile>;

    /// A path at which the browser can read the file, under its own name. `scratch` is an empty folder for copies.
    async fn provide(&self, source: &FileSource, scratch: &Path) -> Result<PathBuf>;

    /// Lists the folder that a client has named. There is no listing if the path is not that of a folder.
    async fn list_folder(&self, path: &Path) -> Result<Option<FolderListing>>;

    /// The name of a stored file, and where it lies.
    async fn find(&self, uri: &str) -> Result<(String, PathBuf)>;

    /// The folders in which the client may open files as pages. The error says why there are none.
    async fn open_folders(&self) -> Result<OpenFolders, &'static str> {
        Err("file: addresses are not allowed")
    }
}

/// The type that a file's name suggests.
pub fn mime_type(name: &str) -> &'static str {
    mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream")
}

/// Browsers take a file's type from its name, so a name with no extension gets the type's.
pub fn name_for_type(name: String, mime_type: Option<&str>) -> String {
    let extension = mime_type.filter(|_| !name.contains('.')).and_then(|mime_type| match mime_type {
        "text/plain" => Some("txt"),
        "image/jpeg" => Some("jpg"),
        other => mime_guess::get_mime_extensions_str(other)?.first().copied(),
    });
    extension.map_or_else(|| name.clone(), |extension| format!("{name}.{extension}"))
}
