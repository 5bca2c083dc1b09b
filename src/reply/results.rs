//! Words each action's result: the sentence that says what it did, and the content that it brought back.

use std::fmt::Write;

use serde_json::json;
use troupe_browser::actions::*;
use troupe_browser::{Button, Point, Route, Slice, TabSummary, inert};

use super::Renderer;
use super::debugging::{clock, saved_har, saved_video};
use super::renderer::{counted, file, quoted, saved_state, verbatim};

/// How a result reads. Most have only one of the two parts.
#[derive(Default)]
pub(super) struct Worded {
    /// This opens the reply, before the notes.
    pub sentence: String,
    /// This follows the notes. It can be long, and is what a `filename` saves.
    pub content: String,
}

fn sentence(text: impl Into<String>) -> Worded {
    Worded { sentence: text.into(), content: String::new() }
}

fn content(text: impl Into<String>) -> Worded {
    Worded { sentence: String::new(), content: text.into() }
}

impl Renderer {
    pub(super) fn result(&self, result: &ActionResult) -> Worded {
        use ActionResult as Result;
        match result {
            Result::Click(clicked) => sentence(self.clicked(clicked)),
            Result::Hover(element) => sentence(format!("Hovered over {}.", self.element(element))),
            Result::Drag(Dragged { from, to }) => {
                sentence(format!("Dragged {} to {}.", self.element(from), self.element(to)))
            }
            Result::Mouse(moused) => sentence(self.moused(moused)),
            Result::Type(Typed { element, submitted }) => {
                let and_enter = if *submitted { " and pressed Enter" } else { "" };
                sentence(format!("Typed into {}{and_enter}.", self.element(element)))
            }
            Result::SelectText(SelectedText { element, count }) => {
                let which = if *count > 1 { format!("first of {count} matches") } else { "text".into() };
                sentence(format!("Selected the {which} in {}.", self.element_with_ref(element)))
            }
            Result::Press(pressed) => sentence(self.pressed(pressed)),
            Result::Fill(Filled { done, total }) if done == total => {
                sentence(format!("Filled {}.", counted(*total, "field")))
            }
            Result::Fill(Filled { done, total }) => sentence(format!("Filled in up to field {} of {total}.", done + 1)),
            Result::Select(Selected { element, options }) if options.is_empty() => {
                sentence(format!("Cleared {}.", self.element(element)))
            }
            Result::Select(Selected { element, options }) => {
                sentence(format!("Selected {} in {}.", self.quoted(options), self.element(element)))
            }
            Result::Upload(Uploaded { names, .. }) if names.is_empty() => sentence("Chose no files."),
            Result::Upload(Uploaded { names, folder: Some(folder) }) => {
                sentence(format!("Attached the folder {:?}, with {}.", inert(folder), counted(names.len(), "file")))
            }
            Result::Upload(Uploaded { names, folder: None }) => {
                sentence(format!("Attached {}.", quoted(names.iter().map(|name| inert(name)))))
            }
            Result::Drop(element) => sentence(format!("Dropped on {}.", self.element(element))),
            Result::AnswerDialog(Answered::Accepted) => sentence("Accepted the dialog."),
            Result::AnswerDialog(Answered::Dismissed) => sentence("Dismissed the dialog."),
            Result::Wait(time) if time.is_zero() => sentence("Stopped waiting."),
            Result::Wait(time) | Result::WaitForElement(time) => {
                sentence(format!("Waited {:.1} s.", time.as_secs_f32()))
            }

            Result::Snapshot(snapshot) => content(self.snapshot(snapshot)),
            Result::Scroll(Scrolled { motion, in_view }) => {
                Worded { sentence: self.motion(motion), content: self.in_view(in_view) }
            }
            Result::ExtractRows(records) => content(self.records(records)),
            Result::Find(found) => content(self.found(found)),
            Result::Read(reading) => content(self.reading(reading)),
            Result::Extract(Extracted { text, is_data: true }) | Result::ClickThrough(text) => content(self.data(text)),
            Result::Extract(Extracted { text, is_data: false }) => content(self.prose(text)),
            Result::Evaluate(ScriptValue::Json(json)) => content(self.data(json)),
            Result::Evaluate(ScriptValue::Navigated) => content("The page navigated before the script returned."),
            Result::Query(Some(Slice { key, total, items, .. })) => sentence(format!(
                "{} of {}, with cache_key {key}: {}",
                items.len(),
                counted(*total, "item"),
                json!(items)
            )),
            Result::Screenshot(picture) => Worded { sentence: captured(picture), content: self.legend(picture) },
            Result::Console(log) => content(self.console_log(log)),
            Result::Requests(log) => content(self.request_log(log)),
            Result::Request(details) => content(self.request_details(details)),
            Result::Expected(response) => sentence(format!("HTTP {}.", response.status)),

            Result::Tabs(tabs) => sentence(self.tabs(tabs)),
            Result::EmulateDevice(EmulateDevice { device: Some(device), viewport }) => {
                let touch = if device.is_mobile() { ", with a touch screen" } else { "" };
                sentence(format!("Resized to {viewport}, as {} at scale {}{touch}.", device.name, device.scale))
            }
            Result::Resize(size) | Result::EmulateDevice(EmulateDevice { viewport: size, .. }) => {
                sentence(format!("Resized to {size}."))
            }
            Result::EmulateMedia(()) => sentence("Set the media features."),
            Result::Routing(routed) => sentence(routing(routed)),
            Result::Cookies(CookiesResult::Listed(cookies)) => content(self.cookies(cookies)),
            Result::Cookies(CookiesResult::Set) => sentence("Set the cookie."),
            Result::Cookies(CookiesResult::Deleted(count)) => sentence(removed(*count, "cookie")),
            Result::Storage(StorageResult::Listed(items)) => content(self.storage_items(items)),
            Result::Storage(StorageResult::Set) => sentence("Set the item."),
            Result::Storage(StorageResult::Deleted(count)) => sentence(removed(*count, "item")),

            Result::Verify(()) => sentence("Verified."),
            Result::Locator(locator) => content(verbatim(&self.prose(locator))),
            Result::Highlight(element) => sentence(format!("Highlighted {}.", self.element(element))),
            Result::Unhighlight(count) => sentence(removed(*count, "highlight")),
            Result::StartTrace(()) => sentence("Tracing, until browser_stop_tracing."),
            Result::Print(stored) | Result::StopTrace(stored) => sentence(format!("Saved {}", file(stored))),
            Result::Inspect(inspection) => content(self.inspection(inspection)),
            Result::Performance(performance) => content(self.performance(performance)),
            Result::SaveHar(saved) => sentence(saved_har(saved)),
            Result::StartVideo(size) => sentence(format!("Recording at {size}, until browser_stop_video.")),
            Result::AddChapter(begins) => sentence(format!("Added the chapter, at {}.", clock(*begins))),
            Result::StopVideo(saved) => sentence(saved_video(saved)),
            Result::PageTool(PageToolOutput::Json(json)) => {
                content(format!("The page's tool answered: {}", self.data(json)))
            }
            Result::PageTool(PageToolOutput::FormFilled) => {
                sentence("The tool is a form. It is filled in, and the page leaves it to be submitted.")
            }
            Result::PageTool(PageToolOutput::Unfinished) => sentence("Called the tool, which has not answered yet."),
            Result::RunCode(ran) => self.ran(ran),
            Result::Bulk(steps) => self.steps(steps),
            Result::Session(result) => sentence(session_result(result)),

            // The view of the page, a note or the pager says all that there is to say of these.
            Result::Navigate(())
            | Result::Continue(_)
            | Result::Evaluate(ScriptValue::Unfinished)
            | Result::Query(None)
            | Result::Expect(())
            | Result::UserAgent(())
            | Result::Nothing => Worded::default(),
            // Only a script asks for these, and gets them itself.
            Result::Survey(_) | Result::EvaluateOn(_) | Result::Key(()) => Worded::default(),
            // A flow's reply tells of these.
            Result::Recognize(_) | Result::StopWatchingPerson(_) => Worded::default(),
            Result::WatchPerson(()) => sentence("Recording. Let the person act, and then call browser_stop_recording."),
        }
    }

