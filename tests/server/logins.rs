//! Forks, encrypted profiles and extensions.

use crate::support::*;

const PROFILE: &str = ".local/share/troupe/profiles/anonymous/work.json";

#[test]
fn a_fork_is_signed_in_stays_apart_and_outlives_its_parent() {
    let server = Troupe::new().http();
    let parent = server.client();
    parent.sign_in("ann");
    parent.open("<input type=password oninput='sessionStorage.typed = value'>");
    parent.type_in("input", "Parents-own-9");
    let session = session_in(&parent.call("browser_session", json!({ "action": "fork" })));
    parent.sign_in("bob");
    parent.hang_up();

    let other = server.stateless();
    let typed = other.call("browser_evaluate", json!({ "session": session, "function": "sessionStorage.typed" }));
    assert_has!(typed, "••••••");
    assert_has!(other.call("browser_navigate", json!({ "session": session, "url": "/home" })), "Welcome ann");
}

#[test]
fn a_plain_profile_is_encrypted_and_a_wrong_key_changes_nothing() {
    let plain = Troupe::new().flags(&["--profile", "work"]);
    let with_key = |digits: &str| plain.variable("TROUPE_PROFILE_KEY", &digits.repeat(32));
    let stored = || std::fs::read_to_string(plain.path(PROFILE)).unwrap();
    let cookie = json!({ "name": "user", "value": "annabel", "domain": "127.0.0.1" });
    plain.file(PROFILE, json!({ "version": 1, "cookies": [cookie] }).to_string());

    let (agent, server) = with_key("ab").stdio();
    assert_eq!(agent.user(), "annabel");
    server.stop(Signal::TERM);
    let encrypted = stored();
    assert_lacks!(encrypted, "annabel", "127.0.0.1");

    for (troupe, cause) in [(with_key("cd"), "is not the key"), (plain.clone(), "is not set")] {
        let (agent, server) = troupe.stdio();
        assert_has!(agent.fail("browser_navigate", json!({ "url": site::url("/home") })), "TROUPE_PROFILE_KEY", cause);
        agent.fail("browser_session", json!({ "action": "save" }));
        agent.attempt("browser_close", json!({}));
        server.stop(Signal::TERM);
        assert_eq!(stored(), encrypted);
    }
    assert_eq!(with_key("AB").stdio().0.user(), "annabel");
}

#[test]
fn a_key_is_checked_at_the_start_and_never_shown() {
    let (started, output) = finish(&mut Troupe::new().variable("TROUPE_PROFILE_KEY", "my passphrase").command());
    assert!(!started);
    assert_has!(output, "64 hexadecimal digits");
    assert_lacks!(output, "passphrase");
    let key = "1f".repeat(32);
    assert_lacks!(succeed(Troupe::new().variable("TROUPE_PROFILE_KEY", &key).command().arg("config")), key);
}

#[test]
fn an_extension_runs_in_pages_and_its_own_pages_open() {
    let manifest = json!({
        "manifest_version": 3,
        "name": "Greeter",
        "version": "1",
        "content_scripts": [{ "matches": ["<all_urls>"], "js": ["greet.js"], "run_at": "document_end" }],
    });
    let troupe = Troupe::new()
        .file("greeter/manifest.json", manifest.to_string())
        .file("greeter/greet.js", "document.body.append('Hello from the extension')")
        .file("greeter/popup.html", "<button>Greet</button>");
    let (agent, server) = troupe.flags(&["--load-extension", "greeter"]).stdio();
    assert_has!(agent.go("/home"), "Hello from the extension");
    let id = server.logged("Extension loaded")[0]["context"]["extensionId"].as_str().unwrap().to_owned();
    let popup = format!("chrome-extension://{id}/popup.html");
    assert_has!(agent.call("browser_navigate", json!({ "url": popup })), "button \"Greet\"");

    assert_has!(finish(&mut troupe.flags(&["--load-extension", "tmp"]).command()).1, "no manifest.json");
    let shared = troupe.flags(&["--load-extension", "greeter", "--isolation", "context"]);
    assert_has!(finish(&mut shared.command()).1, "needs a full Chromium");
}
