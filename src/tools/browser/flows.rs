//! The tools that save and replay flows, and that record a person.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_actors::store::profiles::ProfileName;
use troupe_browser::actions::Action;

use crate::flow::Values;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Tool};

pub(super) fn tools() -> Vec<Definition> {
    [vec![tool::<ManageFlows>()], recording_tools()].concat()
}

pub(super) fn recording_tools() -> Vec<Definition> {
    vec![tool::<StartRecording>(), tool::<StopRecording>()]
}

pub enum FlowCommand {
    Save { name: Option<ProfileName>, filename: Option<String>, values: Values, last: Option<usize> },
    Run(FlowSource, Values),
    List,
    Show(FlowSource),
    Delete(ProfileName),
    Export { source: FlowSource, filename: Option<String> },
}

#[derive(Clone)]
pub enum FlowSource {
    Named(ProfileName),
    /// A file of the workspace, or a blob.
    File(String),
}

/// Save what this session has just done as a flow, and replay it later in one call. A replay checks each step, and
/// stops before it would act on a doubtful element.
#[derive(Deserialize, JsonSchema)]
pub struct ManageFlows {
    action: FlowAction,
    name: Option<String>,
    /// For save: a name for each typed text that is to be a parameter, as {"user": "ann"}. For run: the new values.
    #[serde(default)]
    values: BTreeMap<String, String>,
    /// For save: how many of the last calls that acted. Default: all since the last save.
    last: Option<usize>,
    /// A YAML file to save to or to run. For export: the Playwright test to write.
    filename: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FlowAction {
    Save,
    Run,
    List,
    Show,
    Delete,
    Export,
}

impl Tool for ManageFlows {
    const NAME: &str = "browser_flow";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let Self { action, name, values, last, filename } = self;
        let invalid = |_| "name is 1 to 64 letters, digits, dashes, dots and underscores";
        let name: Option<ProfileName> = name.map(|name| name.parse()).transpose().map_err(invalid)?;
        let named = name.clone().map(FlowSource::Named);
        let file = filename.clone().map(FlowSource::File);
        let neither = "give name or filename";
        Ok(Command::Flow(match action {
            FlowAction::Save if name.is_none() && filename.is_none() => return Err(neither.into()),
            FlowAction::Save => FlowCommand::Save { name, filename, values: Values(values), last },
            FlowAction::Run => FlowCommand::Run(file.or(named).ok_or(neither)?, Values(values)),
            FlowAction::List => FlowCommand::List,
            FlowAction::Show => FlowCommand::Show(file.or(named).ok_or(neither)?),
            FlowAction::Delete => FlowCommand::Delete(name.ok_or("delete needs name")?),
            FlowAction::Export => match named {
                Some(source) => FlowCommand::Export { source, filename },
                None => FlowCommand::Export { source: file.ok_or(neither)?, filename: None },
            },
        }))
    }
}

/// Start to record what a person does, in the console or in a headed browser.
#[derive(Deserialize, JsonSchema)]
struct StartRecording {}

impl Tool for StartRecording {
    const NAME: &str = "browser_start_recording";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::WatchPerson(()).into())
    }
}

/// Stop recording a person, and list their steps. Passwords are left out.
#[derive(Deserialize, JsonSchema)]
struct StopRecording {}

impl Tool for StopRecording {
    const NAME: &str = "browser_stop_recording";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::StopWatchingPerson(()).into())
    }
}
