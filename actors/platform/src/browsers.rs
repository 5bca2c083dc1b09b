//! Where each system keeps its browsers, and how they differ there.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use crate::SYSTEM;

/// A browser that has installers of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Product {
    Chromium,
    Chrome,
    Edge,
    Firefox,
}

/// A line of releases, which is installed beside the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Channel {
    #[default]
    Stable,
    Beta,
    Dev,
    /// Firefox calls it Nightly.
    Canary,
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Keep a browser in the process that was started, where it would otherwise start itself again without its pipes.
pub const CHROMIUM_FLAGS: &[&str] =
    if cfg!(windows) { &["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"] } else { &[] };
pub const FIREFOX_FLAGS: &[&str] = if cfg!(windows) { &["--wait-for-browser", "--no-deelevate"] } else { &[] };

/// Returns the names and paths under which a browser may be installed, the best first.
pub fn browser_programs(product: Product, channel: Channel) -> Vec<PathBuf> {
    let (folders, path): (Vec<PathBuf>, _) = match SYSTEM {
        "windows" => {
            let folders = ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)"].into_iter().filter_map(env::var_os);
            (folders.map(PathBuf::from).collect(), path_on_windows(product, channel))
        }
        "macos" => {
            let own_applications = env::home_dir().map(|home| home.join("Applications"));
            let folders = [PathBuf::from("/Applications")].into_iter().chain(own_applications);
            (folders.collect(), path_on_macos(product, channel))
        }
        _ => return programs_on_linux(product, channel).into_iter().map(PathBuf::from).collect(),
    };
    folders.into_iter().map(|folder| folder.join(&path)).collect()
}

/// Adds the channel to a name, as in `Chrome Beta`.
fn with_channel(name: &str, channel: Channel) -> String {
    if channel == Channel::Stable { name.into() } else { format!("{name} {channel}") }
}

fn path_on_windows(product: Product, channel: Channel) -> String {
    let folder = |name| if channel == Channel::Canary { format!("{name} SxS") } else { with_channel(name, channel) };
    match (product, channel) {
        (Product::Chromium, _) => r"Chromium\Application\chrome.exe".into(),
        (Product::Chrome, _) => format!(r"Google\{}\Application\chrome.exe", folder("Chrome")),
        (Product::Edge, _) => format!(r"Microsoft\{}\Application\msedge.exe", folder("Edge")),
        (Product::Firefox, Channel::Canary) => r"Firefox Nightly\firefox.exe".into(),
        (Product::Firefox, _) => r"Mozilla Firefox\firefox.exe".into(),
    }
}

fn path_on_macos(product: Product, channel: Channel) -> String {
    let name = match (product, channel) {
        (Product::Chromium, _) => "Chromium".into(),
        (Product::Chrome, _) => with_channel("Google Chrome", channel),
        (Product::Edge, _) => with_channel("Microsoft Edge", channel),
        (Product::Firefox, Channel::Canary) => return "Firefox Nightly.app/Contents/MacOS/firefox".into(),
        (Product::Firefox, _) => return "Firefox.app/Contents/MacOS/firefox".into(),
    };
    format!("{name}.app/Contents/MacOS/{name}")
}

fn programs_on_linux(product: Product, channel: Channel) -> Vec<String> {
    let names = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
    let suffix = channel.to_string().to_lowercase();
    match (product, channel) {
        (Product::Chromium, _) => names(&["chromium"]),
        (Product::Chrome, Channel::Stable) => {
            names(&["google-chrome-stable", "google-chrome", "/opt/google/chrome/chrome"])
        }
        (Product::Chrome, Channel::Dev) => names(&["google-chrome-unstable", "/opt/google/chrome-unstable/chrome"]),
        (Product::Chrome, _) => vec![format!("google-chrome-{suffix}"), format!("/opt/google/chrome-{suffix}/chrome")],
        (Product::Edge, Channel::Stable) => {
            names(&["microsoft-edge-stable", "microsoft-edge", "/opt/microsoft/msedge/msedge"])
        }
        (Product::Edge, _) => {
            vec![format!("microsoft-edge-{suffix}"), format!("/opt/microsoft/msedge-{suffix}/msedge")]
        }
        (Product::Firefox, Channel::Stable) => names(&["firefox-esr", "firefox"]),
        (Product::Firefox, Channel::Canary) => names(&["firefox-nightly"]),
        (Product::Firefox, _) => vec![format!("firefox-{suffix}")],
    }
}

