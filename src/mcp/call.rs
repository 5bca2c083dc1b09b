//! `tools/call`: a call's progress and events while it runs, and its result.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, ErrorData};
use serde_json::{Value, json};
use tokio::time::{Instant, interval_at};
use troupe_actors::Refusal;
use troupe_actors::registry::{Notify, Outbox, RevisionOf};
use troupe_actors::session::{Answer, Pending, Stage};
use troupe_browser::{StoredFile, off_thread_if_large};

use super::envelope::{is_id, notification};
use super::revision::{Era, has_resource_links};
use super::{Exchange, events};
use crate::call::{Events, Follower};
use crate::reply::Reply;

/// A call with this key set to true in its `_meta` gets its data under the same key in the result's `_meta`.
pub const DATA_KEY: &str = "troupe/data";
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

fn link_to(file: &StoredFile) -> Value {
    json!({
        "type": "resource_link",
        "uri": file.uri,
        "name": file.name,
        "mimeType": file.mime_type,
        "size": file.size,
    })
}

fn result_of(Reply { text, json, data, blocks, pictures, files, failed }: Reply) -> Value {
    let images =
        pictures.iter().map(|picture| ContentBlock::image(BASE64_STANDARD.encode(&picture.bytes), picture.mime_type));
    let mut texts = if blocks.is_empty() { vec![text] } else { blocks };
    if !failed && pictures.iter().any(|picture| picture.stands_alone) {
        texts.clear();
    }
    let content = texts.into_iter().map(ContentBlock::text).chain(images).collect();
    let mut result = if failed { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.structured_content = json;
    let mut result = json!(result);
    if let Some(content) = result["content"].as_array_mut() {
        content.extend(files.iter().map(link_to));
    }
    if let Some(data) = data {
        result["_meta"][DATA_KEY] = data;
    }
    result
}

/// Sends a running call's progress and events to the client. They are dropped if the client reads too slowly.
struct Reporter<'a> {
    outbox: &'a Outbox,
    progress_token: Option<&'a Value>,
    wants_events: bool,
    wants_data: bool,
}

impl Reporter<'_> {
    fn progress(&self, seconds: u32, stage: &Stage) -> String {
        let message = match stage {
            Stage::Queued => "Waiting for an earlier call, or for the browser to start".into(),
            Stage::Waiting(place) => format!("Waiting for a free browser, having joined the queue in place {place}"),
            Stage::Attaching => "Waiting for the person to allow remote debugging in their browser".into(),
            Stage::Held => "Waiting for a person to hand the browser back".into(),
            Stage::Running => "Working".into(),
            Stage::Rows(rows) => format!("Read {rows} rows so far"),
        };
        notification(
            "notifications/progress",
            json!({ "progressToken": self.progress_token, "progress": seconds, "message": message }),
        )
    }
}

impl Follower for Reporter<'_> {
    fn wants_events(&self) -> bool {
        self.wants_events
    }

    fn wants_data(&self) -> bool {
        self.wants_data
    }

    async fn follow(&self, mut pending: Pending, mut events: Option<Events>) -> Result<Answer, Refusal> {
        let stage = pending.stage.clone();
        let mut seconds = 0;
        let mut ticks = interval_at(Instant::now() + PROGRESS_INTERVAL, PROGRESS_INTERVAL);
        loop {
            let message = tokio::select! {
                biased;
                Some(Ok(event)) = async { Some(events.as_mut()?.recv().await) } => events::encode(&event),
                reply = pending.reply() => return reply,
                _ = ticks.tick(), if self.progress_token.is_some() => {
                    seconds += 1;
                    self.progress(seconds, &stage.borrow())
                }
            };
            let _ = self.outbox.try_send(message);
        }
    }
}

impl Exchange<'_> {
    pub(super) async fn call_tool(mut self) -> Result<Value, ErrorData> {
        let arguments = self.request.params.remove("arguments").unwrap_or_default();
        let name =
            self.request.text("name").ok_or_else(|| ErrorData::invalid_params("params.name must name a tool", None))?;
        let wants_events = match self.era.log_level(&self.request) {
            Some(level) => events::are_wanted(level)?,
            None => self.peer.wants_events,
        };
        let progress_token = self.request.meta("progressToken").filter(|token| is_id(token));
        let wants_data = self.request.meta(DATA_KEY).is_some_and(|wanted| wanted == true);
        let reporter = Reporter { outbox: &self.peer.outbox, progress_token, wants_events, wants_data };
        let reply = self.server.call_tool(&self.caller(), name, arguments, &reporter).await;
        let mut reply = reply.ok_or_else(|| ErrorData::invalid_params(format!("Unknown tool: {name:.100}"), None))?;
        if !reply.failed && self.era == Era::Handshake && self.server.catalog.adds_resource(name) {
            let message = notification("notifications/resources/list_changed", json!({}));
            self.server.registry.do_send(Notify(self.peer.caller.clone(), message));
        }
        if !reply.files.is_empty() && !self.allows_resource_links(name).await {
            reply.files.clear();
        }
        let size = reply.pictures.iter().map(|picture| picture.bytes.len()).sum();
        Ok(off_thread_if_large(size, move || result_of(reply)).await)
    }

    /// Whether the reply may hold resource links. Only `browser_` tools give them, because the other vocabularies
    /// copy the replies of servers that do not.
    async fn allows_resource_links(&self, tool: &str) -> bool {
        if !tool.starts_with("browser_") {
            return false;
        }
        match self.era {
            Era::Stateless => true,
            Era::Handshake => {
                let revision = self.server.registry.send(RevisionOf(self.peer.caller.clone())).await;
                revision.ok().flatten().is_some_and(|revision| has_resource_links(&revision))
            }
        }
    }
}
