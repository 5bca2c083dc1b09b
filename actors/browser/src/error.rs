//! Why an action failed, with the facts that advice on it needs. The words for a client are in the server's `reply`.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use crate::model::{Ability, Dialog, Element, EngineKind, FieldValue, Point, Presence, Size};
use crate::pdf::PdfProblem;
use crate::text::{PageText, SecretProblem};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What the page script found in the way of an operation.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Fault {
    Detached,
    InputSwallowed,
    Hidden { target: Element },
    Disabled { target: Element },
    Moving { target: Element },
    Offscreen { target: Element },
    Unreachable { target: Element },
    PositionOutside { target: Element, position: Point, width: u32, height: u32 },
    Covered { target: Element, cover: Element, dismiss: Option<Element>, has_controls: bool },
    Clipped { target: Element },
    Inert { target: Element },
    NotEditable { target: Element },
    ReadOnly { target: Element },
    Unfocusable { target: Element },
    NoSuchPhrase { target: Element },
    RepeatedPhrase { target: Element, count: usize },
    Unselectable { target: Element },
    Unreadable { target: Element },
    BadFormat { target: Element, wanted: String },
    NoSuchOption { target: Element, wanted: String, options: Vec<PageText>, count: usize },
    BadSelector { reason: PageText },
    Script { message: PageText },
}

#[derive(Clone, Debug)]
pub enum Error {
    // Finding an element, and acting on it.
    Page(Box<Fault>),
    NoMatch {
        selector: String,
        similar: Vec<Element>,
    },
    Ambiguous {
        selector: String,
        count: usize,
        matches: Vec<Element>,
    },
    StaleRef {
        number: u64,
        was: Option<Element>,
        similar: Vec<Element>,
    },
    TooDeep(usize),
    /// There is no table, grid or list of like items to extract.
    NoRows,
    TextLost {
        target: Element,
        holds: FieldValue,
        max_length: Option<u32>,
    },
    Rejected {
        target: Element,
    },
    /// A widget took input, and has ended at another value.
    ValueNotReached {
        target: Element,
        holds: PageText,
    },
    /// A list was scrolled through this many options, and goes on.
    ListTooLong {
        target: Element,
        wanted: String,
        seen: usize,
    },
    NoCellEditor(Element),
    InField {
        number: usize,
        of: usize,
        cause: Box<Error>,
    },
    Secret(SecretProblem),
    /// Text was to go to the field that has the focus, and none has.
    NoFocus,
    /// The page does not show the text that was to be selected.
    NoSuchText,
    NothingCopied,
    OutsideViewport {
        at: Point,
        viewport: Size,
    },
    DragNotBegun(Element),
    DropRefused(Element),

    // Files.
    FilesRefused(Element),
    FilesUnreadable,
    NoFileInput,
    NoFileChooser(Element),
    File(String),
    Pdf(PdfProblem),
    /// Pages were asked for, and there is no PDF to read.
    NoPdf,
    NotAPdf(PageText),
    NotText(PageText),
    /// The page could not hand over this file. `passed_limit` is the limit on its size, if that is the reason.
    NotFetched {
        url: PageText,
        passed_limit: Option<usize>,
    },

    // Waits, scripts and checks.
    NeverShown {
        text: String,
        times: usize,
    },
    TimedOut {
        awaited: Awaited,
        limit: Duration,
    },
    Threw(PageText),
    /// The process for a script could not be started, for this reason.
    NoSandbox(String),
    /// A person is being recorded already, or is not being recorded.
    Recording {
        running: bool,
    },
    ScriptTimedOut {
        limit: Duration,
        stopped: bool,
    },
    Untrue(Box<Objection>),
    NotExpected,

    // The state of the page and its tabs.
    Navigation {
        url: PageText,
        failure: NavigationFailure,
    },
    NoHistory,
    Busy,
    DocumentGone,
    DialogOpen(Dialog),
    NoDialog,
    /// A dialog that asks for a password was accepted without one.
    NoCredentials,
    /// A person took over while the call was running, and has not handed back in time.
    PersonInControl,
    /// A person has acted in the browser since the call was sent, or has left another page in front.
    ChangedByPerson,
    NoSuchTab {
        index: usize,
        count: usize,
    },
    TabClosed,
    NoSuchRequest(usize),
    NoSite,
    StorageFull,
    CookieRefused(String),
    Tracing {
        running: bool,
    },
    /// A performance trace would also hold what the browser's other users do.
    TraceOfSharedBrowser,
    Video {
        running: bool,
    },
    VideoFull,
    VideoNotEncoded(PageText),
    NoSuchPageTool {
        name: String,
        offered: Vec<PageText>,
    },
    PageToolFailed(PageText),

    // Limits, cursors and queries.
    TooLarge {
        what: &'static str,
        limit: usize,
    },
    TooManyTabs(usize),
    TooManyRoutes(usize),
    TooManyContexts {
        most: usize,
        longest: usize,
    },
    BadCursor(String),
    Query(String),
    ItemTooLong(usize),

