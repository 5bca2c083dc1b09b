//! Finds a browser on this machine.

use std::path::PathBuf;

use chromiumoxide::detection::{DetectionOptions, default_executable};

use crate::{EngineKind, Error, Result, Settings};

const SHELL: &str = "chrome-headless-shell";

#[derive(Clone, Debug)]
pub struct Installation {
    pub path: PathBuf,
}

pub fn find_browser(settings: &Settings) -> Result<Installation> {
    let engine = settings.engine;
    let found = match &settings.executable {
        Some(path) => which::which(path).map_err(|_| format!("--executable-path {} is not a program.", path.display())),
        None => search(settings).ok_or_else(|| format!("{}, or pass --executable-path.", how_to_install(settings))),
    };
    found.map(|path| Installation { path }).map_err(|remedy| Error::NotInstalled { engine, remedy })
}

fn search(settings: &Settings) -> Option<PathBuf> {
    let first = |names: &[&str]| names.iter().find_map(|name| which::which(name).ok());
    match settings.engine {
        EngineKind::Chromium => {
            let downloaded = || which::which(settings.install_dir.join(SHELL).join(SHELL)).ok();
            let shell = || first(&["chromium-headless-shell", SHELL]).or_else(downloaded);
            let full = || default_executable(DetectionOptions::default()).ok();
            let full = || first(&["chromium"]).or_else(full);
            match (settings.headless, settings.persona.stealth) {
                (true, false) => shell().or_else(full),
                // The shell lacks much that an ordinary browser has.
                (true, true) => full().or_else(shell),
                (false, _) => full(),
            }
        }
        EngineKind::Chrome => first(&[
            "google-chrome-stable",
            "google-chrome",
            "/opt/google/chrome/chrome",
            "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        ]),
        EngineKind::Edge => first(&[
            "microsoft-edge-stable",
            "microsoft-edge",
            "/opt/microsoft/msedge/msedge",
            "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        ]),
        EngineKind::Firefox => first(&["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"]),
        EngineKind::WebKit => first(&["WebKitWebDriver"]),
    }
}

fn how_to_install(settings: &Settings) -> &'static str {
    match settings.engine {
        EngineKind::Chromium if settings.headless => {
            "Run `troupe install`, install the package chromium-headless-shell"
        }
        EngineKind::Chromium => "Install the package chromium",
        EngineKind::Chrome => "Install the package google-chrome-stable",
        EngineKind::Edge => "Install the package microsoft-edge-stable",
        EngineKind::Firefox => "Install the package firefox-esr",
        EngineKind::WebKit => "Install the package webkit2gtk-driver",
    }
}
