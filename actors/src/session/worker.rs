//! The worker owns what a running call needs to itself: the browser, the session's state and its checkpoint.
//!
//! This file answers calls. `start.rs` gets the worker a browser, and `lifecycle.rs` parks and closes it.

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use actix::WeakRecipient;
use futures::FutureExt;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use troupe_browser::actions::{
    self, Action, ActionResult, Console, ConsoleLog, Outcome, SessionResult, Span, Tabs, TakeSnapshot,
};
use troupe_browser::{
    Browser, Emulation, Error, LaunchOverrides, Monitor, Note, Passwords, SavedState, SessionState, TracedCall,
};

use super::backoff::Backoff;
use super::checkpointer::Checkpointer;
use super::view::ViewWriter;
use super::{Activity, ActorIdentity, AddToTrace, Answer, Notice, QueuedCall, Request, RestartReason, Services, Stage};
use crate::events::EventPublisher;
use crate::ids::{Owner, SessionId};
use crate::metrics::Counted;
use crate::pool::{Lease, PoolTarget};
use crate::refusal::Refusal;
use crate::store::SessionFiles;

/// A call with less than one part in this many of its time left is not begun, since it would be cut off midway.
const LEAST_SHARE_OF_TIME: u32 = 50;

pub struct Worker {
    pub(super) id: SessionId,
    pub(super) owner: Owner,
    pub(super) profile: Option<PathBuf>,
    pub(super) pool_target: PoolTarget,
    /// A session with nothing saved starts from this state, which comes from its latest instance.
    pub(super) initial_state: Arc<SavedState>,
    pub(super) running: Option<Running>,
    /// Says why the last browser went, for the notice that comes with the next one.
    pub(super) restart_reason: RestartReason,
    pub(super) checkpointer: Checkpointer,
    pub(super) saved_on_request: Option<SavedState>,
    pub(super) backoff: Backoff,
    pub(super) state: SessionState,
    pub(super) files: Arc<SessionFiles>,
    /// Tells what became of the downloads of browsers that have closed since the last reply.
    pub(super) unreported_notes: Vec<Note>,
    pub(super) notices: Vec<Notice>,
    pub(super) passwords: Passwords,
    /// The actor's own address, for answers to name while a trace is running.
    trace: WeakRecipient<AddToTrace>,
    /// The client's choice of engine and window lasts until it closes the browser.
    pub(super) launch_overrides: LaunchOverrides,
    pub(super) events: EventPublisher,
    pub(super) view: ViewWriter,
    pub(super) services: Services,
}

/// A browser, with the lease that allows it to run.
pub(super) struct Running {
    pub browser: Browser,
    pub lease: Lease,
    pub _counted: Counted,
}

impl Worker {
    pub(super) fn new(
        identity: ActorIdentity,
        view: ViewWriter,
        services: Services,
        trace: WeakRecipient<AddToTrace>,
    ) -> Self {
        let ActorIdentity { session: id, owner, profile, pool, rank, events, passwords } = identity;
        let pool_target = PoolTarget { pool, instance: None };
        let initial_state = services.layout.instance(pool_target).initial_state.clone();
        Self {
            checkpointer: Checkpointer::new(
                SavedState::clone(&initial_state),
                profile.clone(),
                services.profile_key.clone(),
                services.node.is_some(),
            ),
            state: SessionState::new(rank as u64, passwords.clone()),
            files: services.files.of(owner.clone(), id).into(),
            unreported_notes: Vec::new(),
            id,
            owner,
            profile,
            pool_target,
            initial_state,
            running: None,
            restart_reason: RestartReason::Start,
            saved_on_request: None,
            backoff: Backoff::default(),
            notices: Vec::new(),
            passwords,
            trace,
            launch_overrides: LaunchOverrides::default(),
            events,
            view,
            services,
        }
    }

