//! Profiles, `session.json` and storageState files.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

const WRITE_DATABASE: &str = "new Promise((done) => {
    const opening = indexedDB.open('mail', 3);
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore('drafts', { keyPath: 'id' });
      store.createIndex('byDay', 'day');
      store.put({ id: 1, day: new Date(5), bytes: new Uint8Array([1, 2]), tags: new Set(['a']), none: undefined });
      opening.result.createObjectStore('notes').put('plain', ['a', 1]);
    };
    opening.onsuccess = () => done(opening.result.close());
})";
const READ_DATABASE: &str = "new Promise((done) => indexedDB.open('mail').onsuccess = ({ target: { result: database } }) => {
    const work = database.transaction(['drafts', 'notes']);
    const [draft, note] = [work.objectStore('drafts').index('byDay').get(new Date(5)), work.objectStore('notes').get(['a', 1])];
    work.oncomplete = () => done([database.version, [...draft.result.bytes], draft.result.tags.has('a'), note.result]);
})";

fn with_state_dir() -> Troupe {
    Troupe::new().variable("STATE_DIR", "state")
}

fn saved(troupe: &Troupe) -> String {
    std::fs::read_to_string(troupe.path("state/session.json")).unwrap_or_default()
}

fn everything_comes_back(engine: &str) {
    let troupe = Troupe::new().flags(&["--profile", "work", "--browser", engine]);
    let (client, server) = troupe.stdio();
    // This origin is left in the same moment as it is written to.
    let leaving = site::page(&format!(
        "<button onclick=\"localStorage.far = 'half \\ud83c'; location = '{}'\">Go</button>",
        site::url("/home")
    ));
    client.call("browser_navigate", json!({ "url": site::cross_site(&leaving) }));
    client.click("text=Go");
    client.sign_in("ann");
    client.value(&format!("(localStorage.theme = 'dusk', sessionStorage.step = 2, {WRITE_DATABASE})"));
    client.call("browser_tabs", json!({ "action": "new", "url": site::url("/orders") }));
    client.call("browser_tabs", json!({ "action": "select", "index": 0 }));
    assert!(server.stop(Signal::INT).success());

    let client = troupe.stdio().0;
    assert_has!(client.snapshot(), "Restored 1 cookie, the storage of 2 origins and 2 tabs.\n", "Welcome ann");
    assert_has!(client.call("browser_tabs", json!({ "action": "list" })), "/home) [current]", "/orders");
    assert_eq!(
        client.value(&format!("[document.cookie, localStorage.theme, sessionStorage.step, await {READ_DATABASE}]")),
        json!(["", "dusk", "2", [3, [1, 2], true, "plain"]])
    );
    client.call("browser_navigate", json!({ "url": site::cross_site("/home") }));
    assert_eq!(client.value("localStorage.far === 'half \\ud83c'"), true);
}

#[test]
fn everything_comes_back_in_chromium() {
    everything_comes_back("chromium");
}

#[test]
fn everything_comes_back_in_firefox() {
    everything_comes_back("firefox");
}

#[test]
fn everything_comes_back_in_webkit() {
    everything_comes_back("webkit");
}

#[test]
fn a_profile_outlives_its_connections_and_is_shared_by_them() {
    let server = Troupe::new().http();
    let url = server.url("/mcp?profile=Work");
    let first = server.client_at(&url, &[]);
    first.sign_in("ann");
    first.value("window.kept = 1");
    first.hang_up();
    for client in [server.client_at(&url, &[]), server.stateless_at(&url, &[]), server.legacy("/sse?profile=work")] {
        assert_eq!(client.value("kept"), 1);
    }
    assert_eq!(server.client_at(&server.url("/mcp?profile=play"), &[]).user(), "stranger");
    assert_eq!(post(&server.url("/mcp?profile=../x"), &hello("2025-11-25")).send().unwrap().status(), 400);

    let client = server.client_at(&url, &[]);
    client.call("browser_close", json!({}));
    assert_eq!(client.user(), "ann");
    client.call("browser_session", json!({ "action": "close" }));
    assert_has!(client.snapshot(), "Welcome ann");
}

