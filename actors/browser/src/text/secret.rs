//! One of the operator's secrets: what typing its name gives, and where and for whom.

use std::str::FromStr;

use totp_rs::Totp;
use url::Url;

#[derive(Clone)]
pub struct Secret {
    pub source: SecretSource,
    /// It may be typed only at these origins. Without a list, it may be typed anywhere.
    pub origins: Option<Vec<SecretOrigin>>,
    /// Only these owners may use it. Without a list, all may.
    pub owners: Option<Vec<String>>,
}

#[derive(Clone)]
pub enum SecretSource {
    Value(String),
    /// The seed of one-time codes, as in RFC 6238.
    Totp(Totp),
}

/// Why a secret was not used. Each case has the secret's name.
#[derive(Clone, Debug)]
pub enum SecretProblem {
    Empty(String),
    OtherOwner(String),
    /// `found` is missing if the place has no origin, or if the browser does not say which.
    OtherOrigin {
        name: String,
        allowed: Vec<String>,
        found: Option<String>,
    },
}

/// A secret's value of the moment, for an owner who may use it.
pub(crate) struct SecretValue {
    name: String,
    origins: Option<Vec<SecretOrigin>>,
    pub text: String,
}

impl From<String> for Secret {
    fn from(value: String) -> Self {
        Self { source: SecretSource::Value(value), origins: None, owners: None }
    }
}

impl Secret {
    pub(super) fn is_for(&self, owner: Option<&str>) -> bool {
        self.owners.as_ref().is_none_or(|owners| owners.iter().any(|allowed| Some(allowed.as_str()) == owner))
    }

    /// The text that no reply may show: the value, or the seed.
    pub(super) fn lasting_text(&self) -> String {
        match &self.source {
            SecretSource::Value(value) => value.clone(),
            SecretSource::Totp(totp) => totp.secret().to_base32(),
        }
    }

    pub(super) fn value_for(&self, name: &str, owner: Option<&str>) -> Result<SecretValue, SecretProblem> {
        if !self.is_for(owner) {
            return Err(SecretProblem::OtherOwner(name.into()));
        }
        let text = match &self.source {
            SecretSource::Value(value) if value.is_empty() => return Err(SecretProblem::Empty(name.into())),
            SecretSource::Value(value) => value.clone(),
            SecretSource::Totp(totp) => totp.generate_current().to_string(),
        };
        Ok(SecretValue { name: name.into(), origins: self.origins.clone(), text })
    }
}

impl SecretSource {
    /// Reads a seed as sites show it: base 32 in any case and grouping, or the `otpauth:` address of a QR code.
    pub fn totp(given: &str) -> Option<Self> {
        let given = given.trim();
        let totp = if given.starts_with("otpauth:") {
            Totp::from_url_unchecked(given).ok()?
        } else {
            let letters = given.to_uppercase().replace([' ', '-', '='], "");
            let seed = totp_rs::Secret::try_from_base32(letters).ok()?;
            // Many sites use seeds that are shorter than the RFC asks for.
            totp_rs::Builder::new().with_secret(seed).build_noncompliant()
        };
        let makes_codes = !totp.secret().as_bytes().is_empty() && totp.step() > 0 && (6..=8).contains(&totp.digits());
        makes_codes.then_some(Self::Totp(totp))
    }
}

impl SecretValue {
    pub fn is_bound(&self) -> bool {
        self.origins.is_some()
    }

    /// Fails unless the secret may be given to that origin.
    pub fn check_origin(&self, origin: Option<&str>) -> Result<(), SecretProblem> {
        let Some(allowed) = &self.origins else { return Ok(()) };
        let found = origin.and_then(|origin| Url::parse(origin).ok());
        if found.as_ref().is_some_and(|found| allowed.iter().any(|each| each.covers(found))) {
            return Ok(());
        }
        Err(SecretProblem::OtherOrigin {
            name: self.name.clone(),
            allowed: allowed.iter().map(|each| each.written.clone()).collect(),
            found: found.map(|found| found.origin().ascii_serialization()),
        })
    }
}

/// An origin such as `https://shop.example`, or all below a domain, as in `https://*.shop.example`.
#[derive(Clone, Debug)]
pub struct SecretOrigin {
    written: String,
    url: Url,
    means_subdomains: bool,
}

impl FromStr for SecretOrigin {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let written = given.trim().trim_end_matches('/').to_lowercase();
        let is_origin = |url: &Url| {
            matches!(url.scheme(), "http" | "https") && url.as_str() == url.origin().ascii_serialization() + "/"
        };
        let without_star = written.replacen("://*.", "://", 1);
        match Url::parse(&without_star) {
            Ok(url) if is_origin(&url) && !without_star.contains('*') => {
                Ok(Self { means_subdomains: without_star != written, written, url })
            }
            _ => Err(format!("{given:.100?} is not an origin, such as https://shop.example or https://*.shop.example")),
        }
    }
}

impl SecretOrigin {
    fn covers(&self, other: &Url) -> bool {
        let own_host = self.url.host_str().unwrap_or_default();
        let other_host = other.host_str().unwrap_or_default();
        let has_host =
            if self.means_subdomains { other_host.ends_with(&format!(".{own_host}")) } else { other_host == own_host };
        has_host && other.scheme() == self.url.scheme() && other.port() == self.url.port()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_covers_only_its_scheme_host_and_port() {
        for (bound, found, is_covered) in [
            ("HTTPS://Shop.test/", "https://shop.test:443", true),
            ("https://shop.test", "http://shop.test", false),
            ("https://shop.test", "https://shop.test:8443", false),
            ("https://shop.test", "https://www.shop.test", false),
            ("https://shop.test", "https://shop.test.evil.test", false),
            ("https://*.shop.test", "https://a.b.shop.test", true),
            ("https://*.shop.test", "https://evilshop.test", false),
            ("https://bücher.test", "https://xn--bcher-kva.test", true),
        ] {
            let origin: SecretOrigin = bound.parse().unwrap();
            assert_eq!(origin.covers(&found.parse().unwrap()), is_covered, "{bound} and {found}");
        }
        for bad in ["shop.test", "https://shop.test/login", "https://a@shop.test", "*", "https://*", "ftp://shop.test"]
        {
            assert!(bad.parse::<SecretOrigin>().is_err(), "{bad}");
        }
    }

    #[test]
    fn each_spelling_of_a_seed_gives_the_code_of_rfc_6238() {
        for seed in [
            "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ",
            " gezd gnbv gy3t qojq gezd gnbv gy3t qojq ",
            "otpauth://totp/Shop:ann?secret=GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ&issuer=Shop",
        ] {
            let Some(SecretSource::Totp(totp)) = SecretSource::totp(seed) else { panic!("{seed}") };
            assert_eq!(totp.generate(1_111_111_109).to_string(), "081804");
        }
        for bad in ["", "not base 32!", "otpauth://totp/a?secret=GEZDGNBV&period=0"] {
            assert!(SecretSource::totp(bad).is_none(), "{bad}");
        }
    }
}
