//! nginx/troupe.conf in a real nginx, and the users that it knows.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use reqwest::blocking::RequestBuilder;

use super::shipped;
use crate::support::*;

pub struct Proxy {
    nginx: Listening,
    /// The same server without TLS, for the test clients, which trust no certificate of ours.
    plain: u16,
    prefix: &'static str,
    tls: reqwest::blocking::Client,
    /// Holds the users file, which nginx reads for each request.
    _home: Troupe,
}

pub fn credentials(user: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:password-of-{user}")))
}

impl Proxy {
    pub fn start(home: &Troupe, upstreams: &str, prefix: &'static str, changes: &[(&str, &str)]) -> Self {
        let (port, plain) = (free_port(), free_port());
        let certificate = reqwest::Certificate::from_pem(&std::fs::read(home.certificate()).unwrap()).unwrap();
        let hash = |user| succeed(home.around("openssl").args(["passwd", "-6", &format!("password-of-{user}")]));
        home.file("users", ["ann", "bob"].map(|user| format!("{user}:{}", hash(user))).concat());
        let listen = format!("listen 127.0.0.1:{plain}; listen 127.0.0.1:{port} ");
        let (folder, group) = (home.path("").display().to_string(), format!("(?<troupe_prefix>{prefix})"));
        let local = [("listen 443 ", &*listen), ("/etc/nginx/troupe/", &folder), ("(?<troupe_prefix>/)", &group)];
        let server = shipped("nginx/troupe.conf", &[&local, changes].concat());
        let tls = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([certificate]).build().unwrap();
        Self {
            nginx: Nginx::with(home, port, &format!("{upstreams}{server}")),
            plain,
            prefix,
            tls,
            _home: home.clone(),
        }
    }

    pub fn origin(&self) -> String {
        format!("https://localhost:{}", self.nginx.port)
    }

    /// Over TLS, without credentials.
    pub fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let url = format!("{}{}{route}", self.origin(), self.prefix);
        self.tls.request(method, url).header("Accept", "application/json, text/event-stream")
    }

    pub fn get(&self, user: &str, route: &str) -> RequestBuilder {
        self.request(Method::GET, route).header("Authorization", credentials(user))
    }

    pub fn post(&self, user: &str, route: &str, message: &Value) -> RequestBuilder {
        self.request(Method::POST, route).header("Authorization", credentials(user)).json(message)
    }

    /// An HTTP+SSE stream, and the route to post to.
    pub fn stream(&self, user: &str, route: &str) -> (impl Iterator<Item = String> + use<>, String) {
        let mut stream = events(self.get(user, route).send().unwrap());
        let endpoint = stream.next().unwrap();
        let route = endpoint.strip_prefix(self.prefix).unwrap_or_else(|| panic!("{endpoint} is outside the prefix"));
        (stream, route.into())
    }

    pub fn plain(&self, route: &str) -> String {
        format!("http://127.0.0.1:{}{}{route}", self.plain, self.prefix)
    }

    pub fn client(&self, server: &Server, user: &str, route: &str) -> Client {
        server.client_at(&self.plain(route), &[("Authorization", &credentials(user))])
    }

    pub fn stateless(&self, server: &Server, user: &str, route: &str) -> Client {
        server.stateless_at(&self.plain(route), &[("Authorization", &credentials(user))])
    }
}

pub fn status(request: RequestBuilder) -> u16 {
    request.send().unwrap().status().as_u16()
}

pub fn ping() -> Value {
    rpc("pinged", "ping", json!({}))
}
