//! Starts a stock Firefox that keeps to itself.

use std::fmt::Display;
use std::net::SocketAddr;
use std::path::Path;
use std::{fs, io};

use serde_json::json;
use troupe_platform as platform;

use crate::engine::detect::find_browser;
use crate::engine::folder::Folder;
use crate::engine::process::Process;
use crate::error::{Error, Result};
use crate::settings::Settings;

const PREFERENCES: &[(&str, &str)] = &[
    // Nothing of its own goes over the network.
    ("app.normandy.enabled", "false"),
    ("app.update.disabledForTesting", "true"),
    ("browser.region.network.url", "\"\""),
    ("browser.region.update.enabled", "false"),
    ("browser.safebrowsing.downloads.enabled", "false"),
    ("browser.safebrowsing.malware.enabled", "false"),
    ("browser.safebrowsing.phishing.enabled", "false"),
    ("browser.topsites.contile.enabled", "false"),
    ("datareporting.healthreport.uploadEnabled", "false"),
    ("datareporting.policy.dataSubmissionEnabled", "false"),
    ("datareporting.usage.uploadEnabled", "false"),
    ("dom.push.connection.enabled", "false"),
    ("extensions.getAddons.cache.enabled", "false"),
    ("extensions.systemAddon.update.enabled", "false"),
    ("extensions.update.enabled", "false"),
    ("media.gmp-manager.updateEnabled", "false"),
    ("network.captive-portal-service.enabled", "false"),
    ("network.connectivity-service.enabled", "false"),
    ("network.dns.disablePrefetch", "true"),
    ("network.manage-offline-status", "false"),
    ("network.trr.mode", "5"),
    ("services.settings.server", "\"data:,#remote-settings-dummy/v1\""),
    ("toolkit.telemetry.enabled", "false"),
    // It shows no pages of its own.
    ("browser.aboutwelcome.enabled", "false"),
    ("browser.download.alwaysOpenPanel", "false"),
    ("browser.newtab.preload", "false"),
    ("browser.newtabpage.enabled", "false"),
    ("browser.shell.checkDefaultBrowser", "false"),
    ("browser.startup.homepage_override.mstone", "\"ignore\""),
    ("browser.startup.page", "0"),
    ("pdfjs.disabled", "true"),
    // It behaves as the other engines do.
    ("browser.sessionhistory.max_total_viewers", "0"),
    ("dom.disable_beforeunload", "false"),
    ("dom.security.https_first", "false"),
    ("fission.bfcacheInParent", "false"),
    ("general.smoothScroll", "false"),
    ("ui.allPointerCapabilities", "6"),
    ("ui.primaryPointerCapabilities", "6"),
    ("ui.useOverlayScrollbars", "1"),
    // All connections go through the gate, which also looks up the names.
    ("network.proxy.allow_hijacking_localhost", "true"),
    ("network.proxy.failover_direct", "false"),
    ("network.proxy.socks5_remote_dns", "true"),
    ("network.proxy.socks_remote_dns", "true"),
    ("network.proxy.type", "1"),
    // Spare processes would cost memory in every session.
    ("dom.ipc.processPrelaunch.enabled", "false"),
];

/// The value of a `permissions.default.*` preference that grants the permission.
const ALLOW: u8 = 1;

/// Returns the text of the profile's `user.js`.
fn preferences(settings: &Settings, gate: SocketAddr) -> String {
    let mut text = String::new();
    let mut set = |name: &str, value: &dyn Display| text.push_str(&format!("user_pref(\"{name}\", {value});\n"));
    for (name, value) in PREFERENCES {
        set(name, value);
    }
    set("network.proxy.socks", &json!(gate.ip()));
    set("network.proxy.socks_port", &gate.port());
    // WebRTC would go around the gate.
    set("media.peerconnection.enabled", &!settings.network.is_strict());
    if let Some(user_agent) = settings.persona.user_agent(None) {
        set("general.useragent.override", &json!(user_agent));
    }
    if let Some(locale) = &settings.persona.locale {
        set("intl.accept_languages", &json!(locale));
    }
    for name in settings.permissions.iter().filter_map(|permission| permission.firefox_name) {
        set(&format!("permissions.default.{name}"), &ALLOW);
    }
    text
}

fn create_profile(path: &Path, preferences: String) -> io::Result<()> {
    fs::create_dir(path)?;
    fs::write(path.join("user.js"), preferences)
}

/// Returns the process, and the address of its BiDi server.
pub async fn start(settings: &Settings, folder: &Folder, gate: SocketAddr) -> Result<(Process, String)> {
    let program = find_browser(settings)?.path;
    let profile = folder.path().join("profile");
    create_profile(&profile, preferences(settings, gate))
        .map_err(|error| Error::Launch(format!("no profile: {error}")))?;

    let mut command = tokio::process::Command::new(program);
    command.args(["--no-remote", "--remote-debugging-port", "0", "--profile"]).arg(&profile);
    if settings.headless {
        command.arg("--headless");
    }
    command.args(platform::FIREFOX_FLAGS);
    command.args(&settings.arguments);
    command.arg("about:blank");
    command.env("MOZ_CRASHREPORTER_DISABLE", "1");
    // Without this, Firefox ignores the preference that keeps it from Mozilla's settings service.
    command.env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
    if let Some(zone) = &settings.persona.time_zone {
        platform::set_time_zone(&mut command, zone);
    }
    platform::set_home(&mut command, folder.path());

    let process = Process::spawn(command, None, folder)?;
    let address = process.find_in_output(listening_address).await?;
    Ok((process, format!("ws://{address}/session")))
}

/// Finds the host and port that Firefox prints, once their line is complete.
fn listening_address(output: &str) -> Option<String> {
    let (_, rest) = output.split_once("listening on ws://")?;
    let (address, _) = rest.split_once('\n')?;
    Some(address.trim().to_owned())
}
