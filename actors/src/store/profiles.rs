//! Saved state on disk: one JSON file a profile, replaced whole, and locked by the session that writes it.

use std::fmt;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use troupe_browser::{SavedState, SavedTab};
use troupe_platform::{self as platform, safe_file_name};

use super::profile_key::Encrypted;
pub use super::profile_key::ProfileKey;
use super::{create_private_folder, partial_prefix, write_atomically};
use crate::ids::Owner;

/// Raise the version only together with a migration from the one before.
const VERSION: u64 = 1;
/// This version only wraps a profile of [`VERSION`]. A Troupe that cannot decrypt leaves it alone, as a newer file.
const ENCRYPTED_VERSION: u64 = 2;
/// A session waits this long for another session of this server that is still saving on its way out.
const LOCAL_LOCK_TIMEOUT: Duration = Duration::from_secs(5);
/// A session waits this long for another node to finish its call, save, and release the profile.
const REMOTE_LOCK_TIMEOUT: Duration = Duration::from_secs(20);
const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProfileName(Arc<str>);

impl FromStr for ProfileName {
    type Err = String;

    /// Case is folded, as some file systems fold it.
    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.trim().to_lowercase();
        let has_allowed_characters = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte));
        if !has_allowed_characters || name.starts_with('.') || !(1..=64).contains(&name.len()) {
            return Err("a profile's name is 1 to 64 letters, digits, dashes, dots and underscores".into());
        }
        Ok(Self(name.into()))
    }
}

impl fmt::Display for ProfileName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where a session's state is kept.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Profile {
    Named(ProfileName),
    File(PathBuf),
    /// An owner's clients share one session, of which nothing is written.
    InMemory,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum ProfileError {
    #[error("{} is in use by {holder}. Use another profile, or end that one.", path.display())]
    InUse { path: PathBuf, holder: String },
    #[error("{} has format version {version}, and this Troupe reads up to {ENCRYPTED_VERSION}. It was left untouched: upgrade Troupe.", path.display())]
    Newer { path: PathBuf, version: u64 },
    #[error("{} is encrypted, and TROUPE_PROFILE_KEY is not set. It was left untouched.", .0.display())]
    NoKey(PathBuf),
    #[error("TROUPE_PROFILE_KEY is not the key of {}, or that file has been changed. It was left untouched.", .0.display())]
    WrongKey(PathBuf),
    #[error("{} is not saved browser state: {reason}.", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("Nothing has been saved at {}.", .0.display())]
    Missing(PathBuf),
    #[error("Nothing has been saved in this session.")]
    Unsaved,
    #[error("This session has no profile. Name one.")]
    Unnamed,
    #[error("{} could not be {verb}: {reason}.", path.display())]
    Disk { path: PathBuf, verb: &'static str, reason: String },
}

fn disk<'a>(path: &'a Path, verb: &'static str) -> impl Fn(io::Error) -> ProfileError + 'a {
    move |error| ProfileError::Disk { path: path.into(), verb, reason: error.to_string() }
}

impl Profile {
    pub(crate) fn path(&self, root: &Path, owner: &Owner) -> Option<PathBuf> {
        match self {
            Self::Named(name) => Some(name.path(root, owner)),
            Self::File(path) => Some(path.clone()),
            Self::InMemory => None,
        }
    }
}

impl ProfileName {
    /// `root` is the folder of all profiles.
    pub fn path(&self, root: &Path, owner: &Owner) -> PathBuf {
        root.join(owner_folder(owner)).join(safe_file_name(&format!("{self}.json")))
    }
}

/// Names the folder of an owner's profiles, or flows. Capitals are escaped too, since some file systems ignore case.
pub fn owner_folder(owner: &Owner) -> String {
    let Some(name) = owner.name() else { return "anonymous".into() };
    let mut escaped = String::new();
    for byte in name.bytes() {
        if byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_@.".contains(&byte) {
            escaped.push(char::from(byte));
        } else {
            escaped += &format!("%{byte:02X}");
        }
    }
    // A folder's name has at most 255 bytes, so a long name is replaced by its hash.
    if escaped.len() > 200 {
        return format!("user~{:x}", <sha2::Sha256 as sha2::Digest>::digest(name));
    }
    safe_file_name(&format!("user-{escaped}"))
}

/// Reads Troupe's own format, Playwright's storageState, or that nested beside a `url`, as other servers keep it. A bare
/// list of cookies is read too.
pub fn parse_state(text: &str, path: &Path, key: Option<&ProfileKey>) -> Result<SavedState, ProfileError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Outer {
        version: Option<u64>,
        aes256_gcm: Option<Encrypted>,
        #[serde(alias = "storage")]
        storage_state: Option<Box<serde_json::value::RawValue>>,
        #[serde(alias = "currentUrl")]
        url: Option<String>,
    }
    let text = text.trim_start_matches('\u{feff}');
    let damaged = |error: serde_json::Error| ProfileError::Damaged { path: path.into(), reason: error.to_string() };
    if text.trim_start().starts_with('[') {
        return SavedState::parse(text).map_err(damaged);
    }
    let Outer { version, aes256_gcm, storage_state, url } = serde_json::from_str(text).map_err(damaged)?;
    if let (Some(ENCRYPTED_VERSION), Some(encrypted)) = (version, aes256_gcm) {
        let key = key.ok_or_else(|| ProfileError::NoKey(path.into()))?;
        let plain = key.decrypt(&encrypted).ok_or_else(|| ProfileError::WrongKey(path.into()))?;
        return parse_state(&plain, path, None);
    }
    if let Some(version) = version.filter(|&version| version > VERSION) {
        return Err(ProfileError::Newer { path: path.into(), version });
    }
    let mut state = SavedState::parse(storage_state.as_ref().map_or(text, |nested| nested.get())).map_err(damaged)?;
    if let Some(url) = url {
        state.tabs.push(SavedTab { url, current: true, session_storage: Vec::new() });
    }
    Ok(state)
}

