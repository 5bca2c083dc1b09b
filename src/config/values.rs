//! Parses the values of settings. An error says what was expected.

use std::net::IpAddr;
use std::time::Duration;

use actix_web::http::header::{HeaderName, HeaderValue};
use clap::ValueEnum;
use ipnet::IpNet;
use troupe_browser::{EngineKind, OriginPattern};
use troupe_platform::Channel;
use url::{Host, Url};

pub fn millis(text: &str) -> Result<Duration, String> {
    let digits = text.trim().replace('_', "");
    let count: u32 = digits.parse().map_err(|_| "expected a whole number of milliseconds")?;
    Ok(Duration::from_millis(count.into()))
}

pub fn nonzero_millis(text: &str) -> Result<Duration, String> {
    let duration = millis(text)?;
    if duration.is_zero() {
        return Err("expected more than 0 milliseconds".into());
    }
    Ok(duration)
}

/// Parses a time for which 0 means no limit but that of the whole call.
pub fn millis_or_unlimited(text: &str) -> Result<Duration, String> {
    const DAY: Duration = Duration::from_secs(24 * 60 * 60);
    let duration = millis(text)?;
    Ok(if duration.is_zero() { DAY } else { duration })
}

pub fn positive(text: &str) -> Result<f64, String> {
    match text.trim().parse() {
        Ok(number) if (1e-6..1e9).contains(&number) => Ok(number),
        _ => Err("expected a number above 0".into()),
    }
}

pub fn megabytes_to_bytes(megabytes: f64) -> u64 {
    (megabytes * f64::from(1 << 20)) as u64
}

/// Parses the name of one of an enum's values, in any case and with any spaces around it.
pub fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    let ignore_case = true;
    T::from_str(text.trim(), ignore_case).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<_> =
            values.filter(|value| !value.is_hide_set()).map(|value| value.get_name().to_owned()).collect();
        format!("expected one of {}", names.join(", "))
    })
}

/// The value of `--browser`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BrowserChoice {
    pub engine: EngineKind,
    pub channel: Channel,
}

/// Parses a browser's name, which may be one of Playwright's channels, such as `msedge-dev` or `moz-firefox-nightly`.
pub fn browser(text: &str) -> Result<BrowserChoice, String> {
    let text = text.trim().to_lowercase();
    let name = match text.as_str() {
        "chrome-for-testing" | "chromium-headless-shell" => "chromium",
        other => other.trim_start_matches("moz-"),
    };
    let (name, channel) = match name.rsplit_once('-') {
        Some((name @ ("chrome" | "msedge" | "firefox"), "beta")) => (name, Channel::Beta),
        Some((name @ ("chrome" | "msedge"), "dev")) => (name, Channel::Dev),
        Some((name @ ("chrome" | "msedge"), "canary") | (name @ "firefox", "nightly")) => (name, Channel::Canary),
        _ => (name, Channel::Stable),
    };
    Ok(BrowserChoice { engine: name.parse()?, channel })
}

/// One value of `--allowed-origins` or `--blocked-origins`.
#[derive(Clone, Debug)]
pub struct Origins(pub Vec<OriginPattern>);

pub fn origins(text: &str) -> Result<Origins, String> {
    let entries = text.split([';', ',', ' ']).filter(|entry| !entry.is_empty());
    let patterns: Vec<_> = entries.map(str::parse).collect::<Result<_, _>>()?;
    // An empty list would allow everything.
    if patterns.is_empty() {
        return Err("expected origins, with ; between them".into());
    }
    Ok(Origins(patterns))
}

/// Parses `Name: value` into the name and the value.
pub fn header(text: &str) -> Result<(String, String), String> {
    if let Some((name, value)) = text.split_once(':')
        && HeaderName::try_from(name.trim()).is_ok()
        && HeaderValue::try_from(value.trim()).is_ok()
    {
        return Ok((name.trim().to_owned(), value.trim().to_owned()));
    }
    Err("expected NAME: VALUE".into())
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

/// Checks the name of an HTML attribute, or of a parameter of an address.
pub fn parameter_name(text: &str) -> Result<String, String> {
    let name = text.trim();
    let is_allowed = |character: char| character.is_ascii_graphic() && !"\"'<>/=&#?".contains(character);
    if !(1..=200).contains(&name.len()) || !name.chars().all(is_allowed) {
        return Err("expected a name without spaces".into());
    }
    Ok(name.into())
}

pub fn endpoint(text: &str) -> Result<Url, String> {
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "ws" | "wss" | "http" | "https") => Ok(url),
        _ => Err("expected an address that begins with ws://, wss://, http:// or https://".into()),
    }
}

pub fn web_address(text: &str) -> Result<Url, String> {
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err("expected an address that begins with http:// or https://".into()),
    }
}

/// Parses an origin, and writes it in the form that browsers send.
pub fn web_origin(text: &str) -> Result<String, String> {
    Ok(web_address(text)?.origin().ascii_serialization())
}

/// Checks an OAuth issuer's address. It is kept as it is written, since tokens must match it exactly.
pub fn issuer(text: &str) -> Result<String, String> {
    let url = web_address(text)?;
    if url.scheme() != "https" && !is_loopback(&url) {
        return Err("expected an https address, unless it is a loopback one".into());
    }
    Ok(text.trim().to_owned())
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.') == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Parses a range of IP addresses, or a single address.
pub fn addresses(text: &str) -> Result<IpNet, String> {
    if let Ok(range) = text.trim().parse() {
        return Ok(range);
    }
    let address: IpAddr = text.trim().parse().map_err(|_| "expected an IP address, or a range such as 10.0.0.0/8")?;
    Ok(address.into())
}

/// Checks that a text can be sent in a header.
pub fn line(text: &str) -> Result<String, String> {
    if !text.chars().all(|character| (' '..='~').contains(&character)) {
        return Err("expected one line of ASCII".into());
    }
    Ok(text.trim().to_owned())
}

/// Parses a language tag. A POSIX locale such as `de_DE.UTF-8` becomes `de-DE`.
pub fn locale(text: &str) -> Result<String, String> {
    let tag = text.trim().split('.').next().unwrap_or_default().to_lowercase();
    let mut subtags = Vec::new();
    for subtag in tag.split(['-', '_']) {
        let is_language = subtags.is_empty();
        let lengths = if is_language { 2..=3 } else { 2..=8 };
        if !lengths.contains(&subtag.len()) || !subtag.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err("expected a language tag, such as en-GB".into());
        }
        let is_region = !is_language && subtag.len() == 2;
        subtags.push(if is_region { subtag.to_uppercase() } else { subtag.to_owned() });
    }
    Ok(subtags.join("-"))
}

pub fn time_zone(text: &str) -> Result<String, String> {
    if let Ok(zone) = jiff::tz::TimeZoneDatabase::bundled().get(text.trim())
        && let Some(name) = zone.iana_name()
    {
        return Ok(name.to_owned());
    }
    Err("expected a time zone, such as Europe/Lisbon".into())
}