    /// Answers a call, whatever becomes of it, and then leaves the browser fit for the next one.
    pub async fn serve(&mut self, call: QueuedCall, interrupt: CancellationToken) {
        let QueuedCall { name, request, instance, arrived, notice, cancel, stage, reply, .. } = call;
        let is_close = matches!(request, Request::Close);
        let had_instance = self.view.read().instance().is_some();
        let activity_before = self.view.read().activity();
        self.pool_target.instance = instance.or(self.pool_target.instance);
        self.view.set_pinned_instance(self.pool_target.instance);
        self.view.set_activity(Activity::Working(name));
        self.notices.extend(notice);
        self.report_hand_back();

        let answer = if is_close {
            // A close is carried out however long it has waited, and even if its client has gone.
            self.answer_in_time(request, &stage, Instant::now()).await
        } else {
            tokio::select! {
                biased;
                () = cancel.cancelled() => Err(Refusal::Cancelled),
                () = interrupt.cancelled() => Err(Refusal::Closed),
                answer = self.answer_in_time(request, &stage, arrived) => answer,
            }
        };

        // After a close, or a first start that came to nothing, any instance will do.
        if self.running.is_none() && (is_close || !had_instance) {
            self.pool_target.instance = None;
            self.view.set_pinned_instance(None);
            self.view.set_instance(None);
        }
        // A session that is parked stays so after a call that needed no browser.
        self.view.set_activity(if self.running.is_none() && !is_close { activity_before } else { Activity::Idle });
        let _ = reply.send(answer);
        if let Some(Running { browser, .. }) = &mut self.running {
            self.checkpointer.touch(browser.handle());
            interrupt.run_until_cancelled(browser.tidy()).await;
        }
    }

    /// Holds the request to `--timeout-call`, counted from `since`, and turns a panic into a refusal.
    async fn answer_in_time(
        &mut self,
        mut request: Request,
        stage: &watch::Sender<Stage>,
        since: Instant,
    ) -> Result<Answer, Refusal> {
        let limit = self.services.limits.call;
        let deadline = since + limit;
        if deadline <= Instant::now() + limit / LEAST_SHARE_OF_TIME {
            return Err(Refusal::NeverStarted(limit));
        }
        if let Request::Act(call) | Request::ActWithOverrides(_, call) = &mut request {
            let stage = stage.clone();
            let monitor = Monitor::new(deadline, move |rows| stage.send_modify(|now| *now = Stage::Rows(rows)));
            call.options.monitor = monitor.yielding_to_person(since, self.services.limits.person);
        }
        let answered = timeout_at(deadline, AssertUnwindSafe(self.answer(request, stage)).catch_unwind()).await;
        match answered {
            Ok(Ok(answer)) => answer,
            Ok(Err(_panic)) => {
                self.services.meters.errors.with_label_values(&["panic"]).inc();
                Err(Refusal::Panicked)
            }
            Err(_elapsed) => Err(Refusal::Overdue(limit)),
        }
    }

    pub async fn trace(&mut self, call: TracedCall) {
        if let Some(running) = &self.running {
            running.browser.trace(&mut self.state, call).await;
        }
    }

    /// If a person has handed the browser back, the next reply says so and shows what they changed.
    fn report_hand_back(&mut self) {
        let control = self.view.read().control();
        let Some(reason) = control.unreported_hand_back() else { return };
        self.view.set_control(control.after_report());
        self.notices.push(Notice::HandedBack(reason));
        if let Some(running) = &mut self.running {
            running.browser.expect_changes();
        }
    }

    async fn answer(&mut self, request: Request, stage: &watch::Sender<Stage>) -> Result<Answer, Refusal> {
        let mut outcome = match request {
            Request::Act(call) => self.act_or_abandon(call, stage).await?,
            Request::ActWithOverrides(overrides, call) => {
                self.apply_overrides(overrides).await;
                self.act_or_abandon(call, stage).await?
            }
            Request::WantLocators(_) | Request::Wait => Ok(ActionResult::Nothing).into(),
            Request::Fetch(request) => {
                let settings = &self.services.layout.instance(self.pool_target).settings;
                request.send(settings).await.map(SessionResult::Fetched).into()
            }
            Request::Close => self.close_for_good().await?,
            Request::Save(place) => self.save(place).await?,
            Request::Copy(sender) => self.copy(sender).await?,
            Request::Adopt(state) => {
                self.checkpointer.replace(*state).await?;
                Ok(ActionResult::Nothing).into()
            }
            Request::Load(place) => {
                self.load(place).await?;
                self.act(Action::Snapshot(TakeSnapshot::default()).into(), stage).await?
            }
        };
        if let Some(browser) = self.handle().filter(|_| self.profile.is_some()) {
            self.checkpointer.save_cookies(&browser).await;
        }
        outcome.notes.append(&mut self.unreported_notes);
        self.notices.extend(self.checkpointer.take_notices());
        Ok(Answer {
            outcome,
            notices: std::mem::take(&mut self.notices),
            instance: self.view.read().instance().filter(|_| self.services.layout.is_named),
            trace: if self.state.is_tracing() { self.trace.upgrade() } else { None },
        })
    }

