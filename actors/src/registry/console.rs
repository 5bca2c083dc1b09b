//! The registry's messages for the console: which sessions a viewer may see, and invitations to one of them.

use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use tokio::time::Instant;
use uuid::Uuid;

use super::routing::SessionActor;
use super::{Caller, Session, SessionRegistry};
use crate::ids::{Owner, SessionContext, SessionId};
use crate::pool::PoolTarget;
use crate::refusal::Refusal;
use crate::session::{
    BrowserActor, Claim, ControlGuard, HandBack, HandBackReason, LinkHash, PersonLeaving, PersonRequest, RequestPerson,
    SessionView, TakeOver,
};
use crate::store::profiles::Profile;

/// Says who is looking at the console, and so which sessions they may see.
#[derive(Clone)]
pub enum Viewer {
    Everything,
    Owner(Owner),
    /// A guest holds the key of an invitation, and sees only that invitation's session.
    Guest(String),
}

/// The registry remembers this many sessions that were closed from the console, until their clients have been told.
const MOST_CLOSED_REMEMBERED: usize = 1000;

/// A session that was closed from the console.
pub(super) struct ClosedSession {
    id: SessionId,
    owner: Owner,
    profile: Option<Profile>,
}

/// A session as the console shows it, with the browser that it last used, or the one that a guest was invited to.
#[derive(Clone)]
pub struct ConsoleSession {
    pub id: SessionId,
    pub owner: Owner,
    pub client: Option<Arc<str>>,
    pub profile: Option<Profile>,
    pub age: Duration,
    pub pool_target: PoolTarget,
    pub view: SessionView,
    pub context: SessionContext,
    /// The link by which the viewer came, if they are a guest.
    link: Option<LinkHash>,
    /// A session that has made no call yet has no actor.
    actor: Option<Addr<BrowserActor>>,
}

impl ConsoleSession {
    /// Gives a person control. Returns `None` if their claim does not hold, or if the session has made no call yet.
    pub async fn take_over(&self, claim: Claim) -> Option<ControlGuard> {
        let actor = self.actor.as_ref()?;
        actor.send(TakeOver { claim, link: self.link }).await.ok()?
    }

    /// Returns control to the agent if this key has it, and says whether it had.
    pub async fn hand_back(&self, key: Uuid, reason: HandBackReason) -> bool {
        let Some(actor) = &self.actor else { return false };
        actor.send(HandBack { key, reason }).await.unwrap_or_default()
    }

    /// Returns control to the agent after a while, unless the person with this key has only reloaded their console.
    pub fn leave(&self, key: Uuid) {
        if let Some(actor) = &self.actor {
            actor.do_send(PersonLeaving { key });
        }
    }

    async fn request_person(&self, request: PersonRequest) {
        if let Some(actor) = &self.actor {
            let _ = actor.send(RequestPerson(request)).await;
        }
    }
}

impl Viewer {
    fn may_see(&self, session: &Session) -> bool {
        match self {
            Self::Everything => true,
            Self::Owner(owner) => session.owner == *owner,
            Self::Guest(key) => session.actor_for_guest(LinkHash::of(key)).is_some(),
        }
    }

    fn link(&self) -> Option<LinkHash> {
        if let Self::Guest(key) = self { Some(LinkHash::of(key)) } else { None }
    }
}

impl Session {
    /// Returns the actor whose browser the link opens. A newer link ends an older one, unless that one is in use.
    fn actor_for_guest(&self, link: LinkHash) -> Option<&SessionActor> {
        self.actors.iter().find(|actor| {
            let control = actor.view.control();
            let is_current = self.invitation == Some(link) || control.guest_link() == Some(link);
            is_current && control.admits_guest(link)
        })
    }
}

impl SessionRegistry {
    fn console_session(&self, session: &Session, link: Option<LinkHash>) -> ConsoleSession {
        let actor = match link {
            Some(link) => session.actor_for_guest(link),
            None => session.last_used_actor(),
        };
        ConsoleSession {
            id: session.id,
            owner: session.owner.clone(),
            context: session.context.clone(),
            client: session.client.clone().or_else(|| self.client_name(session.connection)),
            profile: session.profile.clone(),
            age: session.created.elapsed(),
            pool_target: actor.map_or(self.services.layout.anywhere(), |actor| actor.pool_target()),
            view: actor.map(|actor| actor.view.clone()).unwrap_or_default(),
            link,
            actor: actor.map(|actor| actor.address.clone()),
        }
    }

