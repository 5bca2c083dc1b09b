//! Words what else happened during a call: notes about the page, and notices about the session.

use troupe_actors::session::{HandBackReason, Notice, RestartReason};
use troupe_browser::{Effects, Lost, Note, PageText, PasskeyNews, Restored, inert};

use super::Renderer;
use super::advice::WHEN_BUSY;
use super::renderer::{excerpt, file, one_line, saved_state};

const MOST_LOSSES_LISTED: usize = 5;
const READ_BY_URI: &str = "browser_read with that uri reads the PDF.";

impl Renderer {
    pub(super) fn note(&self, note: &Note) -> String {
        match note {
            Note::Dialog(dialog) => {
                let advice = self.tool_advice("Answer it with browser_handle_dialog.");
                format!("The page shows {}.{advice}", self.dialog(dialog))
            }
            Note::Interrupted => "A dialog cut this short, and the rest of it will not happen.".into(),
            Note::DialogDismissed(dialog) => format!("Dismissed {}.", self.dialog(dialog)),

            Note::TabOpened(tab) => {
                format!("Opened tab {}.{}", self.tab(tab), self.tool_advice("browser_tabs selects it."))
            }
            Note::TabRefused { limit } => format!("Closed a tab that the page opened, since {limit} is the limit."),
            Note::TabClosed(current) => format!("The tab closed. The current one is {}.", self.tab(current)),

            Note::Downloaded(stored) if stored.is_pdf() && self.names_tools => {
                format!("Downloaded {}\n{READ_BY_URI}", file(stored))
            }
            Note::Downloaded(stored) => format!("Downloaded {}", file(stored)),
            Note::Downloading(name) => {
                format!("Still downloading {:?}. A later reply will give its URI.", inert(&self.prose(name)))
            }
            Note::DownloadLeftToPerson(name) => format!(
                "The person's browser began to download {:?}, and saves it where their settings say.",
                inert(&self.prose(name))
            ),
            Note::DownloadFailed { name, reason: None } => self.download_failed(name),
            Note::DownloadFailed { name, reason: Some(reason) } => {
                format!("{} {}", self.download_failed(name), self.error(reason))
            }
            Note::DownloadTooLarge { name, limit } => format!(
                "{} It was stopped, since a download passed {:.2} MB (--blob-max-size-mb).",
                self.download_failed(name),
                *limit as f64 / f64::from(1 << 20)
            ),
            Note::DownloadCutOff(name) => {
                format!("{} Its browser closed before it had ended.", self.download_failed(name))
            }
            Note::DownloadsRefused { limit } => {
                format!("The page began over {limit} downloads, and the rest were dropped.")
            }

            Note::RequestFailed { method, url, outcome } => {
                format!("Request failed: {} {} {outcome}", one_line(&self.data(method), 20), self.address(url, 300))
            }
            Note::ConsoleError(error) => self.console_error(error),
            Note::MoreIncidents(count) if self.names_tools => {
                format!("And {count} more: see browser_console_messages and browser_network_requests.")
            }
            Note::MoreIncidents(count) => format!("And {count} more."),

            Note::BriefMessage(text) => format!("Shown briefly: {}", self.prose(text)),
            Note::FormRefused { field, reason } => {
                format!("The form was not submitted. {}: {}", self.element_with_ref(field), self.prose(reason))
            }
            Note::LeftUnread(widget) => format!("{} left the page, so its value is unknown.", self.element(widget)),
            Note::ChoiceNotShown(widget) => {
                format!("{} does not show that choice, so it may not have taken it.", self.element(widget))
            }
            Note::Deselected(options) => format!("Deselected {}.", self.quoted(options)),
            Note::FileChooser => {
                format!("The page asks for a file.{}", self.tool_advice("Give it one with browser_file_upload."))
            }
            Note::Passkey(PasskeyNews::Asked) => {
                "The page asks for a passkey, in a prompt that only a person can answer.".into()
            }
            Note::Passkey(PasskeyNews::Made) => "The page had a passkey made.".into(),
            Note::Passkey(PasskeyNews::Used) => "The page was given a passkey's signature.".into(),
            Note::Passkey(PasskeyNews::Failed) => "The page asked for a passkey, and got none.".into(),
            Note::PasskeyDeclined => {
                "The page asked for a passkey, and its prompt was declined. Sign in another way, or start Troupe with --passkeys."
                    .into()
            }
            Note::ShowsPdf => format!("The page shows a PDF.{}", self.tool_advice("browser_read reads it.")),
            Note::MadePdf(url) if self.names_tools => {
                format!("The page made a PDF: {}\n{READ_BY_URI}", self.address(url, 300))
            }
            Note::MadePdf(_) => "The page made a PDF.".into(),
            Note::Pending(work) => {
                let work: Vec<_> = work.iter().map(|each| one_line(&self.prose(each), 300)).collect();
                format!("Still pending: {}.{}", work.join(", "), self.tool_advice("browser_wait_for can wait longer."))
            }
            Note::KeepsNavigating => "The page keeps reloading or redirecting, so it may have changed again.".into(),
            Note::Reformatted { field, holds } => {
                format!("{} rewrote it as {}.", self.element(field), self.field_value(holds))
            }
            Note::Copied(text) if text.is_empty() => "Something was copied.".into(),
            Note::Copied(text) => format!("Copied {}.", excerpt(&self.data(text))),
            Note::NotReadBack => "The field hands its text on to the page, as a terminal's does, so it went in at the \
                caret and could not be read back."
                .into(),
            Note::PageRecovered => "The page had crashed, and has a new process. Cookies and storage are intact; \
                unsent input is lost, and old refs are stale."
                .into(),
            Note::CutShort => {
                "The page is incomplete: its loading was stopped along with a navigation. Navigate to it again.".into()
            }
            Note::ScriptStopped => "The earlier page was busy, and its script was stopped in order to leave it.".into(),
            Note::Busy => {
                let advice = self.tool_advice(WHEN_BUSY);
                format!("The page is still busy, so what came of this is not known yet. Do not repeat it.{advice}")
            }
            Note::PartlyDone => "Part of the input may have gone in. Look at the page before you send more.".into(),
            Note::ActivatedAsReader => "No pointer can reach it, so it was activated as by a screen reader.".into(),
            Note::NoSignOfDrag => "The page showed no sign that a drag began.".into(),
            Note::InnerScroller(region) => {
                format!("{} scrolls by itself, and what it hides is not in the picture.", self.element_with_ref(region))
            }
            Note::ListSearched(searched) => self.list_searched(searched),
            Note::RowsRead(read) => self.rows_read(read),
            Note::Caveat(lack) => self.error(lack),
            Note::Unreadable(error) => format!("The page could not be read afterwards. {}", self.failure(error)),
            Note::NothingChanged(effects) => self.unlisted_effects(effects),
            Note::NotStored(error) => format!("The picture has no blob. {}", self.error(error)),
            Note::TraceCut => "The trace grew too large, and lacks some of its pictures or events.".into(),
            Note::Overflow(overflow) => self.overflow(overflow),
            Note::NoViewportTag(width) => format!(
                "The page has no <meta name=\"viewport\">, so it is laid out {width} pixels wide and shrunk to fit."
            ),
            Note::DeviceChanged => format!(
                "The page was loaded under the earlier user agent.{}",
                self.tool_advice("browser_reload shows what it serves to this one.")
            ),
            Note::Reloaded => "Reloaded the page, so earlier refs are stale.".into(),
            Note::PageTools(tools) => self.page_tools(tools),
        }
    }

