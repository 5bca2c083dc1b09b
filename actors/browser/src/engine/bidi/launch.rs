//! Starts a stock Firefox that keeps to itself, and connects to it.

use futures::{SinkExt, StreamExt};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::engine::detect::Installation;
use crate::engine::process::{Folder, Process};
use crate::{Error, Result, Settings};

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
    ("network.proxy.allow_hijacking_localhost", "true"),
    ("ui.allPointerCapabilities", "6"),
    ("ui.primaryPointerCapabilities", "6"),
    ("ui.useOverlayScrollbars", "1"),
    // Spare processes would cost memory in every session.
    ("dom.ipc.processPrelaunch.enabled", "false"),
];

/// The process, and the address of its BiDi server.
pub async fn start(installation: &Installation, settings: &Settings, folder: &Folder) -> Result<(Process, String)> {
    let profile = folder.path().join("profile");
    let preferences: String =
        PREFERENCES.iter().map(|(name, value)| format!("user_pref(\"{name}\", {value});\n")).collect();
    let written = std::fs::create_dir(&profile).and_then(|()| std::fs::write(profile.join("user.js"), preferences));
    written.map_err(|error| Error::Launch(format!("no profile: {error}")))?;

    let mut command = tokio::process::Command::new(&installation.path);
    command.args(["--no-remote", "--remote-debugging-port", "0", "--profile"]).arg(&profile);
    command.args(settings.headless.then_some("--headless")).arg("about:blank");
    // Without the second, it ignores the preference that keeps it from Mozilla's settings service.
    command.env("MOZ_CRASHREPORTER_DISABLE", "1").env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");
    folder.make_home(&mut command);
    let process = Process::spawn(command, folder)?.leashed(folder)?;
    let address = process
        .announcement(|output| Some(output.split_once("listening on ws://")?.1.split_once('\n')?.0.trim().to_owned()))
        .await?;
    Ok((process, format!("ws://{address}/session")))
}

/// Carries messages both ways until either side ends. `receive` gets `None` at the end.
pub async fn connect(
    url: &str,
    mut outgoing: UnboundedReceiver<String>,
    mut receive: impl FnMut(Option<&str>) + Send + 'static,
) -> Result<()> {
    let unlimited = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
    let connected = tokio_tungstenite::connect_async_with_config(url, Some(unlimited), true).await;
    let (mut sink, mut messages) = connected.map_err(|error| Error::Launch(error.to_string()))?.0.split();
    tokio::spawn(async move {
        while let Some(text) = outgoing.recv().await
            && sink.send(Message::text(text)).await.is_ok()
        {}
    });
    tokio::spawn(async move {
        while let Some(Ok(message)) = messages.next().await {
            if let Message::Text(text) = message {
                receive(Some(&text));
            }
        }
        receive(None);
    });
    Ok(())
}
