//! The part of a session that a running call has to itself: its browser, its memory and its checkpoint.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use troupe_browser::{Action, Browser, Did, Error, Memory, Note, Observer, Outcome, Reply, SavedState};

use super::backoff::Backoff;
use super::keeper::Keeper;
use super::{Call, Gap, Notice, Request, Services, Stage, Words};
use crate::metrics::Counted;
use crate::pool::{Acquire, Lease};
use crate::store::SessionFiles;
use crate::{Owner, Refusal, SessionId};

/// A shorter back-off is waited out, and a longer one is an error.
const SHORT_PAUSE: Duration = Duration::from_secs(2);
/// For the last checkpoint of a browser that is being closed.
const LAST_SAVE_LIMIT: Duration = Duration::from_secs(5);

pub struct Worker {
    id: SessionId,
    pub(super) owner: Owner,
    pub(super) profile: Option<PathBuf>,
    running: Option<Running>,
    /// Why the next browser will need restoring.
    pub(super) gap: Gap,
    pub(super) keeper: Keeper,
    pub(super) saved_on_request: Option<SavedState>,
    backoff: Backoff,
    memory: Memory,
    pub(super) files: SessionFiles,
    pub(super) notices: Vec<Notice>,
    view: watch::Sender<Option<Observer>>,
    pub(super) services: Services,
}

struct Running {
    browser: Browser,
    _lease: Lease,
    _counted: Counted,
}

impl Worker {
    pub fn new(
        id: SessionId,
        owner: Owner,
        profile: Option<PathBuf>,
        view: watch::Sender<Option<Observer>>,
        services: Services,
    ) -> Self {
        let (memory, files) = (Memory::new(services.limits.reply_chars), services.files.of(owner.clone(), id));
        let keeper = Keeper::new(SavedState::clone(&services.initial_state), profile.clone());
        Self {
            id,
            owner,
            profile,
            running: None,
            gap: Gap::Start,
            keeper,
            saved_on_request: None,
            backoff: Backoff::default(),
            memory,
            files,
            notices: Vec::new(),
            view,
            services,
        }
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
        if let Some(running) = self.running.as_mut() {
            self.keeper.touch(running.browser.observer());
            interrupt.run_until_cancelled(running.browser.tidy()).await;
        }
    }

    async fn answer(&mut self, request: Request, words: Words, stage: &watch::Sender<Stage>) -> Result<Reply, Refusal> {
        let outcome = match request {
            Request::Act(action) => {
                // Leaving a frozen page may take a new browser. Nothing of the navigation has happened by then.
                let again = matches!(action, Action::Navigate(_)).then(|| action.clone());
                match (self.act(action, stage).await?, again) {
                    (Outcome { result: Err(Error::Abandoned), .. }, Some(again)) => {
                        self.gap = Gap::Frozen;
                        self.close().await;
                        self.act(again, stage).await?
                    }
                    (outcome, _) => outcome,
                }
            }
            Request::Close => self.close_for_good().await?,
            Request::Save(place) => self.save(place).await?,
            Request::Load(place) => {
                self.load(place).await?;
                self.act(Action::Snapshot(Default::default()), stage).await?
            }
        };
        self.notices.extend(self.keeper.take_trouble().map(Notice::NotSaved));
        let head = words(&outcome, &std::mem::take(&mut self.notices));
        Ok(self.memory.reply(head, outcome))
    }

    async fn act(&mut self, action: Action, stage: &watch::Sender<Stage>) -> Result<Outcome, Refusal> {
        if let Some(running) = &self.running {
            running.browser.check_pulse().await;
        }
        self.reap().await;
        if self.running.is_none() {
            self.running = match self.start(stage).await? {
                Ok(running) => Some(running),
                Err(error) => return Ok(Err(error).into()),
            };
        }
        let Some(Running { browser, .. }) = &mut self.running else { return Err(Refusal::Closed) };
        stage.send_replace(Stage::Running);
        let outcome = browser.run(action, &mut self.memory, &self.files).await;
        let meters = &self.services.meters;
        meters.hit_times("history", browser.take_dropped_history());
        match &outcome.result {
            Ok(_) => self.backoff.served(),
            Err(Error::TooManyTabs(_)) => meters.hit("tabs"),
            Err(Error::TooDeep(_)) => meters.hit("nesting"),
            Err(_) => {}
        }
        for note in &outcome.notes {
            match note {
                Note::TabRefused { .. } => meters.hit("tabs"),
                Note::PageRecovered => meters.crashes.inc(),
                _ => {}
            }
        }
        Ok(outcome)
    }

