//! What a long action knows of the call that it runs in: when that must end, and who follows its progress.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

/// An action that runs outside any call gets this long.
const USUAL_TIME: Duration = Duration::from_secs(600);
/// Concluding takes a fifth of the time that is left, or this much if that is less.
const TIME_TO_CONCLUDE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub struct Monitor {
    deadline: Option<Instant>,
    /// When the client's call reached the server.
    arrived: Option<Instant>,
    /// How long the call may pause for a person who has taken over.
    patience: Duration,
    on_rows: Option<Arc<dyn Fn(usize) + Send + Sync>>,
}

impl Monitor {
    /// `on_rows` is told how many rows the action has gone through so far.
    pub fn new(deadline: Instant, on_rows: impl Fn(usize) + Send + Sync + 'static) -> Self {
        Self { deadline: Some(deadline), on_rows: Some(Arc::new(on_rows)), ..Self::default() }
    }

    /// Has the call pause for up to `patience` if a person takes over, and notice what they do after it `arrived`.
    pub fn yielding_to_person(self, arrived: Instant, patience: Duration) -> Self {
        Self { arrived: Some(arrived), patience, ..self }
    }

    pub(crate) fn arrived(&self) -> Option<Instant> {
        self.arrived
    }

    pub(crate) fn time_to_give_up_on_person(&self) -> Instant {
        self.time_to_conclude().min(Instant::now() + self.patience)
    }

    /// When an action has to stop, if it is to return what it has before the call is cut off.
    pub(crate) fn time_to_conclude(&self) -> Instant {
        let deadline = self.deadline.unwrap_or_else(|| Instant::now() + USUAL_TIME);
        let time_left = deadline.saturating_duration_since(Instant::now());
        deadline - TIME_TO_CONCLUDE.min(time_left / 5)
    }

    pub(crate) fn report_rows(&self, rows: usize) {
        if let Some(on_rows) = &self.on_rows {
            on_rows(rows);
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Monitor").field("deadline", &self.deadline).finish_non_exhaustive()
    }
}
