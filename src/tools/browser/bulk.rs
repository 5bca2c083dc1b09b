//! The tool that runs other tools.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use troupe_actors::session::Request;
use troupe_browser::actions::{Action, Bulk, Step};

use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<ExecuteBulk>()]
}

const MOST_COMMANDS: usize = 100;

/// Run several tools in one call. Returns a line for each, then what changed. Use selectors for what appears
/// on the way.
#[derive(Deserialize, JsonSchema)]
pub struct ExecuteBulk {
    commands: Vec<Entry>,
    /// Default true.
    stop_on_error: Option<bool>,
    /// Show every step's changes.
    #[serde(default)]
    return_all_results: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Entry {
    /// Such as browser_click.
    tool: String,
    /// Such as {"target": "text=Next"}.
    #[serde(default)]
    args: Map<String, Value>,
    /// Repeat it, up to 100 times, until the page shows this text.
    until: Option<String>,
    /// Show this step's changes.
    #[serde(default)]
    return_result: bool,
}

/// The tool that a step names, with or without its prefix and a client's own.
pub fn step_tool(given: &str) -> String {
    format!("browser_{}", given.rsplit("browser_").next().unwrap_or_default())
}

impl Entry {
    fn step(self, catalog: &Catalog, all_results: bool) -> Result<Step, String> {
        let name = step_tool(&self.tool);
        let cannot = || format!("{name:.60} cannot be a step");
        let tool = catalog
            .find(&name)
            .map_err(|advice| advice.unwrap_or_else(|| format!("there is no tool {:.60}", self.tool)))?;
        if tool.name == ExecuteBulk::NAME {
            return Err(cannot());
        }
        let invocation = catalog.invoke(tool, self.args.into())?;
        if invocation.session.is_some() {
            return Err("session belongs to the whole call, and not to a step".into());
        }
        let Command::Browser(command) = invocation.command else { return Err(cannot()) };
        let Request::Act(call) = command.request else { return Err(cannot()) };
        let shown = self.return_result || all_results;
        Ok(Step { action: call.action, options: call.options, until: self.until, shown })
    }
}

impl Tool for ExecuteBulk {
    const NAME: &str = "browser_execute_bulk";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, catalog: &Catalog) -> Result<Command, String> {
        if !(1..=MOST_COMMANDS).contains(&self.commands.len()) {
            return Err(format!("commands must have 1 to {MOST_COMMANDS} entries"));
        }
        let step = |(index, entry): (usize, Entry)| {
            entry.step(catalog, self.return_all_results).map_err(|problem| {
                format!("nothing was run, because of commands[{index}]: {}", problem.trim_end_matches('.'))
            })
        };
        let steps = self.commands.into_iter().enumerate().map(step).collect::<Result<_, _>>()?;
        Ok(Action::Bulk(Bulk { steps, stop_on_error: self.stop_on_error.unwrap_or(true) }).into())
    }
}
