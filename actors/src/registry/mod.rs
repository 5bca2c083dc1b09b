//! The SessionRegistry, which admits, looks up, forwards and expires. It never waits for a browser or a client.

mod connections;
mod sessions;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use actix::prelude::*;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use troupe_browser::Observer;

pub use self::connections::*;
pub use self::sessions::*;
use crate::session::{BrowserActor, End, Services};
use crate::{Owner, Refusal, SessionId, Threads};

/// The messages for one event stream, already encoded.
pub type Outbox = mpsc::Sender<String>;

/// Where a request comes from.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub owner: Owner,
    /// A stateless request has none.
    pub connection: Option<SessionId>,
}

/// What ends a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// The end of input.
    Stdio,
    /// The end of its stream.
    Sse,
    /// A DELETE, or its time to live.
    Streamable,
}

struct Connection {
    owner: Owner,
    transport: Transport,
    stream: Option<Outbox>,
    /// The calls that the client can still cancel, by request id.
    calls: HashMap<String, CancellationToken>,
    used: Instant,
}

struct Session {
    owner: Owner,
    actor: Addr<BrowserActor>,
    view: watch::Receiver<Option<Observer>>,
    /// The connection that made it, and with which it ends.
    parent: Option<SessionId>,
    created: Instant,
    used: Instant,
    /// Its latest call, which is cancelled once it has been answered.
    latest_call: Option<CancellationToken>,
}

pub struct SessionRegistry {
    connections: HashMap<SessionId, Connection>,
    sessions: HashMap<SessionId, Session>,
    services: Services,
    threads: Threads,
    max_sessions: usize,
    /// How long a session may go without a call.
    ttl: Option<Duration>,
    draining: bool,
    /// The sessions that are still closing their browsers.
    closing: TaskTracker,
}

impl SessionRegistry {
    pub fn new(services: Services, threads: Threads, max_sessions: usize, ttl: Option<Duration>) -> Self {
        services.meters.limit("sessions", max_sessions);
        services.meters.limit("queued_calls", services.limits.queued_calls);
        let (connections, sessions) = Default::default();
        Self {
            connections,
            sessions,
            services,
            threads,
            max_sessions,
            ttl,
            draining: false,
            closing: TaskTracker::new(),
        }
    }

    fn admit(&self) -> Result<(), Refusal> {
        if self.draining {
            return Err(Refusal::ShuttingDown);
        }
        if self.sessions.len().max(self.connections.len()) >= self.max_sessions {
            self.services.meters.hit("sessions");
            return Err(Refusal::TooManySessions(self.max_sessions));
        }
        Ok(())
    }

    fn open(&mut self, id: SessionId, owner: Owner, parent: Option<SessionId>) {
        let (shown, view) = watch::channel(None);
        let (services, actor_owner) = (self.services.clone(), owner.clone());
        let actor = BrowserActor::start_in_arbiter(self.threads.next(), move |_| {
            BrowserActor::new(id, actor_owner, shown, services)
        });
        let now = Instant::now();
        self.sessions.insert(id, Session { owner, actor, view, parent, created: now, used: now, latest_call: None });
        self.services.meters.sessions.set(self.sessions.len() as i64);
    }

    /// Ends the sessions that `chosen` picks. Their browsers close in the background.
    fn end(&mut self, chosen: impl Fn(&SessionId, &Session) -> bool) {
        for (_, session) in self.sessions.extract_if(|id, session| chosen(id, session)) {
            let (done, ended) = oneshot::channel();
            session.actor.do_send(End(done));
            self.closing.spawn(ended);
        }
        self.services.meters.sessions.set(self.sessions.len() as i64);
    }

    fn disconnect(&mut self, id: SessionId) {
        let Some(connection) = self.connections.remove(&id) else { return };
        connection.calls.values().for_each(CancellationToken::cancel);
        self.end(|_, session| session.parent == Some(id));
        if connection.transport != Transport::Stdio {
            tracing::info!(sessionId = %id, activeTransports = self.connections.len(), "Transport unregistered");
        }
    }

    fn expire(&mut self, ttl: Duration) {
        let now = Instant::now();
        for session in self.sessions.values_mut().filter(|session| session.is_busy()) {
            session.used = now;
            if let Some(connection) = session.parent.and_then(|parent| self.connections.get_mut(&parent)) {
                connection.used = now;
            }
        }
        let idle = self
            .connections
            .iter()
            .filter(|(_, connection)| connection.transport == Transport::Streamable && now - connection.used > ttl);
        for id in idle.map(|(id, _)| *id).collect::<Vec<_>>() {
            tracing::info!(sessionId = %id, "Session expired");
            self.disconnect(id);
        }
        self.end(|_, session| !session.actor.connected() || (session.parent.is_none() && now - session.used > ttl));
    }
}

impl Session {
    fn is_busy(&self) -> bool {
        self.latest_call.as_ref().is_some_and(|call| !call.is_cancelled())
    }
}

impl Actor for SessionRegistry {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        if let Some(ttl) = self.ttl {
            context.run_interval(
                (ttl / 4).clamp(Duration::from_millis(50), Duration::from_secs(30)),
                move |registry, _| registry.expire(ttl),
            );
        }
    }
}

#[derive(Message)]
#[rtype("usize")]
pub struct CountSessions;

impl Handler<CountSessions> for SessionRegistry {
    type Result = usize;

    fn handle(&mut self, _: CountSessions, _: &mut Context<Self>) -> usize {
        self.sessions.len()
    }
}

/// Refuses all new work from now on.
#[derive(Message)]
#[rtype("()")]
pub struct Drain;

impl Handler<Drain> for SessionRegistry {
    type Result = ();

    fn handle(&mut self, _: Drain, _: &mut Context<Self>) {
        self.draining = true;
    }
}

/// Ends every session and stream. The tracker tells when the last browser has gone.
#[derive(Message)]
#[rtype("TaskTracker")]
pub struct EndAll;

impl Handler<EndAll> for SessionRegistry {
    type Result = MessageResult<EndAll>;

    fn handle(&mut self, _: EndAll, _: &mut Context<Self>) -> Self::Result {
        self.end(|_, _| true);
        self.connections.clear();
        self.closing.close();
        MessageResult(self.closing.clone())
    }
}
