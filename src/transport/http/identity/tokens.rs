//! Bearer tokens that the operator hands out.

use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use troupe_actors::Owner;

use crate::config::read_text;

/// Of the token that has no line in a file.
const SOLE_OWNER: &str = "default";

type Entry = (Owner, [u8; 32]);

pub struct Tokens {
    sole: Option<Entry>,
    file: Option<PathBuf>,
    listed: RwLock<Vec<Entry>>,
}

pub fn new_token() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

pub fn digest(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

/// No error quotes a line.
fn read(path: &Path) -> Result<Vec<Entry>> {
    let (text, mut entries) = (read_text(path).context("--token-file")?, Vec::<Entry>::new());
    for (line, number) in
        text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
    {
        let place = || format!("line {number} of --token-file {}", path.display());
        let entry = line.split_once(':').and_then(|(owner, rest)| {
            let token = rest.split(" #").next()?.split("\t#").next()?.trim().trim_matches(['"', '\'']);
            let is_token = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
            Some((Owner::named(owner).filter(|_| is_token)?, digest(token)))
        });
        let entry = entry.with_context(|| format!("{} is not owner:token", place()))?;
        ensure!(
            entries.iter().all(|(owner, known)| *known != entry.1 || *owner == entry.0),
            "{} has another owner's token",
            place()
        );
        entries.push(entry);
    }
    Ok(entries)
}

impl Tokens {
    pub fn new(sole: Option<&str>, file: Option<PathBuf>) -> Result<Self> {
        ensure!(sole != Some(""), "--token is empty");
        let listed = file.as_deref().map(read).transpose()?.unwrap_or_default();
        Ok(Self { sole: Owner::named(SOLE_OWNER).zip(sole.map(digest)), file, listed: listed.into() })
    }

    /// Takes as long whichever token it is, and however much of one it has right.
    pub fn owner_of(&self, token: &str) -> Option<Owner> {
        let (given, listed) = (digest(token), self.listed.read().unwrap_or_else(PoisonError::into_inner));
        let matching: Vec<_> =
            self.sole.iter().chain(listed.iter()).filter(|(_, known)| known.ct_eq(&given).into()).collect();
        matching.first().map(|(owner, _)| owner.clone())
    }

    /// Gives the owners who have no token left. A file that cannot be read changes nothing.
    pub fn reload(&self) -> Result<Vec<Owner>> {
        let entries = self.file.as_deref().map(read).transpose()?.unwrap_or_default();
        let mut listed = self.listed.write().unwrap_or_else(PoisonError::into_inner);
        let earlier = std::mem::replace(&mut *listed, entries).into_iter().map(|(owner, _)| owner);
        Ok(earlier.filter(|owner| self.sole.iter().chain(listed.iter()).all(|(kept, _)| kept != owner)).collect())
    }
}
