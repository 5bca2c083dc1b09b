//! The [`Page`]: what every action is written against. It finds elements, sends input, waits for the work that
//! follows, and compares the page with what the client last saw.

mod console;
#[cfg(test)]
pub(crate) mod declarations;
mod downloads;
mod frames;
mod interruptions;
mod lists;
mod locate;
mod monitor;
mod notes;
mod operation;
mod page_tools;
mod pdfs;
mod person;
mod person_recorder;
mod reader;
mod recurring;
mod report;
mod script;
mod session;
mod settle;
mod state;
mod strict;
mod tabs;
mod view;

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

pub use self::console::ExplainedMessage;
pub(crate) use self::console::explain;
pub(crate) use self::downloads::last_download_notes;
pub(crate) use self::frames::{FrameWalk, VisibleFrames};
pub use self::interruptions::DialogPolicy;
pub use self::lists::{Coverage, RowsEnd, RowsRead, SearchedList};
pub(crate) use self::locate::Located;
pub use self::monitor::Monitor;
pub(crate) use self::operation::{NoReply, Operation, operations};
pub use self::person_recorder::PersonDid;
pub(crate) use self::person_recorder::PersonRecorder;
pub(crate) use self::reader::{Reader, ViewOptions};
pub use self::report::{Effects, Note, Overflow, Overflowing, PasskeyNews, ResolvedTarget};
pub(crate) use self::report::{Report, Show};
pub(crate) use self::script::PageScript;
pub(crate) use self::session::Expectation;
pub use self::session::{Emulation, SessionState};
pub(crate) use self::settle::{Begin, NextFrame, Paint};
pub(crate) use self::state::{BrowserState, Unfinished, stop_runaway_script, stop_scripts};
pub use self::view::{Heading, PageChanges, PageView, Snapshot, SnapshotRest, Title};
use crate::engine::input::{Input, Key};
use crate::engine::{Engine, Surface, World};
use crate::error::{Error, NavigationFailure, Result};
use crate::files::FileStore;
use crate::handle::BrowserHandle;
use crate::journal::{Journal, Tab};
use crate::model::{Ability, Frame, Size, TabId};
use crate::settings::Settings;

/// A short `--timeout-action` shortens waits for elements, but must not make a busy machine look frozen.
const MIN_SCRIPT_TIMEOUT: Duration = Duration::from_secs(3);
/// Input gets this much longer for each event or character, up to `MOST_TIMED_EVENTS` of them.
const TIME_PER_EVENT: Duration = Duration::from_millis(20);
const MOST_TIMED_EVENTS: usize = 3000;

/// The current tab of a browser, for the length of one call.
pub(crate) struct Page<'a> {
    pub browser: BrowserHandle,
    pub script: PageScript,
    pub settings: Arc<Settings>,
    pub state: &'a mut BrowserState,
    pub session: &'a mut SessionState,
    pub files: &'a dyn FileStore,
    pub report: Report,
    pub dialogs: DialogPolicy,
    pub monitor: Monitor,
    /// When the current action began. What the browser reports after that is put down to the action.
    pub began: Instant,
    /// The current action changes whatever page is in front, so it must not fall on one that a person has put there.
    pub acts_on_page: bool,
    /// The page has navigated for a whole timeout during this action, which therefore follows it no further.
    gave_up_following: bool,
}

impl<'a> Page<'a> {
    pub fn new(
        browser: BrowserHandle,
        settings: Arc<Settings>,
        state: &'a mut BrowserState,
        session: &'a mut SessionState,
        files: &'a dyn FileStore,
    ) -> Self {
        let timeout = settings.timeout_action.max(MIN_SCRIPT_TIMEOUT);
        Self {
            script: PageScript::new(browser.engine.clone(), session.unused_ref.clone(), timeout),
            browser,
            settings,
            state,
            session,
            files,
            report: Report::default(),
            dialogs: DialogPolicy::Report,
            monitor: Monitor::default(),
            began: Instant::now(),
            acts_on_page: false,
            gave_up_following: false,
        }
    }

