//! What the worker does with its browser between calls: parking, waking, closing, and clearing up after a crash.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;
use troupe_browser::BrowserHandle;

use super::worker::Worker;
use super::{Activity, RestartReason, Stage};

/// The last checkpoint of a browser that is being closed may take this long.
const LAST_SAVE_TIMEOUT: Duration = Duration::from_secs(5);
/// At most this many notes about downloads wait for the next reply.
const MAX_UNREPORTED_NOTES: usize = 200;

impl Worker {
    /// A browser with a window is never parked, since someone may be working in it.
    pub fn may_be_parked(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.browser.settings().headless)
    }

    pub fn is_downloading(&self) -> bool {
        self.handle().is_some_and(|browser| browser.is_downloading())
    }

    /// Returns true if another session is waiting that could use this worker's lease.
    pub fn has_waiters(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.lease.is_wanted())
    }

    pub(super) fn handle(&self) -> Option<BrowserHandle> {
        self.running.as_ref().map(|running| running.browser.handle())
    }

    pub(super) fn count_crash(&mut self) {
        tracing::warn!(sessionId = %self.id, "Browser crashed");
        self.services.meters.crashes.inc();
        self.backoff.crashed();
        self.view.count_crash();
        self.restart_reason = RestartReason::Crash;
    }

    /// After a panic nothing is known of the browser, so the next call restores the checkpoint into a new one.
    pub async fn recover_from_panic(&mut self) {
        self.services.meters.errors.with_label_values(&["panic"]).inc();
        self.restart_reason = RestartReason::Crash;
        self.checkpointer.detach();
        self.view.set_browser(None);
        if let Some(running) = self.running.take() {
            running.browser.close().await;
        }
    }

    /// Clears away the browser if it has died.
    pub async fn reap(&mut self) {
        if self.handle().is_some_and(|browser| browser.is_gone()) {
            self.count_crash();
            self.close().await;
        }
    }

    /// Closes the browser and keeps its state, for the next call to restore.
    pub async fn park(&mut self, reason: RestartReason) {
        if self.running.is_none() {
            return;
        }
        tracing::info!(sessionId = %self.id, ?reason, "Session parked");
        self.restart_reason = reason;
        self.view.remember_current_tab();
        self.save_and_close().await;
        self.view.set_activity(Activity::Parked);
    }

    /// Starts the browser without a call. A failure is not reported, since no client is waiting for an answer.
    pub async fn wake(&mut self) {
        if self.running.is_some() {
            return;
        }
        let previous_activity = self.view.read().activity();
        let unwatched_stage = watch::Sender::new(Stage::Queued);
        let Ok(Ok(running)) = self.start(&unwatched_stage).await else {
            self.view.set_activity(previous_activity);
            return;
        };
        self.checkpointer.touch(running.browser.handle());
        self.running = Some(running);
        self.view.set_activity(Activity::Idle);
    }

    /// A person who has control makes no call that would replace a browser that has died, so this does.
    pub async fn restart_for_person(&mut self) {
        let has_died = matches!(self.restart_reason, RestartReason::Crash | RestartReason::OutOfMemory(_));
        if !has_died || self.running.is_some() || !self.view.read().control().is_with_person() {
            return;
        }
        if let Some(pause) = self.backoff.pause() {
            let has_handed_back = timeout(pause.remaining, self.view.read().wait_for_hand_back()).await.is_ok();
            if has_handed_back {
                return;
            }
        }
        self.wake().await;
        if let Some(browser) = self.handle() {
            browser.note_restart_for_person();
        }
    }

    /// Lets another node have the profile.
    pub async fn release_profile(&mut self) {
        self.park(RestartReason::HandedOver).await;
        self.checkpointer.release().await;
    }

    /// Closes the browser, and first saves its state if there is a profile to keep it.
    pub async fn end(&mut self) {
        if self.profile.is_some() {
            self.save_and_close().await;
        } else {
            self.close().await;
        }
    }

    async fn save_and_close(&mut self) {
        self.checkpointer.detach();
        let save = async {
            if let Some(browser) = self.handle() {
                browser.dismiss_dialog().await;
            }
            self.checkpointer.save(self.handle()).await
        };
        if timeout(LAST_SAVE_TIMEOUT, save).await.is_err() {
            // The browser is too slow, so what has been recorded until now is written without it.
            let _ = self.checkpointer.save(None).await;
        }
        self.close().await;
    }

    /// Closes the browser without saving, and gives its lease back.
    pub(super) async fn close(&mut self) {
        self.checkpointer.detach();
        self.view.set_browser(None);
        if let Some(running) = &self.running {
            self.unreported_notes.extend(running.browser.last_download_notes().await);
            self.unreported_notes.truncate(MAX_UNREPORTED_NOTES);
        }
        if let Some(running) = self.running.take() {
            running.browser.close().await;
            tracing::info!(sessionId = %self.id, "Browser closed");
        }
    }
}
