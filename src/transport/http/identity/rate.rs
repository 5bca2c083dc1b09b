//! Each owner's allowance of requests, which refills evenly and holds a minute's worth.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use troupe_actors::Owner;

const MINUTE: f64 = 60.0;

pub struct Rates {
    per_minute: f64,
    /// How much of the allowance was used up, and when.
    used: Mutex<HashMap<Owner, (f64, Instant)>>,
}

impl Rates {
    pub fn new(per_minute: NonZeroUsize) -> Self {
        Self { per_minute: per_minute.get() as f64, used: Mutex::default() }
    }

    /// The seconds to wait, if the requests are refused.
    pub fn charge(&self, owner: &Owner, requests: usize) -> Option<u64> {
        let mut owners = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        if !owners.contains_key(owner) {
            owners.retain(|_, (_, at)| at.elapsed().as_secs_f64() < MINUTE);
        }
        let (per_second, (used, at)) =
            (self.per_minute / MINUTE, owners.entry(owner.clone()).or_insert((0.0, Instant::now())));
        let wanted = (*used - at.elapsed().as_secs_f64() * per_second).max(0.0) + requests as f64;
        if wanted > self.per_minute {
            return Some(((wanted - self.per_minute) / per_second).ceil() as u64);
        }
        (*used, *at) = (wanted, Instant::now());
        None
    }
}
