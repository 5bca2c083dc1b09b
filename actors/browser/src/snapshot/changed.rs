//! The nodes that a reply lists as changed.

use std::collections::{BTreeSet, HashSet};

use super::fold::subtree;
use super::{Changes, Content, Node, fold_runs, size_of};

/// A brief list shows all its nodes up to this many, and otherwise `SAMPLE` of them.
const MOST_REMOVED: usize = 10;
const MOST_RESTLESS: usize = 3;
const SAMPLE: usize = 5;
const PANEL_ROLES: [&str; 6] = ["alertdialog", "dialog", "listbox", "menu", "tabpanel", "toolbar"];
const LONGEST_FILLED_GAP: usize = 3;
/// About what a list's title takes in a reply.
const TITLE_SIZE: usize = 9;

/// In each list, a node keeps its nesting only under a parent that is listed too.
#[derive(Debug)]
pub struct ChangedNodes {
    pub changed: Vec<Node>,
    pub added: Vec<Node>,
    pub reordered: Vec<Node>,
    pub removed: BriefList,
    /// These change by themselves, as a clock does.
    pub restless: BriefList,
}

/// The first few nodes, and a count of the rest. The reader has seen them before, or will see them again.
#[derive(Debug)]
pub struct BriefList {
    pub nodes: Vec<Node>,
    pub omitted: usize,
}

impl BriefList {
    /// A reply shortens each of these lines to this many bytes.
    pub const LONGEST_LINE: usize = 120;

    fn new(indices: &[usize], nodes: &[Node], most: usize) -> Self {
        let count = if indices.len() > most { most.min(SAMPLE) } else { indices.len() };
        Self { nodes: pick(indices[..count].iter().copied(), nodes), omitted: indices.len() - count }
    }

    /// A popup or a panel that has gone is named, and what it held is only counted.
    fn of_removed(indices: &[usize], old: &[Node]) -> Self {
        let is_panel = |node: &Node| PANEL_ROLES.contains(&node.role()) && node.reference.is_some();
        let mut listed = Vec::new();
        let mut panel = 0..0;
        for &index in indices {
            if panel.contains(&index) {
                continue;
            }
            listed.push(index);
            if is_panel(&old[index]) {
                panel = subtree(old, index);
            }
        }
        let mut nodes = Self::new(&listed, old, MOST_REMOVED).nodes;
        for node in nodes.iter_mut().filter(|node| is_panel(node) && node.content == Content::Children) {
            node.content = Content::Empty;
        }
        Self { omitted: indices.len() - nodes.len(), nodes }
    }

    fn size(&self) -> usize {
        self.nodes.iter().map(|node| node.size().min(Self::LONGEST_LINE)).sum()
    }
}

impl ChangedNodes {
    pub(crate) fn new(changes: &Changes, old: &[Node], new: &[Node]) -> Self {
        Self {
            changed: pick(changes.changed.iter().copied(), new),
            added: fold_runs(pick(changes.added.iter().copied(), new)),
            reordered: pick_with_gaps(&changes.reordered, new),
            removed: BriefList::of_removed(&changes.removed, old),
            restless: BriefList::new(&changes.restless, new, MOST_RESTLESS),
        }
    }

    /// Drops the nodes of a region that has scrolled. If any were new, the removed nodes are rows that left its view.
    pub(crate) fn leave_out(&mut self, region: &[Node]) {
        if region.is_empty() {
            return;
        }
        let mut has_other_rows = false;
        for list in [&mut self.changed, &mut self.added, &mut self.reordered] {
            let outside = nodes_outside(region, list);
            has_other_rows |= outside.len() < list.len();
            *list = outside;
        }
        if has_other_rows {
            self.removed = BriefList { nodes: Vec::new(), omitted: 0 };
        }
    }

    /// About how many bytes the lists take in a reply.
    pub fn size(&self) -> usize {
        let lists = [
            size_of(&self.changed),
            size_of(&self.added),
            size_of(&self.reordered),
            self.removed.size(),
            self.restless.size(),
        ];
        lists.into_iter().filter(|size| *size > 0).map(|size| size + TITLE_SIZE).sum()
    }
}

fn nodes_outside(region: &[Node], nodes: &[Node]) -> Vec<Node> {
    let region: HashSet<_> = region.iter().map(Node::without_depth).collect();
    let outside = (0..nodes.len()).filter(|&index| !region.contains(&nodes[index].without_depth()));
    pick(outside, nodes)
}

/// Copies these nodes, with a line for each stretch that is left out between them, unless that stretch is as short.
fn pick_with_gaps(indices: &BTreeSet<usize>, nodes: &[Node]) -> Vec<Node> {
    let indices = Vec::from_iter(indices.iter().copied());
    let mut picked = Vec::new();
    let mut previous_end = None;
    for stretch in indices.chunk_by(|before, index| index - before <= LONGEST_FILLED_GAP + 1) {
        let range = stretch[0]..stretch[stretch.len() - 1] + 1;
        if let Some(end) = previous_end.replace(range.end) {
            picked.push(Node { role: "more".into(), content: Content::Gap(range.start - end), ..Node::default() });
        }
        picked.extend(pick(range, nodes));
    }
    picked
}

