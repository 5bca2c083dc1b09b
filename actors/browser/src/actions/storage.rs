//! Cookies, and the items of a page's localStorage and sessionStorage.

use serde_json::json;

use super::show::{Show, within_limit};
use super::{Area, Change, CookieFilter, Cookies, Did, Thing, Turn};
use crate::view::{clip, inert};
use crate::{Cookie, Error, Result};

impl CookieFilter {
    fn passes(&self, cookie: &Cookie) -> bool {
        let in_domain = |domain: &String| {
            format!(".{}", cookie.host()).ends_with(&format!(".{}", domain.trim_start_matches('.').to_lowercase()))
        };
        self.name.as_ref().is_none_or(|name| *name == cookie.name)
            && self.domain.as_ref().is_none_or(in_domain)
            && self.path.as_ref().is_none_or(|path| cookie.path.starts_with(path))
    }
}

fn line(cookie: &Cookie) -> String {
    let Cookie { name, value, domain, path, same_site, .. } = cookie;
    let expiry = cookie.expiry().and_then(|seconds| jiff::Timestamp::from_second(seconds as i64).ok());
    let expiry = expiry.map_or(String::new(), |at| format!("; Expires={at}"));
    let (http_only, secure) =
        (if cookie.http_only { "; HttpOnly" } else { "" }, if cookie.secure { "; Secure" } else { "" });
    inert(&format!("{name}={value}; Domain={domain}; Path={path}{expiry}{http_only}{secure}; SameSite={same_site:?}"))
        + "\n"
}

impl Turn<'_> {
    async fn matching_cookies(&self, filter: &CookieFilter) -> Result<Vec<Cookie>> {
        let mut cookies = self.agent.bounded(self.agent.engine.cookies()).await?;
        cookies.retain(|cookie| filter.passes(cookie));
        cookies.sort_by(|a, b| (&a.domain, &a.path, &a.name).cmp(&(&b.domain, &b.path, &b.name)));
        Ok(cookies)
    }

    pub(super) async fn cookies(&mut self, wanted: Cookies) -> Result<Show> {
        let did = match wanted {
            Cookies::List(filter) => {
                let lines: String = self.matching_cookies(&filter).await?.iter().map(line).collect();
                return Ok(if lines.is_empty() {
                    "No such cookies.".into()
                } else {
                    self.memory.passwords.mask_data(lines)
                }
                .into());
            }
            Cookies::Set(mut cookie) => {
                if cookie.domain.is_empty() {
                    let host = self.journal().read(|state| url::Url::parse(&state.tab(&self.browser.tab())?.url).ok());
                    cookie.domain = host.as_ref().and_then(url::Url::host_str).ok_or(Error::NoSite)?.into();
                }
                let set = self.agent.bounded(self.agent.engine.set_cookie(&cookie)).await;
                let filter = CookieFilter {
                    name: Some(cookie.name.clone()),
                    domain: Some(cookie.domain.clone()),
                    path: Some(cookie.path.clone()),
                };
                let is_kept = self.matching_cookies(&filter).await?.iter().any(|kept| kept.value == cookie.value);
                if set.is_err() || !(is_kept || cookie.has_expired()) {
                    return Err(Error::CookieRefused(inert(&clip(&cookie.name, 100))));
                }
                Did::Set(Thing::Cookie)
            }
            Cookies::Delete(filter) => {
                let before = self.matching_cookies(&filter).await?;
                for cookie in &before {
                    self.agent
                        .bounded(self.agent.engine.set_cookie(&Cookie { expires: 1.0, ..cookie.clone() }))
                        .await?;
                }
                Did::Removed(before.len().saturating_sub(self.matching_cookies(&filter).await?.len()), Thing::Cookie)
            }
        };
        self.did = Some(did);
        Ok(Show::Nothing)
    }

    pub(super) async fn storage(&mut self, area: Area, key: Option<String>, change: Change) -> Result<Show> {
        let request = json!({ "area": area, "key": key, "change": change });
        let items: Result<Vec<(String, String)>, String> =
            self.across_documents(async |turn| turn.agent.ask(&turn.top(), "storageItems", &request).await).await?;
        let items =
            items.map_err(|name| if name == "QuotaExceededError" { Error::StorageFull } else { Error::NoSite })?;
        self.did = Some(match change {
            Change::Set(_) => Did::Set(Thing::Item),
            Change::Delete => Did::Removed(items.len(), Thing::Item),
            Change::Read if items.is_empty() => return Ok("No such items.".to_owned().into()),
            Change::Read => {
                let lines = items.iter().map(|(key, value)| format!("{}: {}\n", json!(key), json!(value))).collect();
                return Ok(within_limit(self.memory.passwords.mask_data(lines))?.into());
            }
        });
        Ok(Show::Nothing)
    }
}
