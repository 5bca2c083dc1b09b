//! A session's latest calls and downloads, for the console.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use troupe_browser::{StoredFile, clip};

use super::{CallOutcome, CallRecord, Subscriber, arguments};
use crate::reply::Renderer;

const MOST_CALLS: usize = 200;
/// Once the calls' arguments and replies together take more than this, the oldest are shortened. The newest never is.
const MOST_BYTES: usize = 1 << 20;
const SHORTENED_BYTES: usize = 200;
const LONGEST_NAME: usize = 100;
const MOST_DOWNLOADS: usize = 50;

/// The oldest entries are the first.
pub struct Timeline {
    renderer: Renderer,
    pub calls: VecDeque<TimelineEntry>,
    pub downloads: VecDeque<StoredFile>,
}

/// A call. Its texts are masked once more when they are shown, since they may hold a password that was typed later.
pub struct TimelineEntry {
    /// Calls are numbered from 1.
    pub number: u64,
    pub name: String,
    pub arguments: String,
    pub ended: Timestamp,
    pub took: Duration,
    pub failed: bool,
    pub reply: String,
    /// Only the start of its arguments and reply is kept.
    pub is_shortened: bool,
}

impl TimelineEntry {
    fn size(&self) -> usize {
        self.arguments.len() + self.reply.len()
    }

    fn shorten(&mut self) {
        for text in [&mut self.arguments, &mut self.reply] {
            if text.len() > SHORTENED_BYTES {
                *text = clip(text, SHORTENED_BYTES).into();
                self.is_shortened = true;
            }
        }
    }
}

impl Timeline {
    pub fn new(renderer: Renderer) -> Self {
        Self { renderer, calls: VecDeque::new(), downloads: VecDeque::new() }
    }

    /// Adds a call that has no record, since there is no tool of its name. `advice` is the client's reply.
    pub fn add_unknown_tool(&mut self, name: &str, given: &Value, advice: Option<&str>) {
        let name = clip(name, LONGEST_NAME).into_owned();
        self.add_call(TimelineEntry {
            number: self.next_number(),
            reply: advice.map_or_else(|| format!("Unknown tool: {name}"), String::from),
            name,
            arguments: arguments::for_timeline(given, CallOutcome::Refused, &self.renderer),
            ended: Timestamp::now(),
            took: Duration::ZERO,
            failed: true,
            is_shortened: false,
        });
    }

    /// Lists each file once. One that is downloaded again takes its own place, with its later expiry.
    pub fn add_downloads(&mut self, files: &[StoredFile]) {
        for file in &files[files.len().saturating_sub(MOST_DOWNLOADS)..] {
            match self.downloads.iter_mut().find(|known| known.uri == file.uri && known.name == file.name) {
                Some(known) => known.clone_from(file),
                None => self.downloads.push_back(file.clone()),
            }
        }
        self.downloads.drain(..self.downloads.len().saturating_sub(MOST_DOWNLOADS));
    }

    fn next_number(&self) -> u64 {
        self.calls.back().map_or(1, |last| last.number + 1)
    }

    fn add_call(&mut self, call: TimelineEntry) {
        if self.calls.len() == MOST_CALLS {
            self.calls.pop_front();
        }
        let mut size = call.size();
        for earlier in self.calls.iter_mut().rev() {
            size += earlier.size();
            if size > MOST_BYTES && !earlier.is_shortened {
                earlier.shorten();
            }
        }
        self.calls.push_back(call);
    }
}

impl Subscriber for Timeline {
    fn on_call(&mut self, record: &CallRecord) {
        let arguments = match &record.arguments {
            Some(given) => arguments::for_timeline(given, record.outcome, &self.renderer),
            None => "(too large to keep)".into(),
        };
        self.add_call(TimelineEntry {
            number: self.next_number(),
            name: record.tool.into(),
            arguments,
            ended: record.ended,
            took: record.took,
            failed: record.outcome != CallOutcome::Succeeded,
            reply: record.reply.clone(),
            is_shortened: false,
        });
        self.add_downloads(&record.downloads);
    }
}
