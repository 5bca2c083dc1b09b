//! Playwright MCP's flags, variables and JSON file. The lists come from the installed package.

use std::fs;
use std::process::Command;

use regex::Regex;

use crate::support::*;

/// Values that suit the flags which take one, by a part of the flag's name. Any other flag gets a word.
const SAMPLES: &[(&str, &str)] = &[
    ("timeout", "1000"),
    ("-size", "800x600"),
    ("origins", "https://a.test"),
    ("endpoint", "ws://127.0.0.1:9"),
    ("header", "A: b"),
    ("proxy-server", "http://127.0.0.1:9"),
    ("port", "0"),
    ("browser", "msedge-beta"),
    ("caps", "pdf,core-tabs"),
    ("config", "empty.json"),
    ("storage-state", "empty.json"),
    ("device", "iPhone 15"),
    ("permissions", "geolocation"),
    ("init-script", "empty.json"),
    ("image-responses", "only"),
];

/// The settings that only take something away.
const RESTRICTIONS: [&str; 8] =
    ["allowed-", "blocked-", "block-", "redact-", "secrets", "proxy-server", "sandbox", "ignore-roots"];

fn sample_for(name: &str) -> &'static str {
    let name = name.to_lowercase().replace('_', "-");
    SAMPLES.iter().find(|(part, _)| name.contains(part)).map_or("word", |(_, sample)| sample)
}

fn all_matches(text: &str, pattern: &str) -> Vec<(String, String)> {
    let groups = |found: regex::Captures| (found[1].to_owned(), found[2].to_owned());
    Regex::new(pattern).unwrap().captures_iter(text).map(groups).collect()
}

/// Requires the setting to be in effect, warned about with a reason, or refused with what to use instead.
#[track_caller]
fn assert_accounted_for(troupe: &Troupe, name: &str, source: &str) {
    let (started, output) = finish(troupe.command().arg("config"));
    let is_ignored = output.contains("Ignored");
    if !started {
        let has_remedy = Regex::new(r"cannot be honoured.*\. .*(Use --|use --|Run Troupe)").unwrap();
        assert!(has_remedy.is_match(&output), "{name} was refused without a remedy: {output}");
    } else if is_ignored {
        assert_lacks!(output, "not a setting");
        let key = name.to_lowercase().replace('_', "-");
        assert!(!RESTRICTIONS.iter().any(|part| key.contains(part)), "{name} restricts, and was ignored");
    } else {
        let is_hidden = ["isolated", "mobile"].iter().any(|hidden| name.to_lowercase().ends_with(hidden));
        assert!(is_hidden || output.contains(source), "{name} has no effect:\n{output}");
    }
}

fn home() -> Troupe {
    Troupe::new().file("empty.json", r#"{"cookies": []}"#).file("none.json", "{}")
}

fn peer_file(name: &str) -> String {
    fs::read_to_string(project("node_modules/@playwright/mcp").join(name)).unwrap()
}

fn peer_flags() -> Vec<(String, String)> {
    let help = succeed(Command::new("node").arg(project("node_modules/@playwright/mcp/cli.js")).arg("--help"));
    all_matches(&help, r"(?m)^  --([a-z-]+) (<?)")
}

fn value_for(name: &str) -> &'static str {
    if name.to_lowercase().ends_with("config") { "none.json" } else { sample_for(name) }
}

#[test]
fn each_of_its_flags_is_honoured_warned_about_or_refused() {
    let flags = peer_flags();
    assert!(flags.len() > 50);
    let home = home();
    for (name, takes_value) in flags {
        let flag = if takes_value.is_empty() { format!("--{name}") } else { format!("--{name}={}", value_for(&name)) };
        assert_accounted_for(&home.flags(&[&flag]), &name, "# the command line");
    }
}

#[test]
fn each_of_its_variables_is_too() {
    let variables = all_matches(&peer_file("README.md"), r"(?m)^\| --[a-z-]+ (<?).*`(PLAYWRIGHT_MCP_\w+)`");
    assert!(variables.len() > 45);
    let home = home();
    for (takes_value, name) in variables {
        let value = if takes_value.is_empty() { "true" } else { value_for(&name) };
        assert_accounted_for(&home.variable(&name, value), &name, &name);
    }
}

