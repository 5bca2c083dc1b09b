//! The console's streams. Each makes its next message only when the viewer has taken the last.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use futures::future::join_all;
use futures::stream::unfold;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Interval, MissedTickBehavior, interval};
use troupe_actors::pool::Report;
use troupe_actors::registry::{ConsoleSession, ListForConsole, Viewer};
use troupe_actors::session::{Activity, Claim, ControlGuard, HandBackReason};
use troupe_actors::store::profiles::Profile;
use troupe_browser::{Hosting, ScreencastFrame, StoredFile, TabSummary, lock};
use troupe_platform::ProcessTree;

use super::super::{Rejection, query, stream};
use super::ApiRequest;
use crate::record::TimelineEntry;
use crate::reply::Renderer;
use crate::server::Server;

const OVERVIEW_INTERVAL: Duration = Duration::from_millis(700);
const SESSION_INTERVAL: Duration = Duration::from_millis(300);
const MEMORY_INTERVAL: Duration = Duration::from_secs(5);
const MOST_LISTED: usize = 200;
const MOST_ERRORS: usize = 30;

fn ticks(period: Duration) -> Interval {
    let mut ticks = interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    ticks
}

async fn describe(server: &Server, session: &ConsoleSession) -> Value {
    let browser = session.view.handle();
    let activity = session.view.activity();
    let control = session.view.control();
    if let Some(browser) = browser.as_ref().filter(|_| activity == Activity::Idle) {
        browser.refresh_title().await;
    }
    let state = match activity {
        _ if control.is_with_person() => "person",
        _ if control.reason().is_some() => "asking",
        Activity::Working(_) => "working",
        Activity::Waiting => "waiting",
        Activity::Parked => "parked",
        Activity::Idle if browser.is_some() => "idle",
        Activity::Idle => "empty",
    };
    let tab = session.view.current_tab();
    let layout = &server.layout;
    let renderer = Renderer::new(session.context.passwords.clone());
    let dialog = browser.as_ref().and_then(|browser| browser.dialog()).map(|dialog| {
        let message = renderer.data(&dialog.message);
        let text = renderer.data(&dialog.default_text);
        json!({ "id": dialog.id, "kind": dialog.kind, "message": message, "text": text })
    });
    json!({
        "dialog": dialog,
        "client": session.client,
        "state": state,
        "ageSeconds": session.age.as_secs(),
        "reason": control.reason().map(|reason| renderer.mask(reason.into())),
        "tool": if let Activity::Working(name) = activity { Some(name) } else { None },
        "engine": browser.map_or(layout.instance(session.pool_target).settings.engine, |browser| browser.kind).name(),
        "pool": layout.is_named.then(|| &layout.pools[session.pool_target.pool].name),
        "title": tab.as_ref().map(|tab| renderer.tab_title(tab)),
        "url": tab.as_ref().map(|tab| renderer.tab_url(tab)),
    })
}

/// Adds the session's id, owner and profile. A guest never gets these, since the id is a lasting key to the session.
fn add_identity(session: &ConsoleSession, description: &mut Value) {
    description["id"] = json!(session.id);
    description["owner"] = json!(session.owner);
    if let Some(Profile::Named(name)) = &session.profile {
        description["profile"] = name.to_string().into();
    }
}

/// The stream that lists the viewer's sessions and the pools.
struct OverviewFeed {
    request: ApiRequest,
    ticks: Interval,
    /// The bytes that each browser's processes use, by the id of its main process.
    memory: HashMap<u32, u64>,
    measured: Instant,
}

