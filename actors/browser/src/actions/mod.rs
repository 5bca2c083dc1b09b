//! The actions. Each is a function over a [`Page`], written once for all engines, that returns what it found out.

mod aim;
mod annotate;
mod bulk;
mod call;
mod cascade;
mod cell;
mod clipboard;
mod code;
mod code_editor;
mod dialog;
mod dismiss;
mod display;
mod documents;
mod drag;
mod evaluate;
mod expect;
mod extract;
mod files;
mod find;
mod folders;
mod forms;
mod har;
mod history;
mod inspect;
mod keys;
mod keystrokes;
mod labels;
mod list_search;
mod listeners;
mod lookup;
mod marks;
mod mouse;
mod navigate;
mod next_control;
mod page_tool;
mod partial;
mod performance;
mod picture;
mod place;
mod pointer;
mod query;
mod read;
mod read_back;
mod recognize;
mod records;
mod routing;
mod run;
mod screenshot;
mod script_forms;
mod scroll;
mod secrets;
mod sections;
mod segments;
mod select;
mod select_text;
mod slider;
mod snapshot;
mod stepper;
mod storage;
mod survey;
mod table;
mod tabs;
mod typing;
mod verify;
mod video;
mod vitals;
mod wait;
mod watch_person;
mod widgets;

use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

pub use self::annotate::Legend;
pub use self::cascade::{Declared, ExplainedProperty};
pub use self::code::{CodeSource, LONGEST_CODE, Ran, RunCode, ScriptFailure};
pub use self::documents::{FileReading, PdfSummary};
use self::partial::{Partial, Progress};
pub use self::place::Place;
pub use self::recognize::Recognized;
pub(crate) use self::run::{run, run_unseen};
pub use self::script_forms::{standalone as standalone_script, standalone_body};
pub use self::select_text::{SelectText, SelectedText};
pub use self::survey::{EvaluateOn, KeyEvent, Survey, Which};
pub use self::{bulk::*, call::*, dialog::*, display::*, drag::*, evaluate::*, expect::*, extract::*, files::*};
pub use self::{find::*, forms::*, history::*, keys::*, marks::*, mouse::*, pointer::*, query::*, read::*};
pub use self::{har::*, inspect::*, listeners::Handler, page_tool::*, performance::*, video::*, vitals::*};
pub use self::{records::*, scroll::*, table::Table};
pub use self::{routing::*, screenshot::*, select::*, snapshot::*, storage::*, tabs::*, typing::*, verify::*, wait::*};
use crate::engine::{Media, Navigation};
use crate::error::{Error, Result};
use crate::files::StoredFile;
use crate::handle::TabSummary;
use crate::model::{Description, Element, Size};
use crate::page::{Page, PersonDid, Snapshot};
use crate::query::Slice;
use crate::selector::Selector;
use crate::text::{LARGEST_RESULT, PageText};

/// Makes `Action`, `ActionResult` and `perform` from lines of the form `Name(Request) -> Result = function;`.
macro_rules! actions {
    (
        interruptible { $($name:ident($request:ty) -> $result:ty = $function:path;)* }
        plain { $($plain_name:ident($plain_request:ty) -> $plain_result:ty = $plain_function:path;)* }
    ) => {
        /// Everything that a browser can be asked to do.
        #[derive(Clone, Debug)]
        pub enum Action {
            $($name($request),)*
            $($plain_name($plain_request),)*
        }

        /// What an action found out, under the action's own name.
        #[derive(Debug)]
        pub enum ActionResult {
            $($name($result),)*
            $($plain_name($plain_result),)*
            /// There was nothing to do.
            Nothing,
            /// What the session did itself, or the file that a result was saved to.
            Session(SessionResult),
        }

        fn perform<'a>(
            page: &'a mut Page,
            action: Action,
            progress: &'a mut Progress,
        ) -> LocalBoxFuture<'a, Result<ActionResult>> {
            match action {
                $(Action::$name(request) => async move {
                    let mut partial = Partial::new(progress, ActionResult::$name);
                    $function(page, request, &mut partial).await.map(ActionResult::$name)
                }
                .boxed_local(),)*
                $(Action::$plain_name(request) => async move {
                    $plain_function(page, request).await.map(ActionResult::$plain_name)
                }
                .boxed_local(),)*
            }
        }
    };
}

