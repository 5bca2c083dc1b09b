//! What else happened, in the page or to the session.

use troupe_actors::session::{Gap, Notice};
use troupe_browser::{Note, Restored};

use super::deeds::{file, tab};
use super::state;
use crate::tools::advice::failure;

pub(super) fn note(note: &Note) -> String {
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
        Note::CutShort => "The page is incomplete: its loading was stopped along with a navigation. Navigate to it again.".into(),
        Note::ScriptStopped => "The page froze, so its script was stopped.".into(),
        Note::Unseen(error) => format!("The page could not be read afterwards. {}", failure(error)),
        Note::NothingChanged => "Nothing changed on the page.".into(),
        Note::NotStored(error) => format!("The picture has no blob. {error}"),
        Note::TraceCut => "The trace grew too large, and lacks some of its pictures or events.".into(),
    }
}

pub(super) fn notice(notice: &Notice) -> String {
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
