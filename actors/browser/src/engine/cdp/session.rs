//! Sends commands to the browser, or to one of its targets.

use std::sync::Arc;

use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::target::SetAutoAttachParams;
use chromiumoxide::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::engine::rpc::Rpc;
use crate::error::Result;

pub type SessionId = Arc<str>;

/// A CDP session. Each method sends its command at once, whether or not the future that it returns is awaited.
#[derive(Clone)]
pub struct Session {
    pub rpc: Rpc,
    /// The session with the browser itself has no id.
    pub id: Option<SessionId>,
}

impl Session {
    /// Returns another session of the same connection.
    pub fn with_id(&self, id: Option<SessionId>) -> Self {
        Self { rpc: self.rpc.clone(), id }
    }

    /// The caller chooses the reply's type, since the generated types lag behind the browser and may fail to decode.
    pub fn query<T: DeserializeOwned, C: Command>(&self, command: C) -> impl Future<Output = Result<T>> + use<T, C> {
        let method = command.identifier();
        self.rpc.send(self.id.as_ref(), &method, command)
    }

    /// Sends a command of which only the success matters.
    pub fn execute<C: Command>(&self, command: C) -> impl Future<Output = Result<()>> + use<C> {
        let reply = self.query::<IgnoredAny, C>(command);
        async { reply.await.map(drop) }
    }

    /// Sends a command whose generated type is awkward or out of date.
    pub fn execute_raw(&self, method: &str, params: Value) -> impl Future<Output = Result<()>> + use<> {
        let reply = self.rpc.send::<IgnoredAny, _>(self.id.as_ref(), method, params);
        async { reply.await.map(drop) }
    }

    pub fn query_raw<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<T>> + use<T> {
        self.rpc.send(self.id.as_ref(), method, params)
    }

    /// Sends a command and ignores its reply.
    pub fn post(&self, command: impl Command) {
        drop(self.execute(command));
    }

    pub fn post_raw(&self, method: &str, params: Value) {
        drop(self.execute_raw(method, params));
    }

    /// Lets a target run that was paused by [`auto_attach`].
    pub fn resume(&self) {
        self.post(RunIfWaitingForDebuggerParams::default());
    }
}

/// Returns the command that attaches to each new target below a session, and pauses that target until it is resumed.
pub fn auto_attach() -> SetAutoAttachParams {
    SetAutoAttachParams { auto_attach: true, wait_for_debugger_on_start: true, flatten: Some(true), filter: None }
}