/// Reading needs no lock, since a profile is only ever replaced whole.
pub(crate) fn read_state(path: &Path, key: Option<&ProfileKey>) -> Result<SavedState, ProfileError> {
    match fs::read(path).map(String::from_utf8) {
        Ok(Ok(text)) => parse_state(&text, path, key),
        Ok(Err(error)) => Err(ProfileError::Damaged { path: path.into(), reason: error.to_string() }),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(ProfileError::Missing(path.into())),
        Err(error) => Err(disk(path, "read")(error)),
    }
}

/// Changes a profile that no session is using, or makes it. If it was damaged, returns where the old file now lies.
pub fn edit_profile(
    path: &Path,
    key: Option<ProfileKey>,
    change: impl FnOnce(&mut SavedState),
) -> Result<Option<PathBuf>, ProfileError> {
    let Opened { file, state, set_aside } = ProfileFile::open(path, key, false)?;
    let mut state = state.unwrap_or_default();
    change(&mut state);
    file.write(&state)?;
    Ok(set_aside)
}

/// The sole right to write a profile. The kernel gives it up when its holder dies, so no lock goes stale.
#[derive(Debug)]
pub(crate) struct ProfileFile {
    pub path: PathBuf,
    key: Option<ProfileKey>,
    _lock: File,
}

pub(crate) struct Opened {
    pub file: ProfileFile,
    pub state: Option<SavedState>,
    /// The file was damaged, and has been moved here.
    pub set_aside: Option<PathBuf>,
}

impl ProfileFile {
    /// Locks the profile and reads it. With `asks`, another server that holds the lock is asked to release it.
    pub fn open(path: &Path, key: Option<ProfileKey>, asks: bool) -> Result<Opened, ProfileError> {
        let locked = lock(path, asks);
        if asks {
            let _ = fs::remove_file(release_request_path(path));
        }
        let file = Self { path: path.into(), key, _lock: locked? };
        remove_partial_files(path);
        match read_state(path, file.key.as_ref()) {
            Ok(state) => Ok(Opened { file, state: Some(state), set_aside: None }),
            Err(ProfileError::Missing(_)) => Ok(Opened { file, state: None, set_aside: None }),
            Err(ProfileError::Damaged { reason, .. }) => {
                let aside = path.with_added_extension(format!("damaged-{}", jiff::Timestamp::now().as_millisecond()));
                fs::rename(path, &aside).map_err(disk(path, "set aside"))?;
                tracing::warn!(path = %path.display(), keptAs = %aside.display(), errorMessage = reason.rsplit(" at ").next(), "Saved state is damaged");
                Ok(Opened { file, state: None, set_aside: Some(aside) })
            }
            Err(error) => Err(error),
        }
    }

    pub fn write(&self, state: &SavedState) -> Result<(), ProfileError> {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u64,
            #[serde(flatten)]
            state: &'a SavedState,
        }
        let versioned = Versioned { version: VERSION, state };
        let mut bytes = serde_json::to_vec(&versioned).expect("saved state has only string keys");
        if let Some(key) = &self.key {
            let wrapped = serde_json::json!({ "version": ENCRYPTED_VERSION, "aes256Gcm": key.encrypt(bytes) });
            bytes = wrapped.to_string().into_bytes();
        }
        write_atomically(&self.path, &bytes).map_err(disk(&self.path, "written"))
    }
}

/// Removes the temporary files that a killed server left while it was writing this profile.
fn remove_partial_files(path: &Path) {
    let Ok(entries) = fs::read_dir(path.parent().unwrap_or(path)) else { return };
    let prefix = partial_prefix(path);
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Returns the path of the file whose presence asks the profile's holder to release it.
pub(crate) fn release_request_path(path: &Path) -> PathBuf {
    path.with_added_extension("wanted")
}

fn lock(path: &Path, asks: bool) -> Result<File, ProfileError> {
    let failed = disk(path, "locked");
    path.parent().map_or(Ok(()), create_private_folder).map_err(&failed)?;
    let options = platform::private_file_options().read(true).write(true).create(true).truncate(false).clone();
    let us = format!("process {} on {}", std::process::id(), platform::host_name());
    let start = std::time::Instant::now();
    loop {
        let mut lock = options.open(path.with_added_extension("lock")).map_err(&failed)?;
        match platform::try_lock_readable(&lock) {
            Ok(()) => {
                // The lock holds even if the holder's name cannot be written, as on a full disk.
                let _ = lock.set_len(0).and_then(|()| lock.write_all(us.as_bytes()));
                return Ok(lock);
            }
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(failed(error)),
        }
        let mut holder = String::new();
        let _ = lock.read_to_string(&mut holder);
        let timeout = if holder == us {
            LOCAL_LOCK_TIMEOUT
        } else if asks && File::create(release_request_path(path)).is_ok() {
            REMOTE_LOCK_TIMEOUT
        } else {
            Duration::ZERO
        };
        if start.elapsed() >= timeout {
            if holder == us {
                holder = "another session of this server".into();
            }
            return Err(ProfileError::InUse { path: path.into(), holder });
        }
        std::thread::sleep(LOCK_RETRY_INTERVAL);
    }
}
