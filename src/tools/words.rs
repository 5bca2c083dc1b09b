//! Puts outcomes into words.

use std::fmt::Write;

use serde_json::{Value, json};
use troupe_actors::registry::SessionSummary;
use troupe_actors::session::{Circumstances, Gap, Notebook, Notice, Words};
use troupe_actors::store::profiles::Profile;
use troupe_actors::{Refusal, SessionId};
use troupe_browser::{
    Button, Did, More, Mouse, Note, Outcome, Picture, Point, Restored, Route, Said, Slice, StepOutcome, StoredFile,
    TabSummary, Thing,
};

use super::Voice;
use super::advice::failure;

/// What a reply says besides its result.
pub struct Asides<'a> {
    /// What happened to the session, and what was wrong with the call.
    pub preface: Vec<String>,
    notes: &'a [Note],
    instance: Option<usize>,
    pub notebook: &'a mut Notebook,
}

/// What a reply of data alone left for the next one to say.
#[derive(Default)]
struct Unsaid(Vec<String>);

impl Asides<'_> {
    /// The preface, and the notes that pass the test.
    pub fn lines(&self, wanted: impl Fn(&Note) -> bool) -> Vec<String> {
        self.preface.iter().cloned().chain(self.notes.iter().filter(|each| wanted(each)).map(note)).collect()
    }

    pub fn put_off(&mut self) {
        let lines = self.lines(|note| matches!(note, Note::Downloaded(_) | Note::PageRecovered));
        self.notebook.page::<Unsaid>().0 = lines.into_iter().take(10).collect();
    }

    /// A result that is wholly JSON has them as fields.
    pub fn beside(&self, mut result: Value, another: Option<&str>) -> Said {
        let notes: Vec<_> = self
            .lines(|_| true)
            .iter()
            .map(|line| format!("{line:.400}"))
            .chain(another.map(str::to_owned))
            .take(6)
            .collect();
        if !notes.is_empty() {
            result["notes"] = notes.into();
        }
        if let Some(instance) = self.instance {
            result["browser_instance"] = instance.to_string().into();
        }
        Said::Json(result)
    }

    /// A bare reference to a blob, whose fields are named for its kind.
    pub fn reference(&self, kind: &str, file: &StoredFile) -> Said {
        let mut result = json!({
            kind: file.uri, format!("{kind}_size_kb"): (file.size as f64 / 10.24).round() / 100.0,
            format!("{kind}_mime_type"): file.mime_type, format!("{kind}_expires_at"): file.expires_at, "blob_uri": file.uri,
        });
        if let Some(path) = &file.path {
            result["path"] = path.display().to_string().into();
        }
        self.beside(result, None)
    }
}

/// `preface` is what the call itself gave rise to.
pub fn of(mut preface: Vec<String>, voice: Option<Voice>) -> Words {
    Box::new(move |outcome, Circumstances { notices, instance, notebook }| {
        preface.append(&mut notebook.page::<Unsaid>().0);
        preface.extend(notices.iter().map(notice));
        let mut asides = Asides { preface, notes: &outcome.notes, instance, notebook };
        voice.and_then(|voice| voice(outcome, &mut asides)).unwrap_or_else(|| match &outcome.result {
            Ok(Did::Captured(Picture { inline: false, file: Some(file), .. })) => asides.reference("screenshot", file),
            _ => Said::Head(head(asides.preface, outcome)),
        })
    })
}

