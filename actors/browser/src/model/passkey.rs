//! A passkey, in the form that Playwright's `storageState` gives it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// All its bytes are in base 64, with the alphabet for URLs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Passkey {
    pub id: String,
    /// The domain of the site, which WebAuthn calls the relying party.
    pub rp_id: String,
    #[serde(default)]
    pub user_handle: String,
    /// In PKCS #8.
    pub private_key: String,
    /// Only Playwright needs this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public_key: Option<String>,
    /// A site takes a count that has gone back for a sign of a stolen key.
    #[serde(default)]
    pub sign_count: u32,
}

impl fmt::Debug for Passkey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a passkey for {}", self.rp_id)
    }
}
