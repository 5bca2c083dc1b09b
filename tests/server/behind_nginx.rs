//! A real nginx with nothing but `proxy_pass`, a path prefix and a short read timeout.

use crate::support::*;

#[test]
fn streams_flow_under_a_prefix_and_outlast_the_read_timeout() {
    let server = Troupe::new().flags(&["--keep-alive", "200"]).http();
    let upstream = server.url("/");
    let nginx = Nginx::serving(
        &server.troupe,
        false,
        &format!("location /b/ {{ proxy_pass {upstream}; proxy_read_timeout 2s; }}"),
    );
    let base = url::Url::parse(&format!("http://127.0.0.1:{}/b/sse", nginx.port)).unwrap();

    let mut stream = events(http().get(base.clone()).send().unwrap());
    let endpoint = base.join(&stream.next().unwrap()).unwrap();
    assert_eq!(endpoint.path(), "/b/messages");
    // The legacy stream idles for as long as this call takes.
    let client = server.client_at(base.join("mcp").unwrap().as_str(), &[]);
    let long_call = rpc(1, "tools/call", json!({ "name": "browser_wait_for", "arguments": { "time": 3 } }));
    assert_has!(client.exchange(long_call).to_string(), "Waited 3");
    assert_eq!(post(endpoint.as_str(), &rpc("late", "ping", json!({}))).send().unwrap().status(), 202);
    assert_has!(stream.next().unwrap(), "\"late\"");
}
