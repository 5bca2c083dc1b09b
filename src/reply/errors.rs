//! Says what went wrong. What to do about it is in `advice.rs`.

use std::time::Duration;

use troupe_browser::{Awaited, Error, Fault, NavigationFailure, Objection, Presence, SecretProblem, clip, inert};

use super::Renderer;
use super::documents::pdf_problem;
use super::renderer::{excerpt, one_line};

/// A duration as people write it: "5 s", "0.25 s".
pub(super) fn seconds(duration: Duration) -> String {
    format!("{} s", duration.as_millis() as f64 / 1000.0)
}

impl Renderer {
    pub fn error(&self, error: &Error) -> String {
        let named = |element| self.element_with_ref(element);
        match error {
            Error::Page(fault) => self.fault(fault),
            Error::NoMatch { selector, .. } => format!("Nothing matches {selector:?}."),
            Error::Ambiguous { selector, count, .. } => format!("{selector:?} matches {count} elements."),
            Error::StaleRef { number, was: None, .. } => format!("Ref e{number} is not on the page now."),
            Error::StaleRef { number, was: Some(was), .. } => {
                format!("Ref e{number} ({}) is not on the page now.", self.element(was))
            }
            Error::NoRows => "There is no table, grid or list of like items there.".into(),
            Error::TooDeep(most) => format!("The selector is nested more than {most} levels deep (--max-nesting)."),
            Error::TextLost { target, holds, .. } => {
                format!("{} did not keep the text: it holds {}.", named(target), self.field_value(holds))
            }
            Error::Rejected { target } => format!("{} did not take the new value.", named(target)),
            Error::ValueNotReached { target, holds } => {
                format!("{} did not reach that value: it now shows {}.", named(target), excerpt(&self.prose(holds)))
            }
            Error::ListTooLong { target, wanted, seen } => {
                format!("{} has no {} in its first {seen} options, and goes on.", named(target), excerpt(wanted))
            }
            Error::NoCellEditor(cell) => format!("{} opened no editor, so it may be read-only.", named(cell)),
            Error::InField { number, of, cause } => format!("Field {number} of {of}: {}", self.error(cause)),
            Error::Secret(problem) => secret_problem(problem),
            Error::NoFocus => "No field has the focus, so nothing was typed.".into(),
            Error::NoSuchText => "The page does not show that text, so nothing was selected.".into(),
            Error::NothingCopied => "Nothing has been copied in this session, so nothing was pasted.".into(),
            Error::OutsideViewport { at, viewport } => {
                format!("The point {}, {} lies outside the viewport, which is {viewport}.", at.x, at.y)
            }
            Error::DragNotBegun(source) => format!("No drag began: {} does not react to one.", named(source)),
            Error::DropRefused(target) => format!("{} did not accept the drop.", named(target)),

            Error::FilesRefused(input) => format!("{} did not take the files.", named(input)),
            Error::FilesUnreadable => "The browser cannot read this server's files, so the page got empty ones. It \
                may be confined, as a snap is. `troupe doctor` on the server says more."
                .into(),
            Error::NoFileInput => "No file input was found.".into(),
            Error::NoFileChooser(target) => {
                format!("{} was clicked, and asked for no file. Nothing was attached.", named(target))
            }
            Error::Pdf(problem) => pdf_problem(problem),
            Error::NoPdf => "Only a PDF has pages, and none is shown or was just opened.".into(),
            Error::NotAPdf(name) => format!("{:?} is not a PDF: it does not begin as one.", self.address(name, 300)),
            Error::NotText(name) => format!("{:?} is neither a PDF nor text.", self.address(name, 300)),
            Error::NotFetched { url, passed_limit: None } => {
                format!("The page could not fetch {}.", self.address(url, 2000))
            }
            Error::NotFetched { url, passed_limit: Some(limit) } => {
                format!("{} is over {} MB, too large to read through the page.", self.address(url, 2000), limit >> 20)
            }

            Error::NeverShown { text, times } => format!("The page did not show {text:?} after {times} tries."),
            Error::TimedOut { awaited, limit } => format!("{} within {}.", not_come(awaited), seconds(*limit)),
            Error::Threw(exception) => format!("The script threw {}", inert(&self.prose(exception))),
            Error::Recording { running: true } => "A person is being recorded already.".into(),
            Error::Recording { running: false } => {
                "Nobody is being recorded. A recording also ends with its browser.".into()
            }
            Error::NoSandbox(reason) => format!("The sandbox for scripts did not start: {reason}."),
            Error::ScriptTimedOut { limit, .. } => {
                format!("The script did not finish within its timeout of {}.", seconds(*limit))
            }
            Error::Untrue(objection) => self.objection(objection),
            Error::NotExpected => "No response is expected under that name.".into(),

            Error::Navigation { url, failure } => format!("Could not load {}: {}.", self.prose(url), why(failure)),
            Error::NoHistory => "There is no page to go to in that direction.".into(),
            Error::Busy => "The page is busy with a script of its own, which was left to finish.".into(),
            Error::DocumentGone => "The page went to another document in the middle of this.".into(),
            Error::DialogOpen(dialog) => format!("The page is waiting on {}.", self.dialog(dialog)),
            Error::PersonInControl => {
                "A person has control of this browser, so the call stopped here. Look at the page when they have \
                 handed it back."
                    .into()
            }
            Error::ChangedByPerson => {
                "A person has changed the page since you last saw it, so this was not done. Look at the page before \
                 you act on it."
                    .into()
            }
            Error::NoDialog => "No dialog is open.".into(),
            Error::NoCredentials => "To accept this dialog, give username and password. It is still open.".into(),
            Error::NoSuchTab { index, count } => {
                format!("There is no tab {index}: the tabs are 0 to {}.", count.saturating_sub(1))
            }
            Error::TabClosed => "The tab closed.".into(),
            Error::NoSuchRequest(number) => format!("There is no request {number} in this tab's history."),
            Error::NoSite => "The tab shows no page of a site, so it has no cookies or storage.".into(),
            Error::StorageFull => "The site's storage is full, and was left as it was.".into(),
            Error::CookieRefused(name) => format!("The browser did not keep the cookie {:?}.", one_line(name, 100)),
            Error::Tracing { running: true } => "A trace is running already.".into(),
            Error::Tracing { running: false } => "No trace is running.".into(),
            Error::TraceOfSharedBrowser => {
                "A trace is of a whole browser, so it is not recorded in one that is shared \
                (--isolation context), attached or remote. Leave out filename to get the figures."
                    .into()
            }
            Error::Video { running: true } => "A video is being recorded already.".into(),
            Error::Video { running: false } => "No video is being recorded.".into(),
            Error::VideoFull => "The video has reached its largest size, and takes nothing more.".into(),
            Error::VideoNotEncoded(reason) => {
                format!("The browser could not encode the video: {}", one_line(&self.prose(reason), 300))
            }
            Error::NoSuchPageTool { offered, .. } if offered.is_empty() => "The page offers no tools.".into(),
            Error::NoSuchPageTool { name, offered } => {
                format!("The page has no tool {}. It offers {}.", excerpt(name), self.tool_names(offered))
            }
            Error::PageToolFailed(reason) => format!("The page's tool failed, saying: {}", excerpt(&self.data(reason))),

            Error::TooLarge { what, limit } => format!("{what} is larger than the limit of {} MB.", limit >> 20),
            Error::TooManyTabs(count) => format!("{count} tabs are open, which is the limit (--max-tabs)."),
            Error::TooManyRoutes(count) => format!("There are {count} routes, which is the limit."),
            Error::TooManyContexts { most, longest } => {
                format!("A browser has at most {most} isolated contexts, with names of up to {longest} bytes.")
            }
            Error::BadCursor(cursor) => format!("Cursor {:?} has expired or is unknown.", clip(cursor, 40)),
            Error::ItemTooLong(index) => format!("Item {index} of the result is longer than a reply may be."),

            Error::Unsupported(ability) => format!("This browser cannot {ability}. Chromium can (--browser chromium)."),
            Error::Crashed => {
                "The browser or its page crashed. The call may have had part of its effect, and was not repeated."
                    .into()
            }
            Error::Abandoned => {
                "The page is frozen, and this browser cannot stop it. Closing the browser ends it.".into()
            }
            // A client is told of these what the log is.
            Error::File(_)
            | Error::NotInstalled { .. }
            | Error::Launch(_)
            | Error::Attach(_)
            | Error::Borrowed
            | Error::Protocol(_)
            | Error::Query(_) => error.to_string(),
        }
    }

