//! The permissions that can be granted to every page, with each browser's name for them.

use std::str::FromStr;

#[derive(Clone, Copy, Debug)]
pub struct Permission {
    /// The name in the Permissions API, which is also the one that the operator gives.
    name: &'static str,
    pub(crate) cdp_name: &'static str,
    /// The end of the name of Firefox's preference, if Firefox has one.
    pub(crate) firefox_name: Option<&'static str>,
}

const ALL: [Permission; 11] = [
    Permission { name: "background-sync", cdp_name: "backgroundSync", firefox_name: None },
    Permission { name: "camera", cdp_name: "videoCapture", firefox_name: Some("camera") },
    Permission { name: "clipboard-read", cdp_name: "clipboardReadWrite", firefox_name: None },
    Permission { name: "clipboard-write", cdp_name: "clipboardSanitizedWrite", firefox_name: None },
    Permission::GEOLOCATION,
    Permission { name: "local-fonts", cdp_name: "localFonts", firefox_name: None },
    Permission { name: "microphone", cdp_name: "audioCapture", firefox_name: Some("microphone") },
    Permission { name: "midi", cdp_name: "midi", firefox_name: None },
    Permission { name: "notifications", cdp_name: "notifications", firefox_name: Some("desktop-notification") },
    Permission { name: "sensors", cdp_name: "sensors", firefox_name: None },
    Permission { name: "storage-access", cdp_name: "storageAccess", firefox_name: None },
];

impl Permission {
    pub const GEOLOCATION: Self = Self { name: "geolocation", cdp_name: "geolocation", firefox_name: Some("geo") };
}

impl FromStr for Permission {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = ALL.into_iter().find(|permission| permission.name.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| format!("expected some of {}", ALL.map(|permission| permission.name).join(", ")))
    }
}
