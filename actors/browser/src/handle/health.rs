//! Whether a browser is still fit for use: that it does not hang, and that it has not lost its storage.

use std::time::Duration;

use tokio::time::timeout;
use troupe_platform as platform;

use super::BrowserHandle;
use crate::error::Error;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// A browser normally answers in a millisecond. The limits are long because a wrong verdict costs its user a page.
const MOST_IDLE_SECONDS: u32 = 5;
const MOST_SECONDS: u32 = 60;
const PROCESS_LIST_TIMEOUT: Duration = Duration::from_secs(5);

impl BrowserHandle {
    /// Whether the browser answers in time. One that does not is ended, and so counts as crashed.
    ///
    /// A browser that hangs is idle, while one on an overloaded machine is running or waiting for a processor or a
    /// disk. So the short limit counts only the seconds in which it is idle, and the long limit counts them all.
    pub async fn check_health(&self) -> bool {
        let process = self.process_id();
        let mut ping = self.engine.ping();
        let mut seconds = 0;
        let mut idle_seconds = 0;
        while timeout(CHECK_INTERVAL, &mut ping).await.is_err() {
            seconds += 1;
            if !is_busy(process).await {
                idle_seconds += 1;
            }
            if idle_seconds == MOST_IDLE_SECONDS || seconds == MOST_SECONDS {
                tracing::warn!(processId = process, "Browser does not answer");
                self.engine.abort().await;
                return false;
            }
            if seconds == MOST_IDLE_SECONDS {
                tracing::warn!(processId = process, "Browser is slow to answer");
            }
        }
        !self.is_gone()
    }

    /// Whether the processes that held cookies and storage when this was last asked are all still there.
    ///
    /// A browser that has lost one shows empty storage, which must never be recorded. It counts as crashed.
    pub(crate) async fn check_storage(&self) -> bool {
        let present = match timeout(PROCESS_LIST_TIMEOUT, self.engine.storage_processes()).await {
            Ok(Ok(present)) => present,
            // Some remote browsers do not list their processes.
            Ok(Err(Error::Protocol(_))) => return !self.is_gone(),
            _ => return false,
        };
        if self.journal.note_storage_processes(present) {
            tracing::warn!(processId = self.process_id(), "The process that held the browser's storage has died");
        }
        !self.is_gone()
    }

    /// Whether [`Self::check_storage`] is worth its message to the browser.
    ///
    /// This alone proves nothing, since the process ids of a remote or confined browser mean nothing on this machine.
    pub(crate) fn may_have_lost_storage(&self) -> bool {
        self.journal.read(|state| !state.storage_processes.iter().copied().all(platform::process_exists))
    }
}

/// A remote browser has no process here, and counts as idle.
async fn is_busy(process: Option<u32>) -> bool {
    let Some(process) = process else { return false };
    tokio::task::spawn_blocking(move || platform::is_busy(process)).await.unwrap_or_default()
}
