//! Why a call got no outcome from a browser.

use std::time::Duration;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("There is no such session: it has ended, or never was.")]
    UnknownSession,
    #[error("A person at the console closed this session.")]
    ClosedFromConsole,
    #[error("The server has {0} sessions, which is its limit (--max-sessions). Try again later.")]
    TooManySessions(usize),
    #[error("This session has {0} calls waiting, which is the limit (--max-queued-calls).")]
    QueueFull(usize),
    #[error("The server is busy: all {browsers} browsers stayed in use for {} s (--max-browsers). Try again later.", waited.as_secs_f32())]
    Busy { browsers: usize, waited: Duration },
    #[error("Pool '{pool}' is busy: no instance for this call came free in {} s (--timeout-queue). Try again later.", waited.as_secs_f32())]
    PoolBusy { pool: String, waited: Duration },
    #[error("Your sessions have {0} browsers, which is the limit (--max-browsers-per-owner). Close one first.")]
    OverQuota(usize),
    #[error(
        "A person has control of this browser, so nothing was done. Look at the page when they have handed it back."
    )]
    PersonInControl,
    #[error("The call was stopped after {} s (--timeout-call).", .0.as_secs_f32())]
    Overdue(Duration),
    #[error("The call waited {} s behind others (--timeout-call), so nothing was done.", .0.as_secs_f32())]
    NeverStarted(Duration),
    #[error("The browser crashed {crashes} times in a row. Try again in {} s.", pause.as_secs() + 1)]
    CrashLoop { crashes: u32, pause: Duration },
    #[error("All sessions use the one folder of --user-data-dir, so a fork would not be apart from this one.")]
    SharedFolder,
    #[error(transparent)]
    Profile(#[from] crate::store::profiles::ProfileError),
    #[error(transparent)]
    File(#[from] Box<troupe_browser::Error>),
    #[error("The call was cancelled.")]
    Cancelled,
    #[error("The browser was closed before this call finished.")]
    Closed,
    #[error("The server is shutting down.")]
    ShuttingDown,
    #[error("Troupe failed in this call. That is a bug, and the server's log has the details.")]
    Panicked,
}

impl From<actix::MailboxError> for Refusal {
    fn from(_: actix::MailboxError) -> Self {
        Self::ShuttingDown
    }
}

impl From<troupe_browser::Error> for Refusal {
    fn from(error: troupe_browser::Error) -> Self {
        Box::new(error).into()
    }
}
