//! Pushes a session's problems to whoever listens, at a rate that a page cannot drive up.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use actix::prelude::*;
use tokio::sync::broadcast;
use troupe_browser::Problem;

use super::{Caller, SessionRegistry};
use crate::{Refusal, SessionId};

const BURST: f64 = 20.0;
const PER_SECOND: f64 = 5.0;
const BACKLOG: usize = 32;

#[derive(Clone, Debug)]
pub struct Event {
    pub session: SessionId,
    pub problem: Problem,
    /// How many were left out since the one before.
    pub skipped: u64,
}

/// Writes an event as a message for a connection's stream.
pub type Encode = fn(&Event) -> String;

#[derive(Clone)]
pub(crate) struct Announcer {
    session: SessionId,
    registry: Addr<SessionRegistry>,
    subscribers: broadcast::Sender<Arc<Event>>,
    /// The events that may still go out, as of when, and those left out.
    allowance: Arc<Mutex<(f64, Instant, u64)>>,
}

impl Announcer {
    pub(super) fn new(session: SessionId, registry: Addr<SessionRegistry>) -> Self {
        Self {
            session,
            registry,
            subscribers: broadcast::Sender::new(BACKLOG),
            allowance: Arc::new((BURST, Instant::now(), 0).into()),
        }
    }

    pub fn announce(&self, problem: Problem) {
        let (left, since, skipped) = &mut *self.allowance.lock().unwrap_or_else(PoisonError::into_inner);
        (*left, *since) = (BURST.min(*left + since.elapsed().as_secs_f64() * PER_SECOND), Instant::now());
        if *left < 1.0 {
            *skipped += 1;
            return;
        }
        *left -= 1.0;
        let event = Arc::new(Event { session: self.session, problem, skipped: std::mem::take(skipped) });
        let _ = self.subscribers.send(event.clone());
        self.registry.do_send(Publish(event));
    }
}

#[derive(Message)]
#[rtype("()")]
struct Publish(Arc<Event>);

impl Handler<Publish> for SessionRegistry {
    type Result = ();

    /// To the connection that made the session, or those that share its profile.
    fn handle(&mut self, Publish(event): Publish, _: &mut Context<Self>) {
        let Some(session) = self.sessions.get(&event.session) else { return };
        let sharing = session.profile.iter().flat_map(|_| self.connections.values());
        let sharing =
            sharing.filter(|connection| connection.owner == session.owner && connection.profile == session.profile);
        for connection in session.parent.and_then(|parent| self.connections.get(&parent)).into_iter().chain(sharing) {
            if let Some((stream, encode)) = connection.stream.as_ref().zip(connection.encode) {
                let _ = stream.try_send(encode(&event));
            }
        }
    }
}

/// Has a connection's stream carry events, or with None, no more.
#[derive(Message)]
#[rtype("()")]
pub struct Listen {
    pub caller: Caller,
    pub encode: Option<Encode>,
    /// The client said so itself, which no default overrides.
    pub is_choice: bool,
}

impl Handler<Listen> for SessionRegistry {
    type Result = ();

    fn handle(&mut self, Listen { caller, encode, is_choice }: Listen, _: &mut Context<Self>) {
        if let Some(connection) = self.connection(&caller).filter(|connection| is_choice || !connection.has_chosen) {
            (connection.encode, connection.has_chosen) = (encode, is_choice);
        }
    }
}

/// A session's events from now on.
#[derive(Message)]
#[rtype("Result<broadcast::Receiver<Arc<Event>>, Refusal>")]
pub struct Subscribe(pub Caller, pub Option<SessionId>);

impl Handler<Subscribe> for SessionRegistry {
    type Result = Result<broadcast::Receiver<Arc<Event>>, Refusal>;

    fn handle(&mut self, Subscribe(caller, named): Subscribe, _: &mut Context<Self>) -> Self::Result {
        Ok(self.session(&caller, named)?.1.announcer.subscribers.subscribe())
    }
}
