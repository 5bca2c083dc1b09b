//! The entries of an actor's queue. Each needs the worker to itself.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use troupe_browser::TracedCall;

use super::call::{QueuedCall, Request, RestartReason};
use super::worker::Worker;
use crate::metrics::Counted;

pub(super) enum Task {
    /// Answers a call. The guard counts it in the metric of queued calls until it starts.
    Call(Box<QueuedCall>, Counted),
    /// Adds an answered call to the running trace.
    Trace(TracedCall),
    /// Clears away a browser that has died, and starts another if a person was using it.
    Reap,
    /// Closes the browser and keeps its state.
    Park(RestartReason),
    /// Lets another node have the profile.
    ReleaseProfile,
    /// Starts the browser for a person who has taken over.
    Wake,
    /// Closes the browser for the last time, and then signals the sender.
    End(oneshot::Sender<()>),
}

impl Task {
    /// Returns true for any call but a close. Only these calls are refused by a close.
    pub fn is_ordinary_call(&self) -> bool {
        matches!(self, Self::Call(call, _) if !matches!(call.request, Request::Close))
    }

    /// Performs the task, and leaves the worker usable even if the task panics.
    pub async fn run(self, worker: &mut Worker, interrupt: CancellationToken) {
        let performed = AssertUnwindSafe(self.perform(worker, interrupt)).catch_unwind().await;
        if performed.is_err() {
            worker.recover_from_panic().await;
        }
    }

    async fn perform(self, worker: &mut Worker, interrupt: CancellationToken) {
        match self {
            Self::Call(call, queued) => {
                drop(queued);
                worker.serve(*call, interrupt).await;
            }
            Self::Trace(call) => {
                interrupt.run_until_cancelled(worker.trace(call)).await;
            }
            Self::Reap => {
                worker.reap().await;
                interrupt.run_until_cancelled(worker.restart_for_person()).await;
            }
            Self::Park(reason) => worker.park(reason).await,
            Self::ReleaseProfile => worker.release_profile().await,
            Self::Wake => {
                interrupt.run_until_cancelled(worker.wake()).await;
            }
            Self::End(done) => {
                worker.end().await;
                // Whoever waits for the signal may open the profile next, so its lock must be released first.
                worker.checkpointer.release().await;
                let _ = done.send(());
            }
        }
    }
}