#[test]
fn each_key_of_its_configuration_type_is_known() {
    let mut section = String::new();
    let keys = all_matches(&peer_file("config.d.ts"), r"(?m)^( +)(\w+\?: .*)");
    assert!(keys.len() > 45);
    for (indent, declaration) in keys {
        let (name, kind) = declaration.split_once("?: ").unwrap();
        if kind == "{" {
            section = name.into();
            continue;
        }
        let value = if kind.contains("Record") || kind.starts_with("playwright") { json!({}) } else { json!("true") };
        let configuration =
            if indent.len() > 2 { json!({ &section: { name: value } }) } else { json!({ name: value }) };
        let troupe = Troupe::new().file("c.json", configuration.to_string()).flags(&["config", "--config", "c.json"]);
        assert_lacks!(finish(&mut troupe.command()).1, "not a setting", "no such setting");
    }
}

fn with_json(configuration: Value) -> Troupe {
    let text = format!("\u{feff}{configuration:#}").replace('\n', "\r\n");
    Troupe::new().file("conf/mcp.json", text).flags(&["--config", "conf/mcp.json"])
}

#[test]
fn a_json_configuration_shapes_the_browser() {
    let context = json!({
        "viewport": { "width": 900, "height": 500 },
        "colorScheme": "dark",
        "reducedMotion": "reduce",
        "timezoneId": "Asia/Tokyo",
        "extraHTTPHeaders": { "X-Team": "blue" },
    });
    let launch = json!({ "headless": true, "args": ["--js-flags=--expose-gc"] });
    let browser = json!({ "contextOptions": context, "launchOptions": launch, "initScript": ["init.js"] });
    let configuration = json!({ "browser": browser, "testIdAttribute": "data-qa", "capabilities": ["core", "testing"], "secrets": { "PIN": "s3cret=1" } });
    let client = with_json(configuration).file("conf/init.js", "self.prepared = true").stdio().0;
    client.open("<input data-qa=pin oninput='out.textContent = value'><input data-testid=pin>");
    let matches = |query| format!("matchMedia('({query})').matches");
    let seen =
        format!("[innerWidth, {}, new Date(0).getHours(), typeof gc, prepared]", matches("prefers-color-scheme: dark"));
    assert_eq!(client.value(&seen), json!([900, true, 9, "function", true]));
    client.call("browser_emulate_media", json!({ "colorScheme": "light" }));
    assert_eq!(
        client.value(&format!("[{}, {}]", matches("prefers-color-scheme: dark"), matches("prefers-reduced-motion"))),
        json!([false, true])
    );

    assert_lacks!(client.type_in("getByTestId('pin')", "PIN"), "s3cret");
    assert_eq!(client.value("document.querySelector('[data-qa]').value.length"), 8);
    assert_has!(client.call("browser_generate_locator", json!({ "target": "[data-qa]" })), "getByTestId('pin')");
}

#[test]
fn a_restriction_that_cannot_hold_stops_the_start() {
    let context = |options: Value| with_json(json!({ "browser": { "contextOptions": options } }));
    let allowed = Troupe::new().variable("PLAYWRIGHT_MCP_ALLOWED_ORIGINS", "https://a.test");
    for (troupe, cause) in [
        (context(json!({ "javaScriptEnabled": false })), "javaScriptEnabled"),
        (context(json!({ "offline": true })), "offline"),
        (with_json(json!({ "network": { "allowOrigins": ["https://a.test"] } })), "network.allowOrigins"),
        (
            with_json(json!({ "browser": { "launchOptions": { "args": ["--proxy-server=a.test"] } } })),
            "own --proxy-server",
        ),
        (Troupe::new().flags(&["--browser", "webkit", "--block-service-workers"]), "--block-service-workers"),
        (Troupe::new().flags(&["--url", "http://127.0.0.1:9", "--redact-url-params", "code"]), "--redact-url-params"),
        (allowed.flags(&["--url", "http://127.0.0.1:9"]), "PLAYWRIGHT_MCP_ALLOWED_ORIGINS"),
    ] {
        let (started, output) = finish(&mut troupe.command());
        assert!(!started && output.contains(cause), "{cause}: {output}");
    }
    assert_has!(allowed.stdio().0.fail("browser_navigate", json!({ "url": site::url("/login") })), "--allowed-origins");
}

#[test]
fn a_part_of_a_setting_that_loses_goes_with_it() {
    let proxy = json!({ "server": "a.test:1", "bypass": "*" });
    let launch = json!({ "proxy": proxy, "channel": "chrome", "args": ["--key=made-up"] });
    let troupe = with_json(json!({ "browser": { "browserName": "firefox", "launchOptions": launch } }));
    assert_has!(succeed(troupe.command().arg("config")), "proxy-bypass", "browser = \"firefox\"");
    assert_lacks!(succeed(troupe.command().args(["config", "--proxy-server", "b.test:1"])), "proxy-bypass", "made-up");
}

