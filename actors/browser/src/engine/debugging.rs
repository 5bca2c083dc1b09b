//! The optional abilities that serve someone who is debugging a page.

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::address::OpenFolders;
use crate::error::Result;
use crate::model::{CodePlace, Frame, PageTool, TabId};

/// An `element` is an expression in the agent's world.
#[async_trait]
pub trait Inspecting: Sync {
    /// Writes a console message with what its objects hold. `arguments` is the message's field of that name.
    async fn expand_message(&self, tab: &TabId, arguments: &str) -> Result<String>;

    /// Returns the source of the newest script of this name. This also finds a script that no request brought.
    async fn script_source(&self, tab: &TabId, name: &str) -> Result<Option<String>>;

    /// Returns the rules that match the element, then those that match its parent, and so on. The rules of each are in
    /// the order of the cascade, with the strongest last, and with `!important` not taken into account.
    async fn style_rules(&self, frame: &Frame, element: &str) -> Result<Vec<Vec<StyleRule>>>;

    /// Returns the listeners of each of the elements.
    async fn listeners(&self, frame: &Frame, elements: &[String]) -> Result<Vec<Vec<EventListener>>>;
}

#[derive(Clone, Debug)]
pub struct StyleRule {
    pub origin: RuleOrigin,
    pub selector: String,
    /// The full name of its cascade layer, which is empty for a rule in none.
    pub layer: String,
    /// The `@media`, `@container` and `@supports` rules around it.
    pub conditions: Vec<String>,
    pub sheet: Option<StyleSheet>,
    pub declarations: Vec<StyleDeclaration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleOrigin {
    Browser,
    /// An attribute such as `width` or `fill`.
    Attribute,
    Sheet,
    StyleAttribute,
}

#[derive(Clone, Debug)]
pub struct StyleSheet {
    /// The address of its file, or of the document that it is written in. It is empty if a script made the sheet.
    pub url: String,
    /// The opening tag of the element that holds a sheet with no address.
    pub owner: Option<String>,
    pub map_url: Option<String>,
    /// The line of the document on which the sheet begins, counted from zero.
    pub first_line: u32,
    /// A script has changed its rules one by one, so their lines are in no file.
    pub is_edited: bool,
}

#[derive(Clone, Debug)]
pub struct StyleDeclaration {
    pub name: String,
    pub value: String,
    pub is_important: bool,
    /// Its line and column in the sheet, counted from zero.
    pub position: (u32, u32),
}

#[derive(Clone, Debug)]
pub struct EventListener {
    /// The event's type, or a name such as `onClick` for a handler that a framework keeps on the element.
    pub event: String,
    pub place: CodePlace,
}

#[async_trait]
pub trait Profiling: Sync {
    /// Samples the tab's scripts until the profiler is stopped or dropped.
    async fn start_profiler(&self, tab: &TabId) -> Result<Box<dyn Profiler>>;

    /// Records a trace for Chrome's DevTools until the tracer is stopped or dropped.
    async fn start_tracer(&self, tab: &TabId) -> Result<Box<dyn Tracer>>;
}

#[async_trait]
pub trait Profiler: Send {
    /// Returns each function that ran, with the milliseconds that it spent in itself and in built-ins.
    async fn stop(self: Box<Self>) -> Result<Vec<(CodePlace, f64)>>;
}

#[async_trait]
pub trait Tracer: Send {
    /// Returns the trace as JSON. It fails if that has more than `largest` bytes.
    async fn stop(self: Box<Self>, largest: usize) -> Result<String>;
}

#[async_trait]
pub trait FileConfinement: Sync {
    /// From now on, the browser loads no `file:` address outside these folders.
    async fn confine_files(&self, folders: OpenFolders) -> Result<()>;
}

/// An engine that has this also lists each tab's tools in the journal.
#[async_trait]
pub trait PageToolCalling: Sync {
    /// Returns the tool's output as JSON, or `None` for a form that waits to be submitted.
    async fn call_page_tool(&self, tool: &PageTool, arguments: Map<String, Value>) -> Result<Option<String>>;
}
