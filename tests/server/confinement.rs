//! What pages and clients cannot reach. Every address here is a listener of the test's own.

use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::os::unix::process::CommandExt;

use crate::support::*;

/// Tries every way out to `127.0.0.1:PORT` or `localhost:PORT`, and returns once each has failed.
const ATTEMPTS: &str = "async (host, udp) => {
  const http = `http://${host}`;
  const ended = (thing) => new Promise((done) => (thing.onerror = thing.onload = thing.onmessage = done));
  const worker = (code) => ended(new Worker(URL.createObjectURL(new Blob([code]))));
  window.open(`${http}/popup`);
  navigator.sendBeacon(`${http}/beacon`);
  document.body.insertAdjacentHTML('beforeend', `<link rel=preconnect href=${http}><iframe src=${http}/frame>\
  </iframe>`);
  if (window.RTCPeerConnection) {
    const peer = new RTCPeerConnection({ iceServers: [{ urls: `stun:127.0.0.1:${udp}` }] });
    peer.createDataChannel('');
    await peer.setLocalDescription();
  }
  await Promise.allSettled([
    fetch(`${http}/fetch`), fetch(`/redirect?to=${http}/hop`), ended(Object.assign(new Image(), { src: `${http}/image` })),
    ended(new WebSocket(`ws://${host}/socket`)), ended(new EventSource(`${http}/events`)),
    worker(`fetch('${http}/worker').finally(() => postMessage(0))`),
    worker(`new WebSocket('ws://${host}/inner').onerror = () => postMessage(0)`),
  ]);
}";

fn nothing_gets_out(engine: &str, flags: impl Fn(u16) -> [String; 2], complaint: &str) {
    let (forbidden, datagrams) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (port, udp) = (forbidden.local_addr().unwrap().port(), datagrams.local_addr().unwrap().port());
    let [flag, value] = flags(port);
    let client = Troupe::new().flags(&["--browser", engine, &flag, &value]).stdio().0;
    for host in [format!("127.0.0.1:{port}"), format!("localhost:{port}")] {
        client.go("/home");
        client.value(&format!("({ATTEMPTS})('{host}', {udp})"));
        for url in [format!("http://{host}/"), site::url(&format!("/redirect?to=http://{host}/"))] {
            assert_has!(client.fail("browser_navigate", json!({ "url": url })), complaint);
        }
    }
    forbidden.set_nonblocking(true).and(datagrams.set_nonblocking(true)).unwrap();
    assert!(forbidden.accept().is_err() && datagrams.recv(&mut [0; 999]).is_err(), "something got out");
}

#[test]
fn chromium_keeps_to_the_allowed_origins() {
    nothing_gets_out(
        "chromium",
        |_| ["--allowed-origins".into(), format!("https://example.test; {}", site::url(""))],
        "--allowed-origins",
    );
}

#[test]
fn a_blocked_origin_is_blocked_under_any_name() {
    nothing_gets_out(
        "chromium",
        |port| ["--blocked-origins".into(), format!("http://127.0.0.1:{port}")],
        "--blocked-origins",
    );
}

#[test]
fn firefox_keeps_to_the_allowed_origins() {
    nothing_gets_out("firefox", |_| ["--allowed-origins".into(), site::url("")], "--allowed-origins");
}

#[test]
fn webkit_keeps_to_the_allowed_origins() {
    nothing_gets_out("webkit", |_| ["--allowed-origins".into(), site::url("")], "--allowed-origins");
}

#[test]
fn the_private_network_can_be_blocked_and_the_servers_own_ports_always_are() {
    let private = Troupe::new().flags(&["--block-private-network", "--isolation", "context"]).stdio().0;
    let url = site::cross_site("/api?private-network");
    assert_has!(
        private.call("browser_navigate", json!({ "url": format!("data:text/html,<img src={url}>") })),
        "--block-private-network"
    );
    assert_eq!(site::hits("?private-network"), 0);

    let server = Troupe::new().http();
    let client = server.client();
    for url in [server.url("/health"), server.monitor("/metrics").replace("127.0.0.1", "app.localhost")] {
        assert_has!(
            client.fail("browser_navigate", json!({ "url": site::url(&format!("/redirect?to={url}")) })),
            "this server's own port"
        );
    }
}

#[test]
fn no_local_file_is_reached_by_address_or_by_path() {
    let home = Troupe::new()
        .file("outside/canary.txt", "canary-77")
        .file("work/inside.txt", "inside-1")
        .file("out/earlier.txt", "canary-77");
    symlink(home.path("outside"), home.path("work/link")).unwrap();
    let canary = home.path("outside/canary.txt").display().to_string();
    let page = format!(
        "<input type=file onchange='files[0].text().then((text) => out.append(text))'><a href=file://{canary}>Go</a>\
            <iframe src=file://{canary}></iframe>"
    );

    let client = home.flags(&["--workspace", "work"]).http().client();
    client.fail("browser_navigate", json!({ "url": format!("file://{canary}") }));
    assert_lacks!(client.open(&page) + &client.click("a"), "canary-77");
    for path in [canary.as_str(), "../outside/canary.txt", "link/canary.txt"] {
        assert_has!(client.fail("browser_file_upload", json!({ "paths": [path] })), "outside the workspace");
        assert_has!(client.fail("browser_snapshot", json!({ "filename": path })), "outside the workspace");
    }
    assert_has!(client.call("browser_file_upload", json!({ "paths": ["inside.txt"] })), "inside-1");

    let client = home.flags(&["--output-dir", "out"]).http().client();
    client.open(&page);
    assert_has!(client.fail("browser_file_upload", json!({ "paths": ["earlier.txt"] })), "no --workspace");
    assert_eq!(std::fs::read_to_string(canary).unwrap(), "canary-77");
}

