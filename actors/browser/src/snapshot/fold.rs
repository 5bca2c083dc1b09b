//! Shortens what an action's reply shows: landmarks that the client has already, and runs of like controls.

use std::ops::Range;

use super::node::State;
use super::{Content, Node, size_of};

/// These landmarks and bars surround a page's content, and tend to be the same on all pages of a site.
///
/// A toolbar is not among them, because it acts on the record that is shown.
const RECURRING_ROLES: [&str; 6] = ["banner", "complementary", "contentinfo", "menubar", "navigation", "search"];
/// A smaller landmark would save too little to be worth a line that needs explaining.
const SMALLEST_LANDMARK: usize = 130;
/// At most one part in this many of a folded landmark may differ from before.
const SHARE_THAT_MAY_DIFFER: usize = 3;
const SHORTEST_RUN: usize = 12;
const SHOWN_OF_RUN: usize = 3;

/// The landmarks that the client has been shown, with the refs that it holds for them.
#[derive(Default)]
pub(crate) struct Landmarks(Vec<Vec<Node>>);

/// An element of the new page, and the ref that the client holds for its like on the last one.
#[derive(Clone, serde::Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct Succession {
    pub element: u64,
    pub held: u64,
    pub name: String,
}

impl Succession {
    /// There is none between lines that have no refs.
    pub fn between(old: &Node, new: &Node) -> Option<Self> {
        Some(Self { element: new.reference?, held: old.reference?, name: new.name.clone() })
    }

    /// Gives the element's node the ref that the client holds.
    pub fn renumber(&self, nodes: &mut [Node]) {
        if let Some(node) = nodes.iter_mut().find(|node| node.reference == Some(self.element)) {
            node.reference = Some(self.held);
        }
    }
}

/// A landmark of the new page that the client has seen before.
pub(crate) struct Recurrence {
    range: Range<usize>,
    /// The nodes in it whose state or text is another now.
    differing: Vec<usize>,
    pub successions: Vec<Succession>,
}

/// The nodes of the subtree that begins at `start`.
pub(super) fn subtree(nodes: &[Node], start: usize) -> Range<usize> {
    let descendants = nodes[start + 1..].iter().take_while(|node| node.depth > nodes[start].depth).count();
    start..start + 1 + descendants
}

/// Finds the landmarks that could be folded, also those inside others. Frames are left out, since they have their own refs.
fn foldable_landmarks(nodes: &[Node], is_whole_page: bool) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut index = 0;
    while let Some(node) = nodes.get(index) {
        if node.frame().is_some() {
            index = subtree(nodes, index).end;
            continue;
        }
        if RECURRING_ROLES.contains(&node.role()) && node.reference().is_some() {
            let range = subtree(nodes, index);
            let landmark = &nodes[range.clone()];
            let is_complete = is_whole_page || range.end < nodes.len();
            if is_complete
                && size_of(landmark) >= SMALLEST_LANDMARK
                && landmark.iter().all(|node| node.role() != "iframe")
            {
                found.push(range);
            }
        }
        index += 1;
    }
    found
}

impl Landmarks {
    pub fn of(nodes: &[Node], is_whole_page: bool) -> Self {
        Self(foldable_landmarks(nodes, is_whole_page).into_iter().map(|range| nodes[range].to_vec()).collect())
    }

    /// Follows the changes that the client has been told of, in the landmarks that it has.
    pub fn update(&mut self, page: &[Node]) {
        let mut now = Self::of(page, true);
        now.0.retain(|landmark| self.0.iter().any(|held| held[0].reference() == landmark[0].reference()));
        *self = now;
    }

    /// Finds the outermost landmarks of a new page that have the same lines as one of these, apart from a few states.
    pub fn recurring_in(&self, nodes: &[Node], is_whole_page: bool) -> Vec<Recurrence> {
        let mut found: Vec<Recurrence> = Vec::new();
        for range in foldable_landmarks(nodes, is_whole_page) {
            if found.last().is_some_and(|outer| outer.range.contains(&range.start)) {
                continue;
            }
            let is_unclaimed = |held: &&Vec<Node>| {
                let mut claimed = found.iter().flat_map(|earlier| &earlier.successions);
                !claimed.any(|claim| held.iter().any(|node| node.reference() == Some(claim.held)))
            };
            let recurrence = self.0.iter().filter(is_unclaimed).find_map(|held| compare(held, nodes, range.clone()));
            found.extend(recurrence);
        }
        found
    }
}

fn compare(held: &[Node], nodes: &[Node], range: Range<usize>) -> Option<Recurrence> {
    let landmark = &nodes[range.clone()];
    if held.len() != landmark.len() {
        return None;
    }
    let mut differing = Vec::new();
    let mut successions = Vec::new();
    for (index, (old, new)) in range.clone().zip(held.iter().zip(landmark)) {
        let is_same_place = old.depth - held[0].depth == new.depth - landmark[0].depth;
        let is_same_element = old.role == new.role && old.name == new.name;
        if !is_same_place || !is_same_element || old.reference.is_some() != new.reference.is_some() {
            return None;
        }
        if old.states != new.states || old.content != new.content {
            // Nothing would say which line a new text or row replaces.
            new.reference?;
            differing.push(index);
        }
        successions.extend(Succession::between(old, new));
    }
    let differing_size: usize = differing.iter().map(|&index| nodes[index].size()).sum();
    let is_much_the_same = differing_size * SHARE_THAT_MAY_DIFFER <= size_of(landmark);
    is_much_the_same.then_some(Recurrence { range, differing, successions })
}

