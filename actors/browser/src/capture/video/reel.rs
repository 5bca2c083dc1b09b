//! What a video holds so far: its encoded frames, and the pictures that wait to be encoded.

use std::collections::VecDeque;
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use super::webm::{Chapter, EncodedFrame};
use crate::model::{Point, ScreencastFrame};

/// This allows for what the file holds about each frame, besides its bytes.
const BYTES_AROUND_FRAME: usize = 160;
const BYTES_AROUND_CHAPTER: usize = 80;

/// One frame to draw. `video.js` has the same type.
#[derive(Clone, Serialize)]
pub(super) struct Shot {
    pub ms: u64,
    image: ScreencastFrame,
    /// The pointer's place, as fractions of the viewport.
    pointer: Option<Point>,
    card: Option<Card>,
}

/// The words that open a chapter.
#[derive(Clone, Debug, Serialize)]
pub struct Card {
    pub title: String,
    pub description: String,
}

pub(super) struct Reel {
    began: Instant,
    /// The time of the cards so far. The video's own clock is ahead by this much.
    inserted: Duration,
    latest: Option<Shot>,
    pub waiting: VecDeque<Shot>,
    pub frames: Vec<EncodedFrame>,
    pub chapters: Vec<Chapter>,
    /// How many more bytes the video may have.
    room: usize,
    /// A frame did not fit, so the video ends before it.
    pub is_full: bool,
}

impl Reel {
    pub fn new(largest: usize) -> Self {
        Self {
            began: Instant::now(),
            inserted: Duration::ZERO,
            latest: None,
            waiting: VecDeque::new(),
            frames: Vec::new(),
            chapters: Vec::new(),
            room: largest,
            is_full: false,
        }
    }

    /// The time of the next frame. The first is at zero, and no two have the same.
    fn next_ms(&mut self) -> u64 {
        let Some(latest) = &self.latest else {
            self.began = Instant::now();
            return 0;
        };
        let now = (self.began.elapsed() + self.inserted).as_millis() as u64;
        now.max(latest.ms + 1)
    }

    pub fn add_picture(&mut self, image: ScreencastFrame, pointer: Option<Point>) {
        let ms = self.next_ms();
        self.add(Shot { ms, image, pointer, card: None });
    }

    /// Shows the latest picture once more, so that it lasts until now.
    pub fn repeat_picture(&mut self) {
        if let Some(latest) = self.latest.clone() {
            self.add_picture(latest.image, latest.pointer);
        }
    }

    /// The card takes time of its own in the video, and so hides nothing that happens. Returns when it begins.
    pub fn add_card(&mut self, card: Card, duration: Duration) -> Option<Duration> {
        let behind = self.latest.clone().filter(|_| !self.is_full)?;
        let ms = self.next_ms();
        self.room = self.room.saturating_sub(card.title.len() + BYTES_AROUND_CHAPTER);
        self.chapters.push(Chapter { ms, title: card.title.clone() });
        self.add(Shot { ms, card: Some(card), ..behind });
        self.inserted += duration;
        self.repeat_picture();
        Some(Duration::from_millis(ms))
    }

    fn add(&mut self, shot: Shot) {
        if !self.is_full {
            self.latest = Some(shot.clone());
            self.waiting.push_back(shot);
        }
    }

    /// Takes the frames that the first `count` waiting pictures have become.
    pub fn add_encoded(&mut self, count: usize, frames: Vec<EncodedFrame>) {
        self.waiting.drain(..count);
        for frame in frames {
            let Some(room) = self.room.checked_sub(frame.bytes.len() + BYTES_AROUND_FRAME) else {
                self.is_full = true;
                self.waiting.clear();
                self.chapters.retain(|chapter| chapter.ms < frame.ms);
                return;
            };
            self.room = room;
            self.frames.push(frame);
        }
    }
}
