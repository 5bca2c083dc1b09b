//! Keeps a landmark that recurs from page to page out of replies, and the client's refs for it working.

use super::{Page, operations};
use crate::address::origin_of;
use crate::model::TabId;
use crate::snapshot::{Landmarks, Node, Succession, fold_landmarks};

operations! {
    /// Gives each element the ref that its like had. It changes nothing, and says so, if one of those refs is in use.
    inheritRefs: InheritRefs { successions: Vec<Succession> } -> bool;
}

/// The landmarks of the last page that the client was shown, and where that was.
pub(super) struct ShownLandmarks {
    tab: TabId,
    origin: Option<String>,
    pub landmarks: Landmarks,
}

impl Page<'_> {
    /// Gives each recurring landmark in `nodes` its earlier refs, and returns the nodes with those landmarks folded.
    pub(super) async fn fold_recurring(&mut self, url: &str, nodes: &mut [Node], is_whole_page: bool) -> Vec<Node> {
        let is_same_site = |shown: &&ShownLandmarks| shown.tab == self.tab() && shown.origin == origin_of(url);
        let Some(shown) = self.state.shown_landmarks.as_ref().filter(is_same_site) else { return nodes.to_vec() };
        let recurrences = shown.landmarks.recurring_in(nodes, is_whole_page);
        let successions: Vec<_> = recurrences.iter().flat_map(|each| each.successions.iter().copied()).collect();
        if successions.is_empty()
            || !matches!(self.script.call(&self.top(), InheritRefs { successions }).await, Ok(true))
        {
            return nodes.to_vec();
        }
        recurrences.iter().for_each(|recurrence| recurrence.renumber(nodes));
        fold_landmarks(nodes, &recurrences)
    }

    /// Records the landmarks that are sure to fit in the reply. `saved` is how many bytes folding has taken off it.
    pub(super) fn remember_landmarks(&mut self, url: &str, nodes: &[Node], is_whole_page: bool, saved: usize) {
        // The rest of the reply may go to its notes and its outline.
        let room = saved + self.settings.max_reply_chars * 3 / 4;
        let mut size = 0;
        let fits = |node: &&Node| {
            size += node.size();
            size <= room
        };
        let fitting = nodes.iter().take_while(fits).count();
        let landmarks = Landmarks::of(&nodes[..fitting], is_whole_page && fitting == nodes.len());
        self.state.shown_landmarks = Some(ShownLandmarks { tab: self.tab(), origin: origin_of(url), landmarks });
    }
}
