//! Parses `--browser-arg`, `--geolocation` and `--media-feature`.

use troupe_browser::Position;

/// The browser's arguments that Troupe would overrule in silence, each with the flag to use in its place.
const OVERRULED: [(&str, &str); 9] = [
    ("--proxy-server", "--proxy-server"),
    ("--proxy-pac-url", "--proxy-server"),
    ("--no-proxy-server", "--proxy-bypass"),
    ("--proxy-bypass-list", "--proxy-bypass"),
    ("--host-resolver-rules", "--allowed-origins or --blocked-origins"),
    ("--host-rules", "--allowed-origins or --blocked-origins"),
    ("--user-data-dir", "--user-data-dir"),
    ("--profile", "--profile"),
    ("--remote-debugging-io-pipes", "--cdp-endpoint"),
];

const MEDIA_FEATURES: [(&str, &[&str]); 4] = [
    ("prefers-color-scheme", &["light", "dark", "no-preference"]),
    ("prefers-reduced-motion", &["reduce", "no-preference"]),
    ("prefers-contrast", &["more", "no-preference"]),
    ("forced-colors", &["active", "none"]),
];

pub fn browser_argument(text: &str) -> Result<String, String> {
    let name = text.split('=').next().unwrap_or_default().trim();
    match OVERRULED.iter().find(|(overruled, _)| *overruled == name) {
        Some((_, own)) => Err(format!("the browser would not keep to {name}. Use Troupe's own {own}")),
        None => Ok(text.trim().into()),
    }
}

pub fn position(text: &str) -> Result<Position, String> {
    let degrees = |text: &str, most: f64| text.trim().parse().ok().filter(|degrees: &f64| degrees.abs() <= most);
    let parse = || {
        let (latitude, longitude) = text.split_once(',')?;
        Some(Position { latitude: degrees(latitude, 90.0)?, longitude: degrees(longitude, 180.0)? })
    };
    parse().ok_or("expected a latitude and a longitude in degrees, such as 59.91,10.75".into())
}

/// Parses `NAME=VALUE` into the feature's name and its value.
pub fn media_feature(text: &str) -> Result<(&'static str, String), String> {
    let text = text.to_lowercase();
    let (name, value) = text.split_once(['=', ':']).unwrap_or((&text, ""));
    let Some(&(name, values)) = MEDIA_FEATURES.iter().find(|(known, _)| *known == name.trim()) else {
        return Err(format!("expected NAME=VALUE for one of {}", MEDIA_FEATURES.map(|(name, _)| name).join(", ")));
    };
    if !values.contains(&value.trim()) {
        return Err(format!("expected {name} to be one of {}", values.join(", ")));
    }
    Ok((name, value.trim().into()))
}