impl OverviewFeed {
    async fn next(&mut self) -> Option<Value> {
        self.ticks.tick().await;
        let server = &self.request.server;
        let viewer = self.request.viewer().await.ok().filter(|_| !server.stopping.is_cancelled())?;
        let all = server.registry.send(ListForConsole(viewer.clone(), None)).await.ok()?;
        let sessions = &all[..all.len().min(MOST_LISTED)];
        let process_of = |session: &ConsoleSession| session.view.handle()?.process_id();
        let processes: HashSet<_> = sessions.iter().filter_map(process_of).collect();
        if self.measured.elapsed() > MEMORY_INTERVAL
            || processes.iter().any(|process| !self.memory.contains_key(process))
        {
            let measure = move || {
                let snapshot = ProcessTree::take();
                processes.into_iter().map(|process| (process, snapshot.tree(process))).collect()
            };
            self.memory = tokio::task::spawn_blocking(measure).await.ok()?;
            self.measured = Instant::now();
        }
        let mut descriptions = join_all(sessions.iter().map(|session| describe(server, session))).await;
        for (session, description) in sessions.iter().zip(&mut descriptions) {
            add_identity(session, description);
            description["memory"] = json!(process_of(session).and_then(|process| self.memory.get(&process)));
            description["sharesMemory"] =
                matches!(server.layout.instance(session.pool_target).settings.home, Hosting::Shared(_)).into();
        }
        let pools = server.pools.send(Report).await.ok()?;
        let pools = server.layout.pools.iter().zip(pools).map(|(pool, status)| {
            let leased = status.instances.iter().filter(|instance| instance.leased_at.is_some()).count();
            let name = server.layout.is_named.then_some(&pool.name);
            json!({
                "name": name,
                "size": pool.instances.len().min(server.layout.max_browsers),
                "leased": leased,
                "waiters": status.waiters,
            })
        });
        let owner = if let Viewer::Owner(owner) = &viewer { owner.name() } else { None };
        let is_stdio = server.config.flags.http.port.is_none();
        Some(json!({
            "sessions": descriptions,
            "total": all.len(),
            "pools": pools.collect::<Value>(),
            "owner": owner,
            "isStdio": is_stdio,
        }))
    }
}

pub(super) async fn overview(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    request.refuse_guests()?;
    request.viewer().await?;
    let feed = OverviewFeed {
        request: request.clone(),
        ticks: ticks(OVERVIEW_INTERVAL),
        memory: HashMap::new(),
        measured: Instant::now(),
    };
    let messages = unfold(feed, async |mut feed| Some((stream::message(feed.next().await?.to_string()), feed)));
    Ok(stream::respond(&request.server, &request.http, None, messages, ()))
}

/// The stream of one session's state and pictures.
struct SessionFeed {
    request: ApiRequest,
    ticks: Interval,
    /// The viewer has control for as long as the stream lasts.
    control: Option<ControlGuard>,
    is_admin: bool,
    pictures: Option<watch::Receiver<ScreencastFrame>>,
    session: ConsoleSession,
    /// The number of the latest call that was sent.
    last_sent_call: u64,
}

impl SessionFeed {
    async fn next(&mut self) -> Option<Value> {
        let pictures = &mut self.pictures;
        let picture = async {
            let screen = pictures.as_mut()?;
            screen.changed().await.ok().map(|()| screen.borrow_and_update().clone())
        };
        tokio::select! {
            biased;
            _ = self.ticks.tick() => self.state().await,
            Some(picture) = picture => Some(json!({ "picture": picture })),
        }
    }

    /// Describes the session as it is now. Returns `None`, which ends the stream, once the viewer may not see it.
    async fn state(&mut self) -> Option<Value> {
        let session = self.request.session().await.ok().filter(|_| !self.request.server.stopping.is_cancelled())?;
        // With pools, the session may have turned to another of its browsers.
        let browser_changed = !session.view.is_same_as(&self.session.view);
        if browser_changed {
            if let Some(control) = self.control.take() {
                self.session.hand_back(control.key, HandBackReason::Disconnected).await;
            }
            self.pictures = None;
            self.last_sent_call = 0;
        }
        self.session = session;
        // An admin may have taken control from this viewer.
        let current_key = self.session.view.control().person_key();
        self.control.take_if(|control| Some(control.key) != current_key);
        let browser = self.session.view.handle();
        self.pictures.take_if(|pictures| pictures.has_changed().is_err());
        if self.pictures.is_none() {
            self.pictures = browser.as_ref().map(|browser| browser.watch());
        }

        let renderer = Renderer::new(self.session.context.passwords.clone());
        let mut state = describe(&self.request.server, &self.session).await;
        state["control"] = json!(self.control.as_ref().map(|control| control.key));
        let describe_tab = |tab: TabSummary| {
            json!({
                "title": renderer.tab_title(&tab),
                "url": renderer.tab_url(&tab),
                "current": tab.current,
            })
        };
        state["tabs"] = self.session.view.tabs().into_iter().map(describe_tab).collect();
        state["crashes"] = self.session.view.crashes().into();
        state["hasPageCrashed"] = browser.as_ref().is_some_and(|browser| browser.has_page_crashed()).into();
        state["mayOverride"] = self.is_admin.into();
        if self.request.refuse_guests().is_ok() {
            add_identity(&self.session, &mut state);
            self.add_timeline(&mut state, &renderer);
            let errors = browser.iter().flat_map(|browser| browser.errors(MOST_ERRORS));
            state["errors"] = errors.map(|text| format!("{:.1000}", renderer.data(&text))).collect();
        }
        Some(state)
    }

