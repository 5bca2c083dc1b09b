//! Tells the client of the tools that the current page declares, whenever they have changed.

use super::{Note, Page};
use crate::model::PageTool;

impl Page<'_> {
    /// The tools by name. Of several with one name, the page's own hides those of its frames.
    pub fn page_tools(&self) -> Vec<PageTool> {
        let top = self.top().id;
        let mut tools = self.read_tab(|tab| tab.page_tools.clone()).unwrap_or_default();
        tools.sort_by_key(|tool| (tool.name.as_str().to_owned(), tool.frame != top));
        tools.dedup_by(|later, earlier| later.name == earlier.name);
        tools
    }

    pub(super) fn note_page_tools(&mut self) {
        let tools = self.page_tools();
        if tools != self.state.announced_tools {
            self.state.announced_tools.clone_from(&tools);
            self.report.add(Note::PageTools(tools));
        }
    }
}
