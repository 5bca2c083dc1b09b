//! Finds a browser on this machine.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chromiumoxide::detection::{DetectionOptions, default_executable};
use troupe_platform::{self as platform, Channel, Product, browser_programs};

use crate::error::{Error, Result};
use crate::model::EngineKind;
use crate::settings::Settings;

const SHELL: &str = "chrome-headless-shell";
/// By this age, a download is a release or two behind.
const STALE_AGE: Duration = Duration::from_secs(60 * DAY);
const DAY: u64 = 24 * 60 * 60;

#[derive(Clone, Debug)]
pub struct Installation {
    pub path: PathBuf,
    /// What to tell the operator, if this is an old download of `troupe install`.
    pub warning: Option<String>,
}

pub fn find_browser(settings: &Settings) -> Result<Installation> {
    let found = match &settings.executable {
        Some(path) => which::which(path).map_err(|_| format!("--executable-path {} is not a program.", path.display())),
        None => search(settings),
    };
    let path = found.map_err(|remedy| Error::NotInstalled { engine: settings.engine, remedy })?;
    let warning = if path == download_path(settings) { warning_of_age(&path) } else { None };
    Ok(Installation { path, warning })
}

/// Where `troupe install` puts its browser.
pub fn download_path(settings: &Settings) -> PathBuf {
    let path = settings.install_dir.join(SHELL).join(format!("{SHELL}{EXE_SUFFIX}"));
    std::path::absolute(&path).unwrap_or(path)
}

fn warning_of_age(download: &Path) -> Option<String> {
    let installed_at = download.parent()?.metadata().ok()?.modified().ok()?;
    let age = installed_at.elapsed().ok()?;
    if age < STALE_AGE {
        return None;
    }
    let days = age.as_secs() / DAY;
    Some(format!(
        "The browser was downloaded {days} days ago, and gets no security updates. Run `troupe install` again"
    ))
}

/// Returns the best browser that is not confined. The error says how to get one.
fn search(settings: &Settings) -> Result<PathBuf, String> {
    let mut first_confined = None;
    for path in candidates(settings) {
        if !platform::is_confined(&path) {
            return Ok(path);
        }
        first_confined.get_or_insert(path);
    }
    let remedy = how_to_install(settings) + ".";
    Err(match first_confined {
        Some(path) => format!("{} is a snap or a Flatpak, which cannot see Troupe's files. {remedy}", path.display()),
        None => remedy,
    })
}

/// Returns the programs that are installed, the best first.
fn candidates(settings: &Settings) -> impl Iterator<Item = PathBuf> {
    let names = match settings.engine {
        EngineKind::Chromium => chromium_names(settings),
        EngineKind::Chrome => browser_programs(Product::Chrome, settings.channel),
        EngineKind::Edge => browser_programs(Product::Edge, settings.channel),
        EngineKind::Firefox => browser_programs(Product::Firefox, settings.channel),
        EngineKind::WebKit => paths(&["WebKitWebDriver"]),
    };
    names.into_iter().flat_map(|name| which::which_all(name).into_iter().flatten())
}

/// A download comes last, since nothing keeps it up to date.
fn chromium_names(settings: &Settings) -> Vec<PathBuf> {
    let mut full = browser_programs(Product::Chromium, Channel::Stable);
    if let Ok(detected) = default_executable(DetectionOptions::default()) {
        full.push(detected);
    }
    // The library gives only its first find, which may be confined.
    full.push("chromium-browser".into());
    full.extend(browser_programs(Product::Chrome, Channel::Stable));
    full.extend(browser_programs(Product::Edge, Channel::Stable));
    if !settings.headless || !settings.extensions.is_empty() {
        return full;
    }
    let shells = paths(&["chromium-headless-shell", SHELL]);
    let download = vec![download_path(settings)];
    if settings.persona.stealth {
        // The shell lacks much that an ordinary browser has, and a page can tell.
        [full, shells, download].concat()
    } else {
        [shells, full, download].concat()
    }
}

fn paths(names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(PathBuf::from).collect()
}

fn how_to_install(settings: &Settings) -> String {
    let product = match settings.engine {
        EngineKind::Chromium if settings.headless && settings.extensions.is_empty() => {
            return format!("Run `{}`", settings.install_command);
        }
        EngineKind::Chromium => Product::Chromium,
        EngineKind::Chrome => Product::Chrome,
        EngineKind::Edge => Product::Edge,
        EngineKind::Firefox => Product::Firefox,
        EngineKind::WebKit => return "Install the package webkit2gtk-driver, which only Linux has".into(),
    };
    platform::how_to_install(product, settings.channel)
}
