//! Lets a command hear the events that follow from it, which the journal has no use for.

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::session::{Session, SessionId};
use crate::engine::rpc::Event;
use crate::error::{Error, Result};
use crate::json;

#[derive(Default)]
pub struct Taps(Vec<Outlet>);

struct Outlet {
    session: Option<SessionId>,
    method: &'static str,
    sender: UnboundedSender<Box<RawValue>>,
}

/// Receives one session's events of one method, until it is dropped.
pub struct Tap(UnboundedReceiver<Box<RawValue>>);

impl Taps {
    pub fn open(&mut self, session: &Session, method: &'static str) -> Tap {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.0.push(Outlet { session: session.id.clone(), method, sender });
        Tap(receiver)
    }

    pub fn offer(&mut self, event: &Event) -> Result<()> {
        self.0.retain(|outlet| !outlet.sender.is_closed());
        for outlet in &self.0 {
            if outlet.method == event.method && outlet.session.as_deref() == event.session {
                let _ = outlet.sender.send(event.params()?);
            }
        }
        Ok(())
    }
}

impl Tap {
    pub async fn next<T: DeserializeOwned>(&mut self) -> Result<T> {
        let params = self.0.recv().await.ok_or(Error::Crashed)?;
        json::decode(params.get())
    }

    /// Returns the events that have arrived so far. Those that came before a command's reply are among them.
    pub fn arrived<T: DeserializeOwned>(&mut self) -> Vec<T> {
        let arrived = std::iter::from_fn(|| self.0.try_recv().ok());
        arrived.filter_map(|params| json::decode(params.get()).ok()).collect()
    }
}
