//! `--caps webmcp`: the tools that a page declares.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use troupe_browser::actions::{Action, CallPageTool};

use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<PageTool>()]
}

/// Call a tool that the page offers through WebMCP. A reply lists those whenever they change.
#[derive(Deserialize, JsonSchema)]
struct PageTool {
    name: String,
    /// As the tool's schema asks.
    #[serde(default)]
    arguments: Map<String, Value>,
}

impl Tool for PageTool {
    const NAME: &str = "browser_page_tool";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::PageTool(CallPageTool { name: self.name, arguments: self.arguments }).into())
    }
}
