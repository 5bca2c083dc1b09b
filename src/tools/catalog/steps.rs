//! What the catalog knows of tools as the steps of a flow.

use serde_json::{Map, Value};
use troupe_actors::session::Request;
use troupe_browser::actions::Action;

use super::Catalog;
use crate::flow::{Step, targets_in};
use crate::tools::{Command, Effect, arguments, browser};

/// These only read, and yet are what a flow is for.
const KEPT_READS: [&str; 5] = ["extract", "wait_for", "scroll", "verify_", "select_text"];

/// What becomes of a call when its session's calls are saved as a flow.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Step,
    /// It is a step only if nothing follows it.
    OnlyLast,
    None,
}

impl Catalog {
    /// A call's arguments under their proper names and in their declared types.
    pub fn tidy(&self, tool: &str, arguments: Value) -> Map<String, Value> {
        let coerced = self.find(tool).ok().and_then(|entry| arguments::coerce(arguments, &entry.schema).ok());
        coerced.map(|(arguments, _)| arguments).unwrap_or_default()
    }

    pub fn role_in_flows(&self, tool: &str, writes_file: bool) -> Role {
        let Ok(entry) = self.find(tool) else { return Role::None };
        match entry.name.strip_prefix("browser_") {
            None | Some("session" | "close") => Role::None,
            Some("performance") if !writes_file => Role::None,
            Some(name) if name.contains("video") => Role::None,
            Some(_) if entry.effect != Effect::Reads || writes_file => Role::Step,
            Some(name) if KEPT_READS.iter().any(|kept| name.starts_with(kept)) => Role::Step,
            Some("read") => Role::OnlyLast,
            Some(_) => Role::None,
        }
    }

    /// The error says why this is not a call that can be a step.
    pub fn action_of_step(&self, tool: &str, arguments: Value) -> Result<Action, String> {
        let entry =
            self.find(tool).map_err(|advice| advice.unwrap_or_else(|| format!("there is no tool {tool:.60}")))?;
        let invocation = self.invoke(entry, arguments)?;
        if let Some(warning) = invocation.preface.first() {
            return Err(warning.replace("Ignored the unknown argument", &format!("{tool} has no argument")));
        }
        if let Command::Browser(command) = invocation.command
            && let Request::Act(call) = command.request
            && entry.name != browser::BULK
            && invocation.session.is_none()
        {
            return Ok(call.action);
        }
        Err(format!("{tool} cannot be a step"))
    }

    /// Checks a step before its elements have been found.
    pub fn check_step(&self, step: &Step) -> Result<(), String> {
        let mut arguments = step.arguments.clone();
        for target in targets_in(&mut arguments).into_iter().filter(|target| target.is_object()) {
            *target = "e1".into();
        }
        match self.action_of_step(&step.tool_name(), arguments.into()) {
            // A placeholder need not have the type of its value.
            Err(problem) if problem.starts_with("Bad arguments") && problem.contains("{{") => Ok(()),
            checked => checked.map(drop),
        }
    }
}
