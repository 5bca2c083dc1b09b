//! Cuts long replies into parts, and keeps the rest for a cursor.

use std::collections::VecDeque;

use super::lines::Lines;
use crate::{Error, Result};

/// The most that one result may hold.
pub const LARGEST_RESULT: usize = 16 << 20;
const MOST_RESULTS: usize = 8;

/// A cursor always names the same place, so asking twice gives the same part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    result: u64,
    offset: usize,
}

#[derive(Debug)]
pub struct Kept {
    id: u64,
    pub text: String,
    /// Where more text comes from, if it is a snapshot that has not been read to its end.
    pub lines: Option<Lines>,
    cursors: Vec<(u64, usize)>,
}

/// What a part left out.
#[derive(Clone, Debug, PartialEq)]
pub struct More {
    pub cursor: String,
    pub lines: usize,
    pub estimated: bool,
}

#[derive(Debug, Default)]
pub struct Pager {
    /// The most recently used last.
    results: VecDeque<Kept>,
    issued: u64,
}

impl From<u64> for Pager {
    /// One whose cursors begin above that number.
    fn from(issued: u64) -> Self {
        Self { results: VecDeque::new(), issued }
    }
}

impl Pager {
    /// The first part of a text.
    pub fn begin(&mut self, text: String, lines: Option<Lines>, room: usize) -> (String, Option<More>) {
        let lines = lines.filter(|lines| !lines.is_done());
        if text.len() <= room && lines.is_none() {
            return (text, None);
        }
        let id = self.issued;
        let size = |results: &VecDeque<Kept>| results.iter().map(|kept| kept.text.len()).sum::<usize>();
        while self.results.len() >= MOST_RESULTS || size(&self.results) > LARGEST_RESULT {
            self.results.pop_front();
        }
        self.results.push_back(Kept { id, text, lines, cursors: Vec::new() });
        self.part(Place { result: id, offset: 0 }, room)
    }

    /// The result that a cursor points into, and how much of its text lies ahead.
    pub fn find(&mut self, cursor: &str) -> Result<(Place, &mut Kept, usize)> {
        let number = cursor.trim().trim_matches('"').strip_prefix('c').and_then(|number| number.parse().ok());
        let offset_in =
            |kept: &Kept| kept.cursors.iter().find(|(known, _)| Some(*known) == number).map(|(_, offset)| *offset);
        let found = self.results.iter().enumerate().find_map(|(index, kept)| Some((index, offset_in(kept)?)));
        let (index, offset) = found.ok_or_else(|| Error::BadCursor(super::clip(cursor, 40).into()))?;
        let last = self.results.len() - 1;
        self.results.make_contiguous()[index..].rotate_left(1);
        let kept = &mut self.results[last];
        let ahead = kept.text.len() - offset;
        Ok((Place { result: kept.id, offset }, kept, ahead))
    }

    /// The part that begins at `place`, which ends with a line where it can.
    pub fn part(&mut self, place: Place, room: usize) -> (String, Option<More>) {
        let Some(kept) = self.results.iter_mut().find(|kept| kept.id == place.result) else {
            return Default::default();
        };
        let rest = &kept.text[place.offset..];
        let mut end = rest.floor_char_boundary(room);
        if end < rest.len() {
            end = rest[..end].rfind('\n').filter(|&at| at >= room / 4).map_or(end, |at| at + 1);
        }
        let unread = kept.lines.as_ref().filter(|lines| !lines.is_done());
        if end == rest.len() && unread.is_none() {
            return (rest.to_owned(), None);
        }
        let next = place.offset + end;
        let number =
            kept.cursors.iter().find(|(_, offset)| *offset == next).map(|(number, _)| *number).unwrap_or_else(|| {
                self.issued += 1;
                kept.cursors.push((self.issued, next));
                self.issued
            });
        let lines = rest[end..].lines().count() + unread.map_or(0, Lines::remaining);
        (
            rest[..end].to_owned(),
            Some(More { cursor: format!("c{number}"), lines: lines.max(1), estimated: unread.is_some() }),
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::view::seeded(500))]

        #[test]
        fn the_parts_join_to_the_whole(text in "([a-z é🎉]{0,60}\n?){0,30}", room in 8..200_usize) {
            let mut pager = Pager::default();
            let (mut whole, mut more) = pager.begin(text.clone(), None, room);
            prop_assert!(whole.len() <= room);
            while let Some(More { cursor, .. }) = more {
                let (place, ..) = pager.find(&cursor).unwrap();
                let part = pager.part(place, room);
                prop_assert!(!part.0.is_empty() && part.0.len() <= room);
                prop_assert_eq!(&part, &pager.part(place, room), "a cursor can be used again");
                whole += &part.0;
                more = part.1;
            }
            prop_assert_eq!(whole, text);
        }
    }

    #[test]
    fn old_results_make_way_for_new_ones() {
        let mut pager = Pager::default();
        let cursors: Vec<_> =
            (0..=MOST_RESULTS).map(|_| pager.begin("x".repeat(20), None, 10).1.unwrap().cursor).collect();
        assert!(matches!(pager.find(&cursors[0]), Err(Error::BadCursor(_))));
        assert!(cursors[1..].iter().all(|cursor| pager.find(cursor).is_ok()));
    }
}
