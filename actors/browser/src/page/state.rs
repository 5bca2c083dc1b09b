//! What actions remember about one running browser from call to call.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::PageScript;
use crate::engine::Surface;
use crate::engine::input::Input;
use crate::handle::BrowserHandle;
use crate::model::{Frame, PageTool, Point, Size};
use crate::snapshot::Node;
use crate::sources::SourceCache;

const UNDO_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct BrowserState {
    pub(super) seen: Option<Seen>,
    pub(super) shown_page: Option<super::recurring::ShownPage>,
    /// The client has yet to be shown what a person has changed.
    pub owes_changes: bool,
    /// The frame that was last typed into.
    pub typed_in: Option<Frame>,
    /// Something has been copied in this browser.
    pub has_copied: bool,
    /// The frame that last asked for files.
    pub chooser: Option<Frame>,
    /// When the latest action began that did more than look.
    pub acted: Option<Instant>,
    /// The URI or address of the PDF that came of that action, in place of a page.
    pub opened_pdf: Option<String>,
    pub unfinished: Option<Unfinished>,
    pub recorder: Option<super::PersonRecorder>,
    /// Where the mouse is.
    pub pointer: Point,
    /// The names of the isolated contexts. A context stays when its tabs have closed.
    pub contexts: HashSet<String>,
    /// The folders and sizes of the copies that were made for uploads, the oldest first.
    pub upload_copies: VecDeque<(PathBuf, u64)>,
    pub(super) sources: SourceCache,
    /// The page's tools, as the client was last told of them.
    pub(super) announced_tools: Vec<PageTool>,
}

/// The document that the client was last shown.
pub(super) struct Seen {
    pub document: String,
    pub url: String,
    pub title: String,
    /// What the next changes are measured against. Of a large page there is no whole record.
    pub nodes: Option<Vec<Node>>,
}

/// Work that has to be undone if its action is cut short.
pub(crate) enum Unfinished {
    /// These events let go of a key or button.
    Input(Surface, Vec<Input>),
    Navigation,
    Script,
    /// This is the viewport to go back to.
    Viewport(Size),
}

impl BrowserState {
    /// Has the next reply show what a person has changed.
    pub fn expect_changes(&mut self) {
        self.owes_changes = true;
        self.seen.take_if(|seen| seen.nodes.is_none());
    }

    pub async fn undo_unfinished(&mut self, browser: &BrowserHandle) {
        if let Some(unfinished) = self.unfinished.take() {
            unfinished.undo(browser).await;
        }
    }
}

impl Unfinished {
    pub async fn undo(self, browser: &BrowserHandle) {
        let tab = browser.chosen_tab();
        let undoing = match &self {
            Self::Input(surface, events) => browser.engine.input(surface, events),
            Self::Navigation => {
                browser.journal.note_stopped(&tab);
                browser.engine.stop_loading(&tab)
            }
            Self::Script => {
                stop_runaway_script(browser).await;
                return;
            }
            Self::Viewport(size) => browser.engine.set_viewport(&tab, *size),
        };
        let _ = timeout(UNDO_TIMEOUT, undoing).await;
    }
}

/// Ends the client's script if it holds up the page, and says whether it did.
///
/// A script that only awaits something is not running, and whatever was stopped in its place would be the page's own.
pub(crate) async fn stop_runaway_script(browser: &BrowserHandle) -> bool {
    let is_busy = PageScript::for_checks(browser.engine.clone()).is_busy(&browser.chosen_tab().top()).await;
    is_busy && stop_scripts(browser).await
}

/// Ends whatever script is running in the current tab, and says whether the engine could.
pub(crate) async fn stop_scripts(browser: &BrowserHandle) -> bool {
    let Ok(stopping) = browser.engine.script_stopping() else { return false };
    let script = PageScript::for_checks(browser.engine.clone());
    script.bounded(stopping.stop_scripts(&browser.chosen_tab())).await.is_ok()
}
