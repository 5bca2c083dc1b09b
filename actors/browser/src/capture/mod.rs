//! Records what a session's browser does, for a person to look at later.

mod har;
mod redaction;
mod trace;
mod video;

pub(crate) use self::har::{Exchange, archive};
pub(crate) use self::redaction::Redaction;
pub(crate) use self::trace::Trace;
pub use self::trace::TracedCall;
pub use self::video::{Card, Chapter};
pub(crate) use self::video::{Video, VideoOptions};