    fn fault(&self, fault: &Fault) -> String {
        let about = |target, predicate| format!("{} {predicate}.", self.element_with_ref(target));
        match fault {
            Fault::Detached => "The element left the page.".into(),
            Fault::InputSwallowed => {
                "The input did not reach the page. A prompt or menu of the browser's own may have taken it.".into()
            }
            Fault::Hidden { target } => about(target, "is not visible"),
            Fault::Disabled { target } => about(target, "is disabled"),
            Fault::Moving { target } => about(target, "keeps moving"),
            Fault::Offscreen { target } => about(target, "lies outside the page, where scrolling does not reach"),
            Fault::Unreachable { target } => about(target, "takes no pointer input"),
            Fault::PositionOutside { target, position: at, width, height } => {
                format!(
                    "The position {}, {} lies outside {}, which is {width}x{height}.",
                    at.x,
                    at.y,
                    self.element(target)
                )
            }
            Fault::Covered { target, cover, .. } => {
                format!("{} is covered by {}.", self.element(target), self.element(cover))
            }
            Fault::Clipped { target } => {
                about(target, "is not visible: it is cut off by a collapsed or clipped part of the page")
            }
            Fault::Inert { target } => about(target, "is in a part of the page that is inert, and takes no input"),
            Fault::NotEditable { target } => about(target, "is not a text field"),
            Fault::ReadOnly { target } => about(target, "is read-only"),
            Fault::Unfocusable { target } => about(target, "does not take the focus"),
            Fault::NoSuchPhrase { target } => about(target, "does not hold that phrase, and was left as it was"),
            Fault::RepeatedPhrase { target, count } => {
                format!("{} holds that phrase {count} times, and was left as it was.", self.element_with_ref(target))
            }
            Fault::Unselectable { target } => about(target, "does not let that text be selected"),
            Fault::Unreadable { target } => about(target, "does not tell what it holds, and was left as it was"),
            Fault::BadFormat { target, wanted } => {
                format!("{} takes {wanted}. It was left as it was.", self.element(target))
            }
            Fault::NoSuchOption { target, wanted, .. } => format!("{} has no option {wanted:?}.", self.element(target)),
            Fault::BadSelector { reason } => format!("The target is not a valid selector: {}", self.prose(reason)),
            Fault::Script { message } => format!("Troupe's script failed in this page: {:?}", self.prose(message)),
        }
    }

