//! Keeps track of a Chromium's targets and script contexts, and passes each event to the module that handles it.
//!
//! A target is CDP's name for whatever can have a session: a tab, a frame in a process of its own, or a worker.

use std::collections::HashMap;

use chromiumoxide::cdp::js_protocol::runtime;
use serde::Deserialize;
use tokio::sync::mpsc::UnboundedSender;

use super::attach::HiddenTabs;
use super::borrowed::Borrowers;
use super::screencast::FrameEvent;
use super::session::{Session, SessionId};
use super::tap::Taps;
use super::tenant::Tenant;
use super::{events, intercept, network};
use crate::address::OpenFolders;
use crate::engine::World;
use crate::engine::rpc::Event;
use crate::error::{Error, Result};
use crate::model::{Frame, FrameId, TabId};

/// The name of the isolated world in which the page's agent runs.
pub const AGENT_WORLD: &str = "troupe";
/// The key in [`Targets::tenants`] of the default browser context, which has no id that we know.
pub const DEFAULT_CONTEXT: &str = "";

#[derive(Clone, Copy, PartialEq)]
pub enum TargetKind {
    Page,
    /// A frame that runs in another process than its parent.
    Iframe,
    DedicatedWorker,
    /// A shared worker or a service worker, which belongs to no one tab.
    SharedWorker,
}

/// A tab, or a frame or dedicated worker of a tab.
#[derive(Clone)]
pub struct Target {
    pub session: Session,
    pub kind: TargetKind,
    pub tab: TabId,
    pub tenant: Tenant,
    /// The target's id, which is also that of the frame at its root.
    pub root: FrameId,
}

impl Target {
    pub fn is_tab(&self) -> bool {
        self.root.0 == self.tab.0
    }
}

pub struct SharedWorker {
    pub session: Session,
    pub tenant: Tenant,
}

/// One world of one frame, in which scripts can be evaluated.
#[derive(Clone)]
pub struct ScriptContext {
    pub session: Session,
    /// Plain context ids start again in each process, so one of them could name a context of the next page.
    pub unique_id: String,
}

pub struct Targets {
    pub browser: Session,
    /// The owner of each browser context, by the context's id.
    pub tenants: HashMap<String, Tenant>,
    pub targets: HashMap<SessionId, Target>,
    pub shared_workers: HashMap<SessionId, SharedWorker>,
    pub hidden_tabs: HiddenTabs,
    pub borrowers: Borrowers,
    /// Where to send the pictures of each tab that has a screencast.
    pub screencasts: HashMap<SessionId, UnboundedSender<FrameEvent>>,
    pub taps: Taps,
    /// Once this is set, no `file:` address outside these folders is loaded.
    pub open_folders: Option<OpenFolders>,
    script_contexts: HashMap<(FrameId, World), ScriptContext>,
}

impl Targets {
    pub fn new(browser: Session) -> Self {
        Self {
            browser,
            tenants: HashMap::new(),
            targets: HashMap::new(),
            shared_workers: HashMap::new(),
            hidden_tabs: HiddenTabs::default(),
            borrowers: Borrowers::default(),
            screencasts: HashMap::new(),
            taps: Taps::default(),
            open_folders: None,
            script_contexts: HashMap::new(),
        }
    }

    /// Returns the session of a frame that is a target, as a tab's top frame always is.
    pub fn session_rooted_at(&self, frame: &FrameId) -> Option<Session> {
        let target = self.targets.values().find(|target| target.root == *frame)?;
        Some(target.session.clone())
    }

    /// Returns the sessions of a tab and of all the targets in it.
    pub fn sessions_of(&self, tab: &TabId) -> Vec<Session> {
        let in_tab = self.targets.values().filter(|target| target.tab == *tab);
        in_tab.map(|target| target.session.clone()).collect()
    }

    pub fn script_context(&self, frame: &Frame, world: World) -> Option<ScriptContext> {
        self.script_contexts.get(&(frame.id.clone(), world)).cloned()
    }