actions! {
    // These may have had their effect by the time that a dialog cuts them short, so they also get a `Partial`.
    interruptible {
        Navigate(Navigation) -> () = navigate::navigate;
        Click(Click) -> Clicked = pointer::click;
        Hover(Hover) -> Element = pointer::hover;
        Drag(Drag) -> Dragged = drag::drag;
        Mouse(Mouse) -> Moused = mouse::mouse;
        Type(Typing) -> Typed = typing::type_text;
        SelectText(SelectText) -> SelectedText = select_text::select_text;
        Press(Press) -> Pressed = keys::press;
        Fill(Vec<Field>) -> Filled = forms::fill;
        Select(Select) -> Selected = select::select;
        Upload(Upload) -> Uploaded = files::upload;
        Drop(DropFiles) -> Element = files::drop_files;
        AnswerDialog(AnswerDialog) -> Answered = dialog::answer;
        Wait(Wait) -> Duration = wait::wait;
        Evaluate(Evaluate) -> ScriptValue = evaluate::evaluate;
        EvaluateOn(EvaluateOn) -> ScriptValue = survey::evaluate_on;
        ExtractRows(ExtractRows) -> Records = records::extract_rows;
        Query(RunQuery) -> Option<Slice> = query::query;
        EmulateMedia(Media) -> () = display::emulate_media;
        Routing(Routing) -> Routed = routing::route;
        Tabs(Tabs) -> Vec<TabSummary> = tabs::tabs;
        ClickThrough(Selector) -> PageText = tabs::click_through;
        PageTool(CallPageTool) -> PageToolOutput = page_tool::call_page_tool;
    }
    plain {
        Snapshot(TakeSnapshot) -> Snapshot = snapshot::snapshot;
        Continue(Continue) -> Option<Snapshot> = snapshot::continue_reply;
        Scroll(Scroll) -> Scrolled = scroll::scroll;
        Find(Find) -> Found = find::find;
        Read(Read) -> Reading = read::read;
        Extract(Extract) -> Extracted = extract::extract;
        Screenshot(Screenshot) -> Picture = screenshot::screenshot;
        Print(Print) -> StoredFile = screenshot::print;
        Console(Console) -> ConsoleLog = history::console;
        Requests(Requests) -> RequestLog = history::requests;
        Request(ShowRequest) -> RequestDetails = history::request;
        Expect(Expect) -> () = expect::expect;
        Expected(String) -> Response = expect::expected;
        WaitForElement(WaitForElement) -> Duration = wait::wait_for_element;
        Verify(Claim) -> () = verify::verify;
        Resize(Size) -> Size = display::resize;
        EmulateDevice(EmulateDevice) -> EmulateDevice = display::emulate_device;
        UserAgent(String) -> () = display::set_user_agent;
        Cookies(Cookies) -> CookiesResult = storage::cookies;
        Storage(Storage) -> StorageResult = storage::storage;
        Locator(Selector) -> PageText = marks::locator;
        Highlight(Highlight) -> Element = marks::highlight;
        Unhighlight(Option<Selector>) -> usize = marks::unhighlight;
        StartTrace(()) -> () = marks::start_trace;
        StopTrace(()) -> StoredFile = marks::stop_trace;
        Inspect(Inspect) -> Box<Inspection> = inspect::inspect;
        Performance(MeasurePerformance) -> Box<Performance> = performance::measure;
        SaveHar(SaveHar) -> SavedHar = har::save_har;
        StartVideo(StartVideo) -> Size = video::start_video;
        AddChapter(AddChapter) -> Duration = video::add_chapter;
        StopVideo(()) -> SavedVideo = video::stop_video;
        Survey(Survey) -> PageText = survey::survey;
        Key(KeyEvent) -> () = survey::send_key_event;
        Recognize(Box<Description>) -> Recognized = recognize::recognize;
        WatchPerson(()) -> () = watch_person::start;
        StopWatchingPerson(()) -> Vec<PersonDid> = watch_person::stop;
        RunCode(RunCode) -> Ran = code::run_code;
        Bulk(Bulk) -> Steps = bulk::bulk;
    }
}

impl Action {
    /// Whether it can be done while a dialog holds up the page's scripts.
    fn works_behind_dialogs(&self) -> bool {
        let is_listed = matches!(
            self,
            Self::AnswerDialog(_)
                | Self::Tabs(_)
                | Self::Console(_)
                | Self::Requests(_)
                | Self::Continue(_)
                | Self::AddChapter(_)
                | Self::Bulk(_)
        );
        is_listed || self.navigation().is_some()
    }

    /// Whether it only looks at the page, or waits for it. The steps of a bulk call or a script each answer for themselves.
    fn only_looks(&self) -> bool {
        matches!(
            self,
            Self::Read(_)
                | Self::Snapshot(_)
                | Self::Continue(_)
                | Self::Find(_)
                | Self::Wait(_)
                | Self::Screenshot(_)
                | Self::Console(_)
                | Self::Requests(_)
                | Self::Request(_)
                | Self::Inspect(_)
                | Self::Performance(MeasurePerformance::SoFar)
                | Self::SaveHar(_)
                | Self::Survey(_)
                | Self::Recognize(_)
                | Self::RunCode(_)
                | Self::Bulk(_)
        )
    }

    /// Whether it changes whatever page is in front, and so could do harm on another page than the client meant.
    fn acts_on_page(&self) -> bool {
        match self {
            Self::Navigate(to) => !matches!(to, Navigation::To(_)),
            Self::ExtractRows(rows) => rows.next.is_some(),
            _ => matches!(
                self,
                Self::Click(_)
                    | Self::ClickThrough(_)
                    | Self::Hover(_)
                    | Self::Drag(_)
                    | Self::Mouse(_)
                    | Self::Type(_)
                    | Self::SelectText(_)
                    | Self::Press(_)
                    | Self::Key(_)
                    | Self::Fill(_)
                    | Self::Select(_)
                    | Self::Upload(_)
                    | Self::Drop(_)
                    | Self::AnswerDialog(_)
                    | Self::Evaluate(_)
                    | Self::EvaluateOn(_)
                    | Self::Storage(_)
                    | Self::Tabs(Tabs::Close(_))
            ),
        }
    }

    /// Where the action takes the current tab, if it is a navigation or begins with one.
    pub fn navigation(&self) -> Option<&Navigation> {
        match self {
            Self::Navigate(to) | Self::Query(RunQuery { source: QuerySource::Navigation(to), .. }) => Some(to),
            _ => None,
        }
    }
}

fn check_result_size(size: usize) -> Result<()> {
    if size < LARGEST_RESULT { Ok(()) } else { Err(Error::TooLarge { what: "The result", limit: LARGEST_RESULT }) }
}
