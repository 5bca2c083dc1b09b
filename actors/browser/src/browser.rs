//! One session's running browser.

use std::sync::Arc;

use crate::actions::{Action, Outcome, TabSummary, Turn, Unfinished};
use crate::engine::{self, Capture, Engine, Frame, TabId, World};
use crate::gate::Gate;
use crate::journal::{Alarm, Journal, Problem, State};
use crate::view::clip;
use crate::view::lines::Line;
use crate::{Error, ImageFormat, Memory, Point, Result, Settings};

pub struct Browser {
    pub(crate) engine: Arc<dyn Engine>,
    pub(crate) journal: Journal,
    pub(crate) settings: Arc<Settings>,
    /// The tab that actions apply to.
    pub(crate) tab: tokio::sync::watch::Sender<TabId>,
    pub(crate) seen: Option<Seen>,
    pub(crate) typed_in: Option<Frame>,
    /// The frame that last asked for files.
    pub(crate) chooser: Option<Frame>,
    /// What an action that was cut short left for the next moment.
    pub(crate) unfinished: Option<Unfinished>,
    /// Where the mouse is.
    pub(crate) pointer: Point,
    _gate: Gate,
}

/// The document that the client was last shown.
pub(crate) struct Seen {
    pub document: String,
    pub url: String,
    /// What the next changes are measured against, if it is known.
    pub lines: Option<Vec<Line>>,
}

/// A look at a browser that needs no turn at it.
#[derive(Clone)]
pub struct Observer {
    pub(crate) engine: Arc<dyn Engine>,
    pub(crate) journal: Journal,
    pub(crate) tab: tokio::sync::watch::Receiver<TabId>,
}

impl Browser {
    /// Starts a browser with one blank tab.
    pub async fn launch(settings: Arc<Settings>) -> Result<Self> {
        let journal = Journal::new(settings.max_history);
        let gate = Gate::open(settings.network.clone(), journal.clone()).await?;
        let engine: Arc<dyn Engine> = engine::launch(&settings, &journal, gate.address).await?.into();
        let tab = tokio::sync::watch::Sender::new(engine.open_tab(None).await?);
        // An administrator's policy, or another version, can overrule a browser's proxy settings.
        if settings.network.is_strict() {
            let knock = format!("fetch('http://{}/', {{ mode: 'no-cors' }}).then(() => '', () => '')", gate.address);
            let top = tab.borrow().top();
            let _ = tokio::time::timeout(settings.timeout_navigation, engine.evaluate(&top, World::Page, &knock)).await;
            if !journal.read(|state| state.uses_gate) {
                engine.close().await;
                return Err(Error::Launch(
                    "it ignores its proxy settings, so it cannot be held to the network policy.".into(),
                ));
            }
        }
        journal.write(State::forget_the_start);
        Ok(Self {
            engine,
            journal,
            settings,
            tab,
            seen: None,
            typed_in: None,
            chooser: None,
            unfinished: None,
            pointer: Point::default(),
            _gate: gate,
        })
    }

    /// Performs an action. If the future is dropped, nothing more of it happens, and [`Self::tidy`] should follow.
    pub async fn run(&mut self, action: Action, memory: &mut Memory, files: &dyn crate::FileStore) -> Outcome {
        Turn::new(self, memory, files).run(action).await
    }

    /// Lets go of whatever an interrupted action still holds: a button, a navigation, a running script.
    pub async fn tidy(&mut self) {
        if let Some(unfinished) = self.unfinished.take() {
            unfinished.undo(self).await;
        }
    }

    pub fn observer(&self) -> Observer {
        Observer { engine: self.engine.clone(), journal: self.journal.clone(), tab: self.tab.subscribe() }
    }

    /// From now on, with passwords masked.
    pub fn report_problems(&self, memory: &Memory, report: impl Fn(Problem) + Send + Sync + 'static) {
        let passwords = memory.passwords.clone();
        let alarm =
            move |Problem { kind, text }| report(Problem { kind, text: clip(&passwords.mask_data(text), 2000).into() });
        self.journal.write(|state| state.alarm = Some(Alarm(Box::new(alarm))));
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub async fn user_agent(&self) -> Result<String> {
        self.engine.evaluate(&self.tab().top(), World::Agent, "navigator.userAgent").await
    }

    /// Has an engine without events find out whether its browser still lives.
    pub async fn check_pulse(&self) {
        let _ = tokio::time::timeout(std::time::Duration::from_secs(1), self.engine.refresh(&self.tab())).await;
    }

    /// How many console messages and requests have fallen out of their histories since this was last asked.
    pub fn take_dropped_history(&self) -> u64 {
        self.journal.write(|state| std::mem::take(&mut state.dropped))
    }

    pub async fn close(self) {
        self.engine.close().await;
    }

    pub(crate) fn tab(&self) -> TabId {
        self.tab.borrow().clone()
    }
}

impl Observer {
    pub fn tabs(&self) -> Vec<TabSummary> {
        let current = self.tab.borrow().clone();
        self.journal.read(|state| {
            state.tabs.iter().enumerate().map(|(index, tab)| TabSummary::new(index, tab, &current)).collect()
        })
    }

    pub fn process_id(&self) -> Option<u32> {
        self.engine.process_id()
    }

    /// An open dialog keeps its page's storage from being read.
    pub async fn dismiss_dialog(&self) {
        if let Some(tab) = self.journal.read(|state| state.dialog().map(|(tab, _)| tab.clone())) {
            self.journal.write_tab(&tab, |tab| tab.dialog = None);
            let _ = self.engine.answer_dialog(&tab, false, None).await;
        }
    }

    /// A picture of the current tab's viewport, in that format or as PNG.
    pub async fn glance(&self, format: ImageFormat) -> Result<Vec<u8>> {
        const VIEWPORT: &str = "JSON.stringify({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight })";
        let tab = self.tab.borrow().clone();
        let viewport = crate::json::decode(&self.engine.evaluate(&tab.top(), World::Agent, VIEWPORT).await?)?;
        self.engine.capture(&tab, Capture { area: viewport, viewport, format }).await
    }

    /// Whether the browser answers in time. One that does not is ended, and so counts as crashed.
    pub async fn check_health(&self, limit: std::time::Duration) -> bool {
        if tokio::time::timeout(limit, self.engine.ping()).await.is_err() {
            self.engine.abort().await;
            return false;
        }
        !self.is_gone()
    }

    pub fn is_gone(&self) -> bool {
        self.journal.read(|state| state.gone)
    }

    /// Resolves when the browser's process has ended, for whatever reason.
    pub async fn gone(&self) {
        self.journal.wait(|state| state.gone.then_some(())).await;
    }
}
