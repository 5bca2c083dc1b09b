//! What a call gathers for its reply, besides the result of its action.

use serde::Deserialize;

use super::{ExplainedMessage, RowsRead, SearchedList};
use crate::error::Error;
use crate::files::StoredFile;
use crate::handle::TabSummary;
use crate::model::{Dialog, Element, FieldValue, Frame, PageTool, Tagged};
use crate::snapshot::Node;
use crate::text::PageText;

#[derive(Default)]
pub(crate) struct Report {
    pub notes: Vec<Note>,
    pub targets: Vec<ResolvedTarget>,
    pub wants_locators: bool,
    pub wants_descriptions: bool,
    /// The reply will mention console errors, so their sources are worth reading.
    pub wants_sources: bool,
    /// What the reply should show of the page once the action has succeeded.
    pub show: Show,
    /// The action has steps left, which a dialog would cut off.
    pub steps_remain: bool,
    /// What the page changes by itself is what the client was waiting for, so it is listed like any other change.
    pub awaited_changes: bool,
    /// The page as it was before the action is on record, or nothing will be compared with it.
    pub has_baseline: bool,
    /// The nodes of a region that was scrolled. The result shows that region, so the changes leave it out.
    pub scrolled_region: Vec<Node>,
    /// The frame in which the action took place.
    pub(super) acted_in: Option<Frame>,
}

/// How much a reply shows of the page, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Show {
    #[default]
    Nothing,
    /// The changes, and nothing if there are none.
    ChangesIfAny,
    /// The changes, or a note that there are none.
    Changes,
    Page,
}

impl Report {
    pub fn add(&mut self, note: Note) {
        self.notes.push(note);
    }

    /// Adds the note unless one of its kind is there already.
    pub fn add_once(&mut self, note: Note) {
        let kind = std::mem::discriminant(&note);
        if self.notes.iter().all(|known| std::mem::discriminant(known) != kind) {
            self.add(note);
        }
    }

    pub fn remove(&mut self, is_unwanted: impl Fn(&Note) -> bool) {
        self.notes.retain(|note| !is_unwanted(note));
    }
}

/// The element that a selector turned out to mean.
#[derive(Clone, Debug)]
pub struct ResolvedTarget {
    pub selector: String,
    pub element: Element,
    /// A Playwright locator for the element, if the call asked for those.
    pub locator: Option<PageText>,
    /// The element's `Description` in JSON, if the call asked for those.
    pub description: Option<PageText>,
}

/// What an action did that no line of a snapshot shows.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Effects {
    /// The addresses that the page sent something to.
    pub sent: Vec<PageText>,
    /// The text that is selected now, if that has changed.
    pub selection: Option<PageText>,
    pub restyled: Option<Element>,
    pub scrolled: bool,
    /// The page shows a canvas, whose changes cannot be seen.
    pub has_drawing: bool,
}

/// How a page fits the width of its viewport.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Overflow {
    /// The width that the page is laid out for, and the width that it has come to.
    pub layout_width: u32,
    pub page_width: u32,
    /// Without that tag, a phone lays a page out as for a desktop, and shrinks it.
    pub has_viewport_tag: bool,
    /// The outermost elements that stick out, the furthest first.
    pub culprits: Vec<Overflowing>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Overflowing {
    pub culprit: Tagged,
    pub width: u32,
    /// By how many pixels it passes the edge.
    pub excess: u32,
}

/// Something that the client should know, besides what it asked.
#[derive(Debug)]
pub enum Note {
    Dialog(Dialog),
    /// The action stopped at a dialog, with some of it still to do.
    Interrupted,
    DialogDismissed(Dialog),
    TabOpened(TabSummary),
    TabRefused {
        limit: usize,
    },
    /// The current tab closed, and this one took its place.
    TabClosed(TabSummary),
    Downloaded(StoredFile),
    Downloading(PageText),
    DownloadLeftToPerson(PageText),
    DownloadFailed {
        name: PageText,
        reason: Option<Error>,
    },
    /// The download was stopped, because it or one beside it passed this many bytes.
    DownloadTooLarge {
        name: PageText,
        limit: u64,
    },
    /// The browser closed while the download was running.
    DownloadCutOff(PageText),
    /// More downloads began than may wait to be reported.
    DownloadsRefused {
        limit: usize,
    },
    RequestFailed {
        method: PageText,
        url: PageText,
        outcome: String,
    },
    ConsoleError(ExplainedMessage),
    /// So many more requests failed or errors were logged than are listed.
    MoreIncidents(usize),
    /// The page showed this message, and has removed it again.
    BriefMessage(PageText),
    FormRefused {
        field: Element,
        reason: PageText,
    },
    /// A widget left the page as it got its value, so that could not be read back.
    LeftUnread(Element),
    /// An option was clicked, and its widget looks as it did before.
    ChoiceNotShown(Element),
    /// These options of a list were chosen before, and were not among the wanted ones.
    Deselected(Vec<PageText>),
    FileChooser,
    Passkey(PasskeyNews),
    /// The page asked for a passkey, and nothing could have given it one.
    PasskeyDeclined,
    /// The page has begun to show a PDF.
    ShowsPdf,
    /// The page has made a PDF with this `blob:` address, and does not show it.
    MadePdf(PageText),
    /// This work had not ended when the wait for it did.
    Pending(Vec<PageText>),
    /// The page kept going on to other documents for as long as a navigation may take.
    KeepsNavigating,
    /// The field rewrote what was typed.
    Reformatted {
        field: Element,
        holds: FieldValue,
    },
    /// This went to the clipboard. It is empty if what was copied is no text, or is too long to keep.
    Copied(PageText),
    /// The field hands its text on, as a terminal's does.
    NotReadBack,
    /// The page's script was stopped, so that the page could be left.
    ScriptStopped,
    /// The action went through, and the page has not finished with it.
    Busy,
    /// The page became busy with some of the action's input sent.
    PartlyDone,
    /// No pointer can reach the control, so it was clicked by script.
    ActivatedAsReader,
    /// The mouse went through the motions of a drag, and the page showed no sign of one.
    NoSignOfDrag,
    /// This region scrolls by itself, and hides content from a picture.
    InnerScroller(Element),
    ListSearched(SearchedList),
    RowsRead(RowsRead),
    /// The page's process had died, and the page was loaded again.
    PageRecovered,
    /// The page was stopped before all of it had arrived.
    CutShort,
    /// The action was done, short of something that the engine cannot do.
    Caveat(Error),
    /// The page could not be read after the action.
    Unreadable(Error),
    /// No line of the snapshot changed.
    NothingChanged(Effects),
    /// A picture that went inline could not also be stored.
    NotStored(Error),
    /// The trace grew too large for all its pictures, or all its events.
    TraceCut,
    /// The page is wider than its viewport.
    Overflow(Overflow),
    /// A phone lays the page out at this width, because it has no viewport tag.
    NoViewportTag(u32),
    /// The page has not been loaded since the device changed, and may have chosen its content for the earlier one.
    DeviceChanged,
    /// The page was loaded again, in order to measure that.
    Reloaded,
    /// These are the page's tools now.
    PageTools(Vec<PageTool>),
}

/// How far a page's request for a passkey has come.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum PasskeyNews {
    Asked,
    Made,
    Used,
    Failed,
}
