//! Keeps what recurs from page to page out of replies, and the client's refs for it working.
//!
//! Between any two pages of a site, that is their landmarks. Of a page that comes back, it is all that has not changed.

use std::collections::HashSet;

use super::reader::DocumentInfo;
use super::state::Seen;
use super::{Page, operations};
use crate::address::{origin_of, without_fragment};
use crate::model::TabId;
use crate::snapshot::{
    Landmarks, Node, Succession, fold_landmarks, fold_unchanged, has_twin, keeps_headings, size_of, unchanged_lines,
};

operations! {
    /// Gives the elements of each group the refs that their likes had, and says for which groups it did.
    inheritRefs: InheritRefs { groups: Vec<Vec<Succession>> } -> Vec<bool>;
}

/// What the client was shown of the last page, and where that was.
pub(super) struct ShownPage {
    tab: TabId,
    origin: Option<String>,
    landmarks: Landmarks,
    /// The client has every line of the page.
    is_whole: bool,
    /// The refs of the controls that the client has used or changed. If the page comes back, these are shown with new
    /// refs: a field to say what was saved, and a button so that the same call sent twice does not act twice.
    used: HashSet<u64>,
}

impl Page<'_> {
    /// Gives each recurring landmark in `nodes` its earlier refs, and returns the nodes with those landmarks folded.
    pub(super) async fn fold_recurring(&self, url: &str, nodes: &mut [Node], is_whole_page: bool) -> Vec<Node> {
        let Some(shown) = self.last_page_of_site(url) else { return nodes.to_vec() };
        let mut recurrences = shown.landmarks.recurring_in(nodes, is_whole_page);
        let groups = recurrences.iter().map(|recurrence| recurrence.successions.clone()).collect();
        let mut inherited = self.inherit_refs(groups).await.into_iter();
        recurrences.retain(|_| inherited.next() == Some(true));
        recurrences.iter().for_each(|recurrence| recurrence.renumber(nodes));
        fold_landmarks(nodes, &recurrences)
    }

    /// If the document is the last page loaded again, folds the lines of `shown` that are unchanged. Those get their
    /// earlier refs, also in `all`.
    pub(super) async fn fold_if_come_back(
        &self,
        document: &DocumentInfo,
        all: &mut [Node],
        mut shown: Vec<Node>,
    ) -> Vec<Node> {
        let Some((held, used)) = self.held_lines_of(document, all) else { return shown };
        let mut is_unchanged = vec![false; shown.len()];
        let mut successions = Vec::new();
        for (index, held_line) in unchanged_lines(held, &shown) {
            match Succession::between(held_line, &shown[index]) {
                Some(succession) if used.contains(&succession.held) => {}
                Some(succession) => successions.push((index, succession)),
                None => is_unchanged[index] = true,
            }
        }

        let groups = successions.iter().map(|(_, succession)| vec![succession.clone()]).collect();
        let mut needs_every_line = false;
        for ((index, succession), has_inherited) in successions.iter().zip(self.inherit_refs(groups).await) {
            if has_inherited {
                is_unchanged[*index] = true;
                succession.renumber(&mut shown);
                succession.renumber(all);
            } else {
                // Only the lines around them tell one record's "Delete" from another's.
                needs_every_line |= has_twin(&shown, *index);
            }
        }
        if needs_every_line { shown } else { fold_unchanged(&shown, &is_unchanged) }
    }

    fn last_page_of_site(&self, url: &str) -> Option<&ShownPage> {
        let origin = origin_of(url)?;
        self.state.shown_page.as_ref().filter(|shown| shown.tab == self.tab() && shown.origin.as_ref() == Some(&origin))
    }

    /// The lines of the last page and its used refs, if the client has all of it and the document is that page again.
    fn held_lines_of(&self, document: &DocumentInfo, all: &[Node]) -> Option<(&[Node], &HashSet<u64>)> {
        let shown = self.last_page_of_site(&document.url).filter(|shown| shown.is_whole)?;
        let Seen { url, title, nodes, .. } = self.state.seen.as_ref()?;
        let held = nodes.as_deref()?;
        let is_same_address = without_fragment(url) == without_fragment(&document.url);
        (is_same_address && *title == document.title && keeps_headings(held, all)).then_some((held, &shown.used))
    }

    /// A page that does not answer has passed on no refs that a reply could rely on.
    async fn inherit_refs(&self, groups: Vec<Vec<Succession>>) -> Vec<bool> {
        if groups.is_empty() {
            return Vec::new();
        }
        self.script.call(&self.top(), InheritRefs { groups }).await.unwrap_or_default()
    }

    /// For a view that the client does not read, such as one that goes to a file or a query.
    pub fn forget_shown_page(&mut self) {
        self.state.shown_page = None;
    }

    /// For a view that has left some of the page's lines out, or has added to them.
    pub(super) fn forget_shown_lines(&mut self) {
        if let Some(shown) = &mut self.state.shown_page {
            shown.is_whole = false;
        }
    }

    /// Records what is sure to fit in the reply. `saved` is how many bytes folding has taken off it.
    pub(super) fn remember_shown_page(&mut self, url: &str, nodes: &[Node], is_whole_page: bool, saved: usize) {
        let room = saved + self.room_for_lines();
        let mut size = 0;
        let fits = |node: &&Node| {
            size += node.size();
            size <= room
        };
        let fitting = nodes.iter().take_while(fits).count();
        let is_whole = is_whole_page && fitting == nodes.len();
        let landmarks = Landmarks::of(&nodes[..fitting], is_whole);
        let (tab, origin) = (self.tab(), origin_of(url));
        // The snapshot may be a second one of the same document, in which some controls have been used.
        let mut used = self.state.shown_page.take().map(|shown| shown.used).unwrap_or_default();
        keep_refs_in(nodes, &mut used);
        self.state.shown_page = Some(ShownPage { tab, origin, landmarks, is_whole, used });
    }

    pub(super) fn note_used(&mut self, number: u64) {
        if let Some(shown) = self.state.shown_page.as_mut().filter(|shown| shown.is_whole) {
            shown.used.insert(number);
        }
    }

    /// Follows the changes that the client is being told of. `page` is missing if only a part of it was compared.
    pub(super) fn update_shown_page(&mut self, page: Option<&[Node]>, changed: &[Node]) {
        let room = self.room_for_lines();
        let Some(shown) = &mut self.state.shown_page else { return };
        shown.landmarks.update(page.unwrap_or_default());
        shown.used.extend(changed.iter().filter_map(Node::reference));
        keep_refs_in(page.unwrap_or_default(), &mut shown.used);
        shown.is_whole &= page.is_some_and(|nodes| size_of(nodes) <= room);
    }

    /// The rest of a reply may go to its notes and its outline.
    fn room_for_lines(&self) -> usize {
        self.settings.max_reply_chars * 3 / 4
    }
}

fn keep_refs_in(nodes: &[Node], refs: &mut HashSet<u64>) {
    *refs = nodes.iter().filter_map(Node::reference).filter(|number| refs.contains(number)).collect();
}
