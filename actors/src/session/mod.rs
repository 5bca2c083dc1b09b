//! The `BrowserActor`, which runs one session's calls, one at a time, on that session's own browser.
//!
//! The actor has two parts. The actor proper owns the queue and handles messages, and never waits for anything. The
//! [`Worker`] owns the browser, and does all the slow work.
//!
//! An actix future cannot borrow its actor across an `await`. So to run a [`Task`], the actor moves the worker into the
//! task's future, and gets it back when that future ends. While the worker is away no other task can start, which is
//! what keeps calls in order. The actor stays free meanwhile to queue a call, to close, or to let a person take over.

mod backoff;
mod call;
mod checkpointer;
mod control;
mod lifecycle;
mod services;
mod start;
mod takeover;
mod task;
mod transfer;
mod view;
mod watchers;
mod worker;

use std::collections::VecDeque;
use std::path::PathBuf;

use actix::prelude::*;
use tokio::sync::{oneshot, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use troupe_browser::actions::{Action, ActionResult, Outcome, Tabs};
use troupe_browser::{BrowserHandle, Passwords};

pub use self::call::{AddToTrace, Answer, Notice, Pending, QueuedCall, Request, RestartReason, Stage, StateLocation};
pub use self::control::{Control, HandBackReason, LinkHash, PersonRequest};
pub use self::services::{Limits, Services};
pub use self::takeover::{Claim, ControlGuard};
pub(crate) use self::takeover::{HandBack, PersonLeaving, RequestPerson, TakeOver};
use self::task::Task;
use self::view::ViewWriter;
pub use self::view::{Activity, SessionView};
use self::worker::Worker;
use crate::events::EventPublisher;
use crate::ids::{Owner, SessionId};
use crate::metrics::Counted;
use crate::refusal::Refusal;
use crate::threads::Threads;

/// Identifies an actor: its session, its owner, and the pool that it leases from.
pub(crate) struct ActorIdentity {
    pub session: SessionId,
    pub owner: Owner,
    /// The actor keeps its state in this file, if the session has a profile.
    pub profile: Option<PathBuf>,
    pub pool: usize,
    /// Counts the actors that the session had before this one, so that each hands out different refs.
    pub rank: usize,
    pub events: EventPublisher,
    pub passwords: Passwords,
}

pub struct BrowserActor {
    /// This is `None` while a task is running, because the task owns the worker.
    worker: Option<Box<Worker>>,
    queue: VecDeque<Task>,
    /// Stops the running task.
    interrupt: CancellationToken,
    view: ViewWriter,
    /// Tells the actor when its worker has started a new browser.
    browser: watch::Receiver<Option<BrowserHandle>>,
    /// The session has ended, so new calls are refused.
    ending: bool,
    idle_check: Option<SpawnHandle>,
    services: Services,
}

impl BrowserActor {
    /// Starts an actor on one of the threads, and returns its address with a read-only view of it.
    pub(crate) fn spawn(identity: ActorIdentity, services: Services, threads: &Threads) -> (Addr<Self>, SessionView) {
        let writer = ViewWriter::new();
        let view = writer.read().clone();
        let address =
            Self::start_in_arbiter(threads.next(), move |context| Self::new(identity, writer, services, context));
        (address, view)
    }

    fn new(identity: ActorIdentity, view: ViewWriter, services: Services, context: &Context<Self>) -> Self {
        let worker = Worker::new(identity, view.clone(), services.clone(), context.address().downgrade().recipient());
        Self {
            worker: Some(Box::new(worker)),
            queue: VecDeque::new(),
            interrupt: CancellationToken::new(),
            browser: view.subscribe_to_browser(),
            view,
            ending: false,
            idle_check: None,
            services,
        }
    }

    /// Starts the next task, unless one is running or none may run yet.
    fn advance(&mut self, context: &mut Context<Self>) {
        let Some(mut worker) = self.worker.take() else { return };
        let Some(task) = self.take_next_task() else {
            self.worker = Some(worker);
            return;
        };
        let is_last = matches!(task, Task::End(_));
        self.interrupt = CancellationToken::new();
        let interrupt = self.interrupt.clone();
        let work = async move {
            task.run(&mut worker, interrupt).await;
            worker
        };
        context.spawn(work.into_actor(self).map(move |worker, actor, context| {
            if is_last {
                context.stop();
                return;
            }
            actor.worker = Some(worker);
            actor.watch_for_crash(context);
            actor.watch_idleness(Instant::now(), context);
            actor.advance(context);
        }));
    }

    /// While a person has control, the agent's calls stay in the queue and other tasks pass them.
    fn take_next_task(&mut self) -> Option<Task> {
        let person_has_control = self.view.read().control().is_with_person();
        let must_wait = |task: &Task| person_has_control && matches!(task, Task::Call(..));
        let index = self.queue.iter().position(|task| !must_wait(task))?;
        self.queue.remove(index)
    }

    /// Stops the running task and refuses the queued calls. A close is never refused.
    fn abort_calls(&mut self) {
        self.interrupt.cancel();
        for task in std::mem::take(&mut self.queue) {
            if !task.is_ordinary_call() {
                self.queue.push_back(task);
            } else if let Task::Call(call, _) = task {
                call.refuse(Refusal::Closed);
            }
        }
    }
}

impl Actor for BrowserActor {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.watch_for_profile_requests(context);
    }
}

