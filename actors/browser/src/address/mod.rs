//! Reads an address as people type it.

mod folders;
mod site;

use url::{Host, ParseError, Url};

pub use self::folders::{OUTSIDE_WORKSPACE, OpenFolders};
pub use self::site::is_same_site;
use crate::error::{Error, Result};
use crate::text::clip;

/// Returns the full URL for `typed`, which may lack its scheme, or be a path on the site of `current`.
pub fn resolve(typed: &str, current: &str) -> Result<Url> {
    let refused = |reason: String| Error::navigation(format!("{:?}", clip(typed, 200)), reason);
    let malformed = |error: ParseError| refused(format!("it is not an address ({error})"));
    let text = tidy(typed);
    let url = if has_scheme(&text) {
        Url::parse(&text).map_err(malformed)?
    } else if is_relative(&text) {
        let joined = Url::parse(current).and_then(|current| current.join(&text));
        joined.map_err(|_| refused("a path needs an open page to be relative to".into()))?
    } else {
        add_scheme(&text).map_err(malformed)?
    };
    match url.scheme() {
        "http" | "https" | "data" => Ok(url),
        "about" if url.path() == "blank" => Ok(url),
        scheme => Err(refused(format!("{scheme}: addresses are not allowed, only http, https, data and about:blank"))),
    }
}

/// Returns the URL if `typed` names a file of this machine, by itself or relative to `current`.
pub fn resolve_file(typed: &str, current: &str) -> Option<Url> {
    let text = tidy(typed);
    let url = if is_relative(&text) { Url::parse(current).ok()?.join(&text) } else { Url::parse(&text) };
    url.ok().filter(|url| url.scheme() == "file" && url.host().is_none())
}

/// Removes the brackets or quotes around an address, and the characters that the URL parser would drop.
///
/// Those characters must have no say in what is a scheme and what is a port.
fn tidy(typed: &str) -> String {
    let mut text = typed.trim();
    for (open, close) in [('<', '>'), ('"', '"'), ('\'', '\'')] {
        if let Some(inside) = text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close)) {
            text = inside;
            break;
        }
    }
    text.trim_matches(|character| character <= ' ').replace(['\t', '\n', '\r'], "")
}

fn has_scheme(text: &str) -> bool {
    let Some((before, after)) = text.split_once(':') else { return false };
    let may_be_scheme = before.chars().all(|character| character.is_ascii_alphanumeric() || "+-".contains(character));
    // In "localhost:3000/x", what follows the colon is a port.
    let first_part = after.split(['/', '?', '#']).next().unwrap_or_default();
    may_be_scheme && first_part.parse::<u16>().is_err()
}

fn is_relative(text: &str) -> bool {
    !text.starts_with("//") && ["/", "?", "#", "./", "../"].iter().any(|start| text.starts_with(start))
}

/// Chooses HTTPS for the ports 443 and 8443, and for a public host with no port. All else gets HTTP.
fn add_scheme(text: &str) -> Result<Url, ParseError> {
    let text = text.trim_start_matches('/');
    let plain = Url::parse(&format!("http://{text}"))?;
    let is_secure = match plain.port() {
        Some(port) => port == 443 || port == 8443,
        // The parser drops a port of 80, so that is looked for in the text.
        None => !is_local(&plain) && !text.contains(":80"),
    };
    if is_secure { Url::parse(&format!("https://{text}")) } else { Ok(plain) }
}

/// Whether the host is an IP address, or a name that the public internet does not have.
fn is_local(url: &Url) -> bool {
    let Some(Host::Domain(name)) = url.host() else { return true };
    !name.contains('.') || [".localhost", ".local", ".test"].iter().any(|suffix| name.ends_with(suffix))
}

/// Returns the origin of an address on the web, and `None` for any other address.
pub fn origin_of(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    if !url.scheme().starts_with("http") {
        return None;
    }
    Some(url.origin().ascii_serialization())
}

pub(crate) fn without_fragment(url: &str) -> &str {
    url.split_once('#').map_or(url, |(address, _)| address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_completed_as_a_browser_would() {
        for (typed, meant) in [
            ("example.com", "https://example.com/"),
            (" <Example.com/a b?c=d:e> ", "https://example.com/a%20b?c=d:e"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("<localhost:30\t00 >", "http://localhost:3000/"),
            ("data:44\0", "http://data:44/"),
            ("127.0.0.1:8080", "http://127.0.0.1:8080/"),
            ("[::1]:8080", "http://[::1]:8080/"),
            ("example.com:8443", "https://example.com:8443/"),
            ("HTTP://example.com", "http://example.com/"),
            ("/orders?page=2", "http://shop.test/orders?page=2"),
            ("#top", "http://shop.test/home#top"),
            ("about:blank", "about:blank"),
        ] {
            assert_eq!(resolve(typed, "http://shop.test/home").unwrap().as_str(), meant);
        }
        for refused in [
            "",
            "what is this",
            "file:///etc/hostname",
            "view-source:http://a.test",
            "javascript:alert(1)",
            "chrome://version",
            "/x",
        ] {
            assert!(resolve(refused, "about:blank").is_err(), "{refused}");
        }
    }
}