impl Recurrence {
    /// Gives the landmark's nodes the refs that the client holds.
    pub fn renumber(&self, nodes: &mut [Node]) {
        let with_refs = nodes[self.range.clone()].iter_mut().filter_map(|node| node.reference.as_mut());
        for (reference, succession) in with_refs.zip(&self.successions) {
            *reference = succession.held;
        }
    }

    /// One line for the landmark, and below it those that differ.
    fn folded(&self, nodes: &[Node]) -> Vec<Node> {
        let mut root = nodes[self.range.start].clone();
        let mut lines = Vec::new();
        for &index in self.differing.iter().filter(|&&index| index != self.range.start) {
            let mut node = Node { depth: root.depth + 1, ..nodes[index].clone() };
            if node.content == Content::Children {
                node.content = Content::Empty;
            }
            lines.push(node);
        }
        root.states.push(State::AsBefore { has_exceptions: !lines.is_empty() });
        root.content = if lines.is_empty() { Content::Empty } else { Content::Children };
        lines.insert(0, root);
        lines
    }
}

/// `recurrences` are in the order of the page.
pub(crate) fn fold_landmarks(nodes: &[Node], recurrences: &[Recurrence]) -> Vec<Node> {
    let mut shown = Vec::new();
    let mut next = 0;
    for recurrence in recurrences {
        shown.extend_from_slice(&nodes[next..recurrence.range.start]);
        shown.extend(recurrence.folded(nodes));
        next = recurrence.range.end;
    }
    shown.extend_from_slice(&nodes[next..]);
    shown
}

/// Shortens each run of neighbours whose lines differ only in their refs. The refs of a run count up by one, so its
/// last line can name them all.
pub(crate) fn fold_runs(nodes: Vec<Node>) -> Vec<Node> {
    let continues_run = |before: &Node, node: &Node| {
        let has_next_ref = before.reference.is_some_and(|number| node.reference == Some(number + 1));
        let is_leaf = matches!(node.content, Content::Empty | Content::Text(_));
        has_next_ref && is_leaf && *before == Node { reference: before.reference, ..node.clone() }
    };
    let mut shown = Vec::new();
    for run in nodes.chunk_by(continues_run) {
        if run.len() < SHORTEST_RUN {
            shown.extend_from_slice(run);
            continue;
        }
        let (first, rest) = run.split_at(SHOWN_OF_RUN);
        shown.extend_from_slice(first);
        let first_ref = rest[0].reference.unwrap_or_default();
        let content = Content::Run { count: rest.len(), first_ref };
        shown.push(Node { depth: run[0].depth, role: "more".into(), content, ..Node::default() });
    }
    shown
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::snapshot::examples::{sketch, snapshots};

    fn menu(first_ref: usize, current: usize, last: &str) -> Vec<Node> {
        let mut text = format!("- navigation [ref=e{first_ref}]:\n");
        for item in 1..=12 {
            let name = if item == 12 { last.into() } else { format!("Item{item}") };
            let state = if item == current { " [current]" } else { "" };
            text += &format!("  - link \"{name}\"{state} [ref=e{}]\n", first_ref + item);
        }
        sketch(&format!("{text}- text: story")).0
    }

    fn shown(held: &[Node], mut page: Vec<Node>) -> String {
        let recurrences = Landmarks::of(held, true).recurring_in(&page, true);
        recurrences.iter().for_each(|recurrence| recurrence.renumber(&mut page));
        fold_landmarks(&page, &recurrences).iter().map(Node::to_string).collect()
    }

    #[test]
    fn a_landmark_folds_only_if_it_has_the_same_controls() {
        let held = menu(1, 2, "Help");
        assert_eq!(shown(&held, menu(50, 2, "Help")), "- navigation [as before] [ref=e1]\n- text: story\n");
        assert_eq!(
            shown(&held, menu(50, 3, "Help")),
            "- navigation [as before, except] [ref=e1]:\n  - link \"Item2\" [ref=e3]\n  \
             - link \"Item3\" [current] [ref=e4]\n- text: story\n"
        );
        assert!(shown(&held, menu(50, 2, "Delete")).contains("link \"Item1\" [ref=e51]"));
    }

    proptest! {
        #![proptest_config(crate::text::seeded(200))]

        #[test]
        fn every_ref_of_a_run_is_shown_or_named(around in snapshots(), length in 0..40_u64) {
            let run: String = (100..100 + length).map(|number| format!("- clickable [ref=e{number}]\n")).collect();
            let nodes = [around.clone(), sketch(&run).0, around].concat();
            let refs = |nodes: &[Node]| -> Vec<u64> {
                let of_node = |node: &Node| match node.content {
                    Content::Run { count, first_ref } => (first_ref..).take(count).collect(),
                    _ => Vec::from_iter(node.reference),
                };
                nodes.iter().flat_map(of_node).collect()
            };
            prop_assert_eq!(refs(&fold_runs(nodes.clone())), refs(&nodes));
        }
    }
}
