//! Chooses which of a session's actors gets a call, and starts that actor if need be.
//!
//! Without named pools, a session has one actor. With them, it has one for each instance that it uses, so that a client
//! can hold several browsers at once.

use std::path::PathBuf;

use actix::Addr;
use futures::future::join_all;
use tokio::sync::oneshot;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Session;
use crate::pool::PoolTarget;
use crate::session::{ActorIdentity, BrowserActor, QueuedCall, Request, Services, SessionView};
use crate::threads::Threads;

/// The registry's record of one of a session's actors.
pub(super) struct SessionActor {
    pub address: Addr<BrowserActor>,
    pub view: SessionView,
    pool: usize,
    last_used: Instant,
    claims: Vec<Claim>,
}

/// Records that a forwarded call names an instance.
///
/// The actor shows that instance in its view only once it starts the call. Until then, the claim sends later calls
/// for the same instance to the same actor, and calls for other instances elsewhere.
struct Claim {
    instance: usize,
    /// This token is cancelled when the call has been answered or abandoned, which ends the claim.
    call: CancellationToken,
}

impl SessionActor {
    /// Returns the actor's pool, with the instance that it holds or last held.
    pub fn pool_target(&self) -> PoolTarget {
        PoolTarget { pool: self.pool, instance: self.view.instance() }
    }

    /// Returns the instance that the actor is on, or is about to be on.
    fn bound_instance(&self) -> Option<usize> {
        let claim = self.claims.iter().rfind(|claim| !claim.call.is_cancelled());
        let claimed = claim.map(|claim| claim.instance);
        claimed.or(self.view.pinned_instance()).or(self.view.instance())
    }

    fn can_serve(&self, pool_target: PoolTarget) -> bool {
        if self.pool != pool_target.pool {
            return false;
        }
        match (pool_target.instance, self.bound_instance()) {
            (Some(wanted), Some(bound)) => wanted == bound,
            _ => true,
        }
    }

    /// Orders actors by their last use. One with no instance has no browser to show, so it counts as never used.
    fn recency(&self) -> Option<Instant> {
        if self.bound_instance().is_some() { Some(self.last_used) } else { None }
    }

    fn record_call(&mut self, call: &QueuedCall) {
        self.last_used = Instant::now();
        self.claims.retain(|claim| !claim.call.is_cancelled());
        if let Some(instance) = call.instance {
            self.claims.push(Claim { instance, call: call.cancel.clone() });
        }
    }
}

impl Session {
    pub fn last_used_actor(&self) -> Option<&SessionActor> {
        let index = self.find_last_used(|_| true)?;
        Some(&self.actors[index])
    }

    /// Returns the index of the last used actor that meets the condition.
    fn find_last_used(&self, condition: impl Fn(&SessionActor) -> bool) -> Option<usize> {
        let candidates = self.actors.iter().enumerate().filter(|(_, actor)| condition(actor));
        // The order is reversed so that the oldest actor wins a tie, since that is the one with the profile.
        let (index, _) = candidates.rev().max_by_key(|(_, actor)| actor.recency())?;
        Some(index)
    }

    /// Sends the call to the actor on the instance that it names, or else to the one last used in its pool.
    pub fn forward(
        &mut self,
        mut call: QueuedCall,
        pool_target: Option<PoolTarget>,
        services: &Services,
        threads: &Threads,
    ) {
        // An actor that a panic has stopped is forgotten, so that a new one takes its place.
        self.actors.retain(|actor| actor.address.connected());
        let target = pool_target.unwrap_or(services.layout.anywhere());
        let index = match self.find_last_used(|actor| actor.can_serve(target)) {
            Some(index) => index,
            None => self.start_actor(target.pool, services, threads),
        };
        call.session.get_or_init(|| self.context.clone());
        call.instance = target.instance;
        match &mut call.request {
            Request::WantLocators(wanted) => self.wants_locators = *wanted,
            Request::Act(call) | Request::ActWithOverrides(_, call) => {
                call.options.wants_locators = self.wants_locators
            }
            _ => {}
        }
        self.actors[index].record_call(&call);
        self.latest_call = Some(call.cancel.clone());

        let closes_all = pool_target.is_none() && matches!(call.request, Request::Close);
        if closes_all && self.actors.len() > 1 {
            self.close_other_browsers(index, &mut call);
        }
        self.actors[index].address.do_send(call);
    }

    /// Returns the new actor's index.
    fn start_actor(&mut self, pool: usize, services: &Services, threads: &Threads) -> usize {
        // A profile has one writer, so only the first actor in each pool gets it.
        let is_first_in_pool = self.actors.iter().all(|actor| actor.pool != pool);
        let identity = ActorIdentity {
            session: self.id,
            owner: self.owner.clone(),
            profile: if is_first_in_pool { self.profile_path(pool, services) } else { None },
            pool,
            rank: self.actors.len(),
            events: self.events.clone(),
            passwords: self.context.passwords.clone(),
        };
        let (address, view) = BrowserActor::spawn(identity, services.clone(), threads);
        self.actors.push(SessionActor { address, view, pool, last_used: Instant::now(), claims: Vec::new() });
        self.actors.len() - 1
    }

    /// Each pool but the default keeps its part of a profile in `NAME+POOL.json`. No profile's name has a `+`.
    fn profile_path(&self, pool: usize, services: &Services) -> Option<PathBuf> {
        let path = self.profile.as_ref()?.path(&services.profiles, &self.owner)?;
        if pool == services.layout.default {
            return Some(path);
        }
        let profile_name = path.file_stem().unwrap_or_default().display();
        let pool_name = services.layout.pools[pool].name.to_lowercase();
        Some(path.with_file_name(format!("{profile_name}+{pool_name}.json")))
    }

    /// Sends a close to every actor but the chosen one, and holds back the call's reply until they have all closed.
    fn close_other_browsers(&self, chosen: usize, call: &mut QueuedCall) {
        let mut closing = Vec::new();
        for (index, actor) in self.actors.iter().enumerate() {
            if index == chosen {
                continue;
            }
            let (close, mut pending) = QueuedCall::new(call.name, Request::Close);
            actor.address.do_send(close);
            closing.push(async move { pending.reply().await });
        }
        let (relay, relayed) = oneshot::channel();
        let reply = std::mem::replace(&mut call.reply, relay);
        actix::spawn(async move {
            join_all(closing).await;
            if let Ok(answer) = relayed.await {
                let _ = reply.send(answer);
            }
        });
    }
}
