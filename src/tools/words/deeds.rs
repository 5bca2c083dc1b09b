//! What an action did.

use std::fmt::Write;

use serde_json::json;
use troupe_browser::{Button, Did, Mouse, Picture, Point, Route, Slice, StepOutcome, StoredFile, TabSummary, Thing};

use super::{counted, head, quoted, state};

pub(super) fn done(did: &Did) -> String {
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

pub(super) fn page(tab: &TabSummary) -> String {
    if tab.title.is_empty() { tab.url.clone() } else { format!("{} ({})", tab.title, tab.url) }
}

pub(super) fn tab(tab: &TabSummary) -> String {
    format!("{}: {}", tab.index, page(tab))
}

pub(super) fn file(StoredFile { name, uri, size, path, .. }: &StoredFile) -> String {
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
