//! The threads that sessions and their browsers are spread over.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use actix::{Arbiter, ArbiterHandle};

#[derive(Clone)]
pub struct Threads {
    arbiters: Arc<[ArbiterHandle]>,
    turn: Arc<AtomicUsize>,
}

impl Threads {
    /// That many new threads or, for none, the current one.
    pub fn start(count: usize) -> Self {
        let arbiters = if count == 0 {
            [Arbiter::current()].into()
        } else {
            (0..count).map(|_| Arbiter::new().handle()).collect()
        };
        Self { arbiters, turn: Arc::default() }
    }

    pub(crate) fn next(&self) -> &ArbiterHandle {
        &self.arbiters[self.turn.fetch_add(1, Ordering::Relaxed) % self.arbiters.len()]
    }
}