    /// A browser with the session's state in it. The inner error is the browser's own failure to start.
    ///
    /// Until it is whole it is not the session's, so that half a restore is never recorded.
    async fn start(&mut self, stage: &watch::Sender<Stage>) -> Result<troupe_browser::Result<Running>, Refusal> {
        self.notices.extend(self.keeper.open().await?);
        match self.backoff.pause() {
            Some((crashes, pause)) if pause > SHORT_PAUSE => return Err(Refusal::CrashLoop { crashes, pause }),
            Some((_, pause)) => sleep(pause).await,
            None => {}
        }
        let mut lease = self.lease(stage).await?;
        let mut state = self.keeper.state().await;
        let suspect = self.backoff.is_looping() || matches!(self.gap, Gap::OutOfMemory(_));
        let left_closed: Vec<_> =
            state.tabs.extract_if(.., |tab| suspect || (tab.current && self.gap == Gap::Frozen)).collect();
        let started = async {
            let mut browser = lease.launch().await?;
            let restored = browser.restore(&state, &mut self.memory, &self.files).await?;
            Ok((browser, restored))
        };
        let (browser, mut restored) = match started.await {
            Ok(started) => started,
            Err(error) => {
                if matches!(error, Error::Crashed) {
                    self.count_crash();
                }
                return Ok(Err(error));
            }
        };
        restored
            .lost
            .extend(left_closed.iter().map(|tab| format!("the page {:.200}, which may be the cause", tab.url)));
        let (_, isolated) = self.keeper.gaps().await;
        restored.lost.extend((isolated > 0).then(|| "the isolated tabs".into()));
        let gap = std::mem::replace(&mut self.gap, Gap::Start);
        if gap != Gap::Start || state != SavedState::default() {
            self.notices.push(Notice::Restored(gap, restored));
        }
        tracing::info!(sessionId = %self.id, processId = browser.observer().process_id(), "Browser started");
        self.view.send_replace(Some(browser.observer()));
        Ok(Ok(Running { browser, _lease: lease, _counted: Counted::new(&self.services.meters.browsers) }))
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

    pub(super) fn observer(&self) -> Option<Observer> {
        self.running.as_ref().map(|running| running.browser.observer())
    }

    fn count_crash(&mut self) {
        tracing::warn!(sessionId = %self.id, "Browser crashed");
        self.services.meters.crashes.inc();
        self.backoff.crashed();
        self.gap = Gap::Crash;
    }

    /// Clears away the browser if it has died.
    pub async fn reap(&mut self) {
        if self.observer().is_some_and(|browser| browser.is_gone()) {
            self.count_crash();
            self.close().await;
        }
    }

    /// Closes the browser and keeps its state, for the next call to restore.
    pub async fn park(&mut self, why: Gap) {
        if self.running.is_some() {
            tracing::info!(sessionId = %self.id, reason = ?why, "Session parked");
            self.gap = why;
            self.save_and_close().await;
        }
    }

    /// A profile keeps its logins. Any other session starts afresh.
    async fn close_for_good(&mut self) -> Result<Outcome, Refusal> {
        self.end().await;
        self.notices.clear();
        self.memory.display = Default::default();
        self.gap = Gap::Start;
        let kept = if self.profile.is_some() {
            SavedState { tabs: Vec::new(), ..self.keeper.state().await }
        } else {
            SavedState::clone(&self.services.initial_state)
        };
        self.keeper.replace(kept).await?;
        Ok(Ok(Did::Closed).into())
    }

    pub async fn end(&mut self) {
        if self.profile.is_some() { self.save_and_close().await } else { self.close().await }
    }

    async fn save_and_close(&mut self) {
        self.keeper.detach();
        let save = async {
            if let Some(browser) = self.observer() {
                browser.dismiss_dialog().await;
            }
            self.keeper.save(self.observer()).await
        };
        if timeout(LAST_SAVE_LIMIT, save).await.is_err() {
            let _ = self.keeper.save(None).await;
        }
        self.close().await;
    }

    pub(super) async fn close(&mut self) {
        self.keeper.detach();
        self.view.send_replace(None);
        if let Some(running) = self.running.take() {
            running.browser.close().await;
            tracing::info!(sessionId = %self.id, "Browser closed");
        }
    }
}
