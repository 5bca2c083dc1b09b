//! The part of a browser's state that belongs to one site, for copying a login and nothing else.

use std::collections::BTreeSet;

use url::Url;

use super::read::{Scope, Via, read_origin};
use super::{OriginState, SavedState};
use crate::address::{self, is_same_site};
use crate::error::{Error, Result};
use crate::handle::BrowserHandle;
use crate::model::Cookie;

/// Each origin's storage is read in a tab of its own.
const MOST_ORIGINS: usize = 20;

/// A host, with all the hosts below it.
pub struct Site(Url);

impl Site {
    /// Takes a host or an address, as people type it.
    pub fn parse(typed: &str) -> Option<Self> {
        let url = address::resolve(typed, "").ok()?;
        // A public suffix, such as co.uk, would take in the sites of strangers.
        let listed = url.domain().and_then(structured_public_domains::lookup);
        let is_public_suffix = listed.is_some_and(|name| name.is_known() && name.registrable_domain().is_none());
        (url.has_host() && !is_public_suffix).then_some(Self(url))
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    fn has_host(&self, host: &str) -> bool {
        host == self.host() || host.ends_with(&format!(".{}", self.host()))
    }

    /// The site's own cookies count, and so do those that it gets from a domain above it. One that the site has only as
    /// a frame of another does not.
    fn has_cookie(&self, cookie: &Cookie) -> bool {
        let is_inherited = cookie.domain.starts_with('.') && self.host().ends_with(&cookie.domain);
        let is_first_party = cookie.partition_key.as_ref().is_none_or(|top| is_same_site(top, self.0.as_str()));
        (self.has_host(cookie.host()) || is_inherited) && is_first_party
    }

    /// No browser lists the origins that have storage, so these are the site's own and those of its hosts with cookies.
    fn likely_origins(&self, cookies: &[Cookie]) -> Vec<String> {
        let hosts: BTreeSet<_> = cookies.iter().map(Cookie::host).filter(|host| *host != self.host()).collect();
        let mut origins = vec![self.0.origin().ascii_serialization()];
        for host in hosts.into_iter().filter(|host| self.has_host(host)) {
            let mut url = self.0.clone();
            if url.set_host(Some(host)).is_ok() {
                origins.push(url.origin().ascii_serialization());
            }
        }
        origins.truncate(MOST_ORIGINS);
        origins
    }

    /// Reads the site's cookies and storage. The site itself gets no request.
    pub async fn read_from(&self, browser: &BrowserHandle) -> Result<SavedState> {
        let mut state = SavedState { cookies: browser.engine.cookies_to_import().await?, ..SavedState::default() };
        state.cookies.retain(|cookie| self.has_cookie(cookie));
        for origin in self.likely_origins(&state.cookies) {
            let empty = OriginState { origin, ..OriginState::default() };
            let Some(storage) = read_origin(browser, Via::HiddenTab, &empty, Scope::WithDatabases).await else {
                return Err(Error::Protocol(format!("the storage of {} could not be read", empty.origin)));
            };
            let read = OriginState {
                local_storage: storage.local_storage,
                indexed_db: storage.indexed_db,
                incomplete: storage.incomplete.unwrap_or_default(),
                ..empty
            };
            if !read.is_empty() {
                state.origins.push(read);
            }
        }
        Ok(state)
    }

    /// Puts a login in the place of whatever a profile had of this site, and leaves the rest of the profile alone.
    pub fn replace_in(&self, profile: &mut SavedState, login: SavedState) {
        let is_of_site =
            |origin: &str| Url::parse(origin).is_ok_and(|url| self.has_host(url.host_str().unwrap_or_default()));
        profile.cookies.retain(|cookie| !self.has_cookie(cookie));
        profile.origins.retain(|known| !is_of_site(&known.origin));
        profile.cookies.extend(login.cookies);
        profile.origins.extend(login.origins);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_site_has_its_own_cookies_and_those_from_above_it() {
        let site = Site::parse("mail.example.com").unwrap();
        for (domain, partition, is_copied) in [
            ("mail.example.com", None, true),
            (".example.com", None, true),
            ("files.mail.example.com", None, true),
            ("mail.example.com", Some("https://example.com"), true),
            ("mail.example.com", Some("https://other.com"), false),
            ("example.com", None, false),
            ("bank.example.com", None, false),
            (".ample.com", None, false),
            ("gmail.example.com", None, false),
        ] {
            let cookie = json!({ "name": "a", "value": "b", "domain": domain, "partitionKey": partition });
            assert_eq!(site.has_cookie(&serde_json::from_value(cookie).unwrap()), is_copied, "{domain}");
        }
        for not_a_site in ["com", "co.uk", "github.io", "about:blank", ""] {
            assert!(Site::parse(not_a_site).is_none(), "{not_a_site}");
        }
    }
}
