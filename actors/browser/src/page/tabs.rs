//! Opens, chooses and closes tabs, and makes sure that there is a current one.

use tokio::time::Instant;

use super::{Note, Page};
use crate::error::{Error, Result};
use crate::handle::TabSummary;
use crate::model::TabId;

impl Page<'_> {
    pub fn tab_ids(&self) -> Vec<TabId> {
        self.journal().read(|state| state.tabs.iter().map(|tab| tab.id.clone()).collect())
    }

    /// Opens a blank tab, and makes it the current one. Tabs of one `context` share cookies.
    pub async fn open_tab(&mut self, context: Option<&str>) -> Result<()> {
        let tab = self.patient_script().bounded(self.engine().open_tab(context)).await?;
        self.switch_to(tab).await
    }

    /// Makes a tab the current one, and gives it the session's viewport and media.
    pub async fn switch_to(&mut self, tab: TabId) -> Result<()> {
        self.browser.choose_tab(tab.clone());
        self.state.seen = None;
        if self.browser.dialog().is_some() {
            return Ok(());
        }
        self.script.bounded(self.engine().activate(&tab)).await?;
        let emulation = &self.session.emulation;
        if let Some(size) = emulation.viewport {
            self.script.bounded(self.engine().set_viewport(&tab, size)).await?;
        }
        if emulation.media.is_set() {
            self.script.bounded(self.engine().media_emulation()?.emulate_media(&tab, &emulation.media)).await?;
        }
        Ok(())
    }

    /// A browser may quit with its last tab, so a blank one is opened first.
    pub async fn close_tab(&mut self, tab: &TabId) -> Result<()> {
        if self.tab_ids().len() == 1 {
            self.open_tab(None).await?;
        }
        self.script.bounded(self.engine().close_tab(tab)).await?;
        let deadline = Instant::now() + self.script.timeout();
        self.journal().wait_until(deadline, |state| state.tab(tab).is_none()).await;
        Ok(())
    }

    /// Moves to another tab if the current one has closed.
    pub async fn ensure_tab(&mut self) -> Result<()> {
        if self.browser.is_gone() {
            return Err(Error::Crashed);
        }
        let tabs = self.tab_ids();
        if tabs.contains(&self.tab()) {
            return Ok(());
        }
        if tabs.is_empty() {
            self.open_tab(None).await?;
        } else {
            self.switch_to(self.browser.current()).await?;
        }
        if let Some(current) = self.summary_of(&self.tab()) {
            self.report.add(Note::TabClosed(current));
        }
        Ok(())
    }

    /// Closes the tabs that pages have opened past the limit.
    pub async fn close_surplus_tabs(&mut self) {
        let limit = self.settings.max_tabs;
        let current = self.tab();
        let surplus: Vec<_> = self.tab_ids().into_iter().skip(limit).filter(|tab| *tab != current).collect();
        for tab in &surplus {
            let _ = self.close_tab(tab).await;
        }
        let closed_between_calls = self.journal().take_refused_tabs();
        if closed_between_calls || !surplus.is_empty() {
            self.report.add_once(Note::TabRefused { limit });
        }
    }

    pub(super) fn summary_of(&self, id: &TabId) -> Option<TabSummary> {
        let current = self.tab();
        self.journal().read(|state| {
            let index = state.tabs.iter().position(|tab| tab.id == *id)?;
            Some(TabSummary::new(index, &state.tabs[index], &current))
        })
    }
}
