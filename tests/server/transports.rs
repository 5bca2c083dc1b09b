//! The transports, and what they make of bad input.

use std::io::{BufRead, BufReader};

use crate::support::*;

const STALE: &str = "00000000-0000-4000-8000-000000000000";

fn ping() -> Value {
    rpc(1, "ping", json!({}))
}

/// A page whose button can be clicked only once the test has said so. A click is a request for `marker`.
fn late_button(marker: &str) -> String {
    format!("<button id=go disabled onclick=\"fetch('/api?{marker}')\">Go</button>")
}

#[test]
fn stdio_carries_only_json_rpc_and_ends_with_its_input() {
    let (client, server) = Troupe::new().flags(&["--max-body-bytes", "2000"]).stdio();
    client.sign_in("ann");
    for (line, code) in [
        ("{", -32700),
        ("[]", -32600),
        ("{\"id\":null}", -32600),
        (&"[".repeat(1000), -32700),
        (&"x".repeat(5000), -32600),
    ] {
        client.write_line(line);
        assert_eq!(client.receive(|reply| reply["error"].is_object())["error"]["code"], code, "{line:.20}");
    }
    client.write_line(&format!("\u{feff}{}\r\n", rpc("bom", "ping", json!({}))));
    client.receive(|reply| reply["id"] == "bom");
    assert_eq!(client.request("nothing/here", json!({}))["error"]["code"], -32601);
    assert_eq!(client.request("tools/call", json!({ "name": "nothing" }))["error"]["code"], -32602);

    let children = server.descendants();
    let last = client.start("browser_snapshot", json!({}));
    client.hang_up();
    assert_has!(client.finish(last).text, "Welcome ann");
    assert!(server.wait().success());
    assert!(client.unread().iter().all(|message| message["jsonrpc"] == "2.0"));
    eventually("the browser is gone", || !children.iter().copied().any(is_alive));
    assert_eq!(names_in(&server.troupe.path("tmp")), [""; 0]);
}

#[test]
fn bad_requests_get_their_status_and_harm_no_session() {
    let server = Troupe::new().flags(&["--max-body-bytes", "2000"]).http();
    let client = server.client();
    client.sign_in("ann");
    let mcp = server.url("/mcp");
    for (request, status, words) in [
        (post(&server.url("/messages"), &ping()), 400, "Bad Request: sessionId query parameter required"),
        (
            post(&server.url(&format!("/messages?sessionId={STALE}")), &ping()),
            400,
            "Bad Request: No transport found for sessionId",
        ),
        (post(&server.url(&format!("/mcp?sessionId={}", client.id())), &ping()), 400, "No transport found"),
        (post(&mcp, &ping()), 400, "Mcp-Session-Id"),
        (post(&mcp, &ping()).header("Mcp-Session-Id", STALE), 404, "Session not found"),
        (post(&mcp, &ping()).header("Mcp-Session-Id", "junk"), 404, "Session not found"),
        (http().get(&mcp).header("Mcp-Session-Id", STALE), 404, "Session not found"),
        (post(&mcp, &hello("2025-06-18")).header("Mcp-Session-Id", STALE), 200, "\"2025-06-18\""),
        (post(&mcp, &hello("2031-01-01")), 200, "\"2025-11-25\""),
        (
            post(&mcp, &ping()).header("Mcp-Session-Id", client.id()).header("MCP-Protocol-Version", "1999-01-01"),
            400,
            "-32022",
        ),
        (post(&mcp, &ping()).body("{"), 400, "-32700"),
        (post(&mcp, &ping()).body("x".repeat(2001)), 413, "--max-body-bytes"),
        (http().get(server.url("/elsewhere")), 404, "/mcp"),
    ] {
        let response = request.send().unwrap();
        assert_eq!(response.status(), status, "{words}");
        assert_has!(response.text().unwrap(), words);
    }
    assert_eq!(client.user(), "ann");
}

#[test]
fn a_batch_is_answered_as_one() {
    let server = Troupe::new().http();
    let batch =
        json!([ping(), { "jsonrpc": "2.0", "method": "notifications/initialized" }, rpc(2, "nothing", json!({})), 7]);
    let replies: Value = server.client().post(&server.url("/mcp"), &batch).json().unwrap();
    assert_eq!(
        [&replies[0]["result"], &replies[1]["error"]["code"], &replies[2]["error"]["code"]],
        [&json!({}), &json!(-32601), &json!(-32600)]
    );
}

