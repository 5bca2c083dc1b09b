//! How a running call gives way to a person who takes the browser over.

use tokio::time::Instant;

use super::Page;
use crate::error::{Error, Result};

impl Page<'_> {
    /// Pauses for as long as a person has control, and fails if they keep it for too long.
    pub async fn wait_for_person(&self) -> Result<()> {
        if !self.journal().read(|state| state.is_with_person()) {
            return Ok(());
        }
        let deadline = self.monitor.time_to_give_up_on_person();
        let may_go_on = self.journal().wait_until(deadline, |state| state.gone || !state.is_with_person()).await;
        if may_go_on { Ok(()) } else { Err(Error::PersonInControl) }
    }

    /// Before each try at a target, checks that no person has changed the page. An action that only looks need not.
    pub async fn check_before_acting(&mut self) -> Result<()> {
        if self.acts_on_page { self.check_page_is_as_client_left_it().await } else { Ok(()) }
    }

    /// Pauses while a person has control. Then it fails if a person has acted since the client sent the call, because
    /// the same selector, point or key could now mean something else.
    pub async fn check_page_is_as_client_left_it(&mut self) -> Result<()> {
        self.wait_for_person().await?;
        let sent = self.monitor.arrived().unwrap_or_else(Instant::now);
        if self.journal().read(|state| state.was_changed_by_person_since(sent)) {
            self.state.expect_changes();
            return Err(Error::ChangedByPerson);
        }
        Ok(())
    }
}
