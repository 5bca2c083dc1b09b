//! A bounded list whose entries keep their numbers.

use std::collections::VecDeque;

/// The latest entries, each with a number that stays its own.
#[derive(Debug)]
pub struct History<T> {
    pub(super) entries: VecDeque<T>,
    /// How many fell out at the front.
    pub dropped: usize,
    /// How many came before the current document.
    pub(super) earlier: usize,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), dropped: 0, earlier: 0 }
    }
}

impl<T> History<T> {
    /// Adds an entry, and drops the oldest if there are then more than `limit`. Returns how many it dropped.
    pub(super) fn push(&mut self, entry: T, limit: usize) -> u64 {
        self.entries.push_back(entry);
        if self.entries.len() <= limit {
            return 0;
        }
        self.entries.pop_front();
        self.dropped += 1;
        1
    }

    /// Counts the entries, including those that were dropped.
    pub fn total(&self) -> usize {
        self.dropped + self.entries.len()
    }

    pub(super) fn drop_newest(&mut self, unwanted: impl Fn(&T) -> bool) {
        while self.entries.pop_back_if(|entry| unwanted(entry)).is_some() {}
        self.earlier = self.earlier.min(self.total());
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Entries with their numbers, from 1: all of them, or those of the current document.
    pub fn numbered(&self, all: bool) -> impl DoubleEndedIterator<Item = (usize, &T)> {
        let entries = self.entries.iter().enumerate().map(|(index, entry)| (self.dropped + index + 1, entry));
        entries.filter(move |(number, _)| all || *number > self.earlier)
    }

    /// Counts the entries that are no longer kept: all of them, or those of the current document.
    pub fn lost(&self, all: bool) -> usize {
        if all { self.dropped } else { self.dropped.saturating_sub(self.earlier) }
    }
}