    /// Replaces the session's invitation, and returns the new key.
    fn create_invitation(&mut self, id: SessionId) -> String {
        // Like a session's id, the key begins with the node's number, so that a proxy can route on it.
        let key = SessionId::random(self.services.node).to_string().replace('-', "");
        if let Some(session) = self.sessions.get_mut(&id) {
            session.invitation = Some(LinkHash::of(&key));
        }
        key
    }

    /// Says whether the session with this id, or with this profile, was closed from the console. It says so only once.
    pub(super) fn take_closed(&mut self, owner: &Owner, id: Option<SessionId>, profile: Option<&Profile>) -> bool {
        let is_this = |closed: &ClosedSession| {
            let has_profile = profile.is_some() && closed.profile.as_ref() == profile;
            closed.owner == *owner && (Some(closed.id) == id || has_profile)
        };
        let count = self.closed_from_console.len();
        self.closed_from_console.retain(|closed| !is_this(closed));
        self.closed_from_console.len() < count
    }
}

/// Lists the sessions that the viewer may see, or only the one with this id.
///
/// Sessions that have made a call come before those that have not. Within each group, the oldest comes first.
#[derive(Message)]
#[rtype("Vec<ConsoleSession>")]
pub struct ListForConsole(pub Viewer, pub Option<SessionId>);

impl Handler<ListForConsole> for SessionRegistry {
    type Result = Vec<ConsoleSession>;

    fn handle(&mut self, ListForConsole(viewer, only): ListForConsole, _: &mut Context<Self>) -> Vec<ConsoleSession> {
        let is_listed = |session: &&Session| only.is_none_or(|id| id == session.id) && viewer.may_see(session);
        let mut sessions: Vec<_> = self.sessions.values().filter(is_listed).collect();
        sessions.sort_by_key(|session| (session.actors.is_empty(), session.created));
        sessions.into_iter().map(|session| self.console_session(session, viewer.link())).collect()
    }
}

/// Looks up the caller's session. With a request, it also asks for a person, and returns a new key for a guest.
#[derive(Message)]
#[rtype("Result<(ConsoleSession, Option<String>), Refusal>")]
pub struct Invite {
    pub caller: Caller,
    pub session: Option<SessionId>,
    /// Gives the reason for asking, and how long the invitation lasts.
    pub request: Option<(String, Duration)>,
}

impl Handler<Invite> for SessionRegistry {
    type Result = ResponseFuture<Result<(ConsoleSession, Option<String>), Refusal>>;

    /// The answer waits until the actor has recorded the request, so that the caller finds it in the session's view.
    /// The registry goes on to other messages meanwhile.
    fn handle(&mut self, Invite { caller, session, request }: Invite, _: &mut Context<Self>) -> Self::Result {
        let id = match self.session(&caller, session) {
            Ok(session) => session.id,
            Err(refusal) => return Box::pin(async { Err(refusal) }),
        };
        let session = self.console_session(&self.sessions[&id], None);
        let Some((reason, lifetime)) = request else {
            return Box::pin(async { Ok((session, None)) });
        };
        let expires_at = Instant::now() + lifetime;
        let key = self.create_invitation(id);
        let link = Some(LinkHash::of(&key));
        Box::pin(async move {
            session.request_person(PersonRequest { reason, expires_at, link }).await;
            Ok((session, Some(key)))
        })
    }
}

/// Ends a session for a person at the console. The client's next call for that session tells it so.
#[derive(Message)]
#[rtype("Result<(), Refusal>")]
pub struct CloseFromConsole(pub SessionId);

impl Handler<CloseFromConsole> for SessionRegistry {
    type Result = Result<(), Refusal>;

    fn handle(&mut self, CloseFromConsole(id): CloseFromConsole, _: &mut Context<Self>) -> Self::Result {
        let session = self.sessions.get(&id).ok_or(Refusal::UnknownSession)?;
        let owner = session.owner.clone();
        let closed = ClosedSession { id, owner: owner.clone(), profile: session.profile.clone() };
        self.closed_from_console.push_front(closed);
        self.closed_from_console.truncate(MOST_CLOSED_REMEMBERED);
        self.close_session(id, owner);
        Ok(())
    }
}
