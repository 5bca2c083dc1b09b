//! Opens a session that starts with a copy of another's cookies, storage and tabs.

use tokio::sync::oneshot;
use troupe_actors::Refusal;
use troupe_actors::registry::{Caller, OpenSession};
use troupe_actors::session::Request;

use super::{Follower, ToolCall};
use crate::reply::{Reply, Wording, sessions};

impl<F: Follower> ToolCall<'_, F> {
    pub(super) async fn fork(&mut self) -> Result<Reply, Refusal> {
        let (sender, copy) = oneshot::channel();
        let (conversation, answer) = self.submit(Request::Copy(sender)).await?;
        let state = copy.await.map_err(|_| Refusal::Closed)?;

        // Over HTTP the fork is for another client, so it does not end with this one's connection.
        let connection = self.caller.connection.filter(|_| !self.server.config.flags.serves_http());
        let opened = self.server.registry.send(OpenSession(Caller { connection, ..self.caller.clone() })).await??;
        let mut in_fork = ToolCall::new(self.server, self.caller, &(), self.record.tool);
        in_fork.session = Some(opened.id);
        in_fork.pool_target = self.pool_target;
        in_fork.submit(Request::Adopt(state.into())).await?;
        if let (Some(fork), Some(parent)) = (in_fork.reached.get(), self.reached.get()) {
            fork.passwords.inherit(&parent.passwords);
        }

        self.preface.push(sessions::forked(opened.keep()));
        Ok(self.render(conversation, answer, Wording::default(), None).await)
    }
}
