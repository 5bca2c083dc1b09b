//! Browser engines, and the actions that Troupe performs on them.
//!
//! Internal to `troupe-mcp`: nothing here is a stable interface.

pub mod actions;
mod address;
mod browser;
mod capture;
mod engine;
mod error;
mod files;
mod handle;
mod helper;
mod journal;
mod json;
mod model;
mod network;
mod offload;
mod page;
mod pdf;
mod query;
mod sandbox;
mod scripts;
mod selector;
mod settings;
mod snapshot;
mod sources;
mod state;
mod sync;
mod text;

pub use address::{OpenFolders, resolve as resolve_address};
pub use browser::{Browser, HttpRequest, Lost, Restored};
pub use capture::{Card, Chapter, TracedCall};
pub use engine::detect::{Installation, download_path, find_browser};
pub use engine::folder::sweep_abandoned_folders;
pub use engine::input::{Chord, Modifier};
#[cfg(feature = "scripted")]
pub use engine::scripted;
pub use engine::{Media, Navigation, Paper, RuleOrigin};
pub use error::{AttachProblem, Awaited, Error, Fault, NavigationFailure, Objection, Result};
pub use files::{FileSource, FileStore, FolderListing, NewFile, Placement, StoredFile, mime_type, name_for_type};
pub use handle::{BrowserHandle, Feedback, Gesture, TabSummary};
pub use journal::{AnsweredBy, Level, Problem, ProblemKind};
pub use json::{Outline, decode as decode_json};
pub use model::{
    Ability, Button, Cookie, Description, Device, Dialog, Element, EngineKind, FieldValue, ImageFormat, PageTool,
    Point, Presence, Rect, SameSite, ScreencastFrame, Size, SourcePlace, Tagged,
};
#[cfg(fuzzing)]
pub use network::fuzzing;
pub use network::routes::{Glob, Route};
pub use network::{Bypass, Network, OriginPattern, Policy, Proxies, Proxy};
pub use offload::{off_thread, off_thread_if_large};
pub use page::{Coverage, ExplainedMessage, Monitor, PasskeyNews, PersonDid, RowsEnd, RowsRead, SearchedList};
pub use page::{
    DialogPolicy, Effects, Emulation, Heading, Note, Overflow, Overflowing, PageChanges, PageView, ResolvedTarget,
    SessionState, Snapshot, SnapshotRest, Title,
};
pub use pdf::{PageFlaw, PageRanges, PdfProblem};
pub use query::{Expression, Query, Slice};
pub use sandbox::SCRIPT_MEMORY;
pub use selector::{Selector, SelectorError};
pub use settings::{
    DebugAids, Hosting, ImageResponses, LaunchOverrides, Permission, Persona, Position, Settings, SharedConnections,
    SharedProcesses,
};
pub use snapshot::{BriefList, ChangedNodes, Excerpt, Node};
pub use state::{Checkpoint, Databases, SavedState, SavedTab, Site};
pub use sync::lock;
pub use text::{
    LARGEST_RESULT, PageText, Passwords, Secret, SecretOrigin, SecretProblem, SecretSource, Secrets, clip, inert,
    mask_credentials,
};

/// If this process was started to read a PDF or to run a script, does that job and exits. Otherwise it records that this
/// program can be started for those jobs, and returns.
pub fn run_as_helper() {
    let has_failed = match helper::Job::of_this_process() {
        Some(helper::Job::Pdf) => pdf::serve().is_err(),
        Some(helper::Job::Script) => sandbox::serve().is_err(),
        None => return,
    };
    std::process::exit(has_failed.into());
}
