//! Whose browser is whose, and for how long.

use crate::support::*;

fn active(server: &Server) -> u64 {
    get_json(&server.url("/health"))["activeSessions"].as_u64().unwrap()
}

#[test]
fn three_clients_at_once_never_see_each_other() {
    let server = Troupe::new().http();
    std::thread::scope(|scope| {
        for (user, client) in [("ann", server.client()), ("bob", server.legacy("/sse")), ("cy", server.legacy("/mcp"))]
        {
            scope.spawn(move || {
                assert_eq!(client.user(), "stranger");
                client.sign_in(user);
                client.value(&format!("console.log(localStorage.user = (localStorage.user ?? '') + '{user}')"));
                for _ in 0..3 {
                    assert_eq!((client.user(), client.value("localStorage.user")), (user.into(), user.into()));
                }
                assert_eq!(client.call("browser_console_messages", json!({ "all": true })), format!("[log] {user}"));
            });
        }
    });
}

#[test]
fn a_browser_starts_on_first_use_and_goes_with_its_session() {
    let server = Troupe::new().flags(&["--max-browsers", "2"]).http();
    let clients = [server.client(), server.legacy("/sse")];
    assert_eq!((active(&server), server.metric("troupe_browsers")), (2, 0.0));
    clients.iter().for_each(|client| drop(client.go("/home")));
    let (browsers, folders) = (server.browsers(), names_in(&server.troupe.path("tmp")));
    assert_eq!((browsers.len(), folders.len()), (2, 2));
    clients.iter().for_each(Client::hang_up);
    eventually("both browsers end", || active(&server) == 0 && !browsers.iter().copied().any(is_alive));
    eventually("their folders go", || names_in(&server.troupe.path("tmp")).iter().all(|name| !folders.contains(name)));
}

#[test]
fn one_connection_has_several_sessions() {
    let server = Troupe::new().http();
    let (client, stranger) = (server.client(), server.client());
    client.sign_in("ann");
    let session = session_in(&client.call("browser_session", json!({ "action": "new" })));
    assert_has!(
        client.call("browser_navigate", json!({ "url": site::url("/home"), "session": session })),
        "Welcome stranger"
    );
    assert_has!(
        client.call("browser_session", json!({ "action": "list" })),
        session,
        format!("{} [default]: Test (", client.id())
    );
    assert_lacks!(stranger.call("browser_session", json!({ "action": "list" })), session, client.id());

    client.call("browser_session", json!({ "action": "close", "session": session }));
    assert_has!(client.fail("browser_snapshot", json!({ "session": session })), "no such session");
    assert_eq!(client.user(), "ann");
    client.call("browser_session", json!({ "action": "new" }));
    client.hang_up();
    assert_eq!(active(&server), 1);
}

#[test]
fn a_stateless_client_is_given_a_handle() {
    let server = Troupe::new().http();
    let client = server.stateless();
    assert_has!(client.fail("browser_snapshot", json!({})), "browser_navigate without one starts it");
    let sessions = [client.go("/login"), client.go("/login")].map(|reply| session_in(&reply));
    client.call(
        "browser_type",
        json!({ "target": "[name=user]", "text": "ann", "submit": true, "session": sessions[0] }),
    );
    let greeting = |session| {
        capture(
            &server.stateless().call("browser_navigate", json!({ "url": "/home", "session": session })),
            r"Welcome (\w+)",
        )
    };
    assert_eq!(sessions.map(greeting), ["ann", "stranger"]);
}

#[test]
fn closing_the_browser_interrupts_a_call_and_keeps_the_session() {
    let (client, server) = Troupe::new().stdio();
    client.sign_in("ann");
    let waiting = client.start("browser_wait_for", json!({ "time": 200 }));
    client.progress(waiting);
    assert_has!(client.call("browser_tabs", json!({ "action": "list" })), "/home");
    assert_eq!(client.call("browser_close", json!({})), "Closed the browser.");
    assert_has!(client.finish(waiting).text, "closed before this call finished");
    assert_eq!(server.browsers(), [0; 0]);
    assert_eq!(client.user(), "stranger");
}

#[test]
fn a_session_ends_at_its_time_to_live_and_not_during_a_call() {
    let server = Troupe::new().flags(&["--session-ttl", "1500"]).http();
    let client = server.client();
    client.call("browser_wait_for", json!({ "time": 3 }));
    server.stateless().go("/home");
    eventually("both sessions expire", || active(&server) == 0);
    assert_eq!(client.post(&server.url("/mcp"), &rpc(1, "ping", json!({}))).status(), 404);
}

/// Past the time after which tokio retires a thread, which takes with it a browser that is tied to its parent thread.
#[test]
fn a_quiet_client_keeps_its_browser_with_or_without_a_stream() {
    let server = Troupe::new().flags(&["--max-browsers", "2"]).http();
    let clients = [server.client(), server.client()];
    drop(http().get(server.url("/mcp")).header("Mcp-Session-Id", clients[0].id()).send().unwrap());
    clients.iter().for_each(|client| drop(client.value("window.kept = 1")));
    let browsers = server.browsers();
    std::thread::sleep(std::time::Duration::from_secs(12));
    assert_eq!((clients.map(|client| client.value("kept")), server.browsers()), ([json!(1), json!(1)], browsers));
}
