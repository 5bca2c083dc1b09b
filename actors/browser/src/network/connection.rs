//! One connection through the gate: it is judged, given its route, and then relayed.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;
use troupe_platform as platform;
use url::Host;

use super::destination::connect;
use super::proxies::Routes;
use super::socks::{self, Answer};
use super::{ConnectionLog, Destination, Network, Policy, Proxy, Stream, http_proxy};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Only handshakes go through these buffers. Larger reads pass them by.
const HANDSHAKE_BUFFER: usize = 512;
const UPLOAD_BUFFER: usize = 8 << 10;
const DOWNLOAD_BUFFER: usize = 32 << 10;
/// The first byte of every TLS connection.
const TLS_HANDSHAKE: u8 = 22;

struct Connection<'a> {
    browser: BufReader<TcpStream>,
    destination: Destination,
    policy: &'a Policy,
    log: &'a ConnectionLog,
    /// The browser has been told that it is connected.
    is_accepted: bool,
}

enum Failure {
    /// The text says why, in words for the client.
    Unreachable(String),
    BrowserLeft,
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self::Unreachable(reason)
    }
}

impl From<io::Error> for Failure {
    fn from(_: io::Error) -> Self {
        Self::BrowserLeft
    }
}

/// Reads where the browser wants to go, connects there if the policy allows it, and relays until either side closes.
pub async fn serve(browser: TcpStream, network: &Network, log: &ConnectionLog) -> io::Result<()> {
    browser.set_nodelay(true)?;
    // The machine's other users must not have the use of a proxy's credentials.
    let has_credentials = network.proxies.all().any(Proxy::has_credentials);
    if has_credentials && !platform::is_peer_this_user(&browser).await? {
        return Ok(());
    }
    let gate = Destination::of(&format!("http://{}", browser.local_addr()?));
    let mut browser = BufReader::with_capacity(HANDSHAKE_BUFFER, browser);
    let destination = timeout(HANDSHAKE_TIMEOUT, socks::read_request(&mut browser)).await??;
    // A new browser asks for the gate itself, to show that it uses the gate. No proxy should hear of that.
    let routes =
        if gate.as_ref() == Some(&destination) { Routes::default() } else { network.proxies.routes(&destination) };

    let mut connection = Connection { browser, destination, policy: &network.policy, log, is_accepted: false };
    match connection.open(routes).await {
        Ok(mut server) => {
            tokio::io::copy_bidirectional_with_sizes(
                &mut connection.browser,
                &mut server,
                UPLOAD_BUFFER,
                DOWNLOAD_BUFFER,
            )
            .await?;
            Ok(())
        }
        Err(Failure::Unreachable(reason)) => connection.refuse(reason).await,
        Err(Failure::BrowserLeft) => Ok(()),
    }
}

impl Connection<'_> {
    /// Judges the destination, and returns a stream that leads to it.
    ///
    /// The name is judged first. If the policy has rules about addresses, the name is then looked up and each of its
    /// addresses is judged. Otherwise the lookup is put off, since a proxy may do it instead.
    ///
    /// The browser is normally accepted only when the server is connected. But SOCKS names no scheme, so where the
    /// proxy depends on the scheme, the browser is accepted first, and its first byte shows whether it speaks TLS.
    async fn open(&mut self, routes: Routes<'_>) -> Result<BufReader<Box<dyn Stream>>, Failure> {
        self.policy.judge_name(&self.destination)?;
        let judged = if self.destination.literal().is_some() || self.policy.judges_addresses() {
            Some(self.look_up().await?)
        } else {
            None
        };

        let mut proxy = routes.plain;
        if routes.plain != routes.secure && self.first_byte().await? == TLS_HANDSHAKE {
            proxy = routes.secure;
        }
        let server = self.connect(proxy, judged).await?;
        let mut server = BufReader::with_capacity(HANDSHAKE_BUFFER, server);
        self.log.record_success(&self.destination);
        self.accept().await?;

        if let Some(proxy) = proxy.filter(|proxy| proxy.speaks_http()) {
            // A plain HTTP request begins with its method, in capitals.
            let is_http = self.first_byte().await?.is_ascii_uppercase();
            let request = if is_http { http_proxy::read_head(&mut self.browser).await? } else { Vec::new() };
            proxy.with_timeout(http_proxy::handshake(proxy, &mut server, &self.destination, &request)).await?;
        }
        Ok(server)
    }

    /// Connects to the very addresses that were judged, so that a name cannot change its answer in between.
    async fn connect(&self, proxy: Option<&Proxy>, judged: Option<Vec<IpAddr>>) -> Result<Box<dyn Stream>, String> {
        if let Some(proxy) = proxy.filter(|proxy| proxy.takes_names()) {
            return proxy.with_timeout(proxy.connect(&self.destination)).await;
        }
        let addresses = match judged {
            Some(addresses) => addresses,
            None => self.look_up().await?,
        };
        let port = self.destination.port;
        let Some(proxy) = proxy else { return Ok(Box::new(connect(addresses, port).await?)) };
        // What is left is a SOCKS4 proxy.
        for address in addresses {
            if let IpAddr::V4(address) = address {
                return proxy.with_timeout(proxy.connect(&Destination { host: Host::Ipv4(address), port })).await;
            }
        }
        Err(format!("the proxy {proxy:?} takes only IPv4 addresses, and {} has none", self.destination.host))
    }

    /// Returns the destination's addresses, if the policy allows them all.
    async fn look_up(&self) -> Result<Vec<IpAddr>, String> {
        let addresses = self.destination.resolve().await?;
        for &address in &addresses {
            self.policy.judge_address(&self.destination, address)?;
        }
        Ok(addresses)
    }

    /// Accepts the browser, and waits for what it sends first. The byte stays to be read.
    async fn first_byte(&mut self) -> Result<u8, Failure> {
        self.accept().await?;
        let buffered = self.browser.fill_buf().await?;
        buffered.first().copied().ok_or(Failure::BrowserLeft)
    }

    async fn accept(&mut self) -> io::Result<()> {
        if self.is_accepted {
            return Ok(());
        }
        self.is_accepted = true;
        socks::answer(&mut self.browser, Answer::Succeeded).await
    }

    async fn refuse(mut self, reason: String) -> io::Result<()> {
        self.log.record_failure(&self.destination, reason);
        if self.is_accepted {
            return Ok(());
        }
        socks::answer(&mut self.browser, Answer::Refused).await
    }
}
