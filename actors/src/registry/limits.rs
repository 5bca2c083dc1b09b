//! The limits that the registry checks on a timer: each browser's memory, and each session's time to live.

use std::time::Duration;

use actix::prelude::*;
use tokio::time::Instant;
use troupe_browser::Hosting;
use troupe_platform::ProcessTree;

use super::{SessionRegistry, Transport};
use crate::session::Evict;

const MEMORY_CHECK_INTERVAL: Duration = Duration::from_secs(3);
const SHORTEST_EXPIRY_INTERVAL: Duration = Duration::from_millis(50);
const LONGEST_EXPIRY_INTERVAL: Duration = Duration::from_secs(30);

impl SessionRegistry {
    pub(super) fn schedule_memory_checks(&self, context: &mut Context<Self>) {
        let Some(limit) = self.services.limits.memory else { return };
        self.services.meters.limit("browser_memory_bytes", limit as usize);
        context.run_interval(MEMORY_CHECK_INTERVAL, move |registry, _| registry.evict_large_browsers(limit));
    }

    pub(super) fn schedule_expiry(&self, context: &mut Context<Self>) {
        let Some(ttl) = self.ttl else { return };
        let interval = (ttl / 4).clamp(SHORTEST_EXPIRY_INTERVAL, LONGEST_EXPIRY_INTERVAL);
        context.run_interval(interval, move |registry, _| {
            registry.expire_connections(ttl);
            registry.expire_sessions(ttl);
        });
    }

    /// Listing the machine's processes is slow, so it is done once for all browsers, and on another thread.
    fn evict_large_browsers(&self, limit: u64) {
        let mut browsers = Vec::new();
        for actor in self.sessions.values().flat_map(|session| &session.actors) {
            // No one session is to blame for a process that sessions share.
            let settings = &self.services.layout.instance(actor.pool_target()).settings;
            if matches!(settings.home, Hosting::Shared(_)) {
                continue;
            }
            if let Some(process) = actor.view.handle().and_then(|browser| browser.process_id()) {
                browsers.push((process, actor.address.clone()));
            }
        }
        if browsers.is_empty() {
            return;
        }
        let meters = self.services.meters.clone();
        tokio::task::spawn_blocking(move || {
            let processes = ProcessTree::take();
            for (process, actor) in browsers {
                if processes.exceeds(process, limit) {
                    meters.hit("browser_memory_bytes");
                    actor.do_send(Evict(limit));
                }
            }
        });
    }

    /// Only Streamable HTTP connections expire, since the others end with their stream.
    fn expire_connections(&mut self, ttl: Duration) {
        let now = Instant::now();
        let mut expired = Vec::new();
        for (id, connection) in &mut self.connections {
            if connection.requests.any_running() {
                connection.last_used = now;
            }
            if connection.transport == Transport::Streamable && now - connection.last_used > ttl {
                expired.push(*id);
            }
        }
        for id in expired {
            tracing::info!(sessionId = %id, "Session expired");
            self.disconnect(id);
        }
    }

    /// Only sessions without a connection expire by themselves. The others end with their connection.
    fn expire_sessions(&mut self, ttl: Duration) {
        let now = Instant::now();
        for session in self.sessions.values_mut() {
            if session.is_busy() {
                session.last_used = now;
            }
        }
        self.end_sessions(|session| session.connection.is_none() && now - session.last_used > ttl);
    }
}
