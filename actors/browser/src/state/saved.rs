//! What of a browser outlives it. The form is Playwright's `storageState`, with a version and the open tabs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::model::{Cookie, Passkey};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SavedState {
    #[serde(deserialize_with = "super::storage_state::cookies")]
    pub cookies: Vec<Cookie>,
    #[serde(default)]
    pub origins: Vec<OriginState>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tabs: Vec<SavedTab>,
    #[serde(
        rename = "credentials",
        default,
        deserialize_with = "super::storage_state::passkeys",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub passkeys: Vec<Passkey>,
    /// Names the parts of an imported file that Troupe cannot restore.
    #[serde(skip)]
    pub left_out: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OriginState {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StorageItem>,
    #[serde(rename = "indexedDB", default, skip_serializing_if = "Option::is_none")]
    pub indexed_db: Option<Opaque>,
    /// Its IndexedDB could not be kept, being too large or holding what cannot be written down.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub incomplete: bool,
}

impl SavedState {
    /// Adds the passkeys of the state that this one replaces. A site may have no other way in, and would refuse a
    /// key whose count has gone back.
    pub fn keep_passkeys(&mut self, earlier: Vec<Passkey>) {
        for passkey in earlier {
            match self.passkeys.iter_mut().find(|own| own.id == passkey.id) {
                Some(own) => own.sign_count = own.sign_count.max(passkey.sign_count),
                None => self.passkeys.push(passkey),
            }
        }
    }
}

impl OriginState {
    /// Returns how many bytes of JSON its storage takes.
    pub(super) fn size(&self) -> usize {
        let items: usize = self.local_storage.iter().map(|item| item.name.size() + item.value.size()).sum();
        items + self.indexed_db.as_ref().map_or(0, Opaque::size)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.local_storage.is_empty() && self.indexed_db.is_none() && !self.incomplete
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StorageItem {
    pub name: Opaque,
    pub value: Opaque,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedTab {
    pub url: String,
    #[serde(default)]
    pub current: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub session_storage: Vec<StorageItem>,
}

/// JSON that only the page reads. Left as it is, a string keeps its unpaired surrogates, which compressed data has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opaque(pub Arc<RawValue>);

impl Opaque {
    fn size(&self) -> usize {
        self.0.get().len()
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.get() == other.0.get()
    }
}
