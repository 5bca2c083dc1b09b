//! The next step after each error. It must be safe to follow blindly.

use std::fmt::Write;

use troupe_browser::{Element, Error, Fault};

use super::Renderer;

pub(super) const WHEN_BUSY: &str = "browser_wait_for waits for it, and browser_navigate leaves it.";
const LOOK: &str = "browser_snapshot or browser_find shows what is there.";

impl Renderer {
    /// What went wrong, and what to do next.
    pub fn failure(&self, error: &Error) -> String {
        self.error(error) + &self.advice(error)
    }

    /// Any advice begins with a space.
    fn advice(&self, error: &Error) -> String {
        match error {
            Error::Page(fault) => self.advice_on_fault(fault),
            Error::InField { number: 1, cause, .. } => self.advice(cause),
            Error::InField { cause, .. } => format!(" The fields before it are filled.{}", self.advice(cause)),
            Error::NoMatch { similar, .. } | Error::StaleRef { similar, .. } if similar.is_empty() => {
                self.tool_advice(LOOK)
            }
            Error::NoMatch { similar, .. } | Error::StaleRef { similar, .. } => {
                self.choices("The closest now:", similar)
            }
            Error::Ambiguous { matches, .. } => self.choices("Choose one by its ref:", matches),
            Error::TextLost { max_length: Some(most), .. } => format!(" It takes at most {most} characters."),
            Error::TextLost { .. } => " It may want another format, or slowly: true.".into(),
            Error::NoFocus => " Give the field as target.".into(),
            Error::NoSuchText => self.tool_advice(LOOK),
            Error::ListTooLong { .. } => " Open it, scroll further and click the option.".into(),
            Error::DialogOpen(_) => " Nothing was done.".into(),
            Error::ItemTooLong(_) => " Use flatten, or a narrower query.".into(),
            Error::NoSite => " Go to the site first.".into(),
            Error::CookieRefused(_) => {
                " Check its domain, path and size, and secure, which some names and SameSite=None need.".into()
            }
            Error::NoRows => self.tool_advice("Give one of its rows as target, or use browser_read for other text."),
            Error::NoFileInput | Error::NoFileChooser(_) => {
                " Give the file input, or the button that asks for a file, as target.".into()
            }
            Error::NoPdf => " Give a stored one as uri.".into(),
            Error::NotFetched { url, .. } if self.data(url).starts_with(['/', 'h']) => {
                self.tool_advice("browser_navigate to that address downloads it, and browser_read then reads it.")
            }
            Error::NoSuchRequest(_) => self.tool_advice("browser_network_requests lists them."),
            Error::Video { running: false } => self.tool_advice("browser_start_video starts one."),
            Error::Video { running: true } | Error::VideoFull => self.tool_advice("browser_stop_video saves it."),
            Error::BadCursor(_) => " Repeat the call without it.".into(),
            Error::TooManyTabs(_) => self.tool_advice("Close one with browser_tabs."),
            Error::DocumentGone => self.tool_advice("browser_snapshot shows where that led."),
            Error::Busy => self.tool_advice(WHEN_BUSY),
            Error::ScriptTimedOut { stopped: true, .. } => " It was holding up the page, and was stopped.".into(),
            Error::ScriptTimedOut { stopped: false, .. } => " It was not stopped, and may still run on.".into(),
            Error::Crashed => " The next call restores the session.".into(),
            Error::Launch(_) => " `troupe doctor` on the server says more.".into(),
            _ => String::new(),
        }
    }

    fn advice_on_fault(&self, fault: &Fault) -> String {
        match fault {
            Fault::InputSwallowed => self.tool_advice("browser_navigate gets rid of that."),
            Fault::Covered { dismiss: Some(dismiss), .. } => {
                self.choices("This may dismiss it:", std::slice::from_ref(dismiss))
            }
            Fault::Covered { cover, has_controls: true, .. } => {
                let look = self.tool_advice("browser_snapshot with it as target shows what it offers.");
                format!(" Deal with {} first.{look}", self.element_with_ref(cover))
            }
            Fault::Covered { cover, .. } => {
                format!(" Wait for {} to go, or press Escape.", self.element_with_ref(cover))
            }
            Fault::NoSuchOption { count: 0, .. } => " It shows no options.".into(),
            Fault::NoSuchOption { options, count, .. } if *count > options.len() => {
                format!(" The closest of its {count}: {}.", self.quoted(options))
            }
            Fault::NoSuchOption { options, .. } => format!(" It has {}.", self.quoted(options)),
            Fault::Hidden { .. } | Fault::Clipped { .. } | Fault::Offscreen { .. } => {
                " Open or hover over what holds it first.".into()
            }
            Fault::PositionOutside { .. } => " A position counts from the element's top left.".into(),
            Fault::Disabled { .. } => " The page may want something else filled in or chosen first.".into(),
            Fault::ReadOnly { .. } => " A click on it may open a picker.".into(),
            Fault::NotEditable { target } => match target.role.as_str() {
                "combobox" | "listbox" => self.tool_advice("Use browser_select_option."),
                "cell" | "gridcell" => " A double click on it may open a field.".into(),
                _ => self.tool_advice(LOOK),
            },
            Fault::NoSuchPhrase { .. } => self.tool_advice("browser_read with it as target gives its text."),
            Fault::RepeatedPhrase { .. } => " Give a longer phrase that it holds once.".into(),
            Fault::Unselectable { .. } | Fault::Unreadable { .. } => String::new(),
            Fault::BadSelector { .. } => " Use a ref, CSS, XPath, or text=words.".into(),
            Fault::Detached | Fault::Inert { .. } | Fault::Unreachable { .. } | Fault::Unfocusable { .. } => {
                self.tool_advice(LOOK)
            }
            Fault::Moving { .. } | Fault::BadFormat { .. } | Fault::Script { .. } => String::new(),
        }
    }

    fn choices(&self, title: &str, elements: &[Element]) -> String {
        let mut text = format!(" {title}");
        for element in elements {
            let _ = write!(text, "\n- {}", self.element_with_ref(element));
            if let Some(words) = &element.within {
                let _ = write!(text, " in {:?}", self.prose(words));
            }
        }
        text
    }
}