    /// Starts the clock of an action. A bulk call has several.
    pub fn start_action(&mut self) {
        self.began = Instant::now();
        self.gave_up_following = false;
        self.report.steps_remain = false;
    }

    pub fn engine(&self) -> &dyn Engine {
        &*self.browser.engine
    }

    pub fn journal(&self) -> &Journal {
        &self.browser.journal
    }

    pub fn tab(&self) -> TabId {
        self.browser.chosen_tab()
    }

    pub fn top(&self) -> Frame {
        self.tab().top()
    }

    pub fn viewport(&self) -> Size {
        self.session.emulation.viewport.unwrap_or(self.settings.viewport)
    }

    /// Reads the journal's record of the current tab. There is none once the tab has closed.
    pub fn read_tab<T>(&self, read: impl FnOnce(&Tab) -> T) -> Option<T> {
        self.journal().read_tab(&self.tab(), read)
    }

    /// A caller of the page script for work that may take as long as a navigation.
    pub fn patient_script(&self) -> PageScript {
        self.script.with_extra_time(self.settings.timeout_navigation)
    }

    /// Sends trusted input. Input that closes its tab or leaves its document is not acknowledged, but has worked.
    pub async fn send(&mut self, surface: &Surface, events: &[Input]) -> Result<()> {
        let events = self.hold_enter(surface, events).await;
        let mut event_count = 0;
        for event in events {
            if let Input::Move(point) = event {
                self.state.pointer = *point;
                if let Some(video) = &self.session.video {
                    video.move_pointer(*point, self.viewport());
                }
            }
            event_count += if let Input::Text(text) = event { text.len() } else { 1 };
        }
        let extra_time = TIME_PER_EVENT * event_count.min(MOST_TIMED_EVENTS) as u32;
        let script = self.script.with_double_timeout().with_extra_time(extra_time);
        match script.bounded(self.engine().input(surface, events)).await {
            Err(Error::DocumentGone) => Ok(()),
            sent => sent,
        }
    }

    /// If the events are one press of Enter, sends the key down and waits briefly for the page to take it. Returns the
    /// events that are left.
    ///
    /// A finger releases the key after the form's submission has begun. Released sooner, it makes a page that watches
    /// for unsaved changes take the form for edited again, and ask whether to leave.
    async fn hold_enter<'e>(&self, surface: &Surface, events: &'e [Input]) -> &'e [Input] {
        const LONGEST_HOLD: Duration = Duration::from_millis(200);
        const NEXT_TASK: &str = "new Promise((resolve) => setTimeout(resolve, 0, ''))";
        let is_enter = matches!(events, [Input::KeyDown(key), Input::KeyUp(_)] if *key == Key::named("Enter"));
        if !is_enter || !self.engine().has(Ability::RoutedInput) {
            return events;
        }
        let hold = async {
            self.engine().input(surface, &events[..1]).await?;
            // The submission is a task of its own, which further input would overtake.
            self.engine().evaluate(&surface.frame, World::Agent, NEXT_TASK).await
        };
        let _ = tokio::time::timeout(LONGEST_HOLD, hold).await;
        &events[1..]
    }

    /// Presses and releases a key, by its name, in the frame that has the focus.
    pub async fn press_key(&mut self, frame: &Frame, key: &str) -> Result<()> {
        self.send(&frame.clone().into(), &Key::named(key).press()).await
    }

    /// Lets go of whatever an interrupted action still holds.
    pub async fn undo_unfinished(&mut self) {
        self.state.undo_unfinished(&self.browser).await;
    }

    /// Leaves the page fit for the next action after a failed one, and finds the true cause of a failed navigation.
    pub async fn recover(&mut self, error: Error) -> Error {
        self.undo_unfinished().await;
        let Error::Navigation { url, failure } = error else { return error };
        let given = if let NavigationFailure::Reason(reason) = &failure { reason.clone() } else { String::new() };
        let explained = self.journal().read(|state| state.explain(url.as_str(), given));
        if explained.is_empty() { Error::Navigation { url, failure } } else { Error::navigation(url, explained) }
    }
}
