//! A sign-in over each transport.

use crate::support::*;

#[test]
fn stdio_signs_in_and_ends_with_its_input() {
    let (client, server) = Troupe::new().stdio();
    client.sign_in("ann");
    client.hang_up();
    assert!(server.wait().success());
    assert_eq!(names_in(&server.troupe.path("tmp")), [""; 0]);
}

#[test]
fn each_client_over_http_has_its_own_sign_in() {
    let server = Troupe::new().http();
    let bridge = Troupe::new().flags(&["--url", &server.url("")]).stdio().0;
    let clients = [(server.client(), "ann"), (server.legacy("/sse"), "bob"), (bridge, "cy")];
    for (client, user) in &clients {
        client.sign_in(user);
    }
    for (client, user) in &clients {
        assert_eq!(client.user(), *user);
    }
    assert!(get_json(&server.monitor("/health")).is_object());
}
