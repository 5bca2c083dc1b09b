//! The right to run one instance's browser.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use actix::Addr;
use tokio::sync::oneshot;
use troupe_browser::{Browser, LaunchOverrides};

use super::health::Launched;
use super::{Instance, Pools, Release};

/// A browser that was started ahead of time. Its launch may still be under way.
pub(super) type Spare = oneshot::Receiver<troupe_browser::Result<Browser>>;

/// Identifies one use of a slot, from its spare's start to its lease's end. The pools ignore reports of earlier uses.
#[derive(Clone)]
pub(super) struct SlotGeneration {
    pub pools: Addr<Pools>,
    pub slot: usize,
    pub number: u64,
}

impl SlotGeneration {
    pub fn report_launch(&self, launched: &troupe_browser::Result<Browser>) {
        let result = launched.as_ref().map(Browser::handle).map_err(ToString::to_string);
        if let Err(error) = &result {
            tracing::error!(errorMessage = error, "Browser launch failed");
        }
        self.pools.do_send(Launched { generation: self.clone(), result });
    }
}

/// Dropping a lease gives its slot back to the pools.
pub struct Lease {
    /// This is the instance's number in its pool.
    pub(crate) id: usize,
    pub(crate) instance: Instance,
    pub(super) generation: SlotGeneration,
    pub(super) spare: Option<Spare>,
    pub(super) is_wanted: Arc<AtomicBool>,
}

impl Lease {
    /// Returns the spare if it is alive and has the right settings, and otherwise launches a browser.
    pub(crate) async fn launch(&mut self, overrides: LaunchOverrides) -> troupe_browser::Result<Browser> {
        let settings = overrides.over(&self.instance.settings);
        let is_overridden = !Arc::ptr_eq(&settings, &self.instance.settings);
        if let Some(spare) = self.take_spare().await {
            if !is_overridden && !spare.handle().is_gone() {
                return Ok(spare);
            }
            spare.close().await;
        }
        let launched = Browser::launch(settings).await;
        // Neither a missing engine that a client chose, nor a person's closed browser, is a fault of the instance.
        if launched.is_ok() || !(is_overridden || self.instance.settings.is_borrowed()) {
            self.generation.report_launch(&launched);
        }
        launched
    }

    /// Waits for the spare's launch to end. Returns `None` if there is no spare, or if its launch failed.
    async fn take_spare(&mut self) -> Option<Browser> {
        let received = self.spare.as_mut()?.await;
        self.spare = None;
        let launched = received.ok()?;
        launched.ok()
    }

    /// Returns true if a waiter could use this lease's slot.
    pub(crate) fn is_wanted(&self) -> bool {
        self.is_wanted.load(Ordering::Relaxed)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.generation.pools.do_send(Release(self.generation.slot));
    }
}
