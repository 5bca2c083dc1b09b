//! One session's running browser.

mod fetch;
mod janitor;
mod restore;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

pub use self::fetch::HttpRequest;
use self::janitor::Janitor;
pub use self::restore::{Lost, Restored};
use crate::actions::{self, Call, Outcome};
use crate::capture::TracedCall;
use crate::engine::{self, Engine, World};
use crate::error::{Error, Result};
use crate::files::FileStore;
use crate::handle::{BrowserHandle, Screencast};
use crate::journal::{JournalWriter, Problem};
use crate::network::Gate;
use crate::page::{self, BrowserState, Note, Page, SessionState};
use crate::settings::Settings;

const PULSE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Browser {
    handle: BrowserHandle,
    settings: Arc<Settings>,
    state: BrowserState,
    gate: Gate,
    janitor: Option<AbortOnDropHandle<()>>,
}

impl Browser {
    /// Starts a browser with one blank tab.
    pub async fn launch(settings: Arc<Settings>) -> Result<Self> {
        let journal = JournalWriter::new(settings.max_history);
        let connections = journal.read(|state| state.connections.clone());
        let gate = Gate::open(settings.network.clone(), connections).await?;
        let engine: Arc<dyn Engine> = engine::launch(&settings, &journal, &gate).await?.into();
        let handle = BrowserHandle {
            tab: watch::Sender::new(engine.open_tab(None).await?),
            engine,
            journal: (*journal).clone(),
            kind: settings.engine,
            ownership: settings.home.ownership(),
            screencast: Screencast::default(),
        };
        let browser = Self { handle, settings, state: BrowserState::default(), gate, janitor: None };
        if browser.settings.network.is_strict() && !browser.uses_gate().await {
            browser.close().await;
            let reason = "it ignores its proxy settings, so it cannot be held to the network policy.";
            return Err(Error::Launch(reason.into()));
        }
        journal.forget_the_start();
        Ok(browser)
    }

    /// An administrator's policy, or another version, can overrule a browser's proxy settings.
    async fn uses_gate(&self) -> bool {
        let BrowserHandle { engine, journal, .. } = &self.handle;
        let knock = format!("fetch('http://{}/', {{ mode: 'no-cors' }}).then(() => '', () => '')", self.gate.address);
        let top = self.handle.chosen_tab().top();
        let _ = timeout(self.settings.timeout_navigation, engine.evaluate(&top, World::Page, &knock)).await;
        journal.read(|state| state.connections.has_seen_connection())
    }

    /// Holds the browser to its limits from now on, and stores its downloads in `files`. This precedes any action.
    pub fn supervise(&mut self, files: Arc<dyn FileStore>) {
        let hang_up = self.gate.hang_up.clone();
        let janitor = Janitor { browser: self.handle(), settings: self.settings.clone(), files, hang_up };
        self.janitor = Some(janitor.start());
    }

    /// Performs a call. If the future is dropped, nothing more of it happens, and [`Self::tidy`] should follow.
    pub async fn run(&mut self, call: Call, session: &mut SessionState, files: &dyn FileStore) -> Outcome {
        actions::run(self.page(session, files), call).await
    }

    fn page<'a>(&'a mut self, session: &'a mut SessionState, files: &'a dyn FileStore) -> Page<'a> {
        Page::new(self.handle(), self.settings.clone(), &mut self.state, session, files)
    }

    /// Lets go of whatever an interrupted action still holds: a button, a navigation, a running script.
    pub async fn tidy(&mut self) {
        self.state.undo_unfinished(&self.handle).await;
    }

    pub fn handle(&self) -> BrowserHandle {
        self.handle.clone()
    }

    /// Calls `report` for each of a page's problems from now on.
    pub fn report_problems(&self, report: impl Fn(Problem) + Send + Sync + 'static) {
        self.handle.journal.listen("problems", move |event| {
            if let Some(problem) = event.as_problem() {
                report(problem);
            }
        });
    }

    /// Adds a call to the session's trace, if one is running.
    pub async fn trace(&self, session: &mut SessionState, call: TracedCall) {
        let viewport = session.emulation.viewport.unwrap_or(self.settings.viewport);
        if let Some(trace) = &mut session.trace {
            trace.add_call(call, &self.handle, viewport).await;
        }
    }

    /// Has the next reply show what a person has changed.
    pub fn expect_changes(&mut self) {
        self.state.expect_changes();
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub async fn user_agent(&self) -> Result<String> {
        self.handle.engine.evaluate(&self.handle.chosen_tab().top(), World::Agent, "navigator.userAgent").await
    }

    /// Finds out about a death that no event reports: of a browser without events, or of a process that held storage.
    pub async fn check_pulse(&self) {
        let _ = timeout(PULSE_TIMEOUT, self.handle.engine.refresh(&self.handle.chosen_tab())).await;
        if self.handle.may_have_lost_storage() {
            self.handle.check_storage().await;
        }
    }

    /// How many console messages and requests have fallen out of their histories since this was last asked.
    pub fn take_dropped_history(&self) -> u64 {
        self.handle.journal.take_dropped_count()
    }

    /// What there is to say of the downloads of a browser that is about to close.
    pub async fn last_download_notes(&self) -> Vec<Note> {
        page::last_download_notes(&self.handle, &self.settings).await
    }

    pub async fn close(self) {
        self.handle.engine.close().await;
    }
}