/// Everything that goes before the outcome's content.
pub(super) fn head(mut lines: Vec<String>, outcome: &Outcome) -> String {
    lines.push(match &outcome.result {
        Ok(did) => done(did),
        Err(error) => failure(error),
    });
    lines.extend(outcome.notes.iter().map(note));
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

/// The line that ends a part.
pub fn more(part: &str, More { cursor, lines, estimated }: &More) -> String {
    let (gap, about) = (if part.ends_with('\n') { "" } else { "\n" }, if *estimated { "about " } else { "" });
    format!("{gap}More: {about}{}. Continue with cursor=\"{cursor}\".", counted(*lines, "line"))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn quoted(items: &[String]) -> String {
    items.iter().map(|item| format!("{item:?}")).collect::<Vec<_>>().join(", ")
}

fn done(did: &Did) -> String {
    match did {
        Did::Looked | Did::Navigated | Did::Evaluated => String::new(),
        Did::Clicked { target, button: Button::Right, .. } => format!("Right-clicked {target}."),
        Did::Clicked { target, button: Button::Middle, .. } => format!("Middle-clicked {target}."),
        Did::Clicked { target, count: 2, .. } => format!("Double-clicked {target}."),
        Did::Clicked { target, .. } => format!("Clicked {target}."),
        Did::Hovered(target) => format!("Hovered over {target}."),
        Did::Dragged { from, to } => format!("Dragged {from} to {to}."),
        Did::Dropped(target) => format!("Dropped on {target}."),
        Did::Typed { target, submitted } => {
            format!("Typed into {target}{}.", if *submitted { " and pressed Enter" } else { "" })
        }
        Did::Filled { done, of } if done == of => format!("Filled {}.", counted(*of, "field")),
        Did::Filled { done, of } => format!("Filled in up to field {} of {of}.", done + 1),
        Did::Selected { target, options } if options.is_empty() => format!("Cleared {target}."),
        Did::Selected { target, options } => format!("Selected {} in {target}.", quoted(options)),
        Did::Pressed { chord, focus: Some(focus) } => format!("Pressed {chord}. The focus is on {focus:#}."),
        Did::Pressed { chord, focus: None } => format!("Pressed {chord}."),
        Did::Uploaded { names } if names.is_empty() => "Chose no files.".into(),
        Did::Uploaded { names } => format!("Attached {}.", quoted(names)),
        Did::Answered { accepted } => format!("{} the dialog.", if *accepted { "Accepted" } else { "Dismissed" }),
        Did::Waited(time) if time.is_zero() => "Stopped waiting.".into(),
        Did::Waited(time) => format!("Waited {:.1} s.", time.as_secs_f32()),
        Did::Resized(size) => format!("Resized to {size}."),
        Did::Emulated => "Set the media features.".into(),
        Did::Listed(tabs) => tabs.iter().fold("Tabs:".into(), |text, each| {
            format!("{text}\n- {}{}", tab(each), if each.current { " [current]" } else { "" })
        }),
        Did::Captured(picture) => captured(picture),
        Did::Saved(stored) => format!("Saved {}", file(stored)),
        Did::Steps { done, of } => steps(done, *of),
        Did::Kept { cookies, origins, tabs, partial } => {
            let caveat = if partial.is_empty() {
                String::new()
            } else {
                format!(" Not all storage could be read of {}.", partial.join(", "))
            };
            format!("Saved {}.{caveat}", state(*cookies, *origins, *tabs))
        }
        Did::Closed | Did::ClosedNothing => "Closed the browser.".into(),
        Did::Responded(response) => format!("HTTP {}.", response.status),
        Did::Logged(messages) => format!("{}.", counted(messages.len(), "console message")),
        Did::Moused { what, on } => {
            format!("{}{}.", moused(*what), on.as_ref().map_or(String::new(), |element| format!(", on {element:#}")))
        }
        Did::Set(what) => format!("Set the {}.", thing(*what)),
        Did::Removed(count, what) => format!("Removed {}.", counted(*count, thing(*what))),
        Did::Routes(routes) if routes.is_empty() => "No routes.".into(),
        Did::Routes(routes) => routes.iter().fold("Routes:".into(), |text, each| format!("{text}\n- {}", route(each))),
        Did::WentOffline(offline) => format!("The browser is {}.", if *offline { "offline" } else { "online" }),
        Did::Verified => "Verified.".into(),
        Did::Highlighted(target) => format!("Highlighted {target}."),
        Did::Tracing => "Tracing, until browser_stop_tracing.".into(),
        Did::Sliced(Slice { key, total, items, .. }) => {
            format!("{} of {}, with cache_key {key}: {}", items.len(), counted(*total, "item"), json!(items))
        }
    }
}

fn thing(thing: Thing) -> &'static str {
    match thing {
        Thing::Cookie => "cookie",
        Thing::Item => "item",
        Thing::Route => "route",
        Thing::Highlight => "highlight",
    }
}

fn moused(what: Mouse) -> String {
    let point = |Point { x, y }| format!("{x}, {y}");
    match what {
        Mouse::Move(at) => format!("Moved the mouse to {}", point(at)),
        Mouse::Click { at, .. } => format!("Clicked at {}", point(at)),
        Mouse::Drag { from, to } => format!("Dragged to {} from {}", point(to), point(from)),
        Mouse::Down(_) => "Pressed the button".into(),
        Mouse::Up(_) => "Released the button".into(),
        Mouse::Wheel(by) => format!("Turned the wheel by {}", point(by)),
    }
}

fn route(Route { pattern, answer, headers, remove_headers }: &Route) -> String {
    let answer = answer.as_ref().map(|(status, body)| format!("answers {status} with {}", counted(body.len(), "byte")));
    let changes = headers
        .iter()
        .map(|(name, _)| format!("sets {name}"))
        .chain(remove_headers.iter().map(|name| format!("removes {name:?}")));
    format!("{:?} {}", pattern.source, answer.into_iter().chain(changes).collect::<Vec<_>>().join(", "))
}

fn page(tab: &TabSummary) -> String {
    if tab.title.is_empty() { tab.url.clone() } else { format!("{} ({})", tab.title, tab.url) }
}

fn tab(tab: &TabSummary) -> String {
    format!("{}: {}", tab.index, page(tab))
}

fn file(StoredFile { name, uri, size, path, .. }: &StoredFile) -> String {
    let place = path.as_ref().map_or(String::new(), |path| format!("{} and ", path.display()));
    format!("{name:?} ({size} bytes): {place}{uri}")
}

fn captured(Picture { size, covers, cut_from, file: stored, .. }: &Picture) -> String {
    let mut text = format!("Screenshot, {size}");
    if size.width.abs_diff(covers.width) > 1 {
        let _ = write!(text, ": {covers} CSS pixels at scale {:.3}", f64::from(size.height) / f64::from(covers.height));
    }
    if let Some(height) = cut_from {
        let _ = write!(text, ", the top of a page {height} pixels tall");
    }
    stored.as_ref().map_or_else(|| format!("{text}."), |stored| format!("{text}. At full size it is {}", file(stored)))
}

fn steps(done: &[StepOutcome], of: usize) -> String {
    let mut text = String::new();
    for (number, StepOutcome { outcome, times }) in (1..).zip(done) {
        let lead = match (times, &outcome.result) {
            (Some(0), Ok(_)) => Some("Not needed: the page shows the text already.".to_owned()),
            (_, Ok(Did::Navigated)) => Some("Navigated.".into()),
            _ => None,
        };
        let repeats = times.filter(|&times| times > 1).map_or(String::new(), |times| format!("{times} times: "));
        let said = [head(lead.into_iter().collect(), outcome), outcome.text().trim_end().to_owned()];
        let said: Vec<_> = said.into_iter().filter(|part| !part.is_empty()).collect();
        let _ =
            writeln!(text, "{number}. {repeats}{}{}", if outcome.failed() { "Failed: " } else { "" }, said.join("\n"));
    }
    if done.len() < of {
        let _ = write!(text, "Stopped there, with {} not run.", counted(of - done.len(), "step"));
    }
    text.trim_end().into()
}

fn note(note: &Note) -> String {
    match note {
        Note::Dialog(dialog) => format!("The page shows {dialog}. Answer it with browser_handle_dialog."),
        Note::Interrupted => "A dialog cut this short, and the rest of it will not happen.".into(),
        Note::DialogDismissed(dialog) => format!("Dismissed {dialog}."),
        Note::TabOpened(opened) => format!("Opened tab {}. browser_tabs selects it.", tab(opened)),
        Note::TabRefused { limit } => format!("Closed a tab that the page opened, since {limit} is the limit."),
        Note::TabClosed(current) => format!("The tab closed. The current one is {}.", tab(current)),
        Note::Downloaded(stored) => format!("Downloaded {}", file(stored)),
        Note::Downloading(name) => format!("Still downloading {name:?}. A later reply will give its URI."),
        Note::DownloadFailed { name, reason } => format!(
            "The download of {name:?} failed.{}",
            reason.as_ref().map_or(String::new(), |reason| format!(" {reason}"))
        ),
        Note::RequestFailed { method, url, outcome } => format!("Request failed: {method} {url} {outcome}"),
        Note::ConsoleError(text) => format!("Console error: {text}"),
        Note::MoreIncidents(count) => {
            format!("And {count} more: see browser_console_messages and browser_network_requests.")
        }
        Note::Passing(text) => format!("Shown briefly: {text}"),
        Note::FormRefused { field, reason } => format!("The form was not submitted. {field:#}: {reason}"),
        Note::FileChooser => "The page asks for a file. Give it one with browser_file_upload.".into(),
        Note::Pending(work) => format!("Still pending: {}. browser_wait_for can wait longer.", work.join(", ")),
        Note::Reformatted { field, holds } => format!("{field} rewrote it as {holds}."),
        Note::PageRecovered => "The page had crashed, and has a new process. Cookies and storage are intact; unsent input is lost, and old refs are stale.".into(),
        Note::ScriptStopped => "The page froze, so its script was stopped.".into(),
        Note::Unseen(error) => format!("The page could not be read afterwards. {}", failure(error)),
        Note::NothingChanged => "Nothing changed on the page.".into(),
        Note::NotStored(error) => format!("The picture has no blob. {error}"),
        Note::TraceCut => "The trace grew too large, and lacks some of its pictures or events.".into(),
    }
}

fn state(cookies: usize, origins: usize, tabs: usize) -> String {
    format!(
        "{}, the storage of {} and {}",
        counted(cookies, "cookie"),
        counted(origins, "origin"),
        counted(tabs, "tab")
    )
}

fn notice(notice: &Notice) -> String {
    match notice {
        Notice::Restored(gap, Restored { cookies, origins, tabs, lost }) => {
            const IN_PAGE: &str = "unsent input, the pages' history and their refs";
            let (cause, also_lost) = match gap {
                Gap::Start | Gap::Load => (String::new(), None),
                Gap::Crash => (
                    "The browser crashed and was restarted. ".into(),
                    Some(format!("changes of its last moments, {IN_PAGE}")),
                ),
                Gap::Frozen => ("The page was frozen, so the browser was restarted. ".into(), Some(IN_PAGE.into())),
                Gap::Idle => ("The session was parked while idle. ".into(), Some(IN_PAGE.into())),
                Gap::Switched => ("The session moved to that engine. ".into(), Some(IN_PAGE.into())),
                Gap::HandedOver => ("The profile was used on another node meanwhile. ".into(), Some(IN_PAGE.into())),
                Gap::Moved => ("The session moved to that instance. ".into(), Some(IN_PAGE.into())),
                Gap::OutOfMemory(limit) => (
                    format!("The browser took over {} MB (--max-browser-memory-mb) and was restarted. ", limit >> 20),
                    Some(IN_PAGE.into()),
                ),
            };
            let more = (lost.len() > 5).then(|| format!("{} more", lost.len() - 5));
            let lost: Vec<_> = lost.iter().take(5).cloned().chain(more).chain(also_lost).collect();
            let lost = if lost.is_empty() { String::new() } else { format!(" Not restored: {}.", lost.join("; ")) };
            format!("{cause}Restored {}.{lost}", state(*cookies, *origins, *tabs))
        }
        Notice::SetAside(path) => format!(
            "The saved state was damaged, so this session starts without it. The file is kept as {}.",
            path.display()
        ),
        Notice::HandedBack => "A person used the browser, and has handed it back.".into(),
        Notice::NoDisplay => "The server has no display, so the browser is headless.".into(),
        Notice::SavedInMemory => "This session has no profile, so what is saved ends with it.".into(),
        Notice::NotSaved(error) => {
            format!("The session's state is not being saved: {error} The earlier file is intact.")
        }
    }
}

pub fn refusal(refusal: &Refusal) -> String {
    match refusal {
        Refusal::UnknownSession => format!("{refusal} browser_session with action \"new\" starts one."),
        other => other.to_string(),
    }
}

pub const NO_CONSOLE: &str = "This server has no console for a person to use.";
pub const NOT_HANDED_BACK: &str = "Nobody has handed the browser back yet. browser_handoff with wait goes on waiting.";
pub const NOBODY_ASKED: &str =
    "No request for a person is open: it has expired, or none was made. Give a reason to make one.";

pub fn invitation(link: &str, lasts: std::time::Duration) -> String {
    let minutes = counted(lasts.as_secs().div_ceil(60) as usize, "minute");
    format!(
        "Give the user this link, which opens this browser alone for {minutes}: {link}\nThen call browser_handoff with wait."
    )
}

pub fn new_session(id: SessionId) -> String {
    format!("New session: {id}. Pass it as session in later calls.")
}

pub fn closed_session(id: SessionId) -> String {
    format!("Closed session {id}.")
}

pub fn sessions(sessions: &[SessionSummary]) -> String {
    const MOST_LISTED: usize = 30;
    if sessions.is_empty() {
        return "No sessions can be listed for this caller. One that was started earlier still works by its id.".into();
    }
    let mut text = String::from("Sessions:");
    for session in sessions.iter().take(MOST_LISTED) {
        let mut state = session.tab.as_ref().map_or("no browser running".into(), page);
        if let Some(Profile::Named(name)) = &session.profile {
            state = format!("profile {name}, {state}");
        }
        let _ = write!(text, "\n- {}{}: {state}", session.id, if session.is_default { " [default]" } else { "" });
    }
    if sessions.len() > MOST_LISTED {
        let _ = write!(text, "\n- and {} newer", sessions.len() - MOST_LISTED);
    }
    text
}
