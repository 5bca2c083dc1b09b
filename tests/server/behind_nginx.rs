//! A real nginx with nothing but `proxy_pass`, a path prefix and a short read timeout.

use std::process::{Child, Command};

use crate::support::*;

struct Nginx(Child);

impl Drop for Nginx {
    fn drop(&mut self) {
        signal(self.0.id(), Signal::TERM);
        self.0.wait().unwrap();
    }
}

#[test]
fn streams_flow_under_a_prefix_and_outlast_the_read_timeout() {
    let server = Troupe::new().flags(&["--keep-alive", "200"]).http();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let temporary =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let upstream = server.url("/");
    server.troupe.file(
        "nginx.conf",
        format!(
            "daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {temporary}
            server {{ listen 127.0.0.1:{port}; location /b/ {{ proxy_pass {upstream}; proxy_read_timeout 2s; }} }} }}"
        ),
    );
    let mut command = Command::new("nginx");
    let _nginx = Nginx(
        command.arg("-p").arg(server.troupe.path("")).args(["-c", "nginx.conf", "-e", "stderr"]).spawn().unwrap(),
    );
    let base = url::Url::parse(&format!("http://127.0.0.1:{port}/b/sse")).unwrap();
    eventually("nginx listens", || http().get(base.join("health").unwrap()).send().is_ok());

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
