//! The folders in which a client may name the server's files. No path leads out of them, by `..` or by a link.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use troupe_browser::{Error, FolderListing, OpenFolders, Placement, Result};
use troupe_platform::{canonicalize, is_on_another_machine, safe_file_name};

use super::authorship::Authorship;

/// A folder to upload may hold this many files and folders in all.
const MOST_ENTRIES: usize = 10_000;
/// Files that nobody has named stay apart, since a page could name one as if it were the project's own.
const OWN_FOLDER: &str = ".troupe";

/// Expands a leading `~`, since no shell has done so for a path that comes in a client's JSON.
pub fn expand_home(path: &Path) -> PathBuf {
    if let Ok(rest) = path.strip_prefix("~")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    path.into()
}

/// What clients may do with a workspace's files.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileAccess {
    WriteOnly,
    ReadWrite,
    /// They may also name any file outside it.
    Unrestricted,
}

#[derive(Clone, Debug)]
pub struct Workspace {
    /// A relative path starts from here.
    root: PathBuf,
    other_roots: Vec<PathBuf>,
    access: FileAccess,
    /// This folder takes named outputs, and a copy of each download.
    output: Option<PathBuf>,
    authorship: Authorship,
}

impl Workspace {
    /// `records` is a folder for remembering which files were written.
    pub fn new(roots: &[PathBuf], output: Option<&Path>, access: FileAccess, records: PathBuf) -> io::Result<Self> {
        if let Some(output) = output {
            fs::create_dir_all(output)?;
        }
        let output = output.map(canonicalize).transpose()?;
        let mut roots = roots.iter().map(canonicalize);
        let root = roots.next().ok_or(io::ErrorKind::NotFound)??;
        let other_roots = roots.collect::<io::Result<_>>()?;
        Ok(Self { root, other_roots, access, output, authorship: Authorship { records } })
    }

    pub(super) fn is_readable(&self) -> bool {
        self.access != FileAccess::WriteOnly
    }

    pub(super) fn has_output_folder(&self) -> bool {
        self.output.is_some()
    }

