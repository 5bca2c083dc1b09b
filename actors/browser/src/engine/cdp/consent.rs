//! Finds a person's running browser, and keeps the one connection to it that they have allowed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio::net::TcpStream;
use tokio::time::timeout;
use troupe_platform::{Product, user_data_folders};

use super::host::Host;
use crate::error::{AttachProblem, Error, Result};
use crate::model::EngineKind;
use crate::settings::{Settings, SharedConnections};
use crate::sync::lock;

/// A connection that has been asked for. The browser holds its handshake back until the person has decided.
type Attempt = Shared<BoxFuture<'static, Result<Arc<Host>>>>;

/// Returns the connection, and asks for one if there is none.
///
/// The request runs in a task of its own. It outlasts a call that gives up, so the person is asked only once.
pub async fn connect(settings: &Settings, folder: Option<&Path>, shared: &SharedConnections) -> Result<Arc<Host>> {
    let attempt = {
        let key = folder.map(Path::to_owned);
        let mut attempts = lock(&shared.0);
        let latest = attempts.get(&key).and_then(|attempt| attempt.downcast_ref::<Attempt>());
        match latest.filter(|attempt| is_alive(attempt)) {
            Some(attempt) => attempt.clone(),
            None => {
                let folders = key.clone().map_or_else(|| usual_folders(settings), |folder| vec![folder]);
                let attempt: Attempt = ask(folders).boxed().shared();
                tokio::spawn(attempt.clone());
                attempts.insert(key, Box::new(attempt.clone()));
                attempt
            }
        }
    };
    timeout(settings.timeout_navigation, attempt).await.unwrap_or(Err(Error::Attach(AttachProblem::AwaitingConsent)))
}

fn is_alive(attempt: &Attempt) -> bool {
    match attempt.peek() {
        None => true,
        Some(Ok(host)) => !host.browser.rpc.is_closed(),
        Some(Err(_)) => false,
    }
}

fn usual_folders(settings: &Settings) -> Vec<PathBuf> {
    let products: &[Product] = match settings.engine {
        EngineKind::Chrome => &[Product::Chrome],
        EngineKind::Edge => &[Product::Edge],
        _ => &[Product::Chrome, Product::Chromium, Product::Edge],
    };
    products.iter().flat_map(|&product| user_data_folders(product, settings.channel)).collect()
}

async fn ask(folders: Vec<PathBuf>) -> Result<Arc<Host>> {
    for folder in &folders {
        let Some(address) = listening_address(folder).await else { continue };
        return match Host::borrow(&address).await {
            Ok(host) => Ok(Arc::new(host)),
            Err(Error::Launch(reason)) => Err(Error::Attach(AttachProblem::Refused(reason))),
            Err(_) => Err(Error::Attach(AttachProblem::Refused("it hung up".into()))),
        };
    }
    Err(Error::Attach(AttachProblem::NotFound(folders)))
}

/// Returns the address of the browser's WebSocket. The file that names it stays behind when the browser closes.
async fn listening_address(folder: &Path) -> Option<String> {
    let text = tokio::fs::read_to_string(folder.join("DevToolsActivePort")).await.ok()?;
    let mut lines = text.lines().map(str::trim);
    let port: u16 = lines.next()?.parse().ok()?;
    let path = lines.next().filter(|path| path.starts_with("/devtools/browser"))?;
    // A bare connection asks the person nothing.
    TcpStream::connect(("127.0.0.1", port)).await.ok()?;
    Some(format!("ws://127.0.0.1:{port}{path}"))
}
