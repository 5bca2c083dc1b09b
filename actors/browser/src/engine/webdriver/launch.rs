//! Starts WebKitGTK's driver, with a display of its own if it needs one.

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};
use tokio::process::Command;
use troupe_platform as platform;

use crate::engine::detect::find_browser;
use crate::engine::folder::Folder;
use crate::engine::process::Process;
use crate::error::{Error, Result};
use crate::model::EngineKind;
use crate::settings::Settings;

const SCREEN: &str = "3840x2160x24";
/// The driver's timeout for scripts is long, because Troupe keeps its own deadlines.
const SCRIPT_TIMEOUT_MS: u64 = 600_000;

pub struct Processes {
    pub driver: Process,
    /// The Xvfb, unless the browser uses the user's display.
    pub display: Option<Process>,
    /// The port on which the driver listens.
    pub port: u16,
}

pub async fn start(settings: &Settings, folder: &Folder) -> Result<Processes> {
    let program = find_browser(settings)?.path;
    let port = free_port().map_err(launch_error)?;
    let mut command = Command::new(program);
    command.arg(format!("--port={port}"));
    command.arg("--host=127.0.0.1");
    platform::set_home(&mut command, folder.path());
    // No bus or settings daemon is started, since either would outlive the browser.
    command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    command.env("NO_AT_BRIDGE", "1");
    command.env("GTK_A11Y", "none");
    command.env("GSETTINGS_BACKEND", "memory");
    if let Some(zone) = &settings.persona.time_zone {
        platform::set_time_zone(&mut command, zone);
    }
    create_download_folder(folder.path()).map_err(launch_error)?;

    // WebKitGTK has no headless mode. Without Xvfb, even a headless browser shows its window.
    let has_display = platform::has_display();
    let wants_xvfb = settings.headless || !has_display;
    let display = match which::which("Xvfb") {
        Ok(xvfb) if wants_xvfb => Some(start_xvfb(&xvfb, folder, &mut command).await?),
        _ if has_display => None,
        _ => {
            let remedy = "It needs a display: install the package xvfb.".into();
            return Err(Error::NotInstalled { engine: EngineKind::WebKit, remedy });
        }
    };
    let driver = Process::spawn(command, None, folder)?;
    Ok(Processes { driver, display, port })
}

/// Returns the capabilities with which the driver is asked to start the browser.
pub fn capabilities(settings: &Settings, gate: SocketAddr) -> Value {
    // The proxy is an argument, because the capability for a SOCKS proxy is accepted and has no effect.
    let mut arguments = vec!["--automation".to_owned(), format!("--proxy=socks5://{gate}")];
    // Without its viewer, which would keep the file to itself, the browser downloads a PDF.
    arguments.push("--features=-PDFJSViewer".into());
    if let Some(user_agent) = settings.persona.user_agent(None) {
        arguments.push(format!("--user-agent={user_agent}"));
    }
    arguments.extend_from_slice(&settings.arguments);
    json!({
        "unhandledPromptBehavior": "ignore",
        // With any other strategy, the driver can wait for ever on a page that has already loaded.
        "pageLoadStrategy": "none",
        "timeouts": { "pageLoad": settings.timeout_navigation.as_millis(), "script": SCRIPT_TIMEOUT_MS },
        "acceptInsecureCerts": settings.ignore_https_errors,
        "webkitgtk:browserOptions": { "args": arguments },
    })
}

fn free_port() -> io::Result<u16> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    Ok(listener.local_addr()?.port())
}

/// The browser saves downloads in the folder that the XDG settings in its home name.
fn create_download_folder(home: &Path) -> io::Result<()> {
    let configuration = home.join(".config");
    let downloads = home.join("downloads");
    fs::create_dir(&configuration)?;
    fs::create_dir(&downloads)?;
    fs::write(configuration.join("user-dirs.dirs"), format!("XDG_DOWNLOAD_DIR=\"{}\"\n", downloads.display()))
}

/// Starts Xvfb on a free display that only `client` may use, and points `client` at it.
async fn start_xvfb(xvfb: &Path, folder: &Folder, client: &mut Command) -> Result<Process> {
    let authority = folder.path().join("Xauthority");
    fs::write(&authority, random_authority_entry()).map_err(launch_error)?;

    let mut command = Command::new(xvfb);
    // Xvfb chooses the display, and prints its number.
    command.args(["-displayfd", "1"]);
    // With an abstract socket alone, a killed Xvfb leaves no file behind.
    command.args(["-nolisten", "tcp", "-nolisten", "unix"]);
    command.args(["-screen", "0", SCREEN]);
    command.arg("-auth").arg(&authority);
    let process = Process::spawn(command, None, folder)?;
    let number = process.find_in_output(display_number).await?;

    client.env("DISPLAY", format!(":{number}"));
    client.env("XAUTHORITY", authority);
    client.env("GDK_BACKEND", "x11");
    client.env_remove("WAYLAND_DISPLAY");
    Ok(process)
}

/// Returns an entry of an Xauthority file. Each of its strings follows its length, which takes two bytes.
fn random_authority_entry() -> Vec<u8> {
    const ANY_HOST_AND_DISPLAY: &[u8] = &[0xFF, 0xFF, 0, 0, 0, 0];
    const SCHEME: &[u8] = b"\0\x12MIT-MAGIC-COOKIE-1";
    const SECRET_LENGTH: &[u8] = &[0, 16];
    let secret = uuid::Uuid::new_v4().into_bytes();
    [ANY_HOST_AND_DISPLAY, SCHEME, SECRET_LENGTH, &secret].concat()
}

/// Finds a complete line that holds only a number.
fn display_number(output: &str) -> Option<u32> {
    output.split_inclusive('\n').find_map(|line| line.strip_suffix('\n')?.parse().ok())
}

fn launch_error(error: io::Error) -> Error {
    Error::Launch(error.to_string())
}