    /// Adds the downloads, and the calls that the viewer has not been sent yet.
    fn add_timeline(&mut self, state: &mut Value, renderer: &Renderer) {
        let conversation = self.request.server.conversations.of(&self.session.context);
        let timeline = &mut lock(&conversation.subscribers).timeline;
        // What a person has downloaded is in no call's record yet.
        if let Some(browser) = self.session.view.handle() {
            timeline.add_downloads(&browser.unreported_downloads());
        }
        let describe_call = |call: &TimelineEntry| describe_call(call, renderer);
        state["calls"] =
            timeline.calls.iter().filter(|call| call.number > self.last_sent_call).map(describe_call).collect();
        state["callsAnew"] = (self.last_sent_call == 0).into();
        state["downloads"] = timeline.downloads.iter().map(|file| describe_download(file, renderer)).collect();
        self.last_sent_call = timeline.calls.back().map_or(0, |call| call.number);
    }
}

/// An earlier call may hold a password that was typed only later, so each is masked when it is sent.
fn describe_call(call: &TimelineEntry, renderer: &Renderer) -> Value {
    json!({
        "number": call.number,
        "name": call.name,
        "arguments": renderer.data(&call.arguments.as_str().into()),
        "ended": call.ended,
        "ms": call.took.as_millis(),
        "failed": call.failed,
        "reply": renderer.mask(call.reply.clone()),
        "isShortened": call.is_shortened,
    })
}

fn describe_download(file: &StoredFile, renderer: &Renderer) -> Value {
    let StoredFile { name, uri, size, expires_at, .. } = renderer.masked_file(file);
    let has_expired = expires_at.parse().is_ok_and(|expiry: Timestamp| expiry <= Timestamp::now());
    json!({ "name": name, "uri": uri, "size": size, "hasExpired": has_expired })
}

/// With `control` in its query, it takes the browser over, or resumes the control that has that key. With
/// `override` as well, an admin takes the browser from whoever has it.
pub(super) async fn session(request: ApiRequest) -> Result<HttpResponse, Rejection> {
    let session = request.session().await?;
    let taken = || Rejection::new(StatusCode::CONFLICT, "Someone else has control, or the session has no browser yet");
    let is_admin = matches!(request.viewer().await?, Viewer::Everything);
    let claim = query(&request.http, "control").map(|key| match key.parse() {
        Ok(key) => Claim::Resume(key),
        Err(_) if is_admin && query(&request.http, "override").is_some() => Claim::Override,
        Err(_) => Claim::Vacant,
    });
    let control = match claim {
        Some(claim) => Some(session.take_over(claim).await.ok_or_else(taken)?),
        None => None,
    };
    if control.is_some() {
        tracing::info!(sessionId = %session.id, "Session taken over");
    }
    let feed = SessionFeed {
        request: request.clone(),
        ticks: ticks(SESSION_INTERVAL),
        control,
        is_admin,
        pictures: None,
        session,
        last_sent_call: 0,
    };
    let messages = unfold(feed, async |mut feed| Some((stream::message(feed.next().await?.to_string()), feed)));
    Ok(stream::respond(&request.server, &request.http, None, messages, ()))
}
