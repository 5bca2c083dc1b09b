//! Gets a session a browser: waits for a lease, launches, and restores the checkpoint.

use std::time::Duration;

use actix::Addr;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use troupe_browser::{Browser, Error, Lost, Restored, SavedState, SavedTab};

use super::backoff::Pause;
use super::worker::{Running, Worker};
use super::{Activity, Notice, RestartReason, Services, Stage};
use crate::metrics::Counted;
use crate::pool::{Acquire, Lease, Pools, WaiterLeft};
use crate::refusal::Refusal;

/// A call waits out a back-off of up to this long, and is refused during a longer one.
const LONGEST_BACKOFF_TO_WAIT: Duration = Duration::from_secs(2);

/// Counts a session as waiting for a lease, and tells the pools when the wait ends, even by cancellation.
struct WaitGuard<'a> {
    pools: &'a Addr<Pools>,
    _counted: Counted,
}

impl Drop for WaitGuard<'_> {
    fn drop(&mut self) {
        self.pools.do_send(WaiterLeft);
    }
}

impl Worker {
    /// Starts a browser with the session's state in it. The inner error is the browser's own failure to start.
    ///
    /// The session gets the browser only once the restore is complete. So if the call is cancelled midway, the
    /// checkpointer never records a browser that holds half of the state.
    pub(super) async fn start(
        &mut self,
        stage: &watch::Sender<Stage>,
    ) -> Result<troupe_browser::Result<Running>, Refusal> {
        if let Some(notice) = self.checkpointer.open().await? {
            self.notices.push(notice);
        }
        self.wait_out_backoff().await?;

        let activity = self.view.read().activity();
        let mut lease = self.acquire_lease(stage).await?;
        self.view.set_activity(activity);
        self.view.set_instance(Some(lease.id));

        if lease.instance.settings.is_borrowed() {
            stage.send_replace(Stage::Attaching);
        }
        let mut state = self.state_to_restore(&lease).await?;
        let suspect_tabs = self.remove_suspect_tabs(&mut state);
        let (browser, mut restored) = match self.launch_and_restore(&mut lease, &state).await {
            Ok(started) => started,
            Err(error) => {
                if matches!(error, Error::Crashed) {
                    self.count_crash();
                }
                return Ok(Err(error));
            }
        };

        for tab in suspect_tabs {
            restored.lost.push(Lost::SuspectPage(tab.url.into()));
        }
        let (_, isolated_tabs) = self.checkpointer.gaps().await;
        if isolated_tabs > 0 {
            restored.lost.push(Lost::IsolatedTabs);
        }
        let reason = std::mem::replace(&mut self.restart_reason, RestartReason::Start);
        if reason != RestartReason::Start || state != SavedState::default() {
            self.notices.push(Notice::Restored(reason, restored));
        }

        tracing::info!(sessionId = %self.id, processId = browser.handle().process_id(), "Browser started");
        self.view.set_browser(Some(browser.handle()));
        if self.view.read().control().is_with_person() {
            browser.handle().begin_private();
        }
        Ok(Ok(Running { browser, lease, _counted: Counted::new(&self.services.meters.browsers) }))
    }

    async fn wait_out_backoff(&self) -> Result<(), Refusal> {
        let Some(Pause { crashes, remaining }) = self.backoff.pause() else { return Ok(()) };
        if remaining > LONGEST_BACKOFF_TO_WAIT {
            return Err(Refusal::CrashLoop { crashes, pause: remaining });
        }
        sleep(remaining).await;
        Ok(())
    }

    async fn acquire_lease(&self, stage: &watch::Sender<Stage>) -> Result<Lease, Refusal> {
        let Services { pools, layout, meters, limits, .. } = &self.services;
        let ticket = pools.send(Acquire(self.pool_target, self.owner.clone())).await??;
        let _guard;
        if let Some(position) = ticket.position {
            stage.send_replace(Stage::Waiting(position));
            self.view.set_activity(Activity::Waiting);
            _guard = WaitGuard { pools, _counted: Counted::new(&meters.waiting) };
        }
        if let Ok(lease) = timeout(limits.wait, ticket.lease).await {
            return lease.map_err(|_| Refusal::ShuttingDown);
        }
        meters.hit("browsers");
        if layout.is_named {
            let pool = layout.pools[self.pool_target.pool].name.clone();
            Err(Refusal::PoolBusy { pool, waited: limits.wait })
        } else {
            Err(Refusal::Busy { browsers: layout.max_browsers, waited: limits.wait })
        }
    }

    /// Returns the checkpoint. A session that has changed nothing yet gets the leased instance's initial state instead.
    async fn state_to_restore(&mut self, lease: &Lease) -> Result<SavedState, Refusal> {
        let state = self.checkpointer.state().await;
        let previous_initial = std::mem::replace(&mut self.initial_state, lease.instance.initial_state.clone());
        let is_untouched = state == *previous_initial;
        if !is_untouched || previous_initial == self.initial_state {
            return Ok(state);
        }
        let state = SavedState::clone(&self.initial_state);
        self.checkpointer.replace(state.clone()).await?;
        Ok(state)
    }

    /// Removes and returns the tabs that may have brought the last browser down, so that they are not opened again.
    fn remove_suspect_tabs(&self, state: &mut SavedState) -> Vec<SavedTab> {
        if self.backoff.is_looping() || matches!(self.restart_reason, RestartReason::OutOfMemory(_)) {
            return std::mem::take(&mut state.tabs);
        }
        if self.restart_reason == RestartReason::Frozen
            && let Some(frozen) = state.tabs.iter_mut().find(|tab| tab.current)
        {
            // A blank tab takes the frozen one's place, or the action that was meant for it would fall on another.
            let blank = SavedTab { url: "about:blank".into(), current: true, session_storage: Vec::new() };
            return vec![std::mem::replace(frozen, blank)];
        }
        Vec::new()
    }

    async fn launch_and_restore(
        &mut self,
        lease: &mut Lease,
        state: &SavedState,
    ) -> troupe_browser::Result<(Browser, Restored)> {
        let mut browser = lease.launch(self.launch_overrides).await?;
        let events = self.events.clone();
        let passwords = self.passwords.clone();
        browser.report_problems(move |problem| events.publish(problem, &passwords));
        browser.supervise(self.files.clone());
        let restored = browser.restore(state, &mut self.state, &*self.files).await?;
        Ok((browser, restored))
    }
}
