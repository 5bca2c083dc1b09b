//! Shortens a page that has come back, as it does after a form is saved, by the lines that the client has already.

use std::collections::HashMap;

use super::diff::common_stretches;
use super::fold::subtree;
use super::node::State;
use super::{Content, Node, size_of};

/// A smaller page is cheap enough to give whole.
const SMALLEST_PAGE: usize = 2000;
/// Fewer bytes of lines would save too little to be worth a line in their place.
const SMALLEST_STRETCH: usize = 130;
/// Headings say where the folded lines are. A message is news even if it repeats. A frame has its own refs.
const ALWAYS_SHOWN: [&str; 4] = ["alert", "heading", "iframe", "status"];

/// A page that has lost one of its headings is likely to show another record.
pub(crate) fn keeps_headings(held: &[Node], nodes: &[Node]) -> bool {
    let is_heading = |node: &&Node| node.role() == "heading";
    held.iter().filter(is_heading).all(|old| nodes.iter().filter(is_heading).any(|new| new.name == old.name))
}

/// Pairs the index of each line of `nodes` that is unchanged with the line that it was in `held`.
///
/// The lines on either side of a change are left out, so that the client sees where the change is. So are lines that
/// have twins, until a line that has none shows which of the twins they are.
pub(crate) fn unchanged_lines<'a>(held: &'a [Node], nodes: &[Node]) -> Vec<(usize, &'a Node)> {
    if size_of(nodes) < SMALLEST_PAGE {
        return Vec::new();
    }
    let (old, new) = (without_refs(held), without_refs(nodes));
    let (old_counts, new_counts) = (count_lines(&old), count_lines(&new));
    let is_unique = |&(_, index): &(usize, usize)| old_counts[&new[index]] == 1 && new_counts[&new[index]] == 1;

    let mut unchanged = Vec::new();
    for (old_range, new_range) in common_stretches(&old, &new) {
        let pairs: Vec<_> = old_range.zip(new_range).collect();
        let first_unique = pairs.iter().position(is_unique).unwrap_or(0);
        let last_unique = pairs.iter().rposition(is_unique).unwrap_or(0);
        let between = pairs.get(first_unique + 1..last_unique).unwrap_or_default();
        unchanged.extend(between.iter().map(|&(old_index, index)| (index, &held[old_index])));
    }
    unchanged
}

/// The nodes with all their own refs made equal. A row keeps the refs in its cells, so it never counts as unchanged.
fn without_refs(nodes: &[Node]) -> Vec<Node> {
    nodes.iter().map(|node| Node { reference: node.reference.and(Some(0)), ..node.clone() }).collect()
}

fn count_lines(nodes: &[Node]) -> HashMap<&Node, usize> {
    let mut counts = HashMap::new();
    for node in nodes {
        *counts.entry(node).or_insert(0) += 1;
    }
    counts
}

/// Whether another line has the same role and name as this one.
pub(crate) fn has_twin(nodes: &[Node], index: usize) -> bool {
    let Node { role, name, .. } = &nodes[index];
    nodes.iter().filter(|node| node.role == *role && node.name == *name).count() > 1
}

/// Puts one line in place of each stretch of unchanged neighbours. `is_unchanged` has an entry for each node.
pub(crate) fn fold_unchanged(nodes: &[Node], is_unchanged: &[bool]) -> Vec<Node> {
    let mut shown = Vec::new();
    let mut start = 0;
    while let Some(node) = nodes.get(start) {
        let stretch = &nodes[start..end_of_stretch(nodes, is_unchanged, start)];
        if size_of(stretch) >= SMALLEST_STRETCH {
            let content = Content::Unchanged(stretch.len());
            shown.push(Node { depth: node.depth, role: "more".into(), content, ..Node::default() });
            start += stretch.len();
        } else {
            let end = if ALWAYS_SHOWN.contains(&node.role()) { subtree(nodes, start).end } else { start + 1 };
            shown.extend_from_slice(&nodes[start..end]);
            start = end;
        }
    }
    shown
}

