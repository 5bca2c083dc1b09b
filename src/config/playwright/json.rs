//! Reads Playwright MCP's JSON configuration file. A key at its top level may also be one of Troupe's flags.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

use super::Fate;
use crate::config::sources::{RawSetting, normalize_key};

/// The source of each setting holds this, between its key and its file.
const IN_FILE: &str = " in the JSON file ";

/// How a value is written as the values of a flag.
#[derive(Clone, Copy)]
enum Form {
    /// A string, a number, a boolean, or a list of those.
    Plain,
    /// Paths, which start from the file's folder.
    Paths,
    /// Each field of an object, with this between its name and its value.
    Pairs(&'static str),
    /// These two fields of an object, with a comma between them.
    Two(&'static str, &'static str),
    /// The value of this media feature.
    MediaFeature(&'static str),
    /// A switch that is on if the value is this text.
    OnIf(&'static str),
    Proxy,
}

/// Each key, with the flag that it sets. `launch.` and `context.` stand for `browser.launchOptions.` and
/// `browser.contextOptions.`. Of two keys for one flag, the earlier wins.
const KEYS: &[(&str, &str, Form)] = &[
    ("launch.channel", "browser", Form::Plain),
    ("browser.browserName", "browser", Form::Plain),
    ("browser.cdpEndpoint", "cdp-endpoint", Form::Plain),
    ("browser.cdpHeaders", "cdp-header", Form::Pairs(": ")),
    ("browser.cdpTimeout", "cdp-timeout", Form::Plain),
    ("browser.initPage", "init-page", Form::Paths),
    ("browser.initScript", "init-script", Form::Paths),
    ("browser.isolated", "isolated", Form::Plain),
    ("browser.userDataDir", "user-data-dir", Form::Paths),
    ("capabilities", "caps", Form::Plain),
    ("console.level", "console-level", Form::Plain),
    ("context.colorScheme", "media-feature", Form::MediaFeature("prefers-color-scheme")),
    ("context.contrast", "media-feature", Form::MediaFeature("prefers-contrast")),
    ("context.forcedColors", "media-feature", Form::MediaFeature("forced-colors")),
    ("context.reducedMotion", "media-feature", Form::MediaFeature("prefers-reduced-motion")),
    ("context.extraHTTPHeaders", "extra-header", Form::Pairs(": ")),
    ("context.geolocation", "geolocation", Form::Two("latitude", "longitude")),
    ("context.ignoreHTTPSErrors", "ignore-https-errors", Form::Plain),
    ("context.locale", "locale", Form::Plain),
    ("context.permissions", "grant-permissions", Form::Plain),
    ("context.proxy", "proxy-server", Form::Proxy),
    ("context.serviceWorkers", "block-service-workers", Form::OnIf("block")),
    ("context.storageState", "storage-state", Form::Paths),
    ("context.timezoneId", "timezone", Form::Plain),
    ("context.userAgent", "user-agent", Form::Plain),
    ("context.viewport", "viewport-size", Form::Two("width", "height")),
    ("launch.args", "browser-arg", Form::Plain),
    ("launch.chromiumSandbox", "sandbox", Form::Plain),
    ("launch.executablePath", "executable-path", Form::Paths),
    ("launch.headless", "headless", Form::Plain),
    ("launch.proxy", "proxy-server", Form::Proxy),
    ("network.allowedOrigins", "allowed-origins", Form::Plain),
    ("network.blockedOrigins", "blocked-origins", Form::Plain),
    ("outputDir", "output-dir", Form::Paths),
    ("launch.downloadsPath", "output-dir", Form::Paths),
    ("secrets", "secret", Form::Pairs("=")),
    ("server.allowedHosts", "allowed-hosts", Form::Plain),
    ("server.host", "host", Form::Plain),
    ("server.port", "port", Form::Plain),
    ("snapshot.boxes", "snapshot-boxes", Form::Plain),
    ("snapshot.mode", "snapshot-mode", Form::Plain),
    ("tabGroup", "no-tab-group", Form::OnIf("false")),
    ("timeouts.action", "timeout-action", Form::Plain),
    ("timeouts.idle", "idle-timeout", Form::Plain),
    ("timeouts.navigation", "timeout-navigation", Form::Plain),
    ("timeouts.settle", "timeout-settle", Form::Plain),
];

const USE_DEVICE: Fate = Fate::Ignored("--device sets a phone's screen and touch");

/// The keys that set no flag, each with the value that asks for nothing, if it has one.
const UNSUPPORTED_KEYS: &[(&str, Option<bool>, Fate)] = &[
    ("browser.remoteEndpoint", None, Fate::Refused(super::REMOTE_BROWSER)),
    ("browser.remoteHeaders", None, Fate::Refused(super::REMOTE_BROWSER)),
    (
        "context.acceptDownloads",
        Some(true),
        Fate::Refused("Downloads are always taken. --blob-max-size-mb limits them"),
    ),
    ("context.clientCertificates", None, Fate::Refused("Install the certificate, and use --user-data-dir")),
    ("context.httpCredentials", None, Fate::Refused("Send an Authorization header with --extra-header")),
    (
        "context.javaScriptEnabled",
        Some(true),
        Fate::Refused("Pages' scripts always run. --blocked-origins can keep some out"),
    ),
    (
        "context.offline",
        Some(false),
        Fate::Refused("Use --allowed-origins, or browser_network_state_set (--caps network)"),
    ),
    ("context.deviceScaleFactor", None, USE_DEVICE),
    ("context.hasTouch", Some(false), USE_DEVICE),
    ("context.isMobile", Some(false), USE_DEVICE),
    ("context.screen", None, USE_DEVICE),
    ("launch.firefoxUserPrefs", None, Fate::Refused("Use Troupe's own flags, such as --proxy-server and --locale")),
    ("timeouts.expect", None, Fate::Ignored("a check waits for --timeout-action")),
];

/// The objects that only group other keys.
const SECTIONS: [&str; 8] = ["browser", "launch", "context", "console", "network", "server", "snapshot", "timeouts"];

/// A key that is not a section, with its value.
struct Entry<'v> {
    /// The key as the tables have it.
    key: String,
    value: &'v Value,
    source: String,
}

pub fn is_source_of(setting: &RawSetting) -> bool {
    setting.source.contains(IN_FILE)
}

/// In JSON, the hosts to bypass are a part of their proxy, and do not count for another that wins over it.
pub fn drop_unused_bypass(settings: &mut Vec<RawSetting>) {
    let proxy = settings.iter().find(|setting| setting.key == "proxy-server").map(|setting| setting.source.clone());
    settings.retain(|setting| {
        let is_part_of_proxy = setting.key == "proxy-bypass" && setting.source.contains(&format!(".proxy{IN_FILE}"));
        !is_part_of_proxy || proxy.as_ref() == Some(&setting.source)
    });
}

pub fn read(text: &str, path: &Path, warnings: &mut Vec<String>) -> Result<Vec<RawSetting>> {
    let root: Map<String, Value> =
        serde_json::from_str(text).with_context(|| format!("{} is not valid JSON", path.display()))?;
    let mut entries = Vec::new();
    list_entries(&root, "", path, &mut entries);
    // A channel of Chromium's does not count for another engine.
    let has_other_engine = entries.iter().any(|entry| entry.key == "browser.browserName" && entry.value != "chromium");
    let is_chromium_channel =
        |entry: &Entry| entry.key == "launch.channel" && !entry.value.to_string().contains("firefox");
    entries.retain(|entry| !(has_other_engine && is_chromium_channel(entry)));
    // The sort is stable, and puts the keys that are not in the table first.
    entries.sort_by_key(|entry| KEYS.iter().position(|(key, ..)| key.eq_ignore_ascii_case(&entry.key)));

    let mut settings: Vec<RawSetting> = Vec::new();
    for entry in entries {
        for setting in entry.settings(path.parent().unwrap_or(path), warnings)? {
            match settings.iter_mut().find(|earlier| earlier.key == "media-feature" && earlier.key == setting.key) {
                Some(features) => features.values.extend(setting.values),
                None => settings.push(setting),
            }
        }
    }
    Ok(settings)
}

/// `section` is the path to the object with a dot at its end, or empty. A null or an empty list sets nothing.
fn list_entries<'v>(object: &'v Map<String, Value>, section: &str, file: &Path, entries: &mut Vec<Entry<'v>>) {
    for (name, value) in object {
        let path = format!("{section}{name}");
        let key = path.replace("browser.launchOptions", "launch").replace("browser.contextOptions", "context");
        match value {
            Value::Null => {}
            Value::Array(items) if items.is_empty() => {}
            Value::Object(inner) if SECTIONS.contains(&key.as_str()) => {
                list_entries(inner, &format!("{path}."), file, entries);
            }
            _ if name == "$schema" => {}
            _ => entries.push(Entry { key, value, source: format!("{path}{IN_FILE}{}", file.display()) }),
        }
    }
}

impl Entry<'_> {
    fn settings(&self, folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<RawSetting>> {
        let is_this = |key: &str| key.eq_ignore_ascii_case(&self.key);
        if let Some(&(_, flag, form)) = KEYS.iter().find(|(key, ..)| is_this(key)) {
            let mut settings = vec![self.setting(flag, self.values(form, folder)?)];
            if let (Form::Proxy, Some(bypass)) = (form, self.value["bypass"].as_str()) {
                settings.push(self.setting("proxy-bypass", vec![bypass.into()]));
            }
            return Ok(settings);
        }
        match UNSUPPORTED_KEYS.iter().find(|(key, ..)| is_this(key)) {
            Some((_, Some(neutral), _)) if self.value == neutral => {}
            Some((_, _, fate)) => fate.apply(&self.source, warnings)?,
            None if self.key.starts_with("launch.") || self.key.starts_with("context.") => {
                Fate::Ignored("Troupe has no such setting").apply(&self.source, warnings)?;
            }
            // Unless it is a flag's name, it stops the start, since it may be a restriction that is misspelt.
            None => return Ok(vec![self.setting(&normalize_key(&self.key), self.values(Form::Plain, folder)?)]),
        }
        Ok(Vec::new())
    }

    fn setting(&self, flag: &str, values: Vec<String>) -> RawSetting {
        RawSetting { values, strict: true, ..RawSetting::new(flag, "", &self.source) }
    }

    fn values(&self, form: Form, folder: &Path) -> Result<Vec<String>> {
        let value = self.value;
        let items = || value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
        match form {
            Form::Plain => items().map(|item| self.text(item)).collect(),
            Form::Paths => items().map(|item| Ok(path_from(folder, &self.text(item)?))).collect(),
            Form::Pairs(between) => {
                let fields = value.as_object().with_context(|| format!("{} must be an object", self.source))?;
                fields.iter().map(|(name, value)| Ok(format!("{name}{between}{}", self.text(value)?))).collect()
            }
            Form::Two(first, second) => Ok(vec![format!("{},{}", self.field(first)?, self.field(second)?)]),
            Form::MediaFeature(name) => Ok(vec![format!("{name}={}", self.text(value)?)]),
            Form::OnIf(text) => Ok(vec![self.text(value)?.eq_ignore_ascii_case(text).to_string()]),
            Form::Proxy => Ok(vec![self.proxy()?]),
        }
    }

    fn text(&self, value: &Value) -> Result<String> {
        match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ => bail!("{} must be a value or a list of values", self.source),
        }
    }

    fn field(&self, name: &str) -> Result<String> {
        self.text(&self.value[name]).ok().with_context(|| format!("{} needs {name}", self.source))
    }

    /// Writes the proxy's address with its credentials in it.
    fn proxy(&self) -> Result<String> {
        let server = self.field("server")?;
        let Ok(user) = self.field("username") else { return Ok(server) };
        let password = self.field("password").unwrap_or_default();
        let escape =
            |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20");
        let (scheme, host) = server.split_once("://").unwrap_or(("http", &server));
        Ok(format!("{scheme}://{}:{}@{host}", escape(&user), escape(&password)))
    }
}

fn path_from(folder: &Path, path: &str) -> String {
    if path.starts_with('~') { path.into() } else { folder.join(path).display().to_string() }
}
