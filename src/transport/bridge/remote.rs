//! A session on the server at `--url`, for a caller in this process.

use anyhow::{Result, anyhow};
use futures::StreamExt;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::upstream::{Failure, Upstream};
use super::{SESSION_LOST, incoming, is_response};
use crate::config::Flags;
use crate::mcp::envelope::{Request, notification};

/// The latest revision that has sessions.
const REVISION: &str = "2025-11-25";

pub struct Remote {
    upstream: Upstream,
}

impl Remote {
    pub async fn connect(flags: &Flags, url: &url::Url) -> Result<Self> {
        // Nobody reads the session's events.
        let (events, _) = mpsc::channel(1);
        let remote = Self { upstream: Upstream::new(flags, url, events)? };
        let client = json!({ "name": "troupe shell", "version": crate::VERSION });
        let hello = json!({ "protocolVersion": REVISION, "capabilities": {}, "clientInfo": client });
        remote.request("hello", "initialize", hello).await?;
        remote.notify("notifications/initialized", json!({})).await;
        Ok(remote)
    }

    /// Returns the request's result. `id` must differ from that of every other running request.
    pub async fn request(&self, id: &str, method: &str, params: Value) -> Result<Value> {
        let body = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string();
        // The upstream looks at the parameters only for the marks of a stateless request, which this is not.
        let request = Request { id: id.into(), method: method.into(), params: Default::default() };
        let explained = |failure| anyhow!(self.upstream.explain(&failure));
        let posted = self.upstream.post(body.into(), Some(&request)).await.map_err(explained)?;
        let mut responses = incoming::messages(posted).filter(|message| std::future::ready(is_response(message)));
        let response = responses.next().await.ok_or(Failure::Broken).map_err(explained)?;
        let mut response: Value = serde_json::from_str(&response)?;
        match response["error"]["message"].as_str() {
            Some(message) => Err(anyhow!("The server answered: {message:.300}")),
            None => Ok(response["result"].take()),
        }
    }

    pub async fn cancel(&self, id: &str) {
        self.notify("notifications/cancelled", json!({ "requestId": id })).await;
    }

    async fn notify(&self, method: &str, params: Value) {
        let _ = self.upstream.post(notification(method, params).into(), None).await;
    }

    /// Returns what to tell the user, once, if the server has lost the session.
    pub fn take_notice_of_loss(&self) -> Option<&'static str> {
        self.upstream.has_unreported_loss.take().then_some(SESSION_LOST)
    }

    pub async fn close(&self) {
        self.upstream.close_session().await;
    }
}