    fn clicked(&self, Clicked { element, button, count }: &Clicked) -> String {
        let verb = match (button, count) {
            (Button::Right, _) => "Right-clicked",
            (Button::Middle, _) => "Middle-clicked",
            (Button::Left, 2) => "Double-clicked",
            (Button::Left, _) => "Clicked",
        };
        format!("{verb} {}.", self.element(element))
    }

    fn pressed(&self, Pressed { chord, times, focus, is_secret }: &Pressed) -> String {
        let chord = if *is_secret { "a key of the password".into() } else { chord.to_string() };
        let mut text =
            if *times == 1 { format!("Pressed {chord}.") } else { format!("Pressed {chord} {times} times.") };
        if let Some(focus) = focus {
            let _ = write!(text, " The focus is on {}.", self.element_with_ref(focus));
        }
        text
    }

    fn moused(&self, Moused { gesture, on }: &Moused) -> String {
        let point = |Point { x, y }| format!("{x}, {y}");
        let done = match *gesture {
            Mouse::Move(at) => format!("Moved the mouse to {}", point(at)),
            Mouse::Click { at, .. } => format!("Clicked at {}", point(at)),
            Mouse::Drag { from, to } => format!("Dragged to {} from {}", point(to), point(from)),
            Mouse::Down(_) => "Pressed the button".into(),
            Mouse::Up(_) => "Released the button".into(),
            Mouse::Wheel(by) => format!("Turned the wheel by {}", point(by)),
        };
        match on {
            Some(element) => format!("{done}, on {}.", self.element_with_ref(element)),
            None => format!("{done}."),
        }
    }

