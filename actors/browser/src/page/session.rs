//! What a session remembers from call to call, and from one browser to the next.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use tokio::time::Instant;

use super::view::OpenSnapshots;
use crate::capture::{Trace, Video};
use crate::engine::Media;
use crate::model::{Clipping, Element, Size};
use crate::network::routes::{Glob, Overrides};
use crate::query::Cache;
use crate::snapshot::Node;
use crate::text::Passwords;

const MOST_REFS_REMEMBERED: usize = 3000;
const REFS_PER_RANK: u64 = 100_000_000;

pub struct SessionState {
    pub emulation: Emulation,
    /// No number is used twice, so a stale ref can never name another element.
    pub(crate) unused_ref: Arc<AtomicU64>,
    pub(crate) passwords: Passwords,
    /// What was last copied.
    pub(crate) clipboard: Option<Clipping>,
    pub(crate) open_snapshots: OpenSnapshots,
    pub(crate) query_cache: Cache,
    pub(crate) trace: Option<Trace>,
    pub(crate) video: Option<Video>,
    /// The newest first.
    pub(crate) expectations: VecDeque<Expectation>,
    /// The elements that the client was last shown, the newest last. They tell what a stale ref once named.
    shown: VecDeque<Element>,
}

/// How the client has asked for pages to be shown. It holds in every tab, and in the next browser too.
#[derive(Debug, Default)]
pub struct Emulation {
    pub viewport: Option<Size>,
    pub(crate) media: Media,
    pub(crate) overrides: Overrides,
}

/// A response that the client has said it will ask about.
pub(crate) struct Expectation {
    pub name: String,
    pub pattern: Glob,
    pub since: Instant,
}

impl SessionState {
    /// A session's further browsers have a `rank` above 0, which keeps their refs apart.
    pub fn new(rank: u64, passwords: Passwords) -> Self {
        Self {
            emulation: Emulation::default(),
            unused_ref: Arc::new(AtomicU64::new(1 + rank * REFS_PER_RANK)),
            passwords,
            clipboard: None,
            open_snapshots: OpenSnapshots::numbered_from(rank * REFS_PER_RANK),
            query_cache: Cache::default(),
            trace: None,
            video: None,
            expectations: VecDeque::new(),
            shown: VecDeque::new(),
        }
    }

    pub fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    pub(crate) fn remember_refs<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) {
        self.shown.extend(nodes.into_iter().flat_map(Node::elements).take(MOST_REFS_REMEMBERED));
        let surplus = self.shown.len().saturating_sub(MOST_REFS_REMEMBERED);
        self.shown.drain(..surplus);
    }

    /// The element that a recent reply gave this ref.
    pub(crate) fn recall_ref(&self, number: u64) -> Option<Element> {
        self.shown.iter().rfind(|element| element.number == number).cloned()
    }
}
