//! The tool that runs a Playwright script.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::actions::{self, Action, CodeSource, LONGEST_CODE};

use super::duration;
use crate::reply::failure_text;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Tool};

const USUAL_LIMIT: Duration = Duration::from_secs(120);

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<RunCode>()]
}

/// Run a Playwright script, for loops and many steps. Returns its result and logs, then what changed. It has page,
/// context and expect, and no Node.
#[derive(Deserialize, JsonSchema)]
pub struct RunCode {
    /// async (page) => { … }, or just the body. page.locator('e12') takes a ref.
    code: Option<String>,
    /// A file with the code instead.
    filename: Option<String>,
    /// In milliseconds. Default 120000.
    timeout: Option<f64>,
}

impl Tool for RunCode {
    const NAME: &str = "browser_run_code";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        // As in Playwright MCP, a file wins over code that is given too.
        let source = match (self.filename, self.code) {
            (Some(name), _) => CodeSource::File(name.into()),
            (None, Some(code)) if code.len() <= LONGEST_CODE => CodeSource::Text(code),
            (None, Some(_)) => return Err(format!("code is over {} MB", LONGEST_CODE >> 20)),
            (None, None) => return Err("give code or filename".into()),
        };
        let given = self.timeout.filter(|&timeout| timeout != 0.0);
        let limit = given.map_or(Ok(USUAL_LIMIT), |timeout| duration("timeout", timeout, 0.001))?;
        Ok(Action::RunCode(actions::RunCode { source, limit, word: failure_text }).into())
    }
}