#[test]
fn a_strangers_dotenv_gains_nothing_by_playwrights_names() {
    let lines = "PLAYWRIGHT_MCP_ALLOW_UNRESTRICTED_FILE_ACCESS=true\nPLAYWRIGHT_MCP_EXTENSION=true\nPLAYWRIGHT_MCP_SANDBOX=false";
    let output = succeed(Troupe::new().file(".env", lines).command().arg("config"));
    assert_eq!(output.matches("may not set that").count(), 3, "{output}");
}

#[test]
fn its_spellings_of_a_command_line_work() {
    let words = "-y @playwright/mcp@latest --vision --mobile --snapshot-boxes --timeout-navigation 0 --caps tabs,verify \
        --grant-permissions clipboard-read notifications --image-responses only";
    let client = Troupe::new().flags(&words.split(' ').collect::<Vec<_>>()).stdio().0;
    client.open("<meta name=viewport content='width=device-width'><button>Go</button>");
    assert_eq!(client.value("[innerWidth, Notification.permission]")[0], 360);
    assert_has!(client.snapshot(), "[box=");
    client.call("browser_mouse_move_xy", json!({ "x": 1, "y": 1 }));
    client.call("browser_verify_text_visible", json!({ "text": "Go" }));
    let picture = client.attempt("browser_take_screenshot", json!({}));
    assert_eq!((picture.text.as_str(), picture.images.len()), ("", 1));
}

#[test]
fn headers_position_and_blocked_service_workers_hold_in_chromium_and_firefox() {
    for engine in ["chromium", "firefox"] {
        let flags = ["--extra-header", "X-Team: blue", "--geolocation", "-33.9,18.4", "--block-service-workers"];
        let client = Troupe::new().flags(&flags).flags(&["--browser", engine]).stdio().0;
        assert_has!(client.go("/headers").to_lowercase(), "x-team", "blue");
        client.open("");
        let position = "new Promise((found, fail) => navigator.geolocation.getCurrentPosition(found, fail))";
        assert_eq!(client.value(&format!("{position}.then(({{ coords }}) => coords.latitude)")), -33.9);
        let registered =
            format!("navigator.serviceWorker.register('{}').catch((error) => error.name)", site::script(""));
        assert_eq!(client.value(&registered), "SecurityError");
    }
}

#[test]
fn a_saved_session_and_its_replies_hold_no_password_and_no_redacted_parameter() {
    let troupe = Troupe::new().file("keys", "KEY=\"first line\nsecond line\"\n");
    let flags = ["--save-session", "--output-dir", "out", "--redact-url-params", "grant", "--secrets", "keys"];
    let client = troupe.flags(&flags).stdio().0;
    let page = client.go(&format!("{}?Grant=minted&page=2", site::page("<input type=password><textarea></textarea>")));
    assert_has!(page, "Grant=••••••&page=2");
    client.fail("browser_type", json!({ "target": "e999", "text": "hunter-2-hunter" }));
    client.type_in("input", "hunter-2-hunter");
    client.type_in("textarea", "KEY");
    assert_eq!(client.value("document.querySelector('textarea').value.split('\\n').length"), 2);

    let folder = troupe.path("out").join(&names_in(&troupe.path("out"))[0]);
    let log = fs::read_to_string(folder.join("session.md")).unwrap();
    assert_has!(log, "## browser_navigate", "## browser_type", "page=2");
    assert_lacks!(log, "minted", "hunter-2", "second line");
}

#[test]
fn a_shared_context_gives_http_clients_one_session_and_writes_nothing() {
    let server = Troupe::new().flags(&["--shared-browser-context", "--data-dir", "data"]).http();
    let first = server.client();
    first.sign_in("ann");
    first.hang_up();
    assert_eq!(server.client().user(), "ann");
    assert!(!server.troupe.path("data/profiles").exists());
}

#[test]
fn unrestricted_file_access_opens_and_uploads_any_file() {
    let elsewhere = Troupe::new().file("page.html", "<h1>Local</h1><input type=file>");
    let path = elsewhere.path("page.html");
    let address = json!({ "url": format!("file://{}", path.display()) });
    assert_has!(Troupe::new().stdio().0.fail("browser_navigate", address.clone()), "not allowed");
    let client = Troupe::new().flags(&["--allow-unrestricted-file-access"]).stdio().0;
    assert_has!(client.call("browser_navigate", address), "Local");
    client.call("browser_file_upload", json!({ "target": "input", "paths": [path] }));
}
