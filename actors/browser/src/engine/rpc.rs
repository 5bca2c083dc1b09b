//! Matches replies to commands, for protocols that number them: CDP and WebDriver BiDi.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use super::incoming::{LARGEST_REPLY, Message};
use crate::error::{Error, Result};
use crate::json;
use crate::sync::lock;

/// Once in so many commands, the calls whose replies nobody awaits are forgotten.
const SWEEP_INTERVAL: u64 = 64;

#[derive(Clone)]
pub struct Rpc {
    /// The queue needs no bound, because a session sends only one action's commands at a time.
    outgoing: mpsc::UnboundedSender<String>,
    calls: Arc<Mutex<Calls>>,
}

#[derive(Default)]
struct Calls {
    last_id: u64,
    closed: bool,
    pending: HashMap<u64, PendingCall>,
}

struct PendingCall {
    session: Option<Arc<str>>,
    reply: oneshot::Sender<Result<Box<RawValue>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Command<'a, P> {
    id: u64,
    method: &'a str,
    params: &'a P,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    session_id: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    /// In CDP this is an object with a message. In BiDi it is a code, with `message` beside it.
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

pub struct Event<'a> {
    pub method: &'a str,
    pub session: Option<&'a str>,
    params: &'a RawValue,
}

impl Event<'_> {
    pub fn params<T: DeserializeOwned>(&self) -> Result<T> {
        json::decode(self.params.get())
    }
}

impl Rpc {
    /// The receiver yields the messages to write to the browser.
    pub fn new() -> (Self, mpsc::UnboundedReceiver<String>) {
        let (outgoing, messages) = mpsc::unbounded_channel();
        (Self { outgoing, calls: Arc::default() }, messages)
    }

    /// Sends at once, so that commands can be pipelined. The reply may be ignored by dropping the future.
    pub fn send<T: DeserializeOwned, P: Serialize>(
        &self,
        session: Option<&Arc<str>>,
        method: &str,
        params: P,
    ) -> impl Future<Output = Result<T>> + use<T, P> {
        let session_id = session.map(|session| &**session);
        let write = |id| serde_json::to_string(&Command { id, method, params: &params, session_id });
        let replied = self.send_text(session, &write);
        async move { json::decode(replied.await?.get()) }
    }

    /// `write` gives the command's text for an id. This is not generic, so it is compiled once and not for each command.
    fn send_text(
        &self,
        session: Option<&Arc<str>>,
        write: &dyn Fn(u64) -> serde_json::Result<String>,
    ) -> impl Future<Output = Result<Box<RawValue>>> + use<> {
        let (reply, replied) = oneshot::channel();
        let mut calls = lock(&self.calls);
        calls.last_id += 1;
        let id = calls.last_id;
        let is_sent = !calls.closed && write(id).is_ok_and(|text| self.outgoing.send(text).is_ok());
        if is_sent {
            if id.is_multiple_of(SWEEP_INTERVAL) {
                calls.pending.retain(|_, call| !call.reply.is_closed());
            }
            calls.pending.insert(id, PendingCall { session: session.cloned(), reply });
        }
        // The sender is dropped if the command could not be sent, and when the connection closes.
        async move { replied.await.unwrap_or(Err(Error::Crashed)) }
    }

    /// Takes one message from the browser. An event is applied before any later reply is delivered.
    pub fn receive(&self, message: Message, apply: impl FnOnce(&Event) -> Result<()>) {
        match message {
            Message::Text(text) => self.receive_text(&text, apply),
            Message::Oversized(id) => {
                self.deliver(id, Err(Error::TooLarge { what: "The browser's answer", limit: LARGEST_REPLY }));
            }
            Message::Dropped => tracing::debug!("Browser event too large"),
        }
    }

    fn deliver(&self, id: u64, result: Result<Box<RawValue>>) {
        if let Some(call) = lock(&self.calls).pending.remove(&id) {
            let _ = call.reply.send(result);
        }
    }

    fn receive_text(&self, text: &str, apply: impl FnOnce(&Event) -> Result<()>) {
        let Ok(envelope) = serde_json::from_str::<Envelope>(text) else { return };
        if let (None, Some(method), Some(params)) = (envelope.id, envelope.method, envelope.params) {
            if let Err(error) = apply(&Event { method, session: envelope.session_id, params }) {
                tracing::debug!(event = method, %error, "Browser event ignored");
            }
        } else if let Some(id) = envelope.id {
            let result = match envelope.result {
                Some(result) => Ok(result.to_owned()),
                None => Err(protocol_error(&envelope)),
            };
            self.deliver(id, result);
        }
    }

    /// Fails the calls of a session that will answer no more.
    pub fn fail_session(&self, session: &str, error: &Error) {
        let mut calls = lock(&self.calls);
        for (_, call) in calls.pending.extract_if(|_, call| call.session.as_deref() == Some(session)) {
            let _ = call.reply.send(Err(error.clone()));
        }
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.calls).closed
    }

    /// Fails every call, now and later.
    pub fn close(&self) {
        let mut calls = lock(&self.calls);
        calls.closed = true;
        calls.pending.clear();
    }
}

fn protocol_error(envelope: &Envelope) -> Error {
    let fields = [envelope.error, envelope.message].into_iter().flatten();
    let texts: Vec<String> = fields.filter_map(error_text).collect();
    Error::Protocol(texts.join(": "))
}

/// Reads a field that is either a string or an object with a message.
fn error_text(field: &RawValue) -> Option<String> {
    match json::decode(field.get()).ok()? {
        serde_json::Value::String(text) => Some(text),
        object => Some(object.get("message")?.as_str()?.to_owned()),
    }
}
