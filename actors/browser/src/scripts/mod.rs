//! The scripts that run in pages, joined from their modules.
//!
//! The *probe* shares the page's world, to see timers, requests and listeners. The *agent* does everything else,
//! in an isolated world where the engine has one.

use std::sync::LazyLock;

macro_rules! modules {
    ($($name:literal),* $(,)?) => { &[$(include_str!(concat!($name, ".js"))),*] };
}

// Each list is in the order of evaluation.
const PROBE_MODULES: &[&str] = modules![
    "channel",
    "probe/builtins",
    "probe/causes",
    "probe/timers",
    "probe/requests",
    "probe/messages",
    "probe/controls",
    "probe/clipboard",
    "probe/files",
    "probe/passkeys",
    "probe/values",
    "probe/main",
];
const AGENT_MODULES: &[&str] = modules![
    "channel",
    "interfaces",
    "agent/adopted",
    "agent/unshadowed",
    "agent/dom",
    "agent/clipping",
    "agent/spacing",
    "agent/text",
    "agent/phrases",
    "agent/roles",
    "agent/names",
    "agent/inline",
    "agent/recycling",
    "agent/refs",
    "agent/guess",
    "agent/describe",
    "agent/notices",
    "agent/changes",
    "agent/nodes",
    "agent/rows",
    "agent/clipboard",
    "agent/editors",
    "agent/code-editors",
    "agent/controls",
    "agent/groups",
    "agent/classify",
    "agent/walk",
    "agent/covers",
    "agent/effects",
    "agent/pending",
    "agent/loading",
    "agent/pdfs",
    "agent/click-guard",
    "agent/settle",
    "agent/scrolling",
    "agent/filters",
    "agent/sieve",
    "agent/views",
    "agent/collections",
    "agent/collection-rows",
    "agent/virtual",
    "agent/row-places",
    "agent/sweep",
    "agent/record-fields",
    "agent/record-columns",
    "agent/next-control",
    "agent/records",
    "agent/list-search",
    "agent/scroll",
    "agent/selectors",
    "agent/locate",
    "agent/shown",
    "agent/placement",
    "agent/points",
    "agent/frame-points",
    "agent/reach",
    "agent/reveal",
    "agent/aim",
    "agent/drop-point",
    "agent/metrics",
    "agent/formats",
    "agent/character-boxes",
    "agent/focus",
    "agent/fields",
    "agent/field-values",
    "agent/selecting",
    "agent/drag",
    "agent/uploads",
    "agent/popups",
    "agent/options",
    "agent/choices",
    "agent/lookup",
    "agent/dismiss",
    "agent/widgets",
    "agent/sliders",
    "agent/segments",
    "agent/cells",
    "agent/markdown-inline",
    "agent/markdown-table",
    "agent/markdown",
    "agent/extract",
    "agent/read",
    "agent/locators",
    "agent/strict",
    "agent/neighbours",
    "agent/renames",
    "agent/succession",
    "agent/recognize",
    "agent/person-steps",
    "agent/highlight",
    "agent/items",
    "agent/tagged",
    "agent/obstacles",
    "agent/styles",
    "agent/overflow",
    "agent/usable",
    "agent/timeline",
    "agent/shifts",
    "agent/interactions",
    "agent/vitals",
    "agent/brief-operations",
    "agent/operations",
    "agent/main",
];

const STORAGE_MODULES: &[&str] = modules![
    "storage/codec",
    "storage/platform",
    "storage/inspect",
    "storage/encode",
    "storage/decode",
    "storage/databases",
    "storage/web-storage",
    "storage/main"
];

const SANDBOX_MODULES: &[&str] = modules![
    "sandbox/host",
    "sandbox/surface",
    "sandbox/address",
    "sandbox/globals",
    "sandbox/patterns",
    "sandbox/finder",
    "sandbox/locator",
    "sandbox/frame",
    "sandbox/devices",
    "sandbox/events",
    "sandbox/page",
    "sandbox/context",
    "sandbox/expect",
    "sandbox/main",
];

/// A function expression for the sandbox. It returns the function that takes each of the server's messages.
pub static SANDBOX: LazyLock<String> = LazyLock::new(|| bundle(SANDBOX_MODULES, "deliver"));

/// A function expression that installs the probe.
pub static PROBE: LazyLock<String> = LazyLock::new(|| bundle(PROBE_MODULES, ""));
/// A function expression that installs the agent.
pub static AGENT: LazyLock<String> = LazyLock::new(|| bundle(AGENT_MODULES, ""));

