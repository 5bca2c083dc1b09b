//! Tokens, proxies that name users, and what belongs to whom.

use crate::support::*;

const TOKENS: &str = "\u{feff}# The team\r\nann:ann-token\r\n\r\n  bob : \"bob-token\"  # until May\r\n";
const ANN: &[(&str, &str)] = &[("Authorization", "Bearer ann-token")];
const BOB: &[(&str, &str)] = &[("Authorization", "bearer  bob-token")];

fn guarded() -> Troupe {
    Troupe::new().file("tokens", TOKENS).flags(&["--token-file", "tokens"])
}

fn greet(server: &Server, headers: &[(&str, &str)]) -> reqwest::blocking::Response {
    headers
        .iter()
        .fold(post(&server.url("/mcp"), &hello("2025-11-25")), |request, (name, value)| request.header(*name, *value))
        .send()
        .unwrap()
}

#[test]
fn only_health_is_open_and_nothing_of_one_owner_reaches_another() {
    let server = guarded().http();
    for path in ["/mcp", "/sse", "/messages", "/blobs/x", "/nowhere", "/health/../mcp", "/%6dcp"] {
        let response = http().get(server.url(path)).header("Authorization", "Bearer ann-toke").send().unwrap();
        assert_eq!(response.status(), 401, "{path}");
        assert_eq!(response.headers()["www-authenticate"], "Bearer realm=\"troupe\", error=\"invalid_token\"");
    }
    assert_eq!(get_json(&server.url("/health"))["status"], "ok");

    let [ann, bob] = [ANN, BOB].map(|headers| server.client_at(&server.url("/mcp?profile=work"), headers));
    ann.sign_in("ann");
    assert_eq!(bob.user(), "stranger");
    let handle = session_in(&server.stateless_at(&server.url("/mcp"), ANN).go("/home"));
    assert_has!(bob.fail("browser_snapshot", json!({ "session": handle })), "no such session");
    assert_has!(ann.call("browser_session", json!({ "action": "list" })), handle);
    assert_lacks!(bob.call("browser_session", json!({ "action": "list" })), handle);
    let stolen = post(&server.url("/mcp"), &rpc(1, "ping", json!({})))
        .header("Mcp-Session-Id", ann.id())
        .header(BOB[0].0, BOB[0].1);
    assert_eq!(stolen.send().unwrap().status(), 404);

    let picture = |client: &Client| {
        client.go("/login");
        blob_in(&client.call("browser_take_screenshot", json!({ "filename": "a.png" })))
    };
    let uri = picture(&ann);
    assert_ne!(uri, picture(&bob));
    assert_has!(bob.request("resources/read", json!({ "uri": uri })).to_string(), "There is no blob");
    assert_has!(bob.fail("browser_file_upload", json!({ "files": [{ "uri": uri }] })), "There is no blob");
    assert_lacks!(bob.request("resources/list", json!({})).to_string(), uri);
    let fetch = |headers: &[(&str, &str)]| {
        http()
            .get(server.url(&uri.replace("blob://", "/blobs/")))
            .header(headers[0].0, headers[0].1)
            .send()
            .unwrap()
            .status()
    };
    assert_eq!([fetch(ANN), fetch(BOB)], [200, 404]);
    assert_lacks!(server.log(), "-toke", uri);
}

#[test]
fn a_hangup_reloads_the_tokens_unless_the_file_is_bad() {
    let server = guarded().variable("TROUPE_TOKEN", "sole").http();
    let _bob = server.client_at(&server.url("/mcp"), BOB);
    server.troupe.file("tokens", "ann:ann-token\njust-a-secret");
    signal(server.id, Signal::HUP);
    assert_has!(server.logged("Tokens not reloaded")[0].to_string(), "line 2");
    assert_eq!(greet(&server, BOB).status(), 200);
    server.troupe.file("tokens", "cy:cy-token");
    signal(server.id, Signal::HUP);
    server.logged("Tokens reloaded");
    assert_eq!(get_json(&server.url("/health"))["activeSessions"], 0, "an owner who is removed loses their sessions");
    let statuses = ["bob-token", "cy-token", "sole"]
        .map(|token| greet(&server, &[("Authorization", &format!("Bearer {token}"))]).status());
    assert_eq!(statuses, [401, 200, 200]);
    assert_lacks!(server.log(), "just-a-secret");
}