/// Returns the folders in which a Chromium, Chrome or Edge may keep this user's own profiles.
pub fn user_data_folders(product: Product, channel: Channel) -> Vec<PathBuf> {
    let Some(home) = env::home_dir() else { return Vec::new() };
    let (base, mut folders) = match SYSTEM {
        "windows" => (env::var_os("LOCALAPPDATA").map_or(home.join(r"AppData\Local"), PathBuf::from), Vec::new()),
        "macos" => (home.join("Library/Application Support"), Vec::new()),
        _ => {
            let snap = (product == Product::Chromium).then(|| home.join("snap/chromium/common/chromium"));
            (env::var_os("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from), Vec::from_iter(snap))
        }
    };
    folders.insert(0, base.join(user_data_path(SYSTEM, product, channel)));
    folders
}

fn user_data_path(system: &str, product: Product, channel: Channel) -> String {
    let suffix = format!("-{channel}").to_lowercase().replace("-stable", "");
    match (system, product) {
        ("windows", _) => {
            let program = path_on_windows(product, channel);
            format!(r"{}\User Data", program.split(r"\Application").next().unwrap_or_default())
        }
        ("macos", Product::Chrome) => with_channel("Google/Chrome", channel),
        ("macos", Product::Edge) => with_channel("Microsoft Edge", channel),
        ("macos", _) => "Chromium".into(),
        (_, Product::Chrome) => format!("google-chrome{}", suffix.replace("-dev", "-unstable")),
        (_, Product::Edge) => format!("microsoft-edge{suffix}"),
        _ => "chromium".into(),
    }
}

/// Says how to get a browser on this system, as a sentence without its full stop.
pub fn how_to_install(product: Product, channel: Channel) -> String {
    if SYSTEM == "linux" {
        return format!("Install the package {}", programs_on_linux(product, channel)[0]);
    }
    let (name, address) = match product {
        Product::Chromium | Product::Chrome => ("Google Chrome", "https://www.google.com/chrome/"),
        Product::Edge => ("Microsoft Edge", "https://www.microsoft.com/edge/download"),
        Product::Firefox => ("Firefox", "https://www.firefox.com/"),
    };
    format!("Install {} from {address}", with_channel(name, channel))
}

/// Writes a path so that this system's usual shell reads it as one word.
pub fn quote_for_shell(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = |character: char| character.is_alphanumeric() || "-_./:@+".contains(character);
    if text.chars().all(|character| is_plain(character) || character == std::path::MAIN_SEPARATOR) {
        return text;
    }
    if cfg!(windows) { format!("\"{text}\"") } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// How much of a program is read to see whether it is a script that starts another.
const LONGEST_LAUNCHER: u64 = 16 << 10;

/// Returns Chrome for Testing's name for this system and processor. If it has no build for them, the error names them.
pub fn download_platform() -> Result<&'static str, String> {
    match (SYSTEM, env::consts::ARCH) {
        ("linux", "x86_64") => Ok("linux64"),
        ("linux", "aarch64") => Ok("linux-arm64"),
        ("macos", "x86_64") => Ok("mac-x64"),
        ("macos", "aarch64") => Ok("mac-arm64"),
        // Windows on Arm runs the build for x64.
        ("windows", "x86_64" | "aarch64") => Ok("win64"),
        (system, processor) => Err(format!("{system} on {processor}")),
    }
}

/// Whether Chromium gives the process of its network service a sandbox on that system.
pub fn sandboxes_network_service(system: &str) -> bool {
    system == "macos"
}

/// Whether a program is a snap or a Flatpak, or a script that starts one, as Ubuntu's packages of browsers are.
///
/// Such a browser has a temporary folder of its own, so no upload or download passes between it and the server.
pub fn is_confined(program: &Path) -> bool {
    let real = program.canonicalize().unwrap_or_else(|_| program.into());
    if real.ends_with("snap") || program.parent().is_some_and(|folder| folder.ends_with("snap/bin")) {
        return true;
    }
    let mut start = Vec::new();
    let _ = File::open(program).and_then(|file| file.take(LONGEST_LAUNCHER).read_to_end(&mut start));
    let starts_confined = |line: &str| {
        let is_exec = line.trim_start().starts_with("exec ");
        is_exec && ["/snap/bin/", "snap run ", "flatpak run "].iter().any(|words| line.contains(words))
    };
    start.starts_with(b"#!") && String::from_utf8_lossy(&start).lines().any(starts_confined)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_channel_has_its_own_place() {
        assert_eq!(path_on_windows(Product::Edge, Channel::Stable), r"Microsoft\Edge\Application\msedge.exe");
        assert_eq!(path_on_windows(Product::Chrome, Channel::Canary), r"Google\Chrome SxS\Application\chrome.exe");
        let beta = "Google Chrome Beta.app/Contents/MacOS/Google Chrome Beta";
        assert_eq!(path_on_macos(Product::Chrome, Channel::Beta), beta);
        assert_eq!(programs_on_linux(Product::Edge, Channel::Dev)[0], "microsoft-edge-dev");
    }
}
