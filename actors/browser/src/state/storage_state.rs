//! Reads saved state as other programs write it: Playwright's storageState, and the lists of cookies that Puppeteer,
//! Selenium and the cookie editors for browsers export.

use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use url::Url;

use super::saved::SavedState;
use crate::model::{Cookie, Passkey, SameSite};
use crate::text::{clip, inert};

impl SavedState {
    /// Takes an object with `cookies`, or those cookies alone.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct CookieList(#[serde(deserialize_with = "cookies")] Vec<Cookie>);

        if text.trim_start().starts_with('[') {
            let CookieList(cookies) = serde_json::from_str(text)?;
            return Ok(Self { cookies, ..Self::default() });
        }
        let state = serde_json::from_str(text)?;
        Ok(Self { left_out: left_out(text)?, ..state })
    }
}

/// Names the parts of a storageState that Troupe does not restore.
fn left_out(text: &str) -> serde_json::Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Extras<'a> {
        #[serde(borrow)]
        credentials: Option<&'a RawValue>,
        #[serde(borrow, default)]
        origins: Vec<OriginExtras<'a>>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct OriginExtras<'a> {
        origin: String,
        #[serde(borrow)]
        opfs: Option<&'a RawValue>,
        #[serde(borrow)]
        session_storage: Option<&'a RawValue>,
    }
    let has_items = |list: Option<&RawValue>| {
        let items = list.and_then(|list| serde_json::from_str::<Vec<IgnoredAny>>(list.get()).ok());
        items.is_some_and(|items| !items.is_empty())
    };

    let extras: Extras = serde_json::from_str(text)?;
    let mut parts = Vec::new();
    if has_items(extras.credentials) && extras.credentials.is_some_and(|list| read_passkeys(list).is_none()) {
        parts.push("the passkeys".into());
    }
    for OriginExtras { origin, opfs, session_storage } in extras.origins {
        let origin = inert(&clip(&origin, 200));
        if has_items(opfs) {
            parts.push(format!("the private files (OPFS) of {origin}"));
        }
        if has_items(session_storage) {
            parts.push(format!("the sessionStorage of {origin}"));
        }
    }
    Ok(parts)
}

/// Passkeys in an unknown form are left out, and do not spoil the rest of the file.
pub(super) fn passkeys<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Passkey>, D::Error> {
    let list = Box::<RawValue>::deserialize(deserializer)?;
    Ok(read_passkeys(&list).unwrap_or_default())
}

fn read_passkeys(list: &RawValue) -> Option<Vec<Passkey>> {
    serde_json::from_str(list.get()).ok()
}

/// A cookie in any of the forms. A field that is `null` counts as absent.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a cookie, with a name, a value, and a domain or a url")]
struct GivenCookie {
    name: Option<String>,
    value: Option<String>,
    url: Option<String>,
    domain: Option<String>,
    /// A cookie editor says with this, and not only with a leading dot, whether subdomains get the cookie.
    host_only: Option<bool>,
    path: Option<String>,
    expires: Option<f64>,
    /// A cookie editor's name for `expires`.
    expiration_date: Option<f64>,
    /// Selenium's name for `expires`.
    expiry: Option<f64>,
    http_only: Option<bool>,
    secure: Option<bool>,
    same_site: Option<String>,
    partition_key: Option<PartitionKey>,
    #[serde(rename = "_crHasCrossSiteAncestor")]
    cross_site: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a partitionKey must be a site, or an object with a topLevelSite")]
enum PartitionKey {
    Site(String),
    #[serde(rename_all = "camelCase")]
    Detailed {
        #[serde(alias = "sourceOrigin")]
        top_level_site: Option<String>,
        has_cross_site_ancestor: Option<bool>,
    },
}

/// Deserializes a list of cookies in any of the forms. An error gives the cookie's number, counted from 1.
pub(super) fn cookies<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Cookie>, D::Error> {
    let mut cookies = Vec::new();
    for given in Vec::<GivenCookie>::deserialize(list)? {
        let number = cookies.len() + 1;
        let cookie = given.complete().map_err(|fault| D::Error::custom(format!("cookie {number} {fault}")))?;
        cookies.push(cookie);
    }
    Ok(cookies)
}

impl GivenCookie {
    /// A `url` gives the domain, path and security that the cookie does not state, as it does in Playwright.
    fn complete(self) -> Result<Cookie, &'static str> {
        let url = match self.url.as_deref() {
            None | Some("") => None,
            Some(url) => Some(Url::parse(url).map_err(|_| "has a url that is not an address")?),
        };
        let host_of_url = url.as_ref().and_then(Url::host_str).map(str::to_owned);
        let domain = self.domain.or(host_of_url).ok_or("has neither a domain nor a url with a host")?;
        let domain = match self.host_only {
            Some(true) => domain.trim_start_matches('.').to_owned(),
            Some(false) if !domain.starts_with('.') => format!(".{domain}"),
            _ => domain,
        };
        let (partition_key, cross_site) = match self.partition_key {
            Some(PartitionKey::Site(site)) => (Some(site), self.cross_site),
            Some(PartitionKey::Detailed { top_level_site, has_cross_site_ancestor }) => {
                (top_level_site, has_cross_site_ancestor)
            }
            None => (None, self.cross_site),
        };
        Ok(Cookie {
            name: self.name.ok_or("has no name")?,
            value: self.value.ok_or("has no value")?,
            domain,
            path: self.path.unwrap_or_else(|| url.as_ref().map_or("/", folder_of).to_owned()),
            expires: self.expires.or(self.expiration_date).or(self.expiry).unwrap_or(-1.0),
            http_only: self.http_only.unwrap_or_default(),
            secure: self.secure.unwrap_or(url.is_some_and(|url| url.scheme() == "https")),
            same_site: same_site(&self.same_site.unwrap_or_default())?,
            partition_key,
            cross_site,
        })
    }
}

/// Returns the path up to its last slash.
fn folder_of(url: &Url) -> &str {
    url.path().rfind('/').map_or("/", |slash| &url.path()[..=slash])
}

fn same_site(given: &str) -> Result<SameSite, &'static str> {
    match given.to_ascii_lowercase().as_str() {
        "strict" => Ok(SameSite::Strict),
        "lax" | "default" | "unspecified" | "" => Ok(SameSite::Lax),
        "none" | "no_restriction" => Ok(SameSite::None),
        _ => Err("has a sameSite other than Strict, Lax or None"),
    }
}