impl Message for QueuedCall {
    type Result = ();
}

impl Handler<QueuedCall> for BrowserActor {
    type Result = ();

    fn handle(&mut self, call: QueuedCall, context: &mut Context<Self>) {
        let Services { limits, meters, .. } = self.services.clone();
        self.queue.retain(|task| !matches!(task, Task::Call(call, _) if call.cancel.is_cancelled()));
        let handle = self.browser.borrow().clone().filter(|_| self.worker.is_none());
        match (&call.request, handle) {
            _ if self.ending => return call.refuse(Refusal::UnknownSession),
            // A close waits for a person as any other call does.
            (Request::Close, _) if !self.view.read().control().is_with_person() => self.abort_calls(),
            // Even a frozen page does not keep the list of tabs waiting.
            (request, Some(_))
                if matches!(request.action(), Some(Action::Tabs(Tabs::List))) && self.queue.is_empty() =>
            {
                let outcome = Outcome::from(Ok(ActionResult::Tabs(self.view.read().tabs())));
                let _ = call.reply.send(Ok(outcome.into()));
                return;
            }
            _ => {}
        }
        if self.queue.len() >= limits.queued_calls {
            meters.hit("queued_calls");
            return call.refuse(Refusal::QueueFull(limits.queued_calls));
        }
        self.queue.push_back(Task::Call(call.into(), Counted::new(&meters.queued_calls)));
        self.hold_calls_for_person(context);
        self.advance(context);
    }
}

impl Handler<AddToTrace> for BrowserActor {
    type Result = ();

    /// The picture should show what the call left, so this goes ahead of any calls that wait.
    fn handle(&mut self, AddToTrace(call): AddToTrace, context: &mut Context<Self>) {
        let earlier_traces = self.queue.iter().take_while(|task| matches!(task, Task::Trace(_))).count();
        self.queue.insert(earlier_traces, Task::Trace(call));
        self.advance(context);
    }
}

/// Parks a browser that uses more than this many bytes of memory, even in the middle of a call.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct Evict(pub u64);

impl Handler<Evict> for BrowserActor {
    type Result = ();

    fn handle(&mut self, Evict(limit): Evict, context: &mut Context<Self>) {
        self.interrupt.cancel();
        self.queue.push_front(Task::Park(RestartReason::OutOfMemory(limit)));
        self.advance(context);
    }
}

/// Ends the actor. The sender is signalled once the browser has closed.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct End(pub oneshot::Sender<()>);

impl Handler<End> for BrowserActor {
    type Result = ();

    fn handle(&mut self, End(done): End, context: &mut Context<Self>) {
        self.ending = true;
        self.abort_calls();
        self.queue.push_back(Task::End(done));
        self.advance(context);
    }
}
