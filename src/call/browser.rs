//! Takes a request to a session's browser, and its answer to the renderer.

use std::sync::Arc;

use troupe_actors::Refusal;
use troupe_actors::registry::{OpenSession, Submit, Subscribe};
use troupe_actors::session::{Answer, QueuedCall, Request};
use troupe_browser::actions::{Action, ActionResult, Continue, Outcome};
use troupe_browser::{Error, lock, off_thread_if_large};

use super::{Follower, ToolCall};
use crate::reply::{Bookmark, Draft, Reply, Wording, sessions};
use crate::server::Conversation;
use crate::tools::BrowserCommand;

impl<F: Follower> ToolCall<'_, F> {
    pub(super) async fn run(&mut self, command: BrowserCommand) -> Result<Reply, Refusal> {
        let BrowserCommand { mut request, wording, test_code, screenshot_name } = command;
        if let Request::Act(call) = &mut request {
            call.options.wants_descriptions = self.server.catalog.has_flows;
            call.options.is_unread |= self.is_step_of_flow;
        }
        self.record.test_code = test_code;
        self.record.screenshot_name = screenshot_name;
        let action = request.action().filter(|_| self.record.arguments.is_some()).cloned();
        let (conversation, answer) = self.submit(request).await?;
        self.record.add_outcome(action, &answer.outcome, &conversation.renderer);
        self.log_for_flows(&answer.outcome, &conversation);
        Ok(self.render(conversation, answer, wording, None).await)
    }

    /// The session ends with this call, unless the reply gives its id.
    pub(super) async fn run_in_new_session(&mut self, command: BrowserCommand) -> Result<Reply, Refusal> {
        let opened = self.server.registry.send(OpenSession(self.caller.clone())).await??;
        self.session = Some(opened.id);
        if matches!(command.request, Request::Fetch(_)) {
            return self.run(command).await;
        }
        self.preface.push(sessions::new_session(opened.id));
        let reply = self.run(command).await?;
        opened.keep();
        Ok(reply)
    }

    /// Gives the part of an earlier reply that a cursor points to. For a valid one, the browser is also asked for its notes.
    pub(super) async fn continue_reply(&mut self, cursor: String) -> Result<Reply, Refusal> {
        let conversation = self.find_conversation().await.ok_or(Refusal::UnknownSession)?;
        let Some(bookmark) = lock(&conversation.leftovers).find(&cursor, self.server.conversations.budget) else {
            let outcome = Outcome::from(Err::<ActionResult, _>(Error::BadCursor(cursor)));
            return Ok(self.render(conversation, outcome.into(), Wording::default(), None).await);
        };
        let (_, answer) = self.submit(Action::Continue(Continue { cursor, more: bookmark.wanted }).into()).await?;
        self.record.add_outcome(None, &answer.outcome, &conversation.renderer);
        Ok(self.render(conversation, answer, Wording::default(), Some(bookmark)).await)
    }

    /// Queues a request in the call's session, and waits for the answer.
    pub(super) async fn submit(&mut self, request: Request) -> Result<(Arc<Conversation>, Answer), Refusal> {
        let Self { server, caller, session, pool_target, .. } = *self;
        let mut events = None;
        if self.follower.wants_events() {
            events = Some(server.registry.send(Subscribe(caller.clone(), session)).await??);
        }
        let (call, pending) = QueuedCall::new(self.record.tool, request);
        self.reached = pending.session.clone();
        server.registry.do_send(Submit { caller: caller.clone(), session, pool_target, call });
        let mut answer = self.follower.follow(pending, events).await?;
        self.record.trace = answer.trace.take();
        let session = self.reached.get().ok_or(Refusal::UnknownSession)?;
        Ok((server.conversations.of(session), answer))
    }

    pub(super) async fn render(
        &mut self,
        conversation: Arc<Conversation>,
        answer: Answer,
        wording: Wording,
        continues: Option<Bookmark>,
    ) -> Reply {
        let size = answer.outcome.size();
        let draft = Draft { answer, preface: std::mem::take(&mut self.preface), wording, continues };
        let wants_data = self.follower.wants_data();
        off_thread_if_large(size, move || {
            let Conversation { renderer, leftovers, .. } = &*conversation;
            let data = wants_data.then(|| renderer.outcome_data(&draft.answer.outcome));
            Reply { data, ..renderer.reply(draft, leftovers) }
        })
        .await
    }
}
