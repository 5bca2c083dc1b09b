//! One tool call, from its arguments to its reply and its record, for an MCP client or a program that embeds Troupe.

mod browser;
mod flow_log;
mod flows;
mod fork;
mod handoff;
mod recording;
mod replay;
pub mod resources;

use std::sync::{Arc, OnceLock};

use jiff::Timestamp;
use serde_json::Value;
use tokio::sync::broadcast;
use troupe_actors::pool::{PoolTarget, Report};
use troupe_actors::registry::{Caller, CloseSession, Event, FindSession, ListSessions, OpenSession};
use troupe_actors::session::{Answer, Pending};
use troupe_actors::{Refusal, SessionContext, SessionId};
use troupe_browser::{lock, off_thread_if_large};

use crate::flow::Observed;
use crate::record::{CallLog, CallOutcome, CallRecord, LARGEST_ARGUMENTS, Subscriber};
use crate::reply::{Reply, sessions, status};
use crate::server::{Conversation, Server};
use crate::tools::{Command, FlowCommand, Invocation};

pub type Events = broadcast::Receiver<Arc<Event>>;

/// What a caller does while its call runs.
pub trait Follower {
    fn wants_events(&self) -> bool {
        false
    }

    /// Whether the reply should also hold its data.
    fn wants_data(&self) -> bool {
        false
    }

    async fn follow(&self, mut pending: Pending, _events: Option<Events>) -> Result<Answer, Refusal> {
        pending.reply().await
    }
}

/// This follower only waits.
impl Follower for () {}

/// A call that is being answered.
struct ToolCall<'a, F> {
    server: &'a Server,
    caller: &'a Caller,
    follower: &'a F,
    /// The session and the pool that the arguments name.
    session: Option<SessionId>,
    pool_target: Option<PoolTarget>,
    /// Lines that go before the reply.
    preface: Vec<String>,
    /// The session that the call went to, as soon as that is known.
    reached: Arc<OnceLock<SessionContext>>,
    record: CallRecord,
    is_step_of_flow: bool,
    /// For a flow's step: what followed it, and the content that it brought back.
    observed: Option<(Observed, String)>,
}

/// Publishes the call's record when it is dropped, so that a cancelled call has one too.
struct Recorded<'a, F>(ToolCall<'a, F>);

impl<F> Drop for Recorded<'_, F> {
    fn drop(&mut self) {
        let ToolCall { server, record, reached, .. } = &mut self.0;
        record.ended = Timestamp::now();
        record.took = record.began.elapsed();
        if record.outcome == CallOutcome::Cancelled {
            record.reply = Refusal::Cancelled.to_string();
        }
        CallLog(&server.meters).on_call(record);
        if let Some(session) = reached.get() {
            lock(&server.conversations.of(session).subscribers).on_call(record);
        }
    }
}

impl Server {
    /// There is no reply if there is no such tool.
    pub async fn call_tool(
        &self,
        caller: &Caller,
        name: &str,
        arguments: Value,
        follower: &impl Follower,
    ) -> Option<Reply> {
        let (reply, _) = ToolCall::new(self, caller, follower, "").answer(name, arguments).await;
        reply
    }
}

impl<'a, F: Follower> ToolCall<'a, F> {
    fn new(server: &'a Server, caller: &'a Caller, follower: &'a F, tool: &'static str) -> Self {
        Self {
            server,
            caller,
            follower,
            session: None,
            pool_target: None,
            preface: Vec::new(),
            reached: Arc::default(),
            record: CallRecord::begin(tool, None, caller.connection),
            is_step_of_flow: false,
            observed: None,
        }
    }