/// An expression that installs both in a document whose own scripts have run, and may have replaced its globals.
///
/// The agent goes first, so that the timers that it keeps are not the probe's wrappers.
pub static LATE_INSTALL: LazyLock<String> = LazyLock::new(|| {
    let natives = bundle(modules!["interfaces", "natives"], "nativeGlobals()");
    format!("(() => {{ with (({natives})()) {{ ({})(); ({})(); }} }})()", *AGENT, *PROBE)
});

/// A function expression that fills in what the headless shell lacks.
pub static ORDINARY: LazyLock<String> = LazyLock::new(|| bundle(modules!["ordinary"], ""));

/// A function expression that gives the window the viewport's size.
pub static OUTER_SIZE: LazyLock<String> = LazyLock::new(|| bundle(modules!["outer-size"], ""));

/// A function expression that keeps a page from registering a service worker.
pub static NO_SERVICE_WORKERS: LazyLock<String> = LazyLock::new(|| bundle(modules!["no-service-workers"], ""));

/// A script that tells the probe to pass requests for passkeys on to the browser.
pub const ALLOW_PASSKEYS: &str = "performance.dispatchEvent(new CustomEvent('troupe:allow-passkeys'))";

/// Puts modules into one scope, which works because their top-level names are unique.
fn bundle(modules: &[&str], result: &str) -> String {
    let mut script = String::from("() => {'use strict';\n");
    let mut importing = false;
    for line in modules.iter().flat_map(|module| module.lines()) {
        let code = line.trim_start();
        if importing || line.starts_with("import ") {
            importing = !line.ends_with(';');
        } else if !is_comment(code) && !code.is_empty() {
            script.extend([code.strip_prefix("export ").unwrap_or(code), "\n"]);
        }
    }
    ascii(&script) + "return " + result + "}"
}

/// Whether an unindented line is nothing but a comment, or a part of one.
fn is_comment(line: &str) -> bool {
    let is_one_line_jsdoc =
        line.starts_with("/** ") && line.split_once("*/").is_some_and(|(_, after)| after.is_empty());
    is_one_line_jsdoc || line.starts_with("//") || line.starts_with("* ") || matches!(line, "/**" | "*" | "*/")
}

/// One other character would double the size of every copy that the browser keeps.
fn ascii(script: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    script.encode_utf16().map(escape).collect()
}

/// An expression that captures or restores an origin's storage, and yields JSON.
pub fn storage(operation: &str, request: impl serde::Serialize) -> String {
    static STORAGE: LazyLock<String> = LazyLock::new(|| bundle(STORAGE_MODULES, "storage"));
    format!("({})()('{operation}', {})", *STORAGE, serde_json::to_string(&request).unwrap_or_default())
}

/// An expression that captures only localStorage and sessionStorage, and yields JSON.
pub static WEB_STORAGE: LazyLock<String> =
    LazyLock::new(|| format!("JSON.stringify(({})())", bundle(modules!["storage/web-storage"], "readWebStorage()")));

/// An expression that does something for a person, and yields JSON.
pub fn person(operation: &str, request: impl serde::Serialize) -> String {
    static PERSON: LazyLock<String> = LazyLock::new(|| bundle(modules!["person"], "person"));
    format!(
        "JSON.stringify(({})().{operation}({}) ?? null)",
        *PERSON,
        serde_json::to_string(&request).unwrap_or_default()
    )
}

/// An expression that encodes pictures as frames of a video, and yields JSON.
pub fn video(request: impl serde::Serialize) -> String {
    static VIDEO: LazyLock<String> = LazyLock::new(|| bundle(modules!["video"], "encodeVideo"));
    format!("({})()({})", *VIDEO, serde_json::to_string(&request).unwrap_or_default())
}

/// An expression for the element with this ref, in the agent's world.
pub fn element(number: u64) -> String {
    format!("troupeAgent.elementOf({number})")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn top_level_names_are_unique_in_each_bundle() {
        let declaration =
            regex::Regex::new(r"(?m)^(?:export )?(?:async )?(?:function\*?|class|const|let) (\w+)").unwrap();
        for modules in [PROBE_MODULES, AGENT_MODULES, STORAGE_MODULES, SANDBOX_MODULES] {
            let mut seen = HashSet::new();
            for found in modules.iter().flat_map(|module| declaration.captures_iter(module)) {
                assert!(seen.insert(found[1].to_owned()), "{} is declared twice", &found[1]);
            }
        }
    }
}
