//! Sites, by which browsers keep a frame's storage apart from that of the same origin in a tab of its own.

use structured_public_domains::registrable_domain;
use url::{Host, Url};

/// Whether two addresses have the same scheme and, by the public suffix list, the same registrable domain.
pub fn is_same_site(one: &str, other: &str) -> bool {
    site_of(one).is_some_and(|site| Some(site) == site_of(other))
}

fn site_of(address: &str) -> Option<(String, String)> {
    let url = Url::parse(address).ok()?;
    let domain = match url.host()? {
        Host::Domain(name) => registrable_domain(name).unwrap_or_else(|| name.to_owned()),
        address => address.to_string(),
    };
    Some((url.scheme().to_owned(), domain))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_follow_the_public_suffix_list() {
        for (one, other, is_same) in [
            ("https://a.example.com", "https://b.example.com:8443/x", true),
            ("http://www.a.co.uk", "http://a.co.uk", true),
            ("http://a.co.uk", "http://b.co.uk", false),
            ("https://ann.github.io", "https://bob.github.io", false),
            ("http://example.com", "https://example.com", false),
            ("http://10.0.0.1", "http://127.0.0.1", false),
            ("http://localhost:1", "http://localhost:2", true),
            ("http://a.localhost", "http://b.localhost", false),
            ("null", "null", false),
        ] {
            assert_eq!(is_same_site(one, other), is_same, "{one} and {other}");
        }
    }
}