/// Copies these nodes, and moves each run of neighbours as far out as it can go.
fn pick(indices: impl Iterator<Item = usize>, nodes: &[Node]) -> Vec<Node> {
    let mut picked = Vec::new();
    let mut next_in_run = None;
    let mut outermost = 0;
    for index in indices {
        let mut node = nodes[index].clone();
        outermost = if next_in_run == Some(index) { outermost.min(node.depth) } else { node.depth };
        next_in_run = Some(index + 1);
        node.depth -= outermost;
        picked.push(node);
    }
    picked
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::snapshot::examples::{sketch, snapshots};

    /// Each list that has nodes, under its name.
    fn listed(old: &[Node], new: &[Node], restless: &[bool]) -> String {
        let nodes = ChangedNodes::new(&Changes::between(old, new, restless), old, new);
        let lists = [
            ("Changed", nodes.changed),
            ("Added", nodes.added),
            ("Reordered", nodes.reordered),
            ("Removed", nodes.removed.nodes),
            ("Changing by itself", nodes.restless.nodes),
        ];
        let mut text = String::new();
        for (name, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
            text += &format!("{name}:\n");
            text.extend(list.iter().map(Node::to_string));
        }
        text
    }

    fn check(old: &str, new: &str, expected: &str) {
        let (old, _) = sketch(old);
        let (new, restless) = sketch(new);
        assert_eq!(listed(&old, &new, &restless), expected);
    }

    #[test]
    fn changes_are_sorted_by_kind() {
        check("- text: a\n- status: 0", "- text: a\n- status: 1", "Changed:\n- status: 1\n");
        check(
            "- box [ref=e1]",
            "- box [checked] [ref=e1]\n- text: b",
            "Changed:\n- box [checked] [ref=e1]\nAdded:\n- text: b\n",
        );
        check(
            "- link \"A\" [ref=e1]",
            "- link \"B\" [ref=e2]",
            "Added:\n- link \"B\" [ref=e2]\nRemoved:\n- link \"A\" [ref=e1]\n",
        );
        check(
            "- main:\n  - text: a",
            "- main:\n  - text: a\n  - menu:\n    - text: b",
            "Added:\n- menu:\n  - text: b\n",
        );
        check(
            "- listitem:\n  - text: milk\n- text: 1 left",
            "- listitem:\n  - text: milk\n- listitem:\n  - text: eggs\n- text: 2 left",
            "Changed:\n- text: 2 left\nAdded:\n- listitem:\n  - text: eggs\n",
        );
        check(
            "- row: 1\n- row: 2\n- row: 3",
            "- row: 3\n- row: 1\n- row: 2",
            "Reordered:\n- row: 3\n- row: 1\n- row: 2\n",
        );
        check("- text: 1:00\n- link [ref=e1]", "- text: 1:01~\n- link [ref=e1]", "Changing by itself:\n- text: 1:01\n");
    }

    #[test]
    fn a_menu_that_has_closed_is_one_line() {
        let (old, _) = sketch("- menu [ref=e1]:\n  - menuitem [ref=e2]\n  - menuitem [ref=e3]\n- text: gone\n- main");
        let (new, restless) = sketch("- main");
        let removed = ChangedNodes::new(&Changes::between(&old, &new, &restless), &old, &new).removed;
        assert_eq!(removed.nodes.iter().map(Node::line).collect::<Vec<_>>(), ["menu [ref=e1]", "text: gone"]);
        assert_eq!(removed.omitted, 2);
    }

    #[test]
    fn a_move_is_shown_with_its_neighbours_and_its_heading() {
        let board = |words: &str| {
            let line =
                |word: &str| if word == "Done" { "- heading \"Done\"".into() } else { format!("- text: {word}") };
            words.split(' ').map(line).collect::<Vec<_>>().join("\n")
        };
        check(
            &board("card a b c Done d e f g h i j k"),
            &board("a b c Done d e f g h i j card k"),
            "Reordered:\n- heading \"Done\"\n- more: 5 lines between\n- text: i\n- text: j\n- text: card\n- text: k\n",
        );
    }

    proptest! {
        #![proptest_config(crate::text::seeded(1000))]

        #[test]
        fn every_new_node_is_listed(old in snapshots(), new in snapshots()) {
            let text = listed(&old, &new, &vec![false; new.len()]);
            for line in new.iter().map(Node::line).filter(|line| old.iter().all(|before| before.line() != *line)) {
                prop_assert!(text.contains(&line), "{} is not in {}", line, text);
            }
        }
    }
}
