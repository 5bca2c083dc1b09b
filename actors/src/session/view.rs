//! Shows a session's browser to others without making them wait for its running call.
//!
//! The `BrowserActor` and its worker hold the only [`ViewWriter`]. The registry and the console hold a [`SessionView`],
//! which can only read. They ask for any change by sending the actor a message.

use tokio::sync::watch;
use troupe_browser::{BrowserHandle, TabSummary};

use super::control::Control;

#[derive(Clone)]
pub struct SessionView {
    browser: watch::Receiver<Option<BrowserHandle>>,
    status: watch::Receiver<Status>,
}

#[derive(Clone)]
pub(super) struct ViewWriter {
    browser: watch::Sender<Option<BrowserHandle>>,
    status: watch::Sender<Status>,
    view: SessionView,
}

#[derive(Debug, Default)]
struct Status {
    activity: Activity,
    control: Control,
    instance: Option<usize>,
    pinned_instance: Option<usize>,
    /// The tab that was current when the session was last parked.
    parked_tab: Option<TabSummary>,
    crashes: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Activity {
    #[default]
    Idle,
    /// The session is running the call of this name.
    Working(&'static str),
    /// The session is waiting for a free browser.
    Waiting,
    /// The browser was closed with its state kept, and the next call restores it.
    Parked,
}

impl SessionView {
    pub fn tabs(&self) -> Vec<TabSummary> {
        self.browser.borrow().iter().flat_map(BrowserHandle::tabs).collect()
    }

    /// Returns the current tab or, in a parked session, the tab that will be restored as the current one.
    pub fn current_tab(&self) -> Option<TabSummary> {
        if self.activity() == Activity::Parked {
            return self.status.borrow().parked_tab.clone();
        }
        self.tabs().into_iter().find(|tab| tab.current)
    }

    /// Returns how many of the session's browsers have crashed.
    pub fn crashes(&self) -> u32 {
        self.status.borrow().crashes
    }

    /// Returns the browser, if one is running.
    pub fn handle(&self) -> Option<BrowserHandle> {
        self.browser.borrow().clone()
    }

    pub fn activity(&self) -> Activity {
        self.status.borrow().activity
    }

    pub fn control(&self) -> Control {
        self.status.borrow().control.clone()
    }

    /// Returns the pool instance that the session holds or last held, until the client closes the browser.
    pub fn instance(&self) -> Option<usize> {
        self.status.borrow().instance
    }

    /// Returns the pool instance that a call has named. The session may not hold it yet.
    pub(crate) fn pinned_instance(&self) -> Option<usize> {
        self.status.borrow().pinned_instance
    }

    /// Returns true if both views show the same actor. With pools, one session can have several.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.status.same_channel(&other.status)
    }

    /// Waits until the agent has control and no request for a person is unanswered, or until the session ends.
    pub async fn wait_for_hand_back(&self) {
        let mut status = self.status.clone();
        let _ = status.wait_for(|status| status.control.is_settled()).await;
    }
}

impl Default for SessionView {
    /// Shows a session that has made no call yet, and so has no actor.
    fn default() -> Self {
        ViewWriter::new().view
    }
}

impl ViewWriter {
    pub fn new() -> Self {
        let browser = watch::Sender::new(None);
        let status = watch::Sender::new(Status::default());
        let view = SessionView { browser: browser.subscribe(), status: status.subscribe() };
        Self { browser, status, view }
    }

    pub fn read(&self) -> &SessionView {
        &self.view
    }

    pub fn subscribe_to_browser(&self) -> watch::Receiver<Option<BrowserHandle>> {
        self.browser.subscribe()
    }

    pub fn set_browser(&self, browser: Option<BrowserHandle>) {
        self.browser.send_replace(browser);
    }

    pub fn set_activity(&self, activity: Activity) {
        self.status.send_modify(|status| status.activity = activity);
    }

    pub fn set_control(&self, control: Control) {
        self.status.send_modify(|status| status.control = control);
    }

    /// Keeps the current tab's title and address, for a session that is about to be parked.
    pub fn remember_current_tab(&self) {
        let tab = self.view.tabs().into_iter().find(|tab| tab.current);
        self.status.send_modify(|status| status.parked_tab = tab);
    }

    pub fn count_crash(&self) {
        self.status.send_modify(|status| status.crashes += 1);
    }

    pub fn set_instance(&self, instance: Option<usize>) {
        self.status.send_modify(|status| status.instance = instance);
    }

    pub fn set_pinned_instance(&self, instance: Option<usize>) {
        self.status.send_modify(|status| status.pinned_instance = instance);
    }
}
