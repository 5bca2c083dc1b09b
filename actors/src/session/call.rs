//! A call on its way to a session, and what comes back.

use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;
use troupe_browser::{Action, Outcome, Reply};

use crate::Refusal;

#[derive(Debug)]
pub enum Request {
    Act(Action),
    /// Ends the browser. The session stays, and its next action starts another.
    Close,
}

/// Something that happened to the session since its last reply.
#[derive(Clone, Debug)]
pub enum Notice {
    /// The browser died, and this call has a new one.
    Restarted,
}

/// Puts an outcome into a vocabulary's words. The session then cuts the reply to its budget.
pub type Words = Box<dyn FnOnce(&Outcome, &[Notice]) -> String + Send>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Queued,
    /// The session has this place in the queue for a browser.
    Waiting(usize),
    Running,
}

pub struct Call {
    pub(crate) request: Request,
    pub(crate) words: Words,
    pub(crate) cancel: CancellationToken,
    pub(crate) stage: watch::Sender<Stage>,
    pub(crate) reply: oneshot::Sender<Result<Reply, Refusal>>,
}

/// The caller's end of a call. Dropping it cancels the call.
pub struct Pending {
    pub stage: watch::Receiver<Stage>,
    reply: oneshot::Receiver<Result<Reply, Refusal>>,
    _cancel: tokio_util::sync::DropGuard,
}

impl Call {
    pub fn new(request: Request, words: Words) -> (Self, Pending) {
        let ((reply, replied), (stage, staged), cancel) =
            (oneshot::channel(), watch::channel(Stage::Queued), CancellationToken::new());
        let pending = Pending { stage: staged, reply: replied, _cancel: cancel.clone().drop_guard() };
        (Self { request, words, cancel, stage, reply }, pending)
    }

    pub(crate) fn refuse(self, refusal: Refusal) {
        let _ = self.reply.send(Err(refusal));
    }
}

impl Pending {
    pub async fn reply(&mut self) -> Result<Reply, Refusal> {
        (&mut self.reply).await.unwrap_or(Err(Refusal::Closed))
    }
}
