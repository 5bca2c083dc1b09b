//! What the page script reports of a page's speed. Times are in milliseconds, from the start of its navigation.

use serde::Deserialize;

use crate::model::{Point, SourcePlace, Tagged};
use crate::text::PageText;

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Vitals {
    pub ttfb: Option<FirstByte>,
    pub fcp: Option<FirstPaint>,
    pub lcp: Option<LargestPaint>,
    pub cls: LayoutShifts,
    pub inp: Option<Interaction>,
    /// The longest first.
    pub long_tasks: Vec<LongTask>,
    /// The slowest first.
    pub slow_requests: Vec<TimedRequest>,
    /// What this browser does not measure.
    pub unmeasured: Vec<Metric>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Metric {
    Lcp,
    Cls,
    Inp,
    LongTasks,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FirstByte {
    pub ms: f64,
    pub url: PageText,
    /// The parts of that time for redirects, and for the server's answer.
    pub redirects: f64,
    pub server: f64,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FirstPaint {
    pub ms: f64,
    /// The last request to end of those that held up rendering.
    pub blocker: Option<TimedRequest>,
    /// If there is none, this is the last script or data to arrive before the paint.
    pub after: Option<TimedRequest>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LargestPaint {
    pub ms: f64,
    /// There is none if the element has left the page.
    pub element: Option<Tagged>,
    pub image: Option<TimedRequest>,
    /// For text, this is the request that ended just before it was painted.
    pub after: Option<TimedRequest>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LayoutShifts {
    pub score: f64,
    /// The shifts that count most towards the score, the largest first.
    pub largest: Vec<Shift>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shift {
    pub score: f64,
    pub at: f64,
    pub moved: Option<Tagged>,
    pub by: Point,
    /// The element that now takes up the room that the moved one left.
    pub pusher: Option<Tagged>,
    /// The request that ended just before the shift.
    pub after: Option<TimedRequest>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Interaction {
    pub ms: f64,
    /// Every interaction was too quick for the browser to keep, so `ms` is a limit and the rest says nothing.
    pub is_upper_bound: bool,
    pub event: PageText,
    pub target: Option<Tagged>,
    /// The parts of that time before its handlers ran, in them, and from their end to the next paint.
    pub delay: f64,
    pub handling: f64,
    pub painting: f64,
    /// The script that ran longest meanwhile.
    pub script: Option<ScriptRun>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LongTask {
    pub at: f64,
    pub ms: f64,
    pub script: Option<ScriptRun>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ScriptRun {
    pub ms: f64,
    /// What called it, such as `BUTTON.onclick`.
    pub invoker: PageText,
    pub(super) url: PageText,
    /// Where its function begins in the script.
    pub(super) offset: Option<usize>,
    #[serde(skip)]
    pub place: Option<SourcePlace>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TimedRequest {
    pub url: PageText,
    pub start: f64,
    pub end: f64,
}
