//! Sessions, and the registry's messages about them and the calls for them.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use troupe_browser::TabSummary;

use super::routing::SessionActor;
use super::{Caller, CloseSessionOnDrop, SessionRegistry};
use crate::events::EventPublisher;
use crate::ids::{Owner, SessionContext, SessionId};
use crate::pool::PoolTarget;
use crate::refusal::Refusal;
use crate::session::{LinkHash, Notice, QueuedCall};
use crate::store::profiles::Profile;

pub(super) struct Session {
    pub id: SessionId,
    pub context: SessionContext,
    /// A test is being recorded.
    pub wants_locators: bool,
    pub owner: Owner,
    /// This connection made the session, and the session ends with it.
    pub connection: Option<SessionId>,
    pub profile: Option<Profile>,
    pub actors: Vec<SessionActor>,
    pub events: EventPublisher,
    /// The client that made the latest call gave itself this name.
    pub client: Option<Arc<str>>,
    /// The latest link for a guest.
    pub invitation: Option<LinkHash>,
    pub created: Instant,
    pub last_used: Instant,
    /// This token is cancelled once the latest call has been answered or abandoned.
    pub latest_call: Option<CancellationToken>,
}

impl Session {
    pub fn new(
        context: SessionContext,
        owner: Owner,
        connection: Option<SessionId>,
        profile: Option<Profile>,
        events: EventPublisher,
    ) -> Self {
        let now = Instant::now();
        Self {
            id: context.id,
            context,
            wants_locators: false,
            owner,
            connection,
            profile,
            actors: Vec::new(),
            events,
            client: None,
            invitation: None,
            created: now,
            last_used: now,
            latest_call: None,
        }
    }

    /// Returns true while a call is unanswered or a person has control. A busy session does not expire.
    pub fn is_busy(&self) -> bool {
        let has_call = self.latest_call.as_ref().is_some_and(|call| !call.is_cancelled());
        has_call || self.actors.iter().any(|actor| actor.view.control().is_with_person())
    }

    fn current_tab(&self) -> Option<TabSummary> {
        let tabs = self.last_used_actor()?.view.tabs();
        tabs.into_iter().find(|tab| tab.current)
    }
}

impl SessionRegistry {
    fn profile_of(&self, caller: &Caller) -> Option<Profile> {
        match caller.connection {
            Some(id) => self.connections.get(&id)?.profile.clone(),
            None => caller.profile.clone(),
        }
    }

    /// Returns the session that the caller names, or else their profile's, or else their connection's own. It checks
    /// the owner, and marks the session as used.
    pub(super) fn session(&mut self, caller: &Caller, named: Option<SessionId>) -> Result<&mut Session, Refusal> {
        let id = if let Some(id) = named {
            id
        } else if let Some(profile) = self.profile_of(caller) {
            self.open_profile(&caller.owner, profile)?
        } else {
            caller.connection.ok_or(Refusal::UnknownSession)?
        };
        let session = self.sessions.get_mut(&id).ok_or(Refusal::UnknownSession)?;
        if session.owner != caller.owner {
            return Err(Refusal::UnknownSession);
        }
        session.last_used = Instant::now();
        Ok(session)
    }

    pub(super) fn close_session(&mut self, id: SessionId, owner: Owner) {
        self.end_sessions(|session| session.id == id);
        if self.connections.contains_key(&id) {
            self.open_session(id, owner, Some(id), None);
        }
    }
}

/// Forwards a call. Any refusal arrives as its reply.
#[derive(Message)]
#[rtype("()")]
pub struct Submit {
    pub caller: Caller,
    pub session: Option<SessionId>,
    pub pool_target: Option<PoolTarget>,
    pub call: QueuedCall,
}

impl Handler<Submit> for SessionRegistry {
    type Result = ();

