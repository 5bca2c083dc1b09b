//! A page's problems as `notifications/message`.

use rmcp::model::ErrorData;
use serde_json::{Value, json};
use troupe_actors::registry::Event;
use troupe_browser::ProblemKind;

use super::envelope::notification;

const LEVELS: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];
/// Of every event.
const LEVEL: &str = "error";

pub fn are_wanted(level: &Value) -> Result<bool, ErrorData> {
    let rank = |name: Option<&str>| LEVELS.iter().position(|known| Some(*known) == name);
    let invalid = || ErrorData::invalid_params(format!("the log level must be one of {}", LEVELS.join(", ")), None);
    Ok(Some(rank(level.as_str()).ok_or_else(invalid)?) <= rank(Some(LEVEL)))
}

pub fn encode(Event { session, problem, skipped }: &Event) -> String {
    let logger = match problem.kind {
        ProblemKind::ConsoleError => "console",
        ProblemKind::Exception => "exception",
        ProblemKind::FailedRequest => "network",
    };
    let mut data = json!({ "message": problem.text, "session": session });
    if *skipped > 0 {
        data["skipped"] = (*skipped).into();
    }
    notification("notifications/message", json!({ "level": LEVEL, "logger": logger, "data": data }))
}
