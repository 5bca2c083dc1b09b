//! Where an owner's flows are kept: `flows/OWNER/NAME.yaml` in the data folder.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use troupe_actors::Owner;
use troupe_actors::store::profiles::{ProfileName, owner_folder};
use troupe_actors::store::write_atomically;
use troupe_platform::{create_private_folder, safe_file_name};

use super::LARGEST_FILE;

const MOST_FLOWS: usize = 1000;

/// Its methods block. An error is a whole sentence.
#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn of(owner: &Owner, data_dir: &Path) -> Self {
        Self { folder: data_dir.join("flows").join(owner_folder(owner)) }
    }

    fn path(&self, name: &ProfileName) -> PathBuf {
        self.folder.join(safe_file_name(&format!("{name}.yaml")))
    }

    pub fn names(&self) -> Vec<String> {
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let name_of = |file: fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".yaml")?.replace('~', ""));
        let mut names: Vec<_> = files.filter_map(name_of).collect();
        names.sort();
        names
    }

    pub fn read(&self, name: &ProfileName) -> Result<String, String> {
        let path = self.path(name);
        if path.exists() { Self::read_file(&path) } else { Err(self.missing(name)) }
    }

    /// Reads UTF-8 or UTF-16, with any byte order mark.
    pub fn read_file(path: &Path) -> Result<String, String> {
        let mut bytes = Vec::new();
        let read = fs::File::open(path).and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes));
        let name = path.file_name().unwrap_or_default().display();
        if read.map_err(|error| format!("{name} could not be read: {error}."))? > LARGEST_FILE {
            return Err(format!("{name} is over the limit of {} MB for a flow.", LARGEST_FILE >> 20));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            Err(format!("{name} is neither UTF-8 nor UTF-16 text. Save it as UTF-8."))
        } else {
            Ok(text.into())
        }
    }

    /// Returns whether it has replaced a flow.
    pub fn write(&self, name: &ProfileName, text: &str) -> Result<bool, String> {
        let path = self.path(name);
        let existed = path.exists();
        if !existed && self.names().len() >= MOST_FLOWS {
            return Err(format!("There are {MOST_FLOWS} flows already. Delete one."));
        }
        let written = create_private_folder(&self.folder).and_then(|()| write_atomically(&path, text.as_bytes()));
        written.map(|()| existed).map_err(|error| format!("The flow could not be written: {error}."))
    }

    pub fn delete(&self, name: &ProfileName) -> Result<(), String> {
        fs::remove_file(self.path(name)).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => self.missing(name),
            _ => format!("The flow could not be deleted: {error}."),
        })
    }

    fn missing(&self, name: &ProfileName) -> String {
        format!("There is no flow {name}. The action list names those that there are.")
    }
}
