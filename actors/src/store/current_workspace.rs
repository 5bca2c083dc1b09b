//! The workspace in effect, which a client can change by naming its roots.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

use super::Workspace;

/// Some clients say that they have roots, and never name them.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// Clones share their state.
#[derive(Clone, Default)]
pub struct CurrentWorkspace(watch::Sender<State>);

#[derive(Default)]
struct State {
    workspace: Option<Workspace>,
    is_about_to_change: bool,
}

impl CurrentWorkspace {
    pub fn set(&self, workspace: Option<Workspace>) {
        self.0.send_replace(State { workspace, is_about_to_change: false });
    }

    /// Has whatever needs the workspace wait for the next [`Self::set`], so that no file lands in the old one.
    pub fn expect_change(&self) {
        self.0.send_modify(|state| state.is_about_to_change = true);
    }

    pub(super) async fn get(&self) -> Option<Workspace> {
        let mut state = self.0.subscribe();
        let has_settled = timeout(LONGEST_WAIT, state.wait_for(|state| !state.is_about_to_change)).await.is_ok();
        if !has_settled {
            tracing::warn!("The client has not named its roots. --ignore-roots saves this wait");
            self.0.send_modify(|state| state.is_about_to_change = false);
        }
        self.0.borrow().workspace.clone()
    }
}