    fn download_failed(&self, name: &PageText) -> String {
        format!("The download of {:?} failed.", inert(&self.prose(name)))
    }

    /// What there is to say of an action that changed no line of the snapshot.
    fn unlisted_effects(&self, effects: &Effects) -> String {
        if *effects == Effects::default() {
            return "Nothing changed on the page.".into();
        }
        let Effects { sent, selection, restyled, scrolled, has_drawing } = effects;
        let mut sentences = vec!["No text or control changed.".to_owned()];
        if !sent.is_empty() {
            let addresses: Vec<_> = sent.iter().map(|address| self.data(address)).collect();
            sentences.push(format!("The page sent something to {}.", addresses.join(", ")));
        }
        match selection {
            Some(text) if text.is_empty() => sentences.push("No text is selected now.".into()),
            Some(text) => sentences.push(format!("The selection is {:?}.", self.prose(text))),
            None => {}
        }
        if let Some(element) = restyled {
            sentences.push(format!("The style of {} changed.", self.element(element)));
        }
        if *scrolled {
            sentences.push("The page scrolled.".into());
        }
        if *has_drawing {
            sentences.push("Whether its canvas changed is not known.".into());
        }
        sentences.join(" ")
    }

    pub(super) fn notice(&self, notice: &Notice) -> String {
        match notice {
            Notice::Restored(reason, restored) => self.restored(*reason, restored),
            Notice::SetAside(path) => format!(
                "The saved state was damaged, so this session starts without it. The file is kept as {}.",
                path.display()
            ),
            Notice::NoRoom(origin) => format!(
                "The storage of {origin:.200} is past what a session keeps, so a restarted browser will lack its \
                 latest changes."
            ),
            Notice::HandedBack(reason) => hand_back(*reason).into(),
            Notice::ClosedFromConsole => {
                "A person at the console closed this session's browser, so its tabs and refs are gone.".into()
            }
            Notice::NoDisplay => "The server has no display, so the browser is headless.".into(),
            Notice::SavedInMemory => "This session has no profile, so what is saved ends with it.".into(),
            Notice::NotSaved(error) => {
                format!("The session's state is not being saved: {error} The earlier file is intact.")
            }
        }
    }