    // The browser itself.
    Unsupported(Ability),
    NotInstalled {
        engine: EngineKind,
        remedy: String,
    },
    Launch(String),
    Attach(AttachProblem),
    /// The cookies and storage are a person's, and not the session's to copy or replace.
    Borrowed,
    Crashed,
    /// The page is frozen, and only a new browser gets rid of it.
    Abandoned,
    Protocol(String),
}

/// Why there is no connection to a person's browser.
#[derive(Clone, Debug)]
pub enum AttachProblem {
    /// No browser listens at a port that one of these user data folders names.
    NotFound(Vec<PathBuf>),
    /// The browser is asking the person, and the request still stands.
    AwaitingConsent,
    Refused(String),
}

impl fmt::Display for AttachProblem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotFound(folders) => {
                let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
                write!(
                    f,
                    "The person's browser is closed, or has remote debugging off. They must start Chrome, Edge or \
                     Chromium (version 144 or later), open chrome://inspect/#remote-debugging, and turn on \"Allow \
                     remote debugging for this browser instance\". Then try again. Troupe looked in {}, and --attach DIR \
                     names another user data folder.",
                    folders.join(", ")
                )
            }
            Self::AwaitingConsent => f.write_str(
                "The person's browser is asking whether to allow remote debugging. Have them press Allow, and then try \
                 again.",
            ),
            Self::Refused(reason) => {
                write!(f, "The person's browser did not allow the connection ({reason}). Trying again asks them again.")
            }
        }
    }
}

#[derive(Clone, Debug)]
pub enum NavigationFailure {
    /// The browser, the network policy or the address itself gave this reason.
    Reason(String),
    NoAnswer(Duration),
    /// The request ended without a document, so the tab stayed where it was.
    NoPage,
}

/// What a wait that timed out was for.
#[derive(Clone, Debug)]
pub enum Awaited {
    Text(String),
    TextGone(String),
    Element { selector: String, presence: Presence },
    Response { pattern: String },
    NewTab,
    PageTool,
}

/// Why a claim about the page is untrue.
#[derive(Clone, Debug)]
pub enum Objection {
    Hidden(Element),
    TextMissing(String),
    ItemsMissing { list: Element, items: Vec<String> },
    OtherValue { field: Element, value: PageText },
    OtherPassword { field: Element },
}

/// The form for an operator's log. Failures of the machine have words here, and the rest show only their data.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(problem) => f.write_str(problem),
            Self::NotInstalled { engine, remedy } => write!(f, "No {engine} browser was found. {remedy}"),
            Self::Launch(reason) => write!(f, "The browser did not start: {reason}"),
            Self::Borrowed => f.write_str(
                "This is a person's own browser (--attach), whose cookies and storage Troupe does not copy or replace. \
                 Every session here has their logins.",
            ),
            Self::Attach(problem) => problem.fmt(f),
            Self::Protocol(reason) => write!(f, "The browser refused a command: {reason}"),
            Self::Crashed => f.write_str("The browser or its page crashed."),
            Self::Query(reason) => write!(f, "Invalid JMESPath query: {reason}."),
            other => write!(f, "{other:?}"),
        }
    }
}

impl std::error::Error for Error {}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Page(Box::new(fault))
    }
}

impl From<SecretProblem> for Error {
    fn from(problem: SecretProblem) -> Self {
        Self::Secret(problem)
    }
}

impl Error {
    pub(crate) fn navigation(url: impl Into<PageText>, reason: impl Into<String>) -> Self {
        Self::Navigation { url: url.into(), failure: NavigationFailure::Reason(reason.into()) }
    }

    pub fn fault(&self) -> Option<&Fault> {
        if let Self::Page(fault) = self { Some(fault) } else { None }
    }

    /// Whether it is worth looking at the page after an action that failed in this way.
    pub(crate) fn leaves_page_readable(&self) -> bool {
        match self {
            Self::InField { cause, .. } => cause.leaves_page_readable(),
            Self::Navigation { .. } | Self::Crashed | Self::DialogOpen(_) | Self::Busy | Self::NoHistory => false,
            _ => true,
        }
    }

    /// Whether waiting could remove the cause.
    pub(crate) fn is_retryable(&self) -> bool {
        match self {
            Self::NoMatch { .. } | Self::DocumentGone => true,
            Self::Page(fault) => fault.is_retryable(),
            _ => false,
        }
    }
}

impl Fault {
    fn is_retryable(&self) -> bool {
        matches!(
            self,
            Self::Detached
                | Self::Hidden { .. }
                | Self::Disabled { .. }
                | Self::Moving { .. }
                | Self::Offscreen { .. }
                | Self::Unreachable { .. }
                | Self::Covered { .. }
                | Self::Clipped { .. }
                | Self::Inert { .. }
        )
    }
}
