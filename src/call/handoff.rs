//! A client asks for a person, and waits for them to hand its browser back.

use std::time::Duration;

use tokio::time::timeout;
use troupe_actors::Refusal;
use troupe_actors::registry::Invite;
use troupe_actors::session::Request;
use troupe_browser::actions::{Action, Wait};

use super::{Follower, ToolCall};
use crate::reply::{Reply, ReplyBody, Wording, sessions};

impl<F: Follower> ToolCall<'_, F> {
    pub(super) async fn hand_off(&mut self, reason: Option<String>, wait: Option<Duration>) -> Result<Reply, Refusal> {
        let Self { server, caller, session, .. } = *self;
        let Some(base) = &caller.base else { return Ok(Reply::failure(sessions::NO_CONSOLE)) };
        let flags = &server.config.flags;
        let invite = |request| server.registry.send(Invite { caller: caller.clone(), session, request });

        let (mut console, _) = invite(None).await??;
        let control = console.view.control();
        let mut is_requested = control.needs_person() || control.unreported_hand_back().is_some();
        let mut lines = Vec::new();
        // A client that repeats its reason while it waits must not spoil the link that it has passed on.
        if let Some(reason) = reason.filter(|_| wait.is_none() || !is_requested) {
            if !control.is_with_person() {
                lines.push(self.catch_up().await?.text);
            }
            let (invited, key) = invite(Some((reason, flags.limits.handoff_ttl))).await??;
            let key = key.unwrap_or_default();
            let node = flags.http.node_id.map_or(String::new(), |_| format!("&node={key:.2}"));
            lines.push(sessions::invitation(&format!("{base}/ui/#guest={key}{node}"), flags.limits.handoff_ttl));
            console = invited;
            is_requested = true;
        }

        if let Some(wait) = wait {
            if !is_requested {
                return Ok(Reply::failure(sessions::NOBODY_ASKED));
            }
            match server.stopping.run_until_cancelled(timeout(wait, console.view.wait_for_hand_back())).await {
                Some(Ok(())) => return self.catch_up().await,
                Some(Err(_)) => lines.push(sessions::NOT_HANDED_BACK.into()),
                None => return Err(Refusal::ShuttingDown),
            }
        }
        Ok(Reply::success(lines.join("\n").trim()))
    }

    /// Waits as any call does while a person has control, for a command that bypasses the session's queue.
    pub(super) async fn wait_for_person(&mut self) -> Result<(), Refusal> {
        let look_up = Invite { caller: self.caller.clone(), session: self.session, request: None };
        let (console, _) = self.server.registry.send(look_up).await??;
        if console.view.control().is_with_person() {
            self.submit(Request::Wait).await?;
        }
        Ok(())
    }

    /// Starts the browser if it is parked, and gives whatever the client has yet to hear and see.
    async fn catch_up(&mut self) -> Result<Reply, Refusal> {
        let (conversation, answer) = self.submit(Action::Wait(Wait::default()).into()).await?;
        self.record.add_outcome(None, &answer.outcome, &conversation.renderer);
        let without_sentence = Wording::custom(|outcome, context| {
            outcome.result.as_ref().ok()?;
            Some(ReplyBody::Text { head: context.lines(|_| true).join("\n"), body: context.view() })
        });
        Ok(self.render(conversation, answer, without_sentence, None).await)
    }
}