    fn restored(&self, reason: RestartReason, Restored { cookies, origins, tabs, lost }: &Restored) -> String {
        const IN_PAGE: &str = "unsent input, the pages' history and their refs";
        let mut losses: Vec<_> = lost.iter().take(MOST_LOSSES_LISTED).map(|each| self.loss(each)).collect();
        if lost.len() > MOST_LOSSES_LISTED {
            losses.push(format!("{} more", lost.len() - MOST_LOSSES_LISTED));
        }
        match reason {
            RestartReason::Start | RestartReason::Load => {}
            RestartReason::Crash => losses.push(format!("changes of its last moments, {IN_PAGE}")),
            _ => losses.push(IN_PAGE.into()),
        }

        let mut sentences: Vec<_> = restart_cause(reason).into_iter().collect();
        sentences.push(format!("Restored {}.", saved_state(*cookies, *origins, *tabs)));
        if !losses.is_empty() {
            sentences.push(format!("Not restored: {}.", losses.join("; ")));
        }
        sentences.join(" ")
    }

    fn loss(&self, lost: &Lost) -> String {
        let name = |text| self.address(text, 200);
        match lost {
            Lost::Cookie { name: cookie, domain } => format!("the cookie {} of {}", name(cookie), name(domain)),
            Lost::Storage(origin) => format!("the storage of {}", name(origin)),
            Lost::SomeRecords(origin) => format!("some IndexedDB data of {}", name(origin)),
            Lost::SessionStorage(url) => format!("the sessionStorage of {}", name(url)),
            Lost::Page(url) => format!("the page {}", name(url)),
            Lost::SuspectPage(url) => format!("the page {}, which may be the cause", name(url)),
            Lost::Passkey(site) => format!("a passkey for {}", name(site)),
            Lost::UnusedPasskeys => "the passkeys, which need --passkeys".into(),
            Lost::Overrides => "the routes and emulation".into(),
            Lost::IsolatedTabs => "the isolated tabs".into(),
            Lost::Unreadable(what) => what.clone(),
        }
    }
}

fn hand_back(reason: HandBackReason) -> &'static str {
    match reason {
        HandBackReason::Finished => "A person used the browser, and has handed it back.",
        HandBackReason::Left => {
            "A person used the browser, and left without handing it back, so they may not have finished. Any link for \
             them has ended."
        }
        HandBackReason::Disconnected => {
            "A person used the browser, and lost their connection, so they may not have finished. Any link for them \
             has ended."
        }
    }
}

fn restart_cause(reason: RestartReason) -> Option<String> {
    Some(match reason {
        RestartReason::Start | RestartReason::Load => return None,
        RestartReason::Crash => "The browser crashed and was restarted.".into(),
        RestartReason::Frozen => "The page was frozen, so the browser was restarted.".into(),
        RestartReason::Idle => "The session was parked while idle.".into(),
        RestartReason::Switched => "The session moved to that engine.".into(),
        RestartReason::HandedOver => "The profile was used on another node meanwhile.".into(),
        RestartReason::Moved => "The session moved to that instance.".into(),
        RestartReason::OutOfMemory(limit) => {
            format!("The browser took over {} MB (--max-browser-memory-mb) and was restarted.", limit >> 20)
        }
    })
}
