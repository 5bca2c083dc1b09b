//! The Metrics actor, which owns the monitoring port.

mod meters;
mod routes;

use std::collections::VecDeque;
use std::net::TcpListener;
use std::time::Duration;

use actix::prelude::*;
use tokio::time::Instant;
use troupe_platform::{ProcessTree, available_memory};

pub use self::meters::{Counted, Meters, Series};
pub use self::routes::Guard;

/// The mean response time is taken over this many of the latest requests.
const REQUESTS_IN_MEAN: usize = 1000;

pub struct Metrics {
    meters: Meters,
    started: Instant,
    requests: u64,
    errors: u64,
    latest_durations: VecDeque<Duration>,
    ready: bool,
}

impl Metrics {
    pub fn new(meters: Meters) -> Self {
        Self { meters, started: Instant::now(), requests: 0, errors: 0, latest_durations: VecDeque::new(), ready: true }
    }
}

impl Actor for Metrics {
    type Context = Context<Self>;
}

/// Starts to answer on the monitoring port.
#[derive(Message)]
#[rtype("std::io::Result<()>")]
pub struct Listen {
    pub listener: TcpListener,
    pub guard: Guard,
}

impl Handler<Listen> for Metrics {
    type Result = std::io::Result<()>;

    fn handle(&mut self, Listen { listener, guard }: Listen, context: &mut Context<Self>) -> Self::Result {
        let server = routes::serve(listener, guard, context.address(), self.meters.clone())?;
        actix::spawn(server);
        Ok(())
    }
}

/// Records that an MCP request has been answered. A tool call that fails does not count as a failed request.
#[derive(Message)]
#[rtype("()")]
pub struct Answered {
    pub took: Duration,
    pub failed: bool,
}

impl Handler<Answered> for Metrics {
    type Result = ();

    fn handle(&mut self, Answered { took, failed }: Answered, _: &mut Context<Self>) {
        self.requests += 1;
        if failed {
            self.errors += 1;
            self.meters.errors.with_label_values(&["protocol"]).inc();
        }
        self.latest_durations.push_front(took);
        self.latest_durations.truncate(REQUESTS_IN_MEAN);
    }
}

/// Makes `/ready` report that the server is shutting down.
#[derive(Message)]
#[rtype("()")]
pub struct Draining;

impl Handler<Draining> for Metrics {
    type Result = ();

    fn handle(&mut self, _: Draining, _: &mut Context<Self>) {
        self.ready = false;
    }
}

#[derive(Message)]
#[rtype("bool")]
struct IsReady;

impl Handler<IsReady> for Metrics {
    type Result = bool;

    fn handle(&mut self, _: IsReady, _: &mut Context<Self>) -> bool {
        self.ready
    }
}

#[derive(Message)]
#[rtype("Stats")]
struct Measure;

struct Stats {
    requests: u64,
    errors: u64,
    mean_ms: f64,
    uptime: Duration,
    memory: MemoryUsage,
}

/// All sizes are in bytes.
#[derive(Default)]
struct MemoryUsage {
    server: u64,
    browsers: u64,
    limit: u64,
}

impl MemoryUsage {
    /// This blocks while it lists the machine's processes.
    fn measure() -> Self {
        let processes = ProcessTree::take();
        let server = std::process::id();
        Self { server: processes.resident(server), browsers: processes.below(server), limit: available_memory() }
    }

    fn total(&self) -> u64 {
        self.server + self.browsers
    }
}

impl Handler<Measure> for Metrics {
    type Result = ResponseFuture<Stats>;

    fn handle(&mut self, _: Measure, _: &mut Context<Self>) -> Self::Result {
        let total_ms = self.latest_durations.iter().sum::<Duration>().as_secs_f64() * 1000.0;
        let mean_ms = total_ms / self.latest_durations.len().max(1) as f64;
        let requests = self.requests;
        let errors = self.errors;
        let uptime = self.started.elapsed();
        let meters = self.meters.clone();
        Box::pin(async move {
            let memory = tokio::task::spawn_blocking(MemoryUsage::measure).await.unwrap_or_default();
            meters.memory.with_label_values(&["server"]).set(memory.server as i64);
            meters.memory.with_label_values(&["browsers"]).set(memory.browsers as i64);
            Stats { requests, errors, mean_ms, uptime, memory }
        })
    }
}