    /// The folders whose files may open as pages. One that holds all of a person's files is never among them.
    pub(super) fn open_folders(&self) -> Option<OpenFolders> {
        let home = std::env::home_dir().and_then(|home| canonicalize(home).ok());
        let is_too_wide =
            |folder: &Path| folder.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(folder));
        let roots = [&self.root].into_iter().chain(&self.other_roots);
        let mut folders: Vec<PathBuf> = roots.filter(|folder| !is_too_wide(folder)).cloned().collect();
        if folders.is_empty() {
            return None;
        }
        folders.extend(self.output.clone().filter(|folder| !is_too_wide(folder)));
        Some(OpenFolders(folders))
    }

    /// Resolves a client's path against `base`, and fails unless it leads into the workspace or the output folder.
    fn confine(&self, given: &Path, base: &Path) -> Result<PathBuf> {
        let path = base.join(expand_home(given));
        match resolve_links(&path, base) {
            Some(real) if self.contains(&real) => Ok(real),
            _ => Err(Error::File(format!("{given:?} is outside the workspace, {}.", self.root.display()))),
        }
    }

    fn contains(&self, real: &Path) -> bool {
        let mut folders = self.other_roots.iter().chain([&self.root]).chain(&self.output);
        self.access == FileAccess::Unrestricted || folders.any(|folder| real.starts_with(folder))
    }

    /// Looks for a file in the workspace, and then in the output folder.
    pub fn find(&self, given: &Path) -> Result<PathBuf> {
        let in_root = self.confine(given, &self.root)?;
        if in_root.is_file() {
            return Ok(in_root);
        }
        if let Some(output) = &self.output
            && let Ok(in_output) = self.confine(given, output)
            && in_output.is_file()
        {
            return Ok(in_output);
        }
        if in_root.is_dir() {
            return Err(Error::File(format!("{given:?} is a folder, which can only be uploaded, and by itself.")));
        }
        Err(Error::File(format!("There is no file {given:?} in the workspace, {}.", self.root.display())))
    }

    /// Lists the files in a folder of the workspace and below it, in order. A path that is no folder has no listing.
    ///
    /// A browser follows every link that it finds, so a link is allowed only if it leads to a file of the workspace.
    pub(super) fn list_folder(&self, given: &Path) -> Result<Option<FolderListing>> {
        let root = self.confine(given, &self.root)?;
        if !root.is_dir() {
            return Ok(None);
        }
        let refuse = |problem: String| Error::File(format!("The folder {given:?} {problem}. Nothing was attached."));
        let unreadable = |error: io::Error| refuse(format!("could not be read: {error}"));
        let mut files = Vec::new();
        let mut unlisted = vec![root.clone()];
        let mut count = 0;
        while let Some(folder) = unlisted.pop() {
            for entry in fs::read_dir(folder).map_err(unreadable)? {
                count += 1;
                if count > MOST_ENTRIES {
                    return Err(refuse(format!("holds more than the limit of {MOST_ENTRIES} files and folders")));
                }
                let entry = entry.map_err(unreadable)?;
                let path = entry.path();
                if entry.file_type().map_err(unreadable)?.is_dir() {
                    unlisted.push(path);
                } else if path.is_file() && self.confine(&path, &self.root).is_ok() {
                    files.push(path);
                } else {
                    let name = path.strip_prefix(&root).unwrap_or(&path);
                    return Err(refuse(format!(
                        "holds {name:?}, which is not a file of the workspace or a link to one"
                    )));
                }
            }
        }
        if files.is_empty() {
            return Err(refuse("holds no files".into()));
        }
        files.sort();
        Ok(Some(FolderListing { root, files }))
    }

    pub fn write(&self, name: &Path, bytes: &[u8], placement: Placement) -> Result<PathBuf> {
        let path = self.confine(name, self.output.as_ref().unwrap_or(&self.root))?;
        if placement != Placement::Overwriting && path.is_file() && !self.authorship.is_replaceable(&path) {
            let problem = "holds something that Troupe did not write, and was left alone. Choose another filename";
            return Err(Error::File(format!("{name:?} {problem}.")));
        }
        let failed = |error: io::Error| Error::File(format!("{name:?} could not be written: {error}."));
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(failed)?;
        }
        super::write_atomically(&path, bytes).map_err(failed)?;
        // Without its record the file is merely not replaced the next time.
        let _ = self.authorship.record(&path);
        Ok(path)
    }

    /// Keeps a file that the client has not named, such as a download, in the output folder or else in [`OWN_FOLDER`].
    ///
    /// A page may have chosen the name, so no file is replaced.
    pub fn keep(&self, name: &str, content: impl Read) -> Result<PathBuf> {
        let folder = match &self.output {
            Some(output) => output.clone(),
            None => self.own_folder()?,
        };
        let kept = copy_under_free_name(content, &folder, &super::sanitize_name(name));
        kept.map_err(|error| Error::File(format!("{name:?} could not be written to {}: {error}.", folder.display())))
    }

    fn own_folder(&self) -> Result<PathBuf> {
        let folder = self.confine(Path::new(OWN_FOLDER), &self.root)?;
        let files = self.confine(Path::new("files"), &folder)?;
        if !files.is_dir() {
            let failed = |error| Error::File(format!("{} could not be made: {error}.", files.display()));
            fs::create_dir_all(&files).map_err(failed)?;
            // This keeps the whole folder out of the user's repository.
            let _ = fs::File::create_new(folder.join(".gitignore")).and_then(|mut file| file.write_all(b"*\n"));
        }
        Ok(files)
    }
}

/// Returns where a path leads once links are followed. The path need not exist yet.
///
/// Only the part that exists can be resolved. The rest must consist of plain names, since a `..` there could lead out.
fn resolve_links(path: &Path, base: &Path) -> Option<PathBuf> {
    if is_on_another_machine(path, base) {
        return None;
    }
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok()).unwrap_or(base);
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = |name: &str| safe_file_name(name) == name;
    if !rest.components().all(|part| matches!(part, Component::Normal(name) if is_plain(&name.to_string_lossy()))) {
        return None;
    }
    let real = canonicalize(existing).ok()?;
    Some(real.components().chain(rest.components()).collect())
}

/// Copies a file into the folder as `name`. If that name is taken, it tries `2-name`, `3-name` and so on.
fn copy_under_free_name(mut content: impl Read, folder: &Path, name: &str) -> io::Result<PathBuf> {
    for count in 1..u32::MAX {
        let path = if count == 1 { folder.join(name) } else { folder.join(format!("{count}-{name}")) };
        let mut file = match fs::File::create_new(&path) {
            Ok(file) => file,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
            Err(error) => return Err(error),
        };
        io::copy(&mut content, &mut file)?;
        return Ok(path);
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