#[test]
fn state_is_written_unasked_and_survives_a_killed_server() {
    let troupe = with_state_dir();
    let (client, server) = troupe.stdio();
    client.sign_in("ann");
    eventually("the login is saved", || saved(&troupe).contains("\"ann\"") && saved(&troupe).contains("/home"));
    server.stop(Signal::KILL);
    assert_eq!(troupe.path("state/session.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_has!(saved(&troupe), "{\"version\":1,");

    let (client, server) = troupe.stdio();
    assert_has!(client.snapshot(), "Welcome ann");
    client.sign_in("bob");
    client.hang_up();
    assert!(server.wait().success());
    assert_has!(saved(&troupe), "\"bob\"");
}

#[test]
fn a_session_is_saved_under_a_name_and_loaded_again() {
    let client = Troupe::new().stdio().0;
    let session = |action: &str, profile: Option<&str>| {
        client.attempt("browser_session", json!({ "action": action, "profile": profile }))
    };
    client.sign_in("ann");
    assert_has!(session("save", None).text, "no profile");
    assert_has!(session("save", Some("ann")).text, "Saved 1 cookie");
    client.sign_in("bob");
    assert_has!(session("load", Some("nobody")).text, "Nothing has been saved");
    assert_eq!(client.user(), "bob");
    assert_has!(session("load", Some("ann")).text, "Welcome ann");
}

#[test]
fn playwright_reads_our_storage_state_and_we_read_its() {
    let troupe = Troupe::new();
    let client = troupe.stdio().0;
    client.sign_in("ann");
    client.value(&format!("(localStorage.theme = 'dusk', {})", WRITE_DATABASE.replace("new Set(['a'])", "['a']")));
    client.call("browser_session", json!({ "action": "save", "filename": "ours.json" }));
    let read = READ_DATABASE.replace("tags.has(", "tags.includes(");
    let seen = succeed(
        troupe.around("node").arg(project("tests/clients/storage-state.js")).args([&site::url("/home"), &read]),
    );
    assert_eq!(seen.trim(), r#"["Welcome ann","dusk",[3,[1,2],true,"plain"]]"#);

    let windows_style =
        format!("\u{feff}{}", std::fs::read_to_string(troupe.path("theirs.json")).unwrap().replace('\n', "\r\n"));
    let client = troupe.file("theirs.json", windows_style).flags(&["--storage-state", "theirs.json"]).stdio().0;
    assert_eq!(client.user(), "ann");
    assert_eq!(
        client.value(&format!("[localStorage.theme, await {read}]")),
        json!(["dusk", [3, [1, 2], true, "plain"]])
    );
    assert_has!(
        finish(&mut troupe.file("bad.json", "{}").flags(&["--storage-state", "bad.json"]).command()).1,
        "--storage-state",
        "bad.json",
        "`cookies`"
    );
}

#[test]
fn a_damaged_file_is_kept_aside_and_a_newer_one_is_left_alone() {
    let troupe = with_state_dir().file("state/session.json", "{\"version\":1,\"cook");
    let kept = capture(&troupe.stdio().0.go("/home"), r"damaged.* kept as (\S+)\.");
    assert_eq!(std::fs::read_to_string(kept).unwrap(), "{\"version\":1,\"cook");

    let newer = "{\"version\":99,\"vault\":[]}";
    let (client, server) = troupe.file("state/session.json", newer).stdio();
    assert_has!(client.fail("browser_snapshot", json!({})), "format version 99", "upgrade");
    client.call("browser_close", json!({}));
    server.stop(Signal::TERM);
    assert_eq!(saved(&troupe), newer);
}

#[test]
fn a_failed_write_keeps_the_old_file_and_tells_the_caller() {
    let troupe = with_state_dir();
    let (client, server) = troupe.stdio();
    client.sign_in("ann");
    client.call("browser_session", json!({ "action": "save" }));
    let before = saved(&troupe);
    server.fill_disk();
    client.value("(localStorage.big = 'x'.repeat(200000), 0)");
    eventually("the caller is told", || client.snapshot().contains("is not being saved"));
    assert_has!(client.fail("browser_session", json!({ "action": "save" })), "could not be written");
    assert_eq!((saved(&troupe), names_in(&troupe.path("state")).len()), (before, 2));
}

#[test]
fn two_servers_never_share_a_profile_and_a_dead_ones_lock_is_no_obstacle() {
    let troupe = with_state_dir();
    let ((first, holder), (second, _)) = (troupe.stdio(), troupe.stdio());
    first.sign_in("ann");
    first.call("browser_session", json!({ "action": "save" }));
    assert_has!(second.fail("browser_snapshot", json!({})), format!("in use by process {}", holder.id));
    holder.stop(Signal::KILL);
    assert_has!(second.snapshot(), "Welcome ann");
}

#[test]
fn what_a_page_changes_by_itself_is_saved_too() {
    let troupe = with_state_dir();
    let (client, _server) = troupe.stdio();
    client.open("<script>setTimeout(() => document.cookie = 'token=' + 'rotated; Secure; Partitioned', 2000)</script>");
    eventually("the new token is saved", || saved(&troupe).contains("rotated"));
    client.call("browser_close", json!({}));
    client.open("");
    assert_eq!(client.value("document.cookie"), "token=rotated");
}

#[test]
fn a_page_finds_its_session_storage_from_its_first_line_even_after_a_dialog() {
    for engine in ["chromium", "firefox"] {
        let troupe = with_state_dir().flags(&["--browser", engine]);
        let (client, server) = troupe.stdio();
        client.go("/home");
        client.value("sessionStorage.token = 1");
        client.open(&format!(
            "<p>Inside</p><script>sessionStorage.token || location.replace('{}')</script>",
            site::cross_site("/login")
        ));
        client.call("browser_evaluate", json!({ "function": "localStorage.last = 'word'; alert()" }));
        assert_has!(client.call("browser_session", json!({ "action": "save" })), "Not all storage could be read");
        server.stop(Signal::TERM);
        let client = troupe.stdio().0;
        assert_has!(client.snapshot(), "Inside");
        assert_eq!(client.value("localStorage.last"), "word");
    }
}

#[test]
fn a_tab_whose_site_is_down_stays_in_the_profile() {
    let state = json!({ "version": 1, "cookies": [], "tabs": [{ "url": site::dead_url(), "current": true }] });
    let troupe = with_state_dir().file("state/session.json", state.to_string());
    let client = troupe.stdio().0;
    assert_has!(client.snapshot(), format!("Not restored: the page {}", site::dead_url()));
    client.call("browser_session", json!({ "action": "save" }));
    assert_has!(saved(&troupe), site::dead_url());
}

#[test]
fn loading_a_sessions_own_profile_goes_back_to_what_was_saved() {
    let client = Troupe::new().flags(&["--profile", "work"]).stdio().0;
    client.sign_in("ann");
    client.call("browser_session", json!({ "action": "save", "profile": "work" }));
    client.sign_in("bob");
    client.call("browser_session", json!({ "action": "save", "filename": "later.json" }));
    assert_has!(client.call("browser_session", json!({ "action": "load", "profile": "work" })), "Welcome ann");
}
