//! Chromium's command line.

use std::path::Path;

use troupe_platform as platform;

use crate::model::Size;
use crate::network::Gate;
use crate::settings::Settings;

/// The bypass list that sends even loopback addresses through the proxy, which they would otherwise go around.
pub const NO_BYPASS: &str = "<-loopback>";

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    // Nothing of its own goes over the network.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-crash-reporter",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-sync",
    "--metrics-recording-only",
    // Every tab behaves as the one in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    // Nothing waits on a person.
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-search-engine-choice-screen",
    "--password-store=basic",
    "--use-mock-keychain",
    // A restored page would come back with no load for an action to wait on.
    "--disable-back-forward-cache",
    // Input reaches a page before its first paint.
    "--allow-pre-commit-input",
    "--disable-smooth-scrolling",
    // Containers have little shared memory.
    "--disable-dev-shm-usage",
    // The headless shell isolates sites only when told to.
    "--site-per-process",
];

const ENABLED_FEATURES: &[&str] = &[
    // A screenshot takes the next frame, and does not wait for one to be shown first.
    "CDPScreenshotNewSurface",
];

/// In a process of its own, the network service could die unnoticed and take the cookies with it.
const NETWORK_IN_PROCESS: &str = "NetworkServiceInProcess2";

const DISABLED_FEATURES: &[&str] = &[
    "AutofillServerCommunication",
    "HttpsUpgrades",
    "MediaRouter",
    "OptimizationHints",
    "PaintHolding",
    "Translate",
    // After a click, the page's tasks would wait for the next frame, and the reply with them.
    "DeferRendererTasksAfterInput",
    // Each navigation would build a new frame and compositor, and leave the old ones as garbage.
    "RenderDocument",
    // Each of these keeps memory in reserve, in every browser.
    "SpareRendererForSitePerProcess",
    "PartitionAllocAdjustSizeWhenInForeground",
    "PartitionAllocLargeEmptySlotSpanRing",
    "PartitionAllocLargeThreadCacheSize",
];

/// What tabs and toolbars add to the height of an ordinary window.
pub const WINDOW_TRIM: u32 = 87;

const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--disable-gpu",
    // Without a GPU, WebGL is drawn in software, and Chromium is ceasing to do that unasked.
    "--enable-unsafe-swiftshader",
    // Software WebGL would fill a block of 8 MB at the start, whether or not a page draws.
    "--disable-angle-features=useVmaForImageSuballocation",
    // That zygote forks only the GPU process, which has the same sandbox without it.
    "--no-unsandboxed-zygote",
    "--mute-audio",
    // Pages see a mouse, and so show what they keep for hovering.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// Without these, WebRTC's datagrams and speculative lookups would go around the gate.
const STRICT_NETWORK_FLAGS: &[&str] = &[
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/// Returns the flags that sessions must agree on to share a process.
pub fn of_process(program: &Path, settings: &Settings) -> Vec<String> {
    let mut flags: Vec<String> = fixed_flags(settings).into_iter().map(String::from).collect();
    flags.push(format!("--enable-features={}", enabled_features(platform::SYSTEM, settings.sandbox).join(",")));
    flags.push(format!("--disable-features={}", DISABLED_FEATURES.join(",")));
    if settings.headless {
        let Size { width, height } = headless_window_size(program, settings);
        flags.push(format!("--window-size={width},{height}"));
    }
    // These two are also set for each target, but such a command does not reach a service worker.
    if settings.ignore_https_errors {
        flags.push("--ignore-certificate-errors".into());
    }
    if let Some(user_agent) = settings.persona.user_agent(None) {
        flags.push(format!("--user-agent={user_agent}"));
    }
    if settings.aids.page_tools {
        add_argument(&mut flags, "--enable-features=WebMCP");
    }
    for argument in &settings.arguments {
        add_argument(&mut flags, argument);
    }
    flags
}

/// Chromium reads only the last flag of a name, so a list of features is joined to the one that is there.
fn add_argument(flags: &mut Vec<String>, argument: &str) {
    if let Some((name, features)) = argument.split_once('=')
        && name.ends_with("-features")
        && let Some(earlier) = flags.iter_mut().find(|flag| flag.starts_with(&format!("{name}=")))
    {
        earlier.extend([",", features]);
    } else {
        flags.push(argument.into());
    }
}

/// Returns the flags that take no value from the settings.
fn fixed_flags(settings: &Settings) -> Vec<&'static str> {
    let mut flags = [FLAGS, platform::CHROMIUM_FLAGS].concat();
    if settings.headless {
        flags.extend(HEADLESS_FLAGS);
    }
    if settings.headless && !settings.persona.stealth {
        flags.push("--hide-scrollbars");
    }
    // Chrome no longer takes --load-extension, so extensions are loaded over the pipe.
    flags.push(if settings.extensions.is_empty() {
        "--disable-extensions"
    } else {
        "--enable-unsafe-extension-debugging"
    });
    if !settings.sandbox {
        flags.push("--no-sandbox");
    }
    if settings.persona.stealth {
        flags.push("--disable-blink-features=AutomationControlled");
    }
    if settings.network.is_strict() {
        flags.extend(STRICT_NETWORK_FLAGS);
    }
    flags
}

/// The viewport is emulated, so a larger window buys only a frame buffer that is never read. But a full Chromium with
/// no room under its toolbar sends no input to other sites' frames, and a page times only the paints that its window shows.
fn headless_window_size(program: &Path, settings: &Settings) -> Size {
    let is_shell = program.file_name().is_some_and(|name| name.to_string_lossy().contains("headless"));
    if is_shell && !settings.persona.stealth && !settings.aids.presents_frames {
        return Size { width: 1, height: 1 };
    }
    Size { width: settings.viewport.width, height: settings.viewport.height + WINDOW_TRIM }
}

/// Only macOS gives the network service's process a sandbox, and that is worth more than having it in the main one.
fn enabled_features(system: &str, sandbox: bool) -> Vec<&'static str> {
    let mut features = ENABLED_FEATURES.to_vec();
    let network_has_sandbox = sandbox && platform::sandboxes_network_service(system);
    if !network_has_sandbox {
        features.push(NETWORK_IN_PROCESS);
    }
    features
}

pub fn of_gate(gate: &Gate) -> [String; 2] {
    [format!("--proxy-server={}", proxy_rules(gate)), format!("--proxy-bypass-list={NO_BYPASS}")]
}

/// The list after `socks=` takes every scheme that has no rule of its own, and so the WebSockets.
pub fn proxy_rules(gate: &Gate) -> String {
    let Gate { address, websocket_lanes: [first, second], .. } = gate;
    format!("http=socks5://{address};https=socks5://{address};socks=socks5://{first},socks5://{second}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_network_service_keeps_its_process_where_that_has_a_sandbox() {
        assert!(!enabled_features("macos", true).contains(&NETWORK_IN_PROCESS));
        assert!(enabled_features("macos", false).contains(&NETWORK_IN_PROCESS));
        assert!(enabled_features("linux", true).contains(&NETWORK_IN_PROCESS));
    }
}
