//! The `SessionRegistry`, which admits, looks up, forwards and expires. It never waits for a browser or a client.
//!
//! It keeps three kinds of thing apart:
//!
//! - A [`Connection`] is one client's link to the server. A stateless request has none.
//! - A [`Session`] is what calls are addressed to. It ends with the connection that made it, if there is one.
//! - A session has a `BrowserActor` from its first call on. With pools, it has one for each instance that it uses.

mod close_on_drop;
mod connections;
mod console;
mod events;
mod limits;
mod requests;
mod routing;
mod sessions;
mod transcripts;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::close_on_drop::CloseSessionOnDrop;
pub use self::connections::*;
pub use self::console::{CloseFromConsole, ConsoleSession, Invite, ListForConsole, Viewer};
pub use self::events::{Encode, Listen, Subscribe};
pub use self::requests::{Cancel, Track};
pub use self::sessions::*;
pub use self::transcripts::*;
pub use crate::events::Event;
use crate::events::EventPublisher;
use crate::ids::{Owner, SessionContext, SessionId};
use crate::refusal::Refusal;
use crate::session::{End, Services};
use crate::store::profiles::Profile;
use crate::threads::Threads;

/// Says where a request comes from.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub owner: Owner,
    /// A stateless request has no connection.
    pub connection: Option<SessionId>,
    /// The request asks for this profile. A connection keeps the profile that it was opened with instead.
    pub profile: Option<Profile>,
    /// The client gives itself this name, if the request has one.
    pub client: Option<Arc<str>>,
    /// The caller reaches the server at this address.
    pub base: Option<Arc<str>>,
}

pub struct SessionRegistry {
    connections: HashMap<SessionId, Connection>,
    sessions: HashMap<SessionId, Session>,
    /// Maps each profile that is in use to its one session.
    profiles: HashMap<(Owner, Profile), SessionId>,
    /// The newest is the first.
    closed_from_console: VecDeque<console::ClosedSession>,
    services: Services,
    threads: Threads,
    max_sessions: usize,
    /// A session ends after this long without a call.
    ttl: Option<Duration>,
    draining: bool,
    /// Tracks the sessions that have ended and are still closing their browsers.
    closing: TaskTracker,
    address: Addr<Self>,
}

impl SessionRegistry {
    pub fn start(services: Services, threads: Threads, max_sessions: usize, ttl: Option<Duration>) -> Addr<Self> {
        services.meters.limit("sessions", max_sessions);
        services.meters.limit("queued_calls", services.limits.queued_calls);
        Self::create(|context| Self {
            connections: HashMap::new(),
            sessions: HashMap::new(),
            profiles: HashMap::new(),
            closed_from_console: VecDeque::new(),
            services,
            threads,
            max_sessions,
            ttl,
            draining: false,
            closing: TaskTracker::new(),
            address: context.address(),
        })
    }

    /// Checks that one more session or connection may be opened.
    fn admit(&self) -> Result<(), Refusal> {
        if self.draining {
            return Err(Refusal::ShuttingDown);
        }
        if self.sessions.len() >= self.max_sessions || self.connections.len() >= self.max_sessions {
            self.services.meters.hit("sessions");
            return Err(Refusal::TooManySessions(self.max_sessions));
        }
        Ok(())
    }

    fn open_session(&mut self, id: SessionId, owner: Owner, connection: Option<SessionId>, profile: Option<Profile>) {
        if let Some(profile) = &profile {
            self.profiles.insert((owner.clone(), profile.clone()), id);
        }
        let passwords = self.services.secrets.used_by(owner.name()).into();
        let context = SessionContext { id, passwords, ended: CancellationToken::new() };
        let events = EventPublisher::new(id, self.address.clone().recipient());
        self.sessions.insert(id, Session::new(context, owner, connection, profile, events));
        self.services.meters.sessions.set(self.sessions.len() as i64);
    }

    /// Returns the profile's one session, and opens it if need be. It outlives the connections that use it.
    fn open_profile(&mut self, owner: &Owner, profile: Profile) -> Result<SessionId, Refusal> {
        if let Some(id) = self.profiles.get(&(owner.clone(), profile.clone())) {
            return Ok(*id);
        }
        self.admit()?;
        let id = SessionId::random(self.services.node);
        self.open_session(id, owner.clone(), None, Some(profile));
        Ok(id)
    }

    /// Ends the sessions that meet the condition. Their browsers close in the background.
    fn end_sessions(&mut self, condition: impl Fn(&Session) -> bool) {
        for (_, session) in self.sessions.extract_if(|_, session| condition(session)) {
            if let Some(profile) = session.profile {
                self.profiles.remove(&(session.owner, profile));
            }
            session.context.ended.cancel();
            for actor in session.actors {
                let (done, ended) = oneshot::channel();
                actor.address.do_send(End(done));
                self.closing.spawn(ended);
            }
        }
        self.services.meters.sessions.set(self.sessions.len() as i64);
    }
}

impl Actor for SessionRegistry {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.schedule_memory_checks(context);
        self.schedule_expiry(context);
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
        self.end_sessions(|_| true);
        self.connections.clear();
        self.closing.close();
        MessageResult(self.closing.clone())
    }
}