    fn handle(&mut self, Submit { caller, session, pool_target, mut call }: Submit, _: &mut Context<Self>) {
        if self.draining {
            return call.refuse(Refusal::ShuttingDown);
        }
        let services = self.services.clone();
        let threads = self.threads.clone();
        let client = caller.client.clone().or_else(|| self.client_name(caller.connection));
        let profile = if session.is_none() { self.profile_of(&caller) } else { None };
        let id = session.or(caller.connection);
        let was_closed = self.take_closed(&caller.owner, id, profile.as_ref());
        match self.session(&caller, session) {
            Ok(session) => {
                if was_closed {
                    call.notice = Some(Notice::ClosedFromConsole);
                }
                session.client = client;
                session.forward(call, pool_target, &services, &threads);
            }
            Err(Refusal::UnknownSession) if was_closed => call.refuse(Refusal::ClosedFromConsole),
            Err(refusal) => call.refuse(refusal),
        }
    }
}

/// Opens one more session, which ends with the caller's connection if there is one.
#[derive(Message)]
#[rtype("Result<CloseSessionOnDrop, Refusal>")]
pub struct OpenSession(pub Caller);

impl Handler<OpenSession> for SessionRegistry {
    type Result = Result<CloseSessionOnDrop, Refusal>;

    fn handle(&mut self, OpenSession(caller): OpenSession, _: &mut Context<Self>) -> Self::Result {
        self.admit()?;
        if caller.connection.is_some() && self.connection(&caller).is_none() {
            return Err(Refusal::UnknownSession);
        }
        let id = SessionId::random(self.services.node);
        self.open_session(id, caller.owner, caller.connection, None);
        Ok(CloseSessionOnDrop::new(id, self))
    }
}

/// Ends a session. A connection's own session is replaced by a fresh one with the same id.
#[derive(Message)]
#[rtype("Result<SessionId, Refusal>")]
pub struct CloseSession(pub Caller, pub Option<SessionId>);

impl Handler<CloseSession> for SessionRegistry {
    type Result = Result<SessionId, Refusal>;

    fn handle(&mut self, CloseSession(caller, named): CloseSession, _: &mut Context<Self>) -> Self::Result {
        let id = self.session(&caller, named)?.id;
        self.close_session(id, caller.owner);
        Ok(id)
    }
}

/// Lists the owner's sessions, oldest first. Anonymous callers all share one owner, so each sees only the sessions of
/// their own connection or profile.
#[derive(Message)]
#[rtype("Vec<SessionSummary>")]
pub struct ListSessions(pub Caller);

pub struct SessionSummary {
    pub id: SessionId,
    pub context: SessionContext,
    /// Calls without a `session` argument go here.
    pub is_default: bool,
    pub profile: Option<Profile>,
    pub age: Duration,
    /// This is the current tab, if a browser is running.
    pub tab: Option<TabSummary>,
}

impl Handler<ListSessions> for SessionRegistry {
    type Result = Vec<SessionSummary>;

    fn handle(&mut self, ListSessions(caller): ListSessions, _: &mut Context<Self>) -> Self::Result {
        let profile = self.profile_of(&caller);
        let mut summaries = Vec::new();
        for session in self.sessions.values() {
            if session.owner != caller.owner {
                continue;
            }
            let has_callers_profile = profile.is_some() && session.profile == profile;
            let has_callers_connection = session.connection.is_some() && session.connection == caller.connection;
            let is_authenticated = caller.owner.name().is_some();
            if is_authenticated || has_callers_profile || has_callers_connection {
                summaries.push(SessionSummary {
                    id: session.id,
                    context: session.context.clone(),
                    is_default: caller.connection == Some(session.id) || has_callers_profile,
                    profile: session.profile.clone(),
                    age: session.created.elapsed(),
                    tab: session.current_tab(),
                });
            }
        }
        summaries.sort_by_key(|summary| Reverse(summary.age));
        summaries
    }
}

/// Finds the session that a call would go to, without opening one.
#[derive(Message)]
#[rtype("Option<SessionContext>")]
pub struct FindSession(pub Caller, pub Option<SessionId>);

impl Handler<FindSession> for SessionRegistry {
    type Result = Option<SessionContext>;

    fn handle(&mut self, FindSession(caller, named): FindSession, _: &mut Context<Self>) -> Self::Result {
        let id = match (named, self.profile_of(&caller)) {
            (None, Some(profile)) => *self.profiles.get(&(caller.owner.clone(), profile))?,
            _ => named.or(caller.connection)?,
        };
        let session = self.sessions.get(&id).filter(|session| session.owner == caller.owner)?;
        Some(session.context.clone())
    }
}
