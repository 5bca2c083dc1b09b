//! What a session remembers from call to call, and from one browser to the next: refs, cursors and passwords.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use regex::Regex;

use crate::actions::{Content, Outcome, Picture};
use crate::view::clip;
pub use crate::view::pager::More;
use crate::view::pager::Pager;
use crate::view::passwords::Passwords;
use crate::{Element, Media, Size};

/// Kept free for the line that says how to continue.
const FOOTER: usize = 100;
const RECENT_TEXT: usize = 100_000;

#[derive(Debug)]
pub struct Memory {
    /// No number is used twice, so a stale ref can never name another element.
    pub(crate) unused_ref: Arc<AtomicU64>,
    pub(crate) pager: Pager,
    pub(crate) passwords: Passwords,
    /// The latest replies, which tell what a stale ref once named.
    recent: VecDeque<String>,
    room: usize,
    pub display: Display,
}

/// How the client has asked for pages to be shown, in every tab and in the next browser too.
#[derive(Debug, Default)]
pub struct Display {
    pub(crate) viewport: Option<Size>,
    pub(crate) media: Media,
}

impl Display {
    pub(crate) fn is_set(&self) -> bool {
        self.viewport.is_some() || self.media.is_set()
    }
}

/// One part of an outcome, in words.
#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    pub more: Option<More>,
    pub pictures: Vec<Picture>,
    pub failed: bool,
}

impl Memory {
    pub fn new(max_reply_chars: usize) -> Self {
        let unused_ref = Arc::new(AtomicU64::new(1));
        Self {
            unused_ref,
            pager: Pager::default(),
            passwords: Passwords::default(),
            recent: VecDeque::new(),
            room: max_reply_chars - FOOTER,
            display: Display::default(),
        }
    }

    /// Joins `head`, a vocabulary's words for the outcome, to its content, and cuts the whole to the budget.
    pub fn reply(&mut self, head: String, outcome: Outcome) -> Reply {
        let (failed, pictures) = (outcome.failed(), outcome.pictures());
        let mut head = self.passwords.mask_prose(head);
        if !head.is_empty() {
            head.push('\n');
        }
        let (mut text, more) = match outcome.content {
            Content::Text { text, rest } => {
                self.pager.begin(head + &self.passwords.mask_prose(text), rest.map(|rest| *rest), self.room)
            }
            Content::Part(place) => {
                let head = clip(&head, self.room / 2);
                let (part, more) = self.pager.part(place, self.room - head.len());
                (head.into_owned() + &part, more)
            }
        };
        if more.is_none() {
            text.truncate(text.trim_end_matches('\n').len());
        }
        self.remember(&text);
        Reply { text, more, pictures, failed }
    }

    fn remember(&mut self, text: &str) {
        if text.contains("[ref=") {
            self.recent.push_front(text.to_owned());
        }
        while self.recent.len() > 1 && self.recent.iter().map(String::len).sum::<usize>() > RECENT_TEXT {
            self.recent.pop_back();
        }
    }

    /// The element that a recent reply gave this ref.
    pub(crate) fn recall(&self, number: u64) -> Option<Element> {
        let pattern =
            Regex::new(&format!(r#"(\w+)(?: "((?:[^"\\\n]|\\.)*)")?(?: \[[^\]\n]*\])* \[ref=e{number}\]"#)).ok()?;
        let found = self.recent.iter().find_map(|text| pattern.captures(text))?;
        let name = found.get(2).map_or("", |name| name.as_str()).replace("\\\"", "\"");
        Some(Element { role: found[1].to_owned(), name: clip(&name, 60).into(), number, within: None })
    }
}
