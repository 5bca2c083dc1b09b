//! A call on its way to a session, and what comes back.

use std::sync::{Arc, OnceLock};

use actix::{Message, Recipient};
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use troupe_browser::actions::{self, Action, Outcome};
use troupe_browser::{HttpRequest, LaunchOverrides, Restored, SavedState, TracedCall};

use super::control::HandBackReason;
use crate::ids::SessionContext;
use crate::refusal::Refusal;
use crate::store::profiles::{ProfileError, ProfileName};

pub enum Request {
    Act(actions::Call),
    /// The same, with a say in the browser if it is yet to start, or is of another engine.
    ActWithOverrides(LaunchOverrides, actions::Call),
    /// Says whether later outcomes, in all of the session's browsers, should give a Playwright locator for each target.
    /// The registry applies it, and the actor only answers it in its turn.
    WantLocators(bool),
    /// Does nothing but wait for its turn.
    Wait,
    Fetch(HttpRequest),
    /// Ends the browser. The session stays, and its next action starts another.
    Close,
    Save(StateLocation),
    Load(StateLocation),
    /// Sends a copy of the session's state, for a fork.
    Copy(oneshot::Sender<SavedState>),
    /// Makes this the state that the session's first browser starts from.
    Adopt(Box<SavedState>),
}

impl From<Action> for Request {
    fn from(action: Action) -> Self {
        Self::Act(action.into())
    }
}

impl Request {
    pub fn action(&self) -> Option<&Action> {
        match self {
            Self::Act(call) | Self::ActWithOverrides(_, call) => Some(&call.action),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum StateLocation {
    /// That profile, or the session's own.
    Profile(Option<ProfileName>),
    /// A storageState file, as Playwright has them.
    File(String),
    /// The session's own profile or, if it has none, its memory.
    Own,
}

/// Why a session needed a new browser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RestartReason {
    Start,
    Crash,
    /// Its page would not stop running.
    Frozen,
    Idle,
    /// A call named another instance.
    Moved,
    /// A call asked for another engine.
    Switched,
    /// Another node asked for the profile.
    HandedOver,
    /// It went over this many bytes.
    OutOfMemory(u64),
    Load,
}

/// Something that happened to the session since its last reply.
#[derive(Clone, Debug)]
pub enum Notice {
    Restored(RestartReason, Restored),
    /// The profile was damaged, and now lies here.
    SetAside(std::path::PathBuf),
    NotSaved(ProfileError),
    /// The checkpoint had no room for this origin's storage.
    NoRoom(String),
    /// The browser is headless, though a window was asked for.
    NoDisplay,
    /// A person had control, and the agent has it again.
    HandedBack(HandBackReason),
    /// A person at the console closed the session that this one replaces.
    ClosedFromConsole,
    /// What was saved ends with the session, which has no profile.
    SavedInMemory,
}

/// What comes back from a call that was not refused. It is data, which the caller puts into words.
#[derive(Debug)]
pub struct Answer {
    pub outcome: Outcome,
    pub notices: Vec<Notice>,
    /// The number of the instance that served the call, if the pools have names.
    pub instance: Option<usize>,
    /// Where to send the call's record, if the browser that served it is being traced.
    pub trace: Option<Recipient<AddToTrace>>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, notices: Vec::new(), instance: None, trace: None }
    }
}

#[derive(Message)]
#[rtype("()")]
pub struct AddToTrace(pub TracedCall);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Queued,
    /// The session has this place in the queue for a browser.
    Waiting(usize),
    /// The session is connecting to a person's browser, which asks them first.
    Attaching,
    /// A person has control.
    Held,
    Running,
    /// The action has gone through this many rows of a list.
    Rows(usize),
}

pub struct QueuedCall {
    /// The tool's name, which the console shows while the call runs.
    pub(crate) name: &'static str,
    pub(crate) request: Request,
    /// The instance that it must run on.
    pub(crate) instance: Option<usize>,
    /// The registry fills this in when it has found the call's session.
    pub(crate) session: Arc<OnceLock<SessionContext>>,
    /// Its deadline counts from here, so the time in the queue is part of it.
    pub(crate) arrived: Instant,
    /// What the registry has to tell the client with the answer.
    pub(crate) notice: Option<Notice>,
    pub(crate) cancel: CancellationToken,
    pub(crate) stage: watch::Sender<Stage>,
    pub(crate) reply: oneshot::Sender<Result<Answer, Refusal>>,
}

/// The caller's end of a call. Dropping it cancels the call.
pub struct Pending {
    pub stage: watch::Receiver<Stage>,
    /// The session that the call went to, as soon as that is known.
    pub session: Arc<OnceLock<SessionContext>>,
    reply: oneshot::Receiver<Result<Answer, Refusal>>,
    _cancel: tokio_util::sync::DropGuard,
}

impl QueuedCall {
    pub fn new(name: &'static str, request: Request) -> (Self, Pending) {
        let (reply, replied) = oneshot::channel();
        let (stage, staged) = watch::channel(Stage::Queued);
        let cancel = CancellationToken::new();
        let session = Arc::new(OnceLock::new());
        let pending =
            Pending { stage: staged, session: session.clone(), reply: replied, _cancel: cancel.clone().drop_guard() };
        (
            Self {
                name,
                request,
                instance: None,
                session,
                arrived: Instant::now(),
                notice: None,
                cancel,
                stage,
                reply,
            },
            pending,
        )
    }

    pub(crate) fn refuse(self, refusal: Refusal) {
        let _ = self.reply.send(Err(refusal));
    }
}

impl Pending {
    pub async fn reply(&mut self) -> Result<Answer, Refusal> {
        (&mut self.reply).await.unwrap_or(Err(Refusal::Closed))
    }
}