    /// Returns the reply if there is such a tool, and what was observed if the call is a flow's step.
    async fn answer(mut self, name: &str, arguments: Value) -> (Option<Reply>, Option<(Observed, String)>) {
        let Self { server, caller, .. } = self;
        let tool = match server.catalog.find(name) {
            Ok(tool) => tool.name,
            Err(advice) => {
                self.session = arguments["session"].as_str().and_then(|id| id.parse().ok());
                if let Some(conversation) = self.find_conversation().await {
                    lock(&conversation.subscribers).timeline.add_unknown_tool(name, &arguments, advice.as_deref());
                }
                return (advice.map(Reply::failure), None);
            }
        };
        // Arguments are never logged: they hold what is typed.
        tracing::info!(
            method = "TOOL_CALL",
            url = tool,
            owner = caller.owner.name(),
            sessionId = caller.connection.map(tracing::field::display),
            "Tool execution started: {tool}",
        );
        let size = text_in(&arguments);
        self.record.tool = tool;
        let mut recorded = Recorded(self);
        let call = &mut recorded.0;
        call.record.arguments = (size <= LARGEST_ARGUMENTS).then(|| arguments.clone());
        call.session = arguments["session"].as_str().and_then(|id| id.parse().ok());

        let catalog = server.catalog.clone();
        let translate = move || catalog.invoke(catalog.find(tool).expect("it has just been found"), arguments);
        let answered = match off_thread_if_large(size, translate).await {
            Ok(invocation) => call.execute(invocation).await.map_err(|refusal| sessions::refusal(&refusal)),
            Err(problem) => Err(server.secrets.mask(problem)),
        };

        // A call that never went to its session still belongs in that session's timeline.
        call.find_conversation().await;
        call.record.outcome = match &answered {
            Ok(reply) if reply.failed => CallOutcome::Failed,
            Ok(_) => CallOutcome::Succeeded,
            Err(_) => CallOutcome::Refused,
        };
        let reply = answered.unwrap_or_else(Reply::failure);
        call.record.reply.clone_from(&reply.text);
        (Some(reply), call.observed.take())
    }

    async fn execute(&mut self, invocation: Invocation) -> Result<Reply, Refusal> {
        let Invocation { command, session, pool_target, preface } = invocation;
        self.session = session;
        self.pool_target = pool_target.or(self.pool_target);
        self.preface = preface;
        let Self { server, caller, .. } = *self;
        let text = match command {
            Command::NewSession => {
                sessions::new_session(server.registry.send(OpenSession(caller.clone())).await??.keep())
            }
            Command::ListSessions => sessions::list(&server.registry.send(ListSessions(caller.clone())).await?),
            Command::PoolStatus(pool) => {
                let statuses = server.pools.send(Report).await?;
                return Ok(Reply::structured(status::report(&server.layout, &statuses, pool)));
            }
            Command::Settings => {
                let PoolTarget { pool, instance } = pool_target.unwrap_or(server.layout.anywhere());
                return Ok(Reply::structured(server.config.for_client(pool, instance)));
            }
            Command::Browser(command) if self.lacks_session() && command.may_come_first() => {
                return self.run_in_new_session(*command).await;
            }
            Command::Flow(command) if self.lacks_session() && !matches!(command, FlowCommand::Save { .. }) => {
                return self.manage_flows_in_new_session(command).await;
            }
            _ if self.lacks_session() => return Ok(Reply::failure(server.catalog.needs_session())),
            Command::Browser(command) => return self.run(*command).await,
            Command::ForkSession => return self.fork().await,
            Command::Continue(cursor) => return self.continue_reply(cursor).await,
            Command::Recording(command) => return self.manage_recording(command).await,
            Command::Flow(command) => return self.manage_flows(command).await,
            Command::Handoff { reason, wait } => return self.hand_off(reason, wait).await,
            Command::CloseSession => {
                self.wait_for_person().await?;
                self.find_conversation().await;
                sessions::closed_session(server.registry.send(CloseSession(caller.clone(), session)).await??)
            }
        };
        self.preface.push(text);
        Ok(Reply::success(self.preface.join("\n")))
    }

    /// A stateless request has no session of its own, unless it names one or a profile.
    fn lacks_session(&self) -> bool {
        self.session.or(self.caller.connection).is_none() && self.caller.profile.is_none()
    }

    /// The conversation of the call's session, if that session exists.
    async fn find_conversation(&self) -> Option<Arc<Conversation>> {
        if self.reached.get().is_none() {
            let session = self.server.registry.send(FindSession(self.caller.clone(), self.session)).await.ok()??;
            self.reached.get_or_init(|| session);
        }
        self.reached.get().map(|session| self.server.conversations.of(session))
    }
}

/// The length of all the strings in a value.
fn text_in(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_in).sum(),
        Value::Object(fields) => fields.iter().map(|(name, value)| name.len() + text_in(value)).sum(),
        _ => 0,
    }
}