    /// Leaving or closing a frozen page may take a new browser. Nothing of the action has happened by then.
    async fn act_or_abandon(&mut self, call: actions::Call, stage: &watch::Sender<Stage>) -> Result<Outcome, Refusal> {
        // Reading the logs of all tabs is no reason to start a browser.
        if matches!(call.action, Action::Console(Console { span: Span::AllTabs, .. })) && self.running.is_none() {
            return Ok(Ok(ActionResult::Console(ConsoleLog::default())).into());
        }
        let again = match &call.action {
            action if action.navigation().is_some() => Some(call.clone()),
            // The frozen tab is the current one, also in the new browser, where its index may be another.
            Action::Tabs(Tabs::Close(_)) => Some(Action::Tabs(Tabs::Close(None)).into()),
            _ => None,
        };
        match (self.act(call, stage).await?, again) {
            (Outcome { result: Err(Error::Abandoned), .. }, Some(again)) => {
                self.restart_reason = RestartReason::Frozen;
                self.close().await;
                self.act(again, stage).await
            }
            (outcome, _) => Ok(outcome),
        }
    }

    async fn apply_overrides(&mut self, overrides: LaunchOverrides) {
        let running = self.running.as_ref().map(|running| running.browser.settings().engine.family());
        if running.zip(overrides.engine).is_some_and(|(running, wanted)| running != wanted) {
            self.park(RestartReason::Switched).await;
        }
        if self.running.is_none() {
            if overrides.lacks_display() {
                self.notices.push(Notice::NoDisplay);
            }
            self.state.emulation.viewport = overrides.viewport.or(self.state.emulation.viewport);
            self.launch_overrides =
                LaunchOverrides { engine: overrides.engine.or(self.launch_overrides.engine), ..overrides };
        }
    }

    async fn act(&mut self, call: actions::Call, stage: &watch::Sender<Stage>) -> Result<Outcome, Refusal> {
        if let Some(running) = &self.running {
            running.browser.check_pulse().await;
        }
        self.reap().await;
        if self
            .running
            .as_ref()
            .zip(self.pool_target.instance)
            .is_some_and(|(running, wanted)| running.lease.id != wanted)
        {
            self.park(RestartReason::Moved).await;
        }
        if self.running.is_none() {
            self.running = match self.start(stage).await? {
                Ok(running) => Some(running),
                Err(error) => return Ok(Err::<ActionResult, _>(error).into()),
            };
        }
        let Some(Running { browser, .. }) = &mut self.running else { return Err(Refusal::Closed) };
        stage.send_replace(Stage::Running);
        let outcome = browser.run(call, &mut self.state, &*self.files).await;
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

    /// Closes the browser at the client's request. A profile keeps its logins, and any other session starts afresh.
    async fn close_for_good(&mut self) -> Result<Outcome, Refusal> {
        let had_browser = self.running.is_some();
        self.end().await;
        self.launch_overrides = LaunchOverrides::default();
        self.notices.clear();
        self.state.emulation = Emulation::default();
        self.restart_reason = RestartReason::Start;
        let kept = if self.profile.is_some() {
            SavedState { tabs: Vec::new(), ..self.checkpointer.state().await }
        } else {
            SavedState::clone(&self.initial_state)
        };
        self.checkpointer.replace(kept).await?;
        Ok(Ok(SessionResult::Closed { had_browser }).into())
    }
}