#[test]
fn a_secret_is_typed_by_its_name_and_shown_nowhere() {
    let secrets = "\u{feff}export PIN = 'sentinel 77&$x'\r\nSHORT=e2\r\n";
    let (client, server) =
        Troupe::new().file("secrets", secrets).flags(&["--secrets", "secrets", "--caps", "storage,query"]).stdio();
    assert_has!(client.exchange(hello("2025-11-25")).to_string(), "PIN, SHORT");
    client.open(
        "<form action=/home><input name=pin oninput='console.error(value); \
            document.title = out.textContent = localStorage.pin = value'></form><input id=b><input id=c maxlength=12>",
    );
    let mut shown = client.type_in("[name=pin]", "PIN") + &client.type_in("#b", "SHORT");
    assert_eq!(client.value("[document.forms[0].pin.value.length, b.value.length]"), json!([14, 2]));
    assert_has!(client.snapshot(), "[ref=e2]: ••••••");
    shown += &client.fail("browser_type", json!({ "target": "#c", "text": "PIN" }));
    client.value("c.remove()");
    for (tool, arguments) in [
        ("snapshot", json!({})),
        ("snapshot", json!({ "jmespath_query": "[].reverse(nvl(name.value, ''))" })),
        ("read", json!({ "format": "html" })),
        ("evaluate", json!({ "function": "localStorage" })),
        ("localstorage_list", json!({})),
        ("console_messages", json!({})),
        ("session", json!({ "action": "list" })),
        ("snapshot", json!({ "filename": "page.txt" })),
        ("press_key", json!({ "key": "Tab" })),
        ("type", json!({ "target": "input >> nth=0", "text": "PIN", "submit": true })),
        ("network_requests", json!({})),
        ("tabs", json!({ "action": "list" })),
    ] {
        shown += &client.call(&format!("browser_{tool}"), arguments);
    }
    shown += &(std::fs::read_to_string(server.troupe.path("page.txt")).unwrap()
        + &server.log()
        + &json!(client.unread()).to_string());
    assert_lacks!(shown, "sentinel", "lenitnes");
    client.open(
        "<input oninput='value = value.toUpperCase()'><button onclick='out.append(prompt().length)'>Ask</button>",
    );
    assert_lacks!(client.type_in("input", "PIN"), "SENTINEL");
    client.click("button");
    assert_has!(client.call("browser_handle_dialog", json!({ "accept": true, "promptText": "PIN" })), "14");
    let broken = Troupe::new().file("secrets", "KEY=\"first\nsecond").flags(&["--secrets", "secrets"]);
    assert_has!(finish(&mut broken.command()).1, "line 1 of --secrets");
}

#[test]
fn an_empty_secret_is_named_at_the_start_and_is_never_typed() {
    let troupe = Troupe::new().file("secrets", "PIN= # fill this in\nKEY=sentinel-7").flags(&["--secrets", "secrets"]);
    let (client, server) = troupe.stdio();
    assert_has!(client.open("<input><button onclick='out.append(prompt())'>Ask</button>"), "button \"Ask\"");
    let cause = "The secret PIN has no value";
    assert_has!(client.fail("browser_type", json!({ "target": "input", "text": "PIN" })), cause);
    assert_eq!(client.value("document.querySelector('input').value"), "");
    client.click("button");
    assert_has!(client.fail("browser_handle_dialog", json!({ "accept": true, "promptText": "PIN" })), cause);
    assert_has!(server.log(), "PIN has no value in --secrets");
}

#[test]
fn chromiums_sandbox_is_on_for_a_user_who_is_not_root() {
    const NOBODY: u32 = 65534;
    let home = Troupe::new();
    let mut command = home.command();
    if home.path("").metadata().unwrap().uid() == 0 {
        // The build folder may be closed to other users.
        std::fs::copy(BINARY, home.path("troupe")).unwrap();
        ["", "tmp"].iter().for_each(|folder| chown(home.path(folder), Some(NOBODY), None).unwrap());
        command = home.around("sh");
        command.args(["-c", "exec ./troupe"]).uid(NOBODY).gid(NOBODY);
    }
    let server = home.spawn(command, false);
    assert_eq!(Client::over_stdio(&server).user(), "stranger");
    assert_eq!(server.running(|line| line.contains("--no-sandbox")), [0; 0]);
    let renderer = server.running(|line| line.contains("--type=renderer"))[0];
    let filters = |process| {
        capture(&std::fs::read_to_string(format!("/proc/{process}/status")).unwrap(), r"Seccomp_filters:\s+(\d+)")
            .parse::<u32>()
            .unwrap()
    };
    assert!(filters(renderer) > filters(server.id));
}

#[test]
fn a_secret_that_is_spread_over_boxes_is_masked_in_each() {
    let (client, _) = Troupe::new().file("secrets", "PIN=4938").flags(&["--secrets", "secrets"]).stdio();
    client.open(&"<input maxlength=1>".repeat(4));
    let replies = client.type_in("input >> nth=0", "PIN") + &client.snapshot();
    assert_eq!(client.value("document.querySelectorAll('input')[3].value == 2 ** 3"), true);
    assert_lacks!(replies, ": 4\n", ": 9", ": 3", ": 8");
}