    fn tabs(&self, tabs: &[TabSummary]) -> String {
        let mut text = String::from("Tabs:");
        for tab in tabs {
            let _ = write!(text, "\n- {}{}", self.tab(tab), if tab.current { " [current]" } else { "" });
        }
        text
    }

    /// A numbered entry for each step. A snapshot that is the last step becomes the content, so it can have a cursor.
    fn steps(&self, Steps { done, total }: &Steps) -> Worded {
        let mut worded = Worded::default();
        for (number, step) in (1..).zip(done) {
            let outcome = &step.outcome;
            let lead = match (step.times, &outcome.result) {
                (Some(0), Ok(_)) => vec!["Not needed: the page shows the text already.".to_owned()],
                (_, Ok(ActionResult::Navigate(()))) => vec!["Navigated.".to_owned()],
                _ => Vec::new(),
            };
            let (head, mut body) = self.head_and_body(lead, outcome);
            if number == done.len() && matches!(outcome.result, Ok(ActionResult::Snapshot(_))) {
                worded.content = std::mem::take(&mut body);
            } else if super::rest_of(outcome).is_some() {
                body += "(The page goes on. A snapshot of its own has a cursor.)";
            } else if step.is_left_out {
                body += "(This result is left out, since those before it filled the reply.)";
            }

            let repeats =
                step.times.filter(|&times| times > 1).map_or(String::new(), |times| format!("{times} times: "));
            let failed = if outcome.failed() { "Failed: " } else { "" };
            let parts: Vec<_> = [head.as_str(), body.trim_end()].into_iter().filter(|part| !part.is_empty()).collect();
            let _ = writeln!(worded.sentence, "{number}. {repeats}{failed}{}", parts.join("\n"));
        }
        if done.len() < *total {
            let _ = write!(worded.sentence, "Stopped there, with {} not run.", counted(total - done.len(), "step"));
        }
        worded.sentence.truncate(worded.sentence.trim_end().len());
        worded
    }
}

fn removed(count: usize, noun: &str) -> String {
    format!("Removed {}.", counted(count, noun))
}

fn session_result(result: &SessionResult) -> String {
    match result {
        SessionResult::FileSaved(stored) => format!("Saved {}", file(stored)),
        SessionResult::StateSaved { cookies, origins, tabs, partial } => {
            let mut text = format!("Saved {}.", saved_state(*cookies, *origins, *tabs));
            if !partial.is_empty() {
                let _ = write!(text, " Not all storage could be read of {}.", partial.join(", "));
            }
            text
        }
        SessionResult::Closed { .. } => "Closed the browser.".into(),
        SessionResult::Fetched(response) => format!("HTTP {}.", response.status),
    }
}

fn routing(routed: &Routed) -> String {
    match routed {
        Routed::Added => "Set the route.".into(),
        Routed::Listed(routes) if routes.is_empty() => "No routes.".into(),
        Routed::Listed(routes) => {
            let lines: String = routes.iter().map(|each| format!("\n- {}", route(each))).collect();
            format!("Routes:{lines}")
        }
        Routed::Removed(count) => removed(*count, "route"),
        Routed::Offline(true) => "The browser is offline.".into(),
        Routed::Offline(false) => "The browser is online.".into(),
    }
}

fn route(Route { pattern, answer, headers, remove_headers }: &Route) -> String {
    let mut effects = Vec::new();
    if let Some((status, body)) = answer {
        effects.push(format!("answers {status} with {}", counted(body.len(), "byte")));
    }
    effects.extend(headers.iter().map(|(name, _)| format!("sets {name}")));
    effects.extend(remove_headers.iter().map(|name| format!("removes {name:?}")));
    format!("{:?} {}", pattern.source, effects.join(", "))
}

fn captured(Picture { size, covers, cut_from, file: stored, .. }: &Picture) -> String {
    let mut text = format!("Screenshot, {size}");
    if size.width.abs_diff(covers.width) > 1 {
        let _ = write!(text, ": {covers} CSS pixels at scale {:.3}", f64::from(size.height) / f64::from(covers.height));
    }
    if let Some(height) = cut_from {
        let _ = write!(text, ", the top of a page {height} pixels tall");
    }
    match stored {
        Some(stored) => format!("{text}. At full size it is {}", file(stored)),
        None => format!("{text}."),
    }
}
