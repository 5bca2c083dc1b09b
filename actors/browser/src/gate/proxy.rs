//! The operator's proxy, which the gate uses in the browser's place, so that no engine needs its credentials.

use std::str::FromStr;
use std::{fmt, io};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_socks::tcp::Socks5Stream;

use super::{Destination, OriginPattern};

const LONGEST_HEAD: usize = 256 << 10;

#[derive(Clone)]
pub struct Proxy {
    socks: bool,
    place: Destination,
    /// A name and a password.
    pub credentials: Option<(String, String)>,
    /// What is reached without it.
    pub bypass: Vec<OriginPattern>,
}

impl fmt::Debug for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}://{}", if self.socks { "socks5" } else { "http" }, self.place)
    }
}

impl FromStr for Proxy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bad = || "expected http://HOST:PORT or socks5://HOST:PORT, with USER:PASSWORD@ if need be".to_owned();
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("http", text.trim()));
        let (socks, usual_port) = match scheme.to_lowercase().as_str() {
            "http" => (false, 80),
            "socks" | "socks5" | "socks5h" => (true, 1080),
            _ => return Err(bad()),
        };
        let url = url::Url::parse(&format!("proxy://{rest}")).map_err(|_| bad())?;
        let place = url.host_str().and_then(|host| Destination::new(host, url.port().unwrap_or(usual_port)));
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let credentials =
            (!url.username().is_empty()).then(|| (decode(url.username()), decode(url.password().unwrap_or_default())));
        Ok(Self { socks, place: place.ok_or_else(bad)?, credentials, bypass: Vec::new() })
    }
}

impl Proxy {
    pub(crate) fn has_credentials(&self) -> bool {
        self.credentials.is_some()
    }

    pub(super) fn serves(&self, destination: &Destination) -> bool {
        !self.bypass.iter().any(|pattern| pattern.names(destination))
    }

    pub(super) async fn connect(&self, destination: &Destination) -> Result<TcpStream, String> {
        let failed = |reason: String| format!("the proxy {self:?} failed ({reason})");
        let server =
            super::connect(self.place.resolve().await.map_err(failed)?, self.place.port).await.map_err(failed)?;
        let target = destination.to_string();
        let tunnel = match &self.credentials {
            _ if !self.socks => return Ok(server),
            Some((name, password)) => {
                Socks5Stream::connect_with_password_and_socket(server, target, name, password).await
            }
            None => Socks5Stream::connect_with_socket(server, target).await,
        };
        tunnel.map(Socks5Stream::into_inner).map_err(|error| failed(error.to_string()))
    }

    /// Tells an HTTP proxy what the connection is for, once the browser's first bytes show it. Many refuse to tunnel
    /// plain HTTP, so such a request goes to the proxy itself, as the only one of its connection.
    pub(super) async fn introduce(
        &self,
        browser: &mut TcpStream,
        server: &mut TcpStream,
        destination: &Destination,
    ) -> io::Result<Result<(), String>> {
        let mut first = [0];
        if self.socks || browser.peek(&mut first).await? == 0 {
            return Ok(Ok(()));
        }
        let authorization = self.credentials.as_ref().map_or(String::new(), |(name, password)| {
            format!("Proxy-Authorization: Basic {}\r\n", BASE64_STANDARD.encode(format!("{name}:{password}")))
        });
        let early = if first[0].is_ascii_uppercase() { read_head(browser).await? } else { Vec::new() };
        if let Some(request) = for_proxy(&early, destination, &authorization) {
            return server.write_all(&request).await.map(Ok);
        }
        let connect = format!("CONNECT {destination} HTTP/1.1\r\nHost: {destination}\r\n{authorization}\r\n");
        server.write_all(connect.as_bytes()).await?;
        let answer = read_head(server).await?;
        match String::from_utf8_lossy(&answer).split(' ').nth(1).and_then(|status| status.parse::<u16>().ok()) {
            Some(200..300) => server.write_all(&early).await.map(Ok),
            Some(407) => Ok(Err(format!("the proxy {self:?} wants other credentials (407)"))),
            status => Ok(Err(format!("the proxy {self:?} answered {}", status.unwrap_or_default()))),
        }
    }
}

/// Reads to the end of an HTTP head, and perhaps beyond.
async fn read_head(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    while !bytes.windows(4).any(|window| window == b"\r\n\r\n") {
        if bytes.len() > LONGEST_HEAD || stream.read_buf(&mut bytes).await? == 0 {
            return Err(io::ErrorKind::InvalidData.into());
        }
    }
    Ok(bytes)
}

/// The request with its whole address, unless it needs a tunnel.
fn for_proxy(request: &[u8], destination: &Destination, authorization: &str) -> Option<Vec<u8>> {
    let mut lines = request.split_inclusive(|&byte| byte == b'\n');
    let (method, rest) = std::str::from_utf8(lines.next()?).ok()?.split_once(' ')?;
    let authority = destination.to_string();
    let authority = authority.strip_suffix(":80").unwrap_or(&authority);
    let mut rewritten = format!("{method} http://{authority}{rest}{authorization}Connection: close\r\n").into_bytes();
    for line in lines.by_ref().take_while(|line| *line != b"\r\n") {
        match line.to_ascii_lowercase() {
            lower if lower.starts_with(b"upgrade:") => return None,
            lower if lower.starts_with(b"connection:") => {}
            _ => rewritten.extend(line),
        }
    }
    Some(rewritten.into_iter().chain(*b"\r\n").chain(lines.flatten().copied()).collect())
}