    fn objection(&self, objection: &Objection) -> String {
        match objection {
            Objection::Hidden(element) => format!("{} is not visible.", self.element_with_ref(element)),
            Objection::TextMissing(text) => format!("The page does not show {}.", excerpt(text)),
            Objection::ItemsMissing { list, items } => {
                let items: Vec<_> = items.iter().map(|item| excerpt(item)).collect();
                format!("{} does not show {}.", self.element_with_ref(list), items.join(", "))
            }
            Objection::OtherValue { field, value } => {
                format!("{} holds {}.", self.element_with_ref(field), excerpt(&self.prose(value)))
            }
            Objection::OtherPassword { field } => format!("{} holds another password.", self.element_with_ref(field)),
        }
    }
}

fn why(failure: &NavigationFailure) -> String {
    match failure {
        NavigationFailure::Reason(reason) => reason.clone(),
        NavigationFailure::NoAnswer(limit) => format!("no answer within {}", seconds(*limit)),
        NavigationFailure::NoPage => "no page came of it, so the tab is where it was".into(),
    }
}

/// Says that what was awaited did not come.
fn not_come(awaited: &Awaited) -> String {
    match awaited {
        Awaited::Text(text) => format!("{text:?} did not appear"),
        Awaited::TextGone(text) => format!("{text:?} did not go away"),
        Awaited::Element { selector, presence } => {
            let state = match presence {
                Presence::Attached => "attached",
                Presence::Detached => "detached",
                Presence::Visible => "visible",
                Presence::Hidden => "hidden",
            };
            format!("{selector:?} was not {state}")
        }
        Awaited::Response { pattern } => format!("No response matched {:?}", clip(pattern, 200)),
        Awaited::NewTab => "The click opened no tab".into(),
        Awaited::PageTool => "The page's tool did not answer".into(),
    }
}

fn secret_problem(problem: &SecretProblem) -> String {
    match problem {
        SecretProblem::Empty(name) => format!("The secret {name} has no value in the server's --secrets file."),
        SecretProblem::OtherOwner(name) => format!("The secret {name} is for other owners, so it was not used."),
        SecretProblem::OtherOrigin { name, allowed, found } => {
            let found = found.as_deref().unwrap_or("a place of no known origin");
            format!("The secret {name} is only for {}, so it was not given to {found:.200}.", allowed.join(", "))
        }
    }
}
