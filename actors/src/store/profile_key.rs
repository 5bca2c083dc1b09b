//! Encrypts profiles at rest, with AES-256-GCM.

use std::fmt;
use std::str::FromStr;

use aws_lc_rs::aead::{AES_256_GCM, Aad, Nonce, RandomizedNonceKey};
use data_encoding::{BASE64, HEXLOWER_PERMISSIVE};
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct ProfileKey([u8; 32]);

/// What an encrypted profile holds, in base 64. The data ends with the tag.
#[derive(Serialize, Deserialize)]
pub(super) struct Encrypted {
    nonce: String,
    data: String,
}

impl FromStr for ProfileKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = HEXLOWER_PERMISSIVE.decode(text.trim().as_bytes()).ok().and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or("a key is 64 hexadecimal digits, such as `openssl rand -hex 32` prints")
    }
}

impl fmt::Debug for ProfileKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("ProfileKey")
    }
}

impl ProfileKey {
    fn cipher(&self) -> RandomizedNonceKey {
        RandomizedNonceKey::new(&AES_256_GCM, &self.0).expect("the key has the cipher's length")
    }

    pub(super) fn encrypt(&self, mut bytes: Vec<u8>) -> Encrypted {
        let sealed = self.cipher().seal_in_place_append_tag(Aad::empty(), &mut bytes);
        let nonce = sealed.expect("a profile is far below the cipher's limit");
        Encrypted { nonce: BASE64.encode(nonce.as_ref()), data: BASE64.encode(&bytes) }
    }

    /// Returns `None` for another key's data, and for data that has been changed.
    pub(super) fn decrypt(&self, Encrypted { nonce, data }: &Encrypted) -> Option<String> {
        let nonce = Nonce::try_assume_unique_for_key(&BASE64.decode(nonce.as_bytes()).ok()?).ok()?;
        let mut bytes = BASE64.decode(data.as_bytes()).ok()?;
        let length = self.cipher().open_in_place(nonce, Aad::empty(), &mut bytes).ok()?.len();
        bytes.truncate(length);
        String::from_utf8(bytes).ok()
    }
}
