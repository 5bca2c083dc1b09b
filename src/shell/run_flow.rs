//! `troupe run`: replays a flow in this process, with no background server.

use std::ffi::OsString;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory};
use serde_json::{Map, Value, json};
use troupe_platform as platform;

use super::BadUsage;
use super::backend::Backend;
use super::protocol::{Call, Outcome, Status};
use crate::config::{Config, Flags};
use crate::tools::shell_capabilities;

pub fn run(settings: Vec<OsString>, matches: &ArgMatches) -> Result<Outcome> {
    let config = Config::load(Flags::command(), settings).map_err(|error| BadUsage(format!("{error:#}")))?;
    for warning in &config.warnings {
        eprintln!("troupe: {warning}");
    }
    let assignments = matches.get_many::<(String, String)>("set").into_iter().flatten();
    let values: Map<String, Value> = assignments.map(|(name, value)| (name.clone(), json!(value))).collect();
    let arguments = json!({ "action": "run", "filename": matches.get_one::<String>("file"), "values": values });
    let call = Call { tool: "browser_flow".into(), arguments, wants_data: matches.get_flag("json") };
    actix::System::new().block_on(async {
        let signalled = platform::shutdown_signal()?;
        let backend = Backend::start(config.for_shell(shell_capabilities())).await?;
        let outcome = tokio::select! {
            outcome = backend.call(call) => outcome,
            () = signalled => Outcome::new(Status::Failed, "The flow was interrupted."),
        };
        backend.stop().await;
        Ok(outcome)
    })
}
