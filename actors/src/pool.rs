//! Hands out the right to run a browser, first come, first served, with one started ahead of time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use actix::prelude::*;
use tokio::sync::oneshot;
use troupe_browser::{Browser, Settings};

use crate::Threads;
use crate::metrics::Meters;

/// The next spare waits this long, so that its start does not slow the first page of the one just taken.
const SPARE_DELAY: Duration = Duration::from_millis(150);

type Spare = oneshot::Receiver<troupe_browser::Result<Browser>>;

pub struct Pool {
    settings: Arc<Settings>,
    size: usize,
    leased: usize,
    waiters: VecDeque<oneshot::Sender<Lease>>,
    keeps_spare: bool,
    spare: Option<Spare>,
    threads: Threads,
    meters: Meters,
}

/// One place in a pool, given back when this is dropped.
pub struct Lease {
    pool: Addr<Pool>,
    settings: Arc<Settings>,
    spare: Option<Spare>,
    meters: Meters,
}

impl Lease {
    pub(crate) async fn launch(&mut self) -> troupe_browser::Result<Browser> {
        if let Some(spare) = &mut self.spare {
            let started = spare.await;
            self.spare = None;
            match started {
                Ok(Ok(browser)) if !browser.observer().is_gone() => return Ok(browser),
                Ok(Ok(dead)) => dead.close().await,
                _ => {}
            }
        }
        launch(self.settings.clone(), &self.meters).await
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.pool.do_send(Release);
    }
}

async fn launch(settings: Arc<Settings>, meters: &Meters) -> troupe_browser::Result<Browser> {
    let launched = Browser::launch(settings).await;
    meters.launches.with_label_values(&[if launched.is_ok() { "ok" } else { "failed" }]).inc();
    launched.inspect_err(|error| tracing::error!(errorMessage = %error, "Browser launch failed"))
}

impl Pool {
    pub fn new(settings: Arc<Settings>, size: usize, keeps_spare: bool, threads: Threads, meters: Meters) -> Self {
        meters.limit("browsers", size);
        Self { settings, size, leased: 0, waiters: VecDeque::new(), keeps_spare, spare: None, threads, meters }
    }

    fn serve(&mut self, context: &mut Context<Self>) {
        self.waiters.retain(|waiter| !waiter.is_closed());
        while self.leased < self.size
            && let Some(waiter) = self.waiters.pop_front()
        {
            self.leased += 1;
            let lease = Lease {
                pool: context.address(),
                settings: self.settings.clone(),
                spare: self.spare.take(),
                meters: self.meters.clone(),
            };
            // A waiter that has just left drops the lease, which gives it back.
            let _ = waiter.send(lease);
        }
        context.run_later(SPARE_DELAY, |pool, _| pool.warm_up());
    }

    fn warm_up(&mut self) {
        if self.keeps_spare && self.spare.is_none() && self.leased < self.size {
            let (started, spare) = oneshot::channel();
            let (settings, meters) = (self.settings.clone(), self.meters.clone());
            self.threads.next().spawn(async move { drop(started.send(launch(settings, &meters).await)) });
            self.spare = Some(spare);
        }
    }
}

impl Actor for Pool {
    type Context = Context<Self>;

    fn started(&mut self, _: &mut Context<Self>) {
        self.warm_up();
    }
}

/// Joins the queue. Dropping the receiver leaves it.
#[derive(Message)]
#[rtype("Ticket")]
pub(crate) struct Acquire;

#[derive(MessageResponse)]
pub(crate) struct Ticket {
    pub lease: oneshot::Receiver<Lease>,
    /// The place in the queue, from 1, if there is a wait.
    pub place: Option<usize>,
    pub size: usize,
}

impl Handler<Acquire> for Pool {
    type Result = Ticket;

    fn handle(&mut self, _: Acquire, context: &mut Context<Self>) -> Ticket {
        let (waiter, lease) = oneshot::channel();
        self.waiters.push_back(waiter);
        self.serve(context);
        Ticket { lease, place: Some(self.waiters.len()).filter(|&place| place > 0), size: self.size }
    }
}

#[derive(Message)]
#[rtype("()")]
struct Release;

impl Handler<Release> for Pool {
    type Result = ();

    fn handle(&mut self, _: Release, context: &mut Context<Self>) {
        self.leased -= 1;
        self.serve(context);
    }
}

/// Closes the spare, and starts no other.
#[derive(Message)]
#[rtype("()")]
pub struct Cool;

impl Handler<Cool> for Pool {
    type Result = ResponseFuture<()>;

    fn handle(&mut self, _: Cool, _: &mut Context<Self>) -> Self::Result {
        self.keeps_spare = false;
        let spare = self.spare.take();
        Box::pin(async move {
            if let Some(spare) = spare
                && let Ok(Ok(browser)) = spare.await
            {
                browser.close().await;
            }
        })
    }
}
