//! The right to run one instance's browser.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use actix::Addr;
use tokio::sync::oneshot;
use troupe_browser::{Browser, Settings};

use super::{Instance, Launched, Pools, Release};

pub(super) type Spare = oneshot::Receiver<troupe_browser::Result<Browser>>;

/// One use of a slot, from its spare's start to its lease's end. Reports of earlier uses are ignored.
#[derive(Clone)]
pub(super) struct Tenure {
    pub pools: Addr<Pools>,
    pub slot: usize,
    pub number: u64,
}

impl Tenure {
    pub async fn launch(&self, settings: Arc<Settings>) -> troupe_browser::Result<Browser> {
        let launched = Browser::launch(settings).await;
        self.pools
            .do_send(Launched(self.clone(), launched.as_ref().map(Browser::observer).map_err(ToString::to_string)));
        launched.inspect_err(|error| tracing::error!(errorMessage = %error, "Browser launch failed"))
    }
}

/// Given back when it is dropped.
pub struct Lease {
    /// The instance's number in its pool.
    pub(crate) id: usize,
    pub(crate) instance: Instance,
    pub(super) tenure: Tenure,
    pub(super) spare: Option<Spare>,
    pub(super) wanted: Arc<AtomicBool>,
}

impl Lease {
    pub(crate) async fn launch(&mut self) -> troupe_browser::Result<Browser> {
        if let Some(spare) = &mut self.spare {
            let started = spare.await;
            self.spare = None;
            match started {
                Ok(Ok(browser)) if !browser.observer().is_gone() => return Ok(browser),
                Ok(Ok(dead)) => dead.close().await,
                _ => {}
            }
        }
        self.tenure.launch(self.instance.settings.clone()).await
    }

    /// Whether someone is waiting who could use it.
    pub(crate) fn is_wanted(&self) -> bool {
        self.wanted.load(Ordering::Relaxed)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.tenure.pools.do_send(Release(self.tenure.slot));
    }
}