#[test]
fn host_and_origin_are_checked_on_every_route() {
    let server = Troupe::new().flags(&["--allowed-hosts", "mcp.example,other.example:8443"]).http();
    let routes = ["/health", "/sse", "/mcp", "/messages"]
        .map(|path| server.url(path))
        .into_iter()
        .chain([server.monitor("/metrics")]);
    for url in routes {
        for (name, value, allowed) in [
            ("Host", "localhost:9999", true),
            ("Host", "[::1]:1", true),
            ("Host", "MCP.example", true),
            ("Host", "other.example:8443", true),
            ("Host", "other.example", false),
            ("Host", "localhost.evil.example", false),
            ("Origin", "https://mcp.example", true),
            ("Origin", "http://evil.example", false),
            ("Origin", "null", false),
        ] {
            let response = http().get(&url).header(name, value).send().unwrap();
            assert_eq!(response.status() != 403, allowed, "{url} {name}: {value}");
            assert!(allowed || response.text().unwrap().contains("--allowed-hosts"));
        }
    }
}

#[test]
fn streams_speak_at_once_and_are_kept_alive() {
    let server = Troupe::new().flags(&["--keep-alive", "50"]).http();
    let client = server.client();
    let long_call = rpc(1, "tools/call", json!({ "name": "browser_wait_for", "arguments": { "time": 60 } }));
    let standalone = http().get(server.url("/mcp")).header("Mcp-Session-Id", client.id()).send().unwrap();
    for response in
        [http().get(server.url("/sse")).send().unwrap(), standalone, client.post(&server.url("/mcp"), &long_call)]
    {
        assert_eq!(response.headers()["x-accel-buffering"], "no");
        assert_eq!(
            BufReader::new(response).lines().map(Result::unwrap).filter(|line| line.starts_with(':')).take(3).count(),
            3
        );
    }
    client.hang_up();
}

#[test]
fn a_cancelled_click_never_lands_and_gets_no_response() {
    let server = Troupe::new().flags(&["--timeout-action", "60000"]).http();
    for client in [server.client(), server.legacy("/sse"), server.troupe.stdio().0] {
        client.open(&late_button("cancelled-click"));
        let click = client.start("browser_click", json!({ "target": "#go" }));
        assert_eq!(client.progress(click), "Working");
        client.cancel(click);
        client.value("go.disabled = false");
        client.call("browser_wait_for", json!({ "time": 0.3 }));
        assert!(client.unread().iter().all(|message| message["id"] != click));
    }
    assert_eq!(site::hits("cancelled-click"), 0);
}

#[test]
fn a_cancellation_that_overtakes_its_request_still_counts() {
    let server = Troupe::new().http();
    let (client, url) = (server.client(), server.url("/mcp"));
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": "late" } });
    client.post(&url, &cancel);
    let call = json!({ "name": "browser_navigate", "arguments": { "url": site::url("/home?overtaken") } });
    assert_lacks!(client.post(&url, &rpc("late", "tools/call", call)).text().unwrap(), "result");
    assert_eq!(site::hits("overtaken"), 0);
}

#[test]
fn hanging_up_cancels_a_stateless_call_and_not_one_in_a_session() {
    let server = Troupe::new().flags(&["--timeout-action", "60000"]).http();
    let (stateless, client) = (server.stateless(), server.client());
    let session = session_in(&stateless.open(&late_button("hung-up")));
    let mut click =
        rpc(1, "tools/call", json!({ "name": "browser_click", "arguments": { "target": "#go", "session": session } }));
    drop(stateless_post(&server.url("/mcp"), &mut click).send().unwrap());
    // This waits behind the click, and so returns only if that was cancelled.
    stateless.call("browser_evaluate", json!({ "function": "go.disabled = false", "session": session }));
    assert_eq!(site::hits("hung-up"), 0);

    client.open(&format!("{}<script>setTimeout(() => go.disabled = false, 2000)</script>", late_button("went-on")));
    drop(client.post(
        &server.url("/mcp"),
        &rpc("dropped", "tools/call", json!({ "name": "browser_click", "arguments": { "target": "#go" } })),
    ));
    eventually("the click lands", || site::hits("went-on") == 1);
}

#[test]
fn a_stateless_session_must_match_its_header() {
    let server = Troupe::new().http();
    let tools = server.stateless().request("tools/list", json!({}));
    assert_eq!(tools["result"]["tools"][0]["inputSchema"]["properties"]["session"]["x-mcp-header"], "Session");
    let mut message = rpc(1, "tools/call", json!({ "name": "browser_snapshot", "arguments": { "session": STALE } }));
    let request = stateless_post(&server.url("/mcp"), &mut message);
    message["params"]["arguments"]["session"] = STALE.replace('4', "5").into();
    let response = request.json(&message).send().unwrap();
    assert_eq!(response.status(), 400);
    assert_has!(response.text().unwrap(), "-32020", "Mcp-Param-Session");
}
