//! `tools/call`: from arguments to a session, and from its reply to a result.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, ErrorData};
use serde_json::{Value, json};
use troupe_actors::metrics::Meters;
use troupe_actors::pool::Report;
use troupe_actors::registry::{CloseSession, ListSessions, OpenSession, Submit};
use troupe_actors::session::{Call, Pending, Stage};
use troupe_actors::{Refusal, SessionId};
use troupe_browser::Reply;

use super::Exchange;
use super::envelope::notification;
use crate::tools::{Command, Invocation, status, words};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// Records a call when it ends, which for a cancelled one is when it is dropped.
struct Record<'a> {
    meters: &'a Meters,
    tool: &'static str,
    session: Option<SessionId>,
    start: Instant,
    outcome: &'static str,
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        let (tool, took) = (self.tool, self.start.elapsed());
        self.meters.tool_calls.with_label_values(&[tool, self.outcome]).inc();
        self.meters.tool_seconds.with_label_values(&[tool]).observe(took.as_secs_f64());
        let (session, duration) = (self.session.map(tracing::field::display), took.as_millis() as u64);
        match self.outcome {
            "ok" => tracing::info!(
                method = "TOOL_CALL",
                url = tool,
                sessionId = session,
                statusCode = 200,
                duration,
                "Tool execution completed successfully: {tool}"
            ),
            "error" => {
                self.meters.errors.with_label_values(&["tool"]).inc();
                tracing::warn!(
                    method = "TOOL_CALL",
                    url = tool,
                    sessionId = session,
                    statusCode = 500,
                    duration,
                    "Tool execution completed with error: {tool}"
                );
            }
            _ => tracing::info!(
                method = "TOOL_CALL",
                url = tool,
                sessionId = session,
                duration,
                "Tool execution cancelled: {tool}"
            ),
        }
    }
}

/// Ends a new session if the reply that gives its id is never made, since nobody else could.
struct Untold<'a> {
    exchange: &'a Exchange<'a>,
    session: Option<SessionId>,
}

impl Drop for Untold<'_> {
    fn drop(&mut self) {
        if self.session.is_some() {
            self.exchange.server.registry.do_send(CloseSession(self.exchange.peer.caller.clone(), self.session));
        }
    }
}

fn plain(text: String, failed: bool) -> Reply {
    Reply { text, failed, ..Reply::default() }
}

fn structured(json: Value) -> Reply {
    Reply { text: json.to_string(), json: Some(json), ..Reply::default() }
}

fn result_of(Reply { mut text, json, more, pictures, failed }: Reply) -> Value {
    if let Some(more) = more {
        text += &words::more(&text, &more);
    }
    let images =
        pictures.iter().map(|picture| ContentBlock::image(BASE64_STANDARD.encode(&picture.bytes), picture.mime_type));
    let content = [ContentBlock::text(text)].into_iter().chain(images).collect();
    let mut result = if failed { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.structured_content = json;
    json!(result)
}

impl Exchange<'_> {
    pub(super) async fn call_tool(mut self) -> Result<Value, ErrorData> {
        let arguments = self.request.params.remove("arguments").unwrap_or_default();
        let name =
            self.request.text("name").ok_or_else(|| ErrorData::invalid_params("params.name must name a tool", None))?;
        let tool = match self.server.catalog.find(name) {
            Ok(tool) => tool,
            Err(Some(advice)) => return Ok(result_of(plain(advice, true))),
            Err(None) => return Err(ErrorData::invalid_params(format!("Unknown tool: {name:.100}"), None)),
        };
        let mut record = Record {
            meters: &self.server.meters,
            tool: tool.name,
            session: self.peer.caller.connection,
            start: Instant::now(),
            outcome: "cancelled",
        };
        // Arguments are never logged: they hold what is typed.
        tracing::info!(
            method = "TOOL_CALL",
            url = tool.name,
            sessionId = record.session.map(tracing::field::display),
            "Tool execution started: {}",
            tool.name
        );
        let reply = match self.server.catalog.invoke(tool, arguments) {
            Ok(invocation) => self
                .execute(tool.name, invocation)
                .await
                .unwrap_or_else(|refusal| plain(words::refusal(&refusal), true)),
            Err(problem) => plain(problem, true),
        };
        record.outcome = if reply.failed { "error" } else { "ok" };
        Ok(result_of(reply))
    }

    async fn execute(
        &self,
        name: &'static str,
        Invocation { command, mut session, spot, mut preface }: Invocation,
    ) -> Result<Reply, Refusal> {
        let (registry, caller) = (&self.server.registry, self.peer.caller.clone());
        let homeless = session.or(caller.connection).is_none() && caller.profile.is_none();
        let text = match command {
            Command::NewSession => words::new_session(registry.send(OpenSession(caller)).await??),
            Command::ListSessions => words::sessions(&registry.send(ListSessions(caller)).await?),
            Command::PoolStatus(pool) => {
                return Ok(structured(status::report(
                    &self.server.layout,
                    &self.server.pools.send(Report).await?,
                    pool,
                )));
            }
            Command::Settings => {
                let spot = spot.unwrap_or(self.server.layout.anywhere());
                return Ok(structured(self.server.config.for_client(spot.pool, spot.instance)));
            }
            _ if homeless && !command.opens_a_page() => {
                return Ok(plain(words::NEEDS_SESSION.into(), true));
            }
            Command::CloseSession => words::closed_session(registry.send(CloseSession(caller, session)).await??),
            Command::Browser(request, voice) => {
                let mut untold = Untold { exchange: self, session: None };
                if homeless {
                    let id = registry.send(OpenSession(caller)).await??;
                    preface.push(words::new_session(id));
                    (session, untold.session) = (Some(id), Some(id));
                }
                let (call, pending) = Call::new(name, request, words::of(preface, voice));
                registry.do_send(Submit { caller: self.peer.caller.clone(), session, spot, call });
                let reply = self.await_reply(pending).await?;
                untold.session = None;
                return Ok(reply);
            }
        };
        preface.push(text);
        Ok(plain(preface.join("\n"), false))
    }

    async fn await_reply(&self, mut pending: Pending) -> Result<Reply, Refusal> {
        let Some(token) = self.request.meta("progressToken") else { return pending.reply().await };
        let stage = pending.stage.clone();
        for seconds in 1.. {
            if let Ok(reply) = tokio::time::timeout(PROGRESS_INTERVAL, pending.reply()).await {
                return reply;
            }
            let message = match *stage.borrow() {
                Stage::Queued => "Waiting for an earlier call, or for the browser to start".into(),
                Stage::Waiting(place) => {
                    format!("Waiting for a free browser, having joined the queue in place {place}")
                }
                Stage::Running => "Working".into(),
            };
            let progress = json!({ "progressToken": token, "progress": seconds, "message": message });
            // Progress is not worth waiting on a slow reader for.
            let _ = self.peer.outbox.try_send(notification("notifications/progress", progress));
        }
        pending.reply().await
    }
}