/// Finds where the siblings from `start` on cease to be unchanged in all that they hold.
fn end_of_stretch(nodes: &[Node], is_unchanged: &[bool], start: usize) -> usize {
    let mut end = start;
    while nodes.get(end).is_some_and(|node| node.depth == nodes[start].depth) {
        let sibling = subtree(nodes, end);
        if !sibling.clone().all(|index| may_fold(nodes, is_unchanged, index)) {
            break;
        }
        end = sibling.end;
    }
    end
}

fn may_fold(nodes: &[Node], is_unchanged: &[bool], index: usize) -> bool {
    let is_invalid = |node: &Node| node.states.iter().any(|state| matches!(state, State::Invalid(_)));
    // A field that is still refused is shown with its neighbours, which are likely to be its label and the reason.
    let is_at_refused_field = nodes[index.saturating_sub(1)..].iter().take(3).any(is_invalid);
    let is_shown_and_unnamed =
        |next: usize| !is_unchanged[next] && nodes[next].reference.is_some() && nodes[next].name.is_empty();
    let may_be_label = index + 1 < nodes.len() && is_shown_and_unnamed(index + 1);
    is_unchanged[index] && !ALWAYS_SHOWN.contains(&nodes[index].role()) && !is_at_refused_field && !may_be_label
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::snapshot::examples::sketch;

    /// Each order has a line of its own, and a button like all the others. The button's ref tells its order and page.
    fn orders(numbers: &[u64], first_ref: u64) -> Vec<Node> {
        let order = |number| format!("- text: Order {number}\n- button \"Edit\" [ref=e{}]\n", first_ref + number);
        sketch(&numbers.iter().map(order).collect::<String>()).0
    }

    fn shown(held: &[Node], nodes: &[Node]) -> Vec<Node> {
        let mut is_unchanged = vec![false; nodes.len()];
        for (index, _) in unchanged_lines(held, nodes) {
            is_unchanged[index] = true;
        }
        fold_unchanged(nodes, &is_unchanged)
    }

    #[test]
    fn the_place_of_a_removed_line_is_shown() {
        let before: Vec<u64> = (0..60).collect();
        let after: Vec<u64> = (0..60).filter(|&number| number != 30).collect();
        let lines: String = shown(&orders(&before, 100), &orders(&after, 200)).iter().map(Node::to_string).collect();
        assert_eq!(
            lines,
            "- text: Order 0\n- more: 57 lines as before, with the same refs\n\
             - text: Order 29\n- button \"Edit\" [ref=e229]\n- text: Order 31\n\
             - more: 55 lines as before, with the same refs\n- text: Order 59\n- button \"Edit\" [ref=e259]\n"
        );
    }

    fn most_orders() -> impl Strategy<Value = Vec<u64>> {
        prop::sample::subsequence(Vec::from_iter(0..70), 60..70)
    }

    proptest! {
        #![proptest_config(crate::text::seeded(100))]

        #[test]
        fn no_button_is_paired_with_that_of_another_order(before in most_orders(), after in most_orders()) {
            let (held, nodes) = (orders(&before, 100), orders(&after, 200));
            for (index, held_line) in unchanged_lines(&held, &nodes) {
                prop_assert_eq!(held_line.reference.map(|number| number + 100), nodes[index].reference);
            }
        }

        #[test]
        fn a_fold_stands_for_the_lines_that_lay_between_its_neighbours(before in most_orders(), after in most_orders()) {
            let (held, nodes) = (orders(&before, 100), orders(&after, 200));
            let held_lines = without_refs(&held);
            let mut unfolded: Vec<Node> = Vec::new();
            for line in without_refs(&shown(&held, &nodes)) {
                let Content::Unchanged(count) = line.content else {
                    unfolded.push(line);
                    continue;
                };
                let neighbour = held_lines.iter().position(|held_line| Some(held_line) == unfolded.last()).unwrap();
                unfolded.extend_from_slice(&held_lines[neighbour + 1..][..count]);
            }
            prop_assert_eq!(unfolded, without_refs(&nodes));
        }
    }
}
