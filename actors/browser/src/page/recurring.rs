//! Keeps a landmark that recurs from page to page out of replies, and the client's refs for it working.

use super::{Page, operations};
use crate::address::origin_of;
use crate::model::TabId;
use crate::snapshot::{Landmarks, Node, Succession, fold_landmarks};

operations! {
    /// Gives the elements of each landmark the refs that their likes had, and says for which landmarks it did.
    inheritRefs: InheritRefs { landmarks: Vec<Vec<Succession>> } -> Vec<bool>;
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
        let origin = origin_of(url);
        let is_same_site =
            |shown: &&ShownLandmarks| shown.tab == self.tab() && origin.is_some() && shown.origin == origin;
        let Some(shown) = self.state.shown_landmarks.as_ref().filter(is_same_site) else { return nodes.to_vec() };
        let mut recurrences = shown.landmarks.recurring_in(nodes, is_whole_page);
        if recurrences.is_empty() {
            return nodes.to_vec();
        }
        let landmarks = recurrences.iter().map(|recurrence| recurrence.successions.clone()).collect();
        let mut inherited =
            self.script.call(&self.top(), InheritRefs { landmarks }).await.unwrap_or_default().into_iter();
        recurrences.retain(|_| inherited.next() == Some(true));
        recurrences.iter().for_each(|recurrence| recurrence.renumber(nodes));
        fold_landmarks(nodes, &recurrences)
    }

    /// For a snapshot that goes to a file or a query, which the client has not read.
    pub fn forget_landmarks(&mut self) {
        self.state.shown_landmarks = None;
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