    /// Returns the target in which a frame lives.
    pub fn target_of(&self, frame: &FrameId) -> Option<&Target> {
        let context = self.script_contexts.get(&(frame.clone(), World::Page));
        let hosts_context = |target: &Target| context.is_some_and(|context| context.session.id == target.session.id);
        self.targets.values().find(|target| target.root == *frame || hosts_context(target))
    }

    fn tenant_of(&self, session: &str) -> Option<&Tenant> {
        match self.targets.get(session) {
            Some(target) => Some(&target.tenant),
            None => self.shared_workers.get(session).map(|worker| &worker.tenant),
        }
    }

    /// Tells every tenant that the browser is gone.
    pub fn disconnect(&mut self) {
        for tenant in self.tenants.values().chain(&self.borrowers.sessions) {
            tenant.journal.write(|state| state.gone = true);
        }
        self.targets.clear();
        self.shared_workers.clear();
        self.script_contexts.clear();
        self.taps = Taps::default();
    }

    pub fn handle_event(&mut self, event: &Event) -> Result<()> {
        self.taps.offer(event)?;
        match event.method {
            "Target.attachedToTarget" => self.attach(event.params()?, event.session),
            "Target.targetCreated" => self.claim_if_popup(event.params()?),
            "Target.detachedFromTarget" => self.detach(event.params()?),
            "Runtime.executionContextCreated" => self.add_script_context(event.params()?, event.session),
            "Runtime.executionContextDestroyed" => {
                let destroyed: runtime::EventExecutionContextDestroyed = event.params()?;
                self.script_contexts.retain(|_, context| context.unique_id != destroyed.execution_context_unique_id);
            }
            "Runtime.executionContextsCleared" => self.forget_script_contexts(event.session),
            "Browser.downloadWillBegin" => self.begin_download(event.params()?),
            "Browser.downloadProgress" => self.follow_download(event.params()?),
            "Fetch.requestPaused" if event.session.is_none() => self.judge_file_request(event.params()?),
            "Fetch.requestPaused" => {
                let tenant = event.session.and_then(|session| self.tenant_of(session));
                intercept::answer(&self.browser, tenant, event)?;
            }
            _ => {
                if let Some(session) = event.session {
                    self.handle_session_event(session, event)?;
                }
            }
        }
        Ok(())
    }

    fn handle_session_event(&self, session: &str, event: &Event) -> Result<()> {
        if event.method == "Page.screencastFrame"
            && let Some(screencast) = self.screencasts.get(session)
        {
            let _ = screencast.send(event.params()?);
            return Ok(());
        }
        if let Some(target) = self.targets.get(session) {
            return events::record(target, event);
        }
        // What is left is a shared worker or a hidden tab.
        if event.method == "Inspector.targetCrashed" {
            self.browser.rpc.fail_session(session, &Error::Crashed);
            return Ok(());
        }
        let Some(worker) = self.shared_workers.get(session) else { return Ok(()) };
        if event.method == "Inspector.targetReloadedAfterCrash" {
            // A worker that was stopped starts again in the same session, and is paused as it was the first time.
            worker.session.resume();
            return Ok(());
        }
        network::record_for_shared_worker(&worker.tenant.journal, event)
    }

    /// Records a new context if it is a frame's main world or the agent's.
    fn add_script_context(&mut self, created: runtime::EventExecutionContextCreated, session: Option<&str>) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct AuxData {
            frame_id: FrameId,
            is_default: bool,
        }
        let context = created.context;
        let Some(target) = session.and_then(|session| self.targets.get(session)) else { return };
        // A worker's context names no frame.
        let Some(Ok(data)) = context.aux_data.map(serde_json::from_value::<AuxData>) else { return };
        let world = if data.is_default {
            World::Page
        } else if context.name == AGENT_WORLD {
            World::Agent
        } else {
            return;
        };
        let context = ScriptContext { session: target.session.clone(), unique_id: context.unique_id };
        self.script_contexts.insert((data.frame_id, world), context);
    }

    pub fn forget_script_contexts(&mut self, session: Option<&str>) {
        self.script_contexts.retain(|_, context| context.session.id.as_deref() != session);
    }
}
