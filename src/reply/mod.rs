//! Data in, text out: all wording, advice, masking and paging.
//!
//! A reply has a head and a body. The head is the preface, the result's sentence and the notes. The body is the
//! result's content and the view of the page. The whole is cut to the budget, and the rest is kept for a cursor.

mod advice;
mod code;
mod console;
mod context;
mod data;
mod debugging;
mod documents;
mod errors;
pub mod flows;
mod inspection;
mod listings;
mod lists;
mod notes;
mod page;
mod pager;
mod performance;
pub mod recordings;
mod records;
mod renderer;
mod results;
pub mod sessions;
pub mod status;

use std::sync::Mutex;

use serde_json::Value;
use troupe_actors::session::Answer;
use troupe_browser::actions::{ActionResult, Outcome, Picture, SavedHar, SavedVideo, SessionResult};
use troupe_browser::{Note, PageView, Passwords, SnapshotRest, StoredFile, clip, lock};

pub use self::code::failure_text;
pub use self::context::{RenderContext, ReplyBody, Wording};
pub use self::pager::Bookmark;
use self::pager::{Pager, Part};
pub use self::renderer::Renderer;
use self::results::Worded;

/// This much of the budget is kept free for the line that says how to continue.
const FOOTER: usize = 100;
const MOST_POSTPONED: usize = 100;
const CURSOR_EXPIRED: &str = "The cursor expired while the call was waiting. Repeat the call without it.";

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub text: String,
    /// The same as the text, if that is wholly JSON.
    pub json: Option<Value>,
    /// What the call brought back, if the caller has asked for that as JSON.
    pub data: Option<Value>,
    /// The same as the text, if that has several parts.
    pub blocks: Vec<String>,
    pub pictures: Vec<Picture>,
    /// The files that the text names by their URIs.
    pub files: Vec<StoredFile>,
    pub failed: bool,
}

impl Reply {
    pub fn success(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn failure(text: impl Into<String>) -> Self {
        Self { failed: true, ..Self::success(text) }
    }

    pub fn structured(json: Value) -> Self {
        Self { text: json.to_string(), json: Some(json), ..Self::default() }
    }
}

/// What one reply of a session leaves for later ones.
#[derive(Default)]
pub struct Leftovers {
    pager: Pager,
    postponed: Vec<String>,
}

impl Leftovers {
    /// The place in an earlier reply that a cursor points to.
    pub fn find(&mut self, cursor: &str, budget: usize) -> Option<Bookmark> {
        self.pager.find(cursor, budget)
    }
}

/// Everything that a reply is made from.
pub struct Draft {
    pub answer: Answer,
    /// Lines that the call itself gave rise to, such as one about an unknown argument.
    pub preface: Vec<String>,
    pub wording: Wording,
    /// The reply goes on from this place in an earlier one.
    pub continues: Option<Bookmark>,
}

impl Renderer {
    pub fn reply(&self, draft: Draft, leftovers: &Mutex<Leftovers>) -> Reply {
        let Draft { answer, preface, wording, continues } = draft;
        let body = self.word(&answer, preface, wording, leftovers);
        let outcome = answer.outcome;
        let mut reply = Reply { failed: outcome.failed(), ..Reply::default() };
        self.attach_files(&outcome, &mut reply);

        let room = self.budget - FOOTER;
        let first_part = |text, rest| lock(leftovers).pager.first_part(text, rest, room);
        let part = match body {
            ReplyBody::Text { head, mut body } => {
                let mut head = self.mask(head);
                if !head.is_empty() {
                    head.push('\n');
                }
                let part = if let (Some(bookmark), Ok(result)) = (continues, &outcome.result) {
                    let Some(part) = self.next_part(&head, bookmark, result, leftovers) else {
                        return Reply { text: head + CURSOR_EXPIRED, failed: true, ..reply };
                    };
                    part
                } else {
                    body.insert_str(0, &head);
                    first_part(body, rest_of(&outcome))
                };
                part.without_last_line_break()
            }
            ReplyBody::Json(mut json) => {
                self.passwords.mask_json(&mut json);
                let text = json.to_string();
                if text.len() <= self.budget {
                    return Reply { text, json: Some(json), ..reply };
                }
                first_part(text, None)
            }
            ReplyBody::Blocks(blocks) => {
                let blocks: Vec<_> = blocks.into_iter().map(|block| self.mask(block)).collect();
                let part = first_part(blocks.join("\n"), None);
                if part.is_last() {
                    reply.blocks = blocks;
                }
                part
            }
            ReplyBody::Failure(text) => {
                reply.failed = true;
                first_part(self.mask(text), None).without_last_line_break()
            }
        };
        Reply { text: part.with_footer(), ..reply }
    }

    /// Keeps what the client must not miss of an answer that gets no reply, for the next reply to say.
    pub fn postpone(&self, answer: &Answer, leftovers: &Mutex<Leftovers>) {
        let wording = Wording::custom(|_, context| {
            context.postpone_lines();
            Some(ReplyBody::Blocks(Vec::new()))
        });
        self.word(answer, Vec::new(), wording, leftovers);
    }