#[test]
fn a_users_name_is_believed_only_from_a_trusted_proxy() {
    let named = Troupe::new().flags(&["--user-header", "X-User"]);
    let trusting = named.flags(&["--trusted-proxy", "192.0.2.1, 127.0.0.0/8"]).http();
    assert_eq!(
        greet(&trusting, &[("X-User", "ann"), ("X-Forwarded-For", "198.51.100.1, 203.0.113.9, 192.0.2.1")]).status(),
        200
    );
    assert_eq!(trusting.logged("Incoming request")[0]["context"]["clientIp"], "203.0.113.9");
    for headers in [&[][..], &[("X-User", " ")], &[("X-User", "ann"), ("X-User", "bob")]] {
        assert_eq!(greet(&trusting, headers).status(), 401);
    }
    let climber = trusting.client_at(&trusting.url("/mcp?profile=p"), &[("X-User", &"../".repeat(80))]);
    climber.call("browser_session", json!({ "action": "save" }));
    assert_eq!(names_in(&trusting.troupe.path(".local/share/troupe/profiles")).len(), 1);

    assert_eq!(greet(&named.flags(&["--trusted-proxy", "192.0.2.1"]).http(), &[("X-User", "ann")]).status(), 401);
    assert_has!(finish(&mut named.flags(&["--port", "0"]).command()).1, "needs --trusted-proxy");
}

#[test]
fn an_open_address_gets_a_token_of_its_own() {
    let open = Troupe::new().flags(&["--host", "0.0.0.0"]);
    let server = open.http();
    let token = capture(&server.log(), r"Token: (\w{32})\n");
    assert_eq!(server.log().matches(&token).count(), 1);
    assert_eq!(
        [greet(&server, &[]).status(), greet(&server, &[("Authorization", &format!("Bearer {token}"))]).status()],
        [401, 200]
    );
}

#[test]
fn each_owner_has_a_rate_and_a_quota_of_browsers() {
    let server = guarded().flags(&["--rate-limit", "6", "--max-browsers-per-owner", "1"]).http();
    let [first, second, bob] = [ANN, ANN, BOB].map(|headers| server.client_at(&server.url("/mcp"), headers));
    first.go("/home");
    assert_has!(second.fail("browser_snapshot", json!({})), "--max-browsers-per-owner");
    bob.go("/home");
    first.hang_up();
    server.logged("Browser closed");
    second.go("/home");

    let refused =
        std::iter::repeat_with(|| greet(&server, ANN)).take(30).find(|response| response.status() != 200).unwrap();
    assert_eq!(refused.status(), 429);
    assert!((1..=10).contains(&refused.headers()["retry-after"].to_str().unwrap().parse::<u32>().unwrap()));
    second.cancel(1);
    assert_eq!(greet(&server, BOB).status(), 200);
    assert_eq!(get_json(&server.monitor("/metrics"))["rateLimitViolations"], 1);
}

#[test]
fn nodes_mark_their_sessions_and_hand_a_profile_over() {
    let home = Troupe::new();
    let [(first, _one), (second, _other)] = ["troupe-7", "42"].map(|node| {
        let server = home.flags(&["--node-id", node]).http();
        (server.client_at(&server.url("/mcp?profile=work"), &[]), server)
    });
    assert!(first.id().starts_with("07") && second.id().starts_with("42"));
    first.sign_in("ann");
    assert_eq!(second.user(), "ann");
    second.sign_in("bob");
    assert_has!(first.go("/home"), "used on another node", "Welcome bob");
}

#[test]
fn a_reload_with_no_token_file_changes_nothing() {
    let server = Troupe::new().http();
    let client = server.client();
    client.sign_in("ann");
    signal(server.id, Signal::HUP);
    assert_eq!(client.user(), "ann");
}
