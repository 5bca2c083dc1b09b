//! How browsers reach sites, through proxies and bad certificates, and how the server reaches a remote browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::support::*;

fn secure_site(troupe: &Troupe) -> Listening {
    Nginx::serving(troupe, true, &format!("location / {{ proxy_pass {}; }}", site::url("")))
}

/// An HTTP or SOCKS5 proxy for `ann:p@ss`, which takes every host to be 127.0.0.1. Gives its port and what it was asked.
fn proxy() -> (u16, Arc<Mutex<String>>) {
    fn socks(client: &mut BufReader<TcpStream>) -> Option<String> {
        let mut step = |skip: usize, answer: &[u8], extra: usize| {
            let mut head = vec![0; skip + 1];
            client.read_exact(&mut head).unwrap();
            let mut field = vec![0; usize::from(head[skip]) + extra];
            client.read_exact(&mut field).unwrap();
            client.get_mut().write_all(answer).unwrap();
            field
        };
        step(1, &[5, 2], 0);
        assert_eq!([step(1, &[], 0), step(0, &[1, 0], 0)], [&b"ann"[..], b"p@ss"]);
        let target = step(4, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0], 2);
        let (host, port) = target.split_last_chunk()?;
        Some(format!("SOCKS {}:{}", String::from_utf8_lossy(host), u16::from_be_bytes(*port)))
    }
    let (listener, asked) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<String>>::default());
    let (port, log) = (listener.local_addr().unwrap().port(), asked.clone());
    let serve = move |client: TcpStream| {
        let mut client = BufReader::new(client);
        let head = match client.fill_buf().ok()?.first()? {
            5 => socks(&mut client)?,
            _ => client
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .map(|line| line + "\r\n")
                .collect(),
        };
        if !head.starts_with("SOCKS") && !head.contains("Proxy-Authorization: Basic YW5uOnBAc3M=\r\n") {
            return client.get_mut().write_all(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n").ok();
        }
        log.lock().unwrap().push_str(&head);
        let mut server = TcpStream::connect(format!("127.0.0.1:{}", capture(&head, r"^[^\n]*\.test:(\d+)"))).ok()?;
        match head.split(' ').next()? {
            "CONNECT" => client.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok()?,
            "SOCKS" => {}
            _ => write!(server, "{head}\r\n").ok()?,
        }
        let (mut from, mut to) = (server.try_clone().ok()?, client.get_ref().try_clone().ok()?);
        std::thread::spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(std::net::Shutdown::Both)));
        std::io::copy(&mut client, &mut server).map(drop).ok()
    };
    std::thread::spawn(move || {
        for (client, serve) in listener.incoming().flatten().zip(std::iter::repeat(serve)) {
            std::thread::spawn(move || serve(client));
        }
    });
    (port, asked)
}

#[test]
fn a_proxy_gets_its_credentials_and_sites_do_not() {
    let (port, asked) = proxy();
    let troupe = Troupe::new().flags(&["--ignore-https-errors", "--proxy-bypass", "localhost"]);
    let nginx = secure_site(&troupe);
    let (plain, secure) =
        (site::url("").replace("127.0.0.1", "shop.test"), format!("https://shop.test:{}/headers", nginx.port));
    for scheme in ["http", "socks5"] {
        let client = troupe.flags(&["--proxy-server", &format!("{scheme}://ann:p%40ss@127.0.0.1:{port}")]).stdio().0;
        client.call("browser_navigate", json!({ "url": format!("{plain}/login") }));
        assert_has!(
            client.call("browser_type", json!({ "target": "[name=user]", "text": "ann", "submit": true })),
            "Welcome ann"
        );
        assert_lacks!(client.call("browser_navigate", json!({ "url": secure })).to_lowercase(), "authorization");
        client.call("browser_navigate", json!({ "url": site::cross_site("/home") }));
    }
    let asked = asked.lock().unwrap().clone();
    assert_has!(
        asked,
        format!("POST {plain}/home HTTP/1.1"),
        format!("CONNECT shop.test:{}", nginx.port),
        "SOCKS shop.test"
    );
    assert_lacks!(asked, "localhost");

    let client = troupe.variable("https_proxy", &format!("ann:wrong@127.0.0.1:{port}")).stdio().0;
    assert_has!(client.fail("browser_navigate", json!({ "url": secure })), "wants other credentials");
}

#[test]
fn a_bad_certificate_is_an_error_by_default() {
    let troupe = Troupe::new();
    let nginx = secure_site(&troupe);
    assert_has!(
        troupe.stdio().0.fail("browser_navigate", json!({ "url": format!("https://localhost:{}/home", nginx.port) })),
        "ERR_CERT"
    );
}

#[test]
fn a_remote_browser_serves_each_session_apart_over_ws_and_wss() {
    let (troupe, port) = (Troupe::new(), free_port());
    let flags =
        "--no-sandbox --disable-gpu --disable-background-networking --disable-component-update --user-data-dir=remote";
    let mut command = troupe.around("chromium-headless-shell");
    command.args(flags.split(' ')).arg(format!("--remote-debugging-port={port}")).stderr(std::process::Stdio::null());
    let _browser = Listening::start(&mut command, port);
    let socket = get_json(&format!("http://127.0.0.1:{port}/json/version"))["webSocketDebuggerUrl"].take();
    let relay = format!(
        "location / {{ if ($http_x_key != sesame) {{ return 403; }} proxy_pass http://127.0.0.1:{port}; proxy_http_version 1.1;
        proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade; }}"
    );
    let nginx = Nginx::serving(&troupe, true, &relay);
    let secure =
        format!("wss://localhost:{}{}?token=hush", nginx.port, capture(socket.as_str().unwrap(), r":\d+(/.*)"));
    let trusting = troupe.variable("SSL_CERT_FILE", &troupe.certificate()).flags(&["--cdp-endpoint", &secure]);
    let refusal = trusting.stdio().0.fail("browser_snapshot", json!({}));
    assert_has!(refusal, "403");

    let (ann, server) = trusting.flags(&["--cdp-header", "X-Key: sesame"]).stdio();
    let bob = troupe.flags(&["--cdp-endpoint", &format!("http://127.0.0.1:{port}")]).stdio().0;
    ann.sign_in("ann");
    assert_eq!([bob.user(), ann.user()], ["stranger", "ann"]);
    ann.open("<input type=file onchange='files[0].text().then((text) => out.append(text))'>");
    assert_has!(
        ann.call("browser_file_upload", json!({ "files": [{ "name": "a.txt", "base64": "Zm9ydHk=" }] })),
        "forty"
    );
    assert_eq!(server.descendants(), [0; 0]);
    assert_lacks!(refusal + &server.log(), "hush", "sesame");
    server.stop(Signal::TERM);
    eventually("its tab is closed", || {
        !get_json(&format!("http://127.0.0.1:{port}/json/list")).to_string().contains(&site::url("/page/"))
    });
    assert_eq!(bob.user(), "stranger");
}
