//! `--caps devtools`: traces and highlights.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::actions::{self, Action};

use super::{ELEMENT, Target};
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(in crate::tools) fn tools() -> Vec<Definition> {
    vec![tool::<StartTracing>(), tool::<StopTracing>(), tool::<Highlight>(), tool::<HideHighlight>()]
}

/// Start to record each call with a picture, the console and the network.
#[derive(Deserialize, JsonSchema)]
struct StartTracing {}

impl Tool for StartTracing {
    const NAME: &str = "browser_start_tracing";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::StartTrace(()).into())
    }
}

/// Stop recording, and save a zip that Playwright's trace viewer opens.
#[derive(Deserialize, JsonSchema)]
struct StopTracing {}

impl Tool for StopTracing {
    const NAME: &str = "browser_stop_tracing";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::StopTrace(()).into())
    }
}

/// Outline an element, for screenshots and for a person who is watching.
#[derive(Deserialize, JsonSchema)]
struct Highlight {
    /// Ref or selector.
    target: Target,
    /// CSS declarations, such as outline: 2px dashed red.
    style: Option<String>,
}

impl Tool for Highlight {
    const NAME: &str = "browser_highlight";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Highlight(actions::Highlight { target: self.target.0, style: self.style }).into())
    }
}

/// Remove an element's highlight, or all.
#[derive(Deserialize, JsonSchema)]
struct HideHighlight {
    /// Ref or selector.
    target: Option<Target>,
}

impl Tool for HideHighlight {
    const NAME: &str = "browser_hide_highlight";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Unhighlight(self.target.map(|target| target.0)).into())
    }
}
