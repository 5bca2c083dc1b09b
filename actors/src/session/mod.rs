//! The BrowserActor: one session's queue of calls, run one at a time on its own browser.

mod call;
mod worker;

use std::collections::VecDeque;
use std::time::Duration;

use actix::prelude::*;
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;
use troupe_browser::{Action, Did, Memory, Observer, Outcome, Tabs};

pub use self::call::{Call, Notice, Pending, Request, Stage, Words};
use self::worker::Worker;
use crate::metrics::{Counted, Meters};
use crate::pool::Pool;
use crate::store::Files;
use crate::{Owner, Refusal, SessionId};

/// What all sessions share.
#[derive(Clone)]
pub struct Services {
    pub pool: Addr<Pool>,
    pub files: Files,
    pub meters: Meters,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub queued_calls: usize,
    pub reply_chars: usize,
    /// For a free browser.
    pub wait: Duration,
    /// For a whole call, whatever its own deadlines.
    pub call: Duration,
}

enum Task {
    Call(Call, Counted),
    /// Clears away a browser that has died.
    Reap,
    End(oneshot::Sender<()>),
}

pub struct BrowserActor {
    /// Absent while a task has it.
    worker: Option<Box<Worker>>,
    queue: VecDeque<Task>,
    /// Stops the running task.
    interrupt: CancellationToken,
    /// The browser, as far as it can be seen without a turn.
    view: watch::Receiver<Option<Observer>>,
    ending: bool,
    services: Services,
}

impl BrowserActor {
    pub(crate) fn new(id: SessionId, owner: Owner, view: watch::Sender<Option<Observer>>, services: Services) -> Self {
        let watched = view.subscribe();
        let worker = Some(Box::new(Worker::new(id, owner, view, services.clone())));
        Self {
            worker,
            queue: VecDeque::new(),
            interrupt: CancellationToken::new(),
            view: watched,
            ending: false,
            services,
        }
    }

    fn advance(&mut self, context: &mut Context<Self>) {
        let Some(mut worker) = self.worker.take_if(|_| !self.queue.is_empty()) else { return };
        let Some(task) = self.queue.pop_front() else { return };
        self.interrupt = CancellationToken::new();
        let interrupt = self.interrupt.clone();
        let work = async move {
            match task {
                Task::Call(call, queued) => {
                    drop(queued);
                    worker.serve(call, interrupt).await;
                }
                Task::Reap => worker.reap().await,
                Task::End(done) => {
                    worker.close().await;
                    let _ = done.send(());
                    return None;
                }
            }
            Some(worker)
        };
        context.spawn(work.into_actor(self).map(|worker, actor, context| {
            let Some(worker) = worker else { return context.stop() };
            actor.worker = Some(worker);
            actor.watch_browser(context);
            actor.advance(context);
        }));
    }

    /// Has a new browser reaped as soon as it dies, and not only at the next call.
    fn watch_browser(&mut self, context: &mut Context<Self>) {
        if self.view.has_changed().unwrap_or(false)
            && let Some(observer) = self.view.borrow_and_update().clone()
        {
            context.spawn(actix::fut::wrap_future(async move { observer.gone().await }).map(
                |(), actor: &mut Self, context| {
                    actor.queue.push_front(Task::Reap);
                    actor.advance(context);
                },
            ));
        }
    }

    /// Fails the running call and those behind it.
    fn clear(&mut self) {
        self.interrupt.cancel();
        for task in std::mem::take(&mut self.queue) {
            match task {
                Task::Call(call, _) if !matches!(call.request, Request::Close) => call.refuse(Refusal::Closed),
                kept => self.queue.push_back(kept),
            }
        }
    }
}

impl Actor for BrowserActor {
    type Context = Context<Self>;
}

impl Message for Call {
    type Result = ();
}

impl Handler<Call> for BrowserActor {
    type Result = ();

    fn handle(&mut self, call: Call, context: &mut Context<Self>) {
        let Services { limits, meters, .. } = self.services.clone();
        self.queue.retain(|task| !matches!(task, Task::Call(call, _) if call.cancel.is_cancelled()));
        let observer = self.view.borrow().clone().filter(|_| self.worker.is_none());
        match (&call.request, observer) {
            _ if self.ending => return call.refuse(Refusal::UnknownSession),
            (Request::Close, _) => self.clear(),
            // Even a frozen page does not keep the list of tabs waiting.
            (Request::Act(Action::Tabs(Tabs::List)), Some(observer)) if self.queue.is_empty() => {
                let outcome = Outcome::from(Ok(Did::Listed(observer.tabs())));
                let _ =
                    call.reply.send(Ok(Memory::new(limits.reply_chars).reply((call.words)(&outcome, &[]), outcome)));
                return;
            }
            _ => {}
        }
        if self.queue.len() >= limits.queued_calls {
            meters.hit("queued_calls");
            return call.refuse(Refusal::QueueFull(limits.queued_calls));
        }
        self.queue.push_back(Task::Call(call, Counted::new(&meters.queued_calls)));
        self.advance(context);
    }
}

/// Ends the session, and says so once its browser is gone.
#[derive(Message)]
#[rtype("()")]
pub(crate) struct End(pub oneshot::Sender<()>);

impl Handler<End> for BrowserActor {
    type Result = ();

    fn handle(&mut self, End(done): End, context: &mut Context<Self>) {
        self.ending = true;
        self.clear();
        self.queue.push_back(Task::End(done));
        self.advance(context);
    }
}
