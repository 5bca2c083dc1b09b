//! An outcome as JSON, for a program that would rather not parse the reply's text.

use serde_json::Value;
use troupe_browser::PageView;
use troupe_browser::actions::{ActionResult, Outcome};

use super::Renderer;

impl Renderer {
    /// A script's value, extracted rows, or a snapshot's tree. Any other content is a string, and none is null.
    ///
    /// It is not cut to the budget, but a snapshot holds only as much of a long page as the call has read.
    pub fn outcome_data(&self, outcome: &Outcome) -> Value {
        if let Ok(ActionResult::Snapshot(snapshot)) = &outcome.result {
            return snapshot.to_json(&self.passwords);
        }
        if let Ok(ActionResult::RunCode(ran)) = &outcome.result {
            return ran
                .value
                .as_ref()
                .and_then(|json| troupe_browser::decode_json(&self.data(json)).ok())
                .unwrap_or_default();
        }
        let content = self.content(outcome);
        match (&outcome.result, &outcome.view) {
            (Ok(ActionResult::Evaluate(_) | ActionResult::ExtractRows(_)), _) => {
                troupe_browser::decode_json(&content).unwrap_or(content.into())
            }
            _ if !content.is_empty() => content.into(),
            (_, Some(PageView::Snapshot(snapshot))) => snapshot.to_json(&self.passwords),
            _ => Value::Null,
        }
    }
}
