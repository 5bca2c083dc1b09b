//! The part of a session that a running call has to itself: its browser and its memory.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use troupe_browser::{Browser, Did, Memory, Observer, Outcome, Reply};

use super::{Call, Notice, Request, Services, Stage, Words};
use crate::metrics::Counted;
use crate::pool::{Acquire, Lease};
use crate::store::SessionFiles;
use crate::{Owner, Refusal, SessionId};

pub struct Worker {
    id: SessionId,
    running: Option<Running>,
    memory: Memory,
    files: SessionFiles,
    notices: Vec<Notice>,
    view: watch::Sender<Option<Observer>>,
    services: Services,
}

struct Running {
    browser: Browser,
    _lease: Lease,
    _counted: Counted,
}

impl Worker {
    pub fn new(id: SessionId, owner: Owner, view: watch::Sender<Option<Observer>>, services: Services) -> Self {
        let (memory, files) = (Memory::new(services.limits.reply_chars), services.files.of(owner, id));
        Self { id, running: None, memory, files, notices: Vec::new(), view, services }
    }

    /// Answers a call, whatever becomes of it.
    pub async fn serve(&mut self, Call { request, words, cancel, stage, reply }: Call, interrupt: CancellationToken) {
        let (limit, meters) = (self.services.limits.call, self.services.meters.clone());
        let interruptible = !matches!(request, Request::Close);
        let answer = tokio::select! {
            biased;
            () = cancel.cancelled(), if interruptible => Err(Refusal::Cancelled),
            () = interrupt.cancelled(), if interruptible => Err(Refusal::Closed),
            answer = AssertUnwindSafe(self.answer(request, words, &stage)).catch_unwind() => answer.unwrap_or_else(|_| {
                meters.errors.with_label_values(&["panic"]).inc();
                Err(Refusal::Panicked)
            }),
            () = sleep(limit) => Err(Refusal::Overdue(limit)),
        };
        let _ = reply.send(answer);
        if let Some(running) = self.running.as_mut().filter(|_| !interrupt.is_cancelled()) {
            running.browser.tidy().await;
        }
    }

    async fn answer(&mut self, request: Request, words: Words, stage: &watch::Sender<Stage>) -> Result<Reply, Refusal> {
        let outcome = match request {
            Request::Close => {
                self.close().await;
                self.notices.clear();
                Ok(Did::Closed).into()
            }
            Request::Act(action) => match self.start(stage).await? {
                Ok(()) => self.act(action).await,
                Err(error) => Err(error).into(),
            },
        };
        let head = words(&outcome, &std::mem::take(&mut self.notices));
        Ok(self.memory.reply(head, outcome))
    }

    async fn act(&mut self, action: troupe_browser::Action) -> Outcome {
        match &mut self.running {
            Some(running) => running.browser.run(action, &mut self.memory, &self.files).await,
            None => Err(troupe_browser::Error::Crashed).into(),
        }
    }

    /// Sees to it that a browser is running. The inner error is the browser's own failure to start.
    async fn start(&mut self, stage: &watch::Sender<Stage>) -> Result<troupe_browser::Result<()>, Refusal> {
        self.reap().await;
        if self.running.is_none() {
            let mut lease = self.lease(stage).await?;
            let browser = match lease.launch().await {
                Ok(browser) => browser,
                Err(error) => return Ok(Err(error)),
            };
            tracing::info!(sessionId = %self.id, processId = browser.process_id(), "Browser started");
            self.view.send_replace(Some(browser.observer()));
            self.running =
                Some(Running { browser, _lease: lease, _counted: Counted::new(&self.services.meters.browsers) });
        }
        stage.send_replace(Stage::Running);
        Ok(Ok(()))
    }

    async fn lease(&self, stage: &watch::Sender<Stage>) -> Result<Lease, Refusal> {
        let Services { pool, meters, limits, .. } = &self.services;
        let ticket = pool.send(Acquire).await?;
        let _waiting = ticket.place.map(|place| {
            stage.send_replace(Stage::Waiting(place));
            Counted::new(&meters.waiting)
        });
        let Ok(lease) = timeout(limits.wait, ticket.lease).await else {
            meters.hit("browsers");
            return Err(Refusal::Busy { browsers: ticket.size, waited: limits.wait });
        };
        lease.map_err(|_| Refusal::ShuttingDown)
    }

    /// Clears away the browser if it has died.
    pub async fn reap(&mut self) {
        if self.running.as_ref().is_some_and(|running| running.browser.observer().is_gone()) {
            tracing::warn!(sessionId = %self.id, "Browser crashed");
            self.services.meters.crashes.inc();
            self.notices.push(Notice::Restarted);
            self.close().await;
        }
    }

    pub async fn close(&mut self) {
        self.view.send_replace(None);
        if let Some(running) = self.running.take() {
            running.browser.close().await;
            tracing::info!(sessionId = %self.id, "Browser closed");
        }
    }
}