    /// Words an answer, in the vocabulary's own way if it has one.
    fn word(
        &self,
        answer: &Answer,
        mut preface: Vec<String>,
        wording: Wording,
        leftovers: &Mutex<Leftovers>,
    ) -> ReplyBody {
        let renderer = &Self { names_tools: !wording.lacks_browser_tools, ..self.clone() };
        preface.append(&mut lock(leftovers).postponed);
        preface.extend(answer.notices.iter().map(|notice| renderer.notice(notice)));
        let outcome = &answer.outcome;
        let mut context =
            RenderContext { renderer, preface, outcome, instance: answer.instance, postponed: Vec::new() };

        let custom = wording.custom.and_then(|custom| custom(outcome, &mut context));
        let body = custom.unwrap_or_else(|| match &outcome.result {
            Ok(ActionResult::Screenshot(Picture { inline: false, file: Some(file), legend: None, .. })) => {
                context.blob_reference("screenshot", file)
            }
            _ => {
                let (head, body) = renderer.head_and_body(std::mem::take(&mut context.preface), outcome);
                ReplyBody::Text { head, body }
            }
        });
        context.postponed.truncate(MOST_POSTPONED);
        lock(leftovers).postponed.append(&mut context.postponed);
        body
    }

    /// What the action brought back, without any view of the page.
    pub fn content(&self, outcome: &Outcome) -> String {
        outcome.result.as_ref().map(|result| self.result(result).content).unwrap_or_default()
    }

    fn head_and_body(&self, mut lines: Vec<String>, outcome: &Outcome) -> (String, String) {
        let Worded { sentence, content: mut body } = match &outcome.result {
            Ok(result) => self.result(result),
            Err(error) => Worded { sentence: self.failure(error), content: String::new() },
        };
        lines.push(sentence);
        lines.extend(outcome.notes.iter().map(|note| self.note(note)));
        lines.retain(|line| !line.is_empty());
        if let Some(view) = &outcome.view {
            if !body.is_empty() {
                body.push('\n');
            }
            body += &self.view(view);
        }
        (lines.join("\n"), body)
    }

    /// The part at the bookmark, after any nodes that the call has read on.
    fn next_part(
        &self,
        head: &str,
        bookmark: Bookmark,
        result: &ActionResult,
        leftovers: &Mutex<Leftovers>,
    ) -> Option<Part> {
        if let ActionResult::Continue(Some(more)) = result {
            let text = self.nodes(&more.nodes);
            lock(leftovers).pager.extend(bookmark, &text, more.rest);
        }
        let room = self.budget - FOOTER;
        let head = clip(head, room / 2);
        let mut part = lock(leftovers).pager.part(bookmark, room - head.len())?;
        part.text.insert_str(0, &head);
        Some(part)
    }

    /// Adds the outcome's inline pictures, and the files that it made or downloaded.
    fn attach_files(&self, outcome: &Outcome, reply: &mut Reply) {
        match &outcome.result {
            Ok(ActionResult::Screenshot(picture)) if picture.inline => reply.pictures.push(picture.clone()),
            Ok(
                ActionResult::Screenshot(Picture { file: Some(file), .. })
                | ActionResult::Print(file)
                | ActionResult::StopTrace(file)
                | ActionResult::SaveHar(SavedHar { file, .. })
                | ActionResult::StopVideo(SavedVideo { file, .. })
                | ActionResult::Session(SessionResult::FileSaved(file)),
            ) => reply.files.push(self.masked_file(file)),
            Ok(ActionResult::Performance(performance)) => {
                reply.files.extend(performance.trace.iter().map(|file| self.masked_file(file)));
            }
            Ok(ActionResult::RunCode(ran)) => {
                reply
                    .pictures
                    .extend(ran.pictures.iter().map(|picture| Picture { stands_alone: false, ..picture.clone() }));
                reply.files.extend(ran.files.iter().map(|file| self.masked_file(file)));
            }
            Ok(ActionResult::Bulk(steps)) => steps.done.iter().for_each(|step| self.attach_files(&step.outcome, reply)),
            _ => {}
        }
        for note in &outcome.notes {
            if let Note::Downloaded(file) = note {
                reply.files.push(self.masked_file(file));
            }
        }
    }
}

/// The text that a `filename` saves in place of a result.
pub fn file_text(result: &ActionResult, passwords: Passwords, budget: usize) -> String {
    let renderer = Renderer::for_replies(passwords, budget);
    match result {
        ActionResult::Console(log) => renderer.whole_console_log(log),
        _ => renderer.result(result).content,
    }
}

/// The unread rest of the snapshot that the outcome's text ends in, if it does.
fn rest_of(outcome: &Outcome) -> Option<SnapshotRest> {
    match (&outcome.view, &outcome.result) {
        (Some(PageView::Snapshot(snapshot)), _) | (None, Ok(ActionResult::Snapshot(snapshot))) => snapshot.rest,
        (None, Ok(ActionResult::Bulk(steps))) => match &steps.done.last()?.outcome.result {
            Ok(ActionResult::Snapshot(snapshot)) => snapshot.rest,
            _ => None,
        },
        _ => None,
    }
}
