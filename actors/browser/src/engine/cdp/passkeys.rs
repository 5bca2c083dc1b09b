//! Chromium's virtual authenticator, which makes and uses passkeys with no person at hand.
//!
//! Chromium has one for each tab. The journal holds the session's passkeys, and each change in one tab is copied to
//! the journal and to the other tabs.

use std::sync::{Arc, Mutex};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::session::Session;
use crate::engine::rpc::Event;
use crate::error::Result;
use crate::journal::JournalWriter;
use crate::model::Passkey;
use crate::sync::lock;

/// A page could otherwise fill the profile.
const MOST_PASSKEYS: usize = 500;

/// The authenticators of one session's tabs.
#[derive(Clone, Default)]
pub struct Authenticators(Arc<Mutex<Vec<Authenticator>>>);

struct Authenticator {
    tab: Session,
    id: String,
}

/// Its bytes are in standard base 64.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credential {
    credential_id: String,
    #[serde(default)]
    rp_id: String,
    #[serde(default)]
    user_handle: String,
    private_key: String,
    sign_count: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CredentialEvent {
    authenticator_id: String,
    credential: Credential,
}

impl Authenticators {
    /// Gives a tab an authenticator that has the session's passkeys.
    pub async fn add(&self, tab: &Session, journal: &JournalWriter) -> Result<()> {
        tab.post_raw("WebAuthn.enable", json!({ "enableUI": false }));
        let options = json!({
            "protocol": "ctap2",
            "ctap2Version": "ctap2_1",
            "transport": "internal",
            "hasResidentKey": true,
            "hasUserVerification": true,
            "isUserVerified": true,
            "automaticPresenceSimulation": true,
        });
        let added: Value =
            tab.rpc.send(tab.id.as_ref(), "WebAuthn.addVirtualAuthenticator", json!({ "options": options })).await?;
        let authenticator =
            Authenticator { tab: tab.clone(), id: added["authenticatorId"].as_str().unwrap_or_default().into() };
        let mut all = lock(&self.0);
        for passkey in journal.read(|state| state.passkeys.clone()) {
            drop(authenticator.put(&passkey));
        }
        all.push(authenticator);
        Ok(())
    }

    pub fn forget(&self, tab: &Session) {
        lock(&self.0).retain(|authenticator| authenticator.tab.id != tab.id);
    }

    /// Gives a passkey to every tab that is open.
    pub async fn put(&self, passkey: &Passkey) -> Result<()> {
        let replies: Vec<_> = lock(&self.0).iter().map(|authenticator| authenticator.put(passkey)).collect();
        futures::future::try_join_all(replies).await.map(drop)
    }

    /// Follows a passkey's making or use in one tab. Deletions are not followed, since our own copying causes them too.
    pub fn follow(&self, journal: &JournalWriter, event: &Event) -> Result<()> {
        let CredentialEvent { authenticator_id, credential } = event.params()?;
        let passkey = Passkey::from(credential);
        let all = lock(&self.0);
        let replaced = journal.write(|state| remember(&mut state.passkeys, passkey.clone()));
        for other in all.iter().filter(|other| other.id != authenticator_id) {
            replaced.iter().for_each(|old| other.remove(&old.id));
            drop(other.put(&passkey));
        }
        Ok(())
    }
}

/// As in any authenticator, a new passkey replaces any that its user has for its site. Those are returned.
fn remember(passkeys: &mut Vec<Passkey>, mut passkey: Passkey) -> Vec<Passkey> {
    if let Some(known) = passkeys.iter_mut().find(|known| known.id == passkey.id) {
        known.sign_count = known.sign_count.max(passkey.sign_count);
        return Vec::new();
    }
    let is_replaced = |known: &mut Passkey| {
        !passkey.user_handle.is_empty() && known.rp_id == passkey.rp_id && known.user_handle == passkey.user_handle
    };
    let replaced = passkeys.extract_if(.., is_replaced).collect();
    if passkeys.len() < MOST_PASSKEYS {
        passkey.public_key = public_key_of(&passkey.private_key);
        passkeys.push(passkey);
    }
    replaced
}

impl Authenticator {
    fn remove(&self, id: &str) {
        let params = json!({ "authenticatorId": self.id, "credentialId": with_standard_alphabet(id) });
        self.tab.post_raw("WebAuthn.removeCredential", params);
    }

    /// Sends the commands at once. The future only waits for the last reply.
    fn put(&self, passkey: &Passkey) -> impl Future<Output = Result<()>> + use<> {
        self.remove(&passkey.id);
        let mut credential = json!({
            "credentialId": with_standard_alphabet(&passkey.id),
            "rpId": passkey.rp_id,
            "privateKey": with_standard_alphabet(&passkey.private_key),
            "signCount": passkey.sign_count,
            // A key without a user is a second factor, which the site must ask for by its id.
            "isResidentCredential": !passkey.user_handle.is_empty(),
        });
        if !passkey.user_handle.is_empty() {
            credential["userHandle"] = with_standard_alphabet(&passkey.user_handle).into();
        }
        self.tab.execute_raw("WebAuthn.addCredential", json!({ "authenticatorId": self.id, "credential": credential }))
    }
}

impl From<Credential> for Passkey {
    fn from(credential: Credential) -> Self {
        Self {
            id: with_url_alphabet(&credential.credential_id),
            rp_id: credential.rp_id,
            user_handle: with_url_alphabet(&credential.user_handle),
            private_key: with_url_alphabet(&credential.private_key),
            public_key: None,
            sign_count: credential.sign_count,
        }
    }
}

/// Returns `None` for a key of another kind than P-256, which is the only one that Playwright takes.
fn public_key_of(private_key: &str) -> Option<String> {
    let pkcs8 = BASE64_URL_SAFE_NO_PAD.decode(private_key).ok()?;
    let pair = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, &pkcs8).ok()?;
    Some(BASE64_URL_SAFE_NO_PAD.encode(pair.public_key().as_der().ok()?.as_ref()))
}

fn with_url_alphabet(base64: &str) -> String {
    base64.trim_end_matches('=').replace('+', "-").replace('/', "_")
}

fn with_standard_alphabet(base64: &str) -> String {
    let letters = base64.replace('-', "+").replace('_', "/");
    let padded_length = letters.len().next_multiple_of(4);
    format!("{letters:=<padded_length$}")
}
