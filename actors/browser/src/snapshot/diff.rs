//! Compares two snapshots of one document.
//!
//! A patience diff finds the stretches that differ. Each new node in them is then matched with an old one, by equality,
//! by its ref, or by its place, which tells whether it moved, changed or was added. Unmatched old nodes were removed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::Node;

/// Where more nodes than this gave way to a different number, they were replaced and not rewritten.
const MOST_PAIRED: usize = 3;
/// A node that has moved is shown with this many nodes on each side.
const NEIGHBOURS: usize = 2;
const FARTHEST_LABEL: usize = 200;
/// A diff that takes longer than this is still right, but no longer the shortest.
const SEARCH_LIMIT: Duration = Duration::from_millis(100);

/// What differs between two snapshots. `removed` indexes the old nodes, and the other fields index the new ones.
#[derive(Debug, Default)]
pub struct Changes {
    pub changed: Vec<usize>,
    pub added: Vec<usize>,
    /// The nodes that moved, each with enough around it to show where it is now.
    pub reordered: BTreeSet<usize>,
    pub removed: Vec<usize>,
    /// The nodes that differ only because they keep changing by themselves.
    pub restless: Vec<usize>,
}

impl Changes {
    /// `restless` says, for each new node, whether it keeps changing by itself.
    pub fn between(old: &[Node], new: &[Node], restless: &[bool]) -> Self {
        let edits = edits(old, new);
        let mut is_restless = restless.to_vec();
        for index in edits.iter().flat_map(|edit| edit.new_controls(new)) {
            is_restless[index] = false;
        }

        let mut changes = Self::default();
        let mut calm_edits = Vec::new();
        for edit in edits {
            let is_calm = edit.new.is_empty() || is_restless[edit.new.clone()].contains(&false);
            if is_calm {
                calm_edits.push(edit);
            } else {
                changes.restless.extend(edit.new);
            }
        }
        changes.classify(&calm_edits, old, new, &is_restless);
        changes
    }

    /// Whether anything changed, apart from what changes by itself.
    pub fn any(&self) -> bool {
        !(self.changed.is_empty() && self.added.is_empty() && self.reordered.is_empty() && self.removed.is_empty())
    }

    /// Sorts the nodes of these edits into the fields.
    fn classify(&mut self, edits: &[Edit], old: &[Node], new: &[Node], is_restless: &[bool]) {
        let replaced: Vec<usize> = edits.iter().flat_map(|edit| edit.old.clone()).collect();
        let replaced_by_ref: HashMap<u64, usize> =
            replaced.iter().filter_map(|&index| Some((old[index].reference()?, index))).collect();
        // Each list is in reverse order, so that popping yields the earliest node.
        let mut replaced_by_content: HashMap<_, Vec<usize>> = HashMap::new();
        for &index in replaced.iter().rev() {
            replaced_by_content.entry(old[index].without_depth()).or_default().push(index);
        }
        let mut old_counts = HashMap::new();
        for node in old {
            *old_counts.entry(node.without_depth()).or_insert(0) += 1;
        }

        let mut matched = HashSet::new();
        for edit in edits {
            let mut has_moved = false;
            let rewrites = rewrites(edit, old, new);
            for index in edit.new.clone() {
                let node = &new[index];
                let key = node.without_depth();

                // An equal node in the same edit has only changed its depth, which is no news. An equal node in
                // another edit has moved, provided that the old snapshot had only one like it.
                let is_same_node = |twin: &mut usize| edit.old.contains(twin) || old_counts[&key] == 1;
                if let Some(twin) = replaced_by_content.get_mut(&key).and_then(|twins| twins.pop_if(is_same_node)) {
                    matched.insert(twin);
                    if !edit.old.contains(&twin) && !node.is_bare() {
                        has_moved = true;
                    }
                    continue;
                }

                let predecessor = match node.reference() {
                    Some(number) => replaced_by_ref.get(&number),
                    None => rewrites.get(&index),
                };
                let is_rewrite = predecessor.is_some_and(|&predecessor| matched.insert(predecessor));
                if is_restless[index] {
                    self.restless.push(index);
                } else if is_rewrite {
                    self.changed.push(index);
                } else {
                    self.added.push(index);
                }
            }
            if has_moved {
                self.reordered.extend(with_surroundings(edit.new.clone(), new));
            }
        }

        self.changed.retain(|index| !self.reordered.contains(index));
        self.added.retain(|index| !self.reordered.contains(index));
        self.removed = replaced.into_iter().filter(|index| !matched.contains(index)).collect();
    }
}

/// Adds to a range its nearest neighbours, and the heading or the named parent that it stands under.
fn with_surroundings(moved: Range<usize>, nodes: &[Node]) -> impl Iterator<Item = usize> {
    let mut depth = nodes[moved.start].depth;
    let label = (0..moved.start).rev().take(FARTHEST_LABEL).find(|&index| {
        let node = &nodes[index];
        let is_label = (node.depth < depth && !node.name.is_empty()) || (node.depth <= depth && node.role == "heading");
        depth = depth.min(node.depth);
        is_label
    });
    label.into_iter().chain(moved.start.saturating_sub(NEIGHBOURS)..nodes.len().min(moved.end + NEIGHBOURS))
}

/// The old nodes in one range became the new nodes in the other.
#[derive(Debug)]
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

impl Edit {
    /// The new nodes that are news even in a part that keeps changing: controls that only add to it. A page that
    /// arrives in stages grows, where a clock or a carousel replaces its nodes.
    fn new_controls(&self, nodes: &[Node]) -> impl Iterator<Item = usize> {
        let has_grown = self.new.len() > self.old.len();
        self.new.clone().filter(move |&index| has_grown && nodes[index].reference().is_some())
    }
}

fn edits(old: &[Node], new: &[Node]) -> Vec<Edit> {
    let deadline = Some(Instant::now() + SEARCH_LIMIT);
    let operations = capture_diff_slices_deadline(Algorithm::Patience, &identities(old), &identities(new), deadline);
    let mut edits = Vec::new();
    let (mut old_start, mut new_start) = (0, 0);
    for operation in operations {
        let old_end = old_start + operation.old_range().len();
        let new_end = new_start + operation.new_range().len();
        if operation.tag() != DiffTag::Equal {
            edits.push(Edit { old: old_start..old_end, new: new_start..new_end });
        }
        old_start = old_end;
        new_start = new_end;
    }
    edits
}

/// The stretches that no edit touches, each as its range in `old` and its range in `new`.
pub(super) fn common_stretches(old: &[Node], new: &[Node]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut stretches = Vec::new();
    let (mut old_start, mut new_start) = (0, 0);
    for edit in edits(old, new) {
        stretches.push((old_start..edit.old.start, new_start..edit.new.start));
        (old_start, new_start) = (edit.old.end, edit.new.end);
    }
    stretches.push((old_start..old.len(), new_start..new.len()));
    stretches
}

/// What the diff compares. A bare node such as `listitem:` has many twins, so it is paired with the node below it.
fn identities(nodes: &[Node]) -> Vec<(&Node, Option<&Node>)> {
    let below_if_bare = |index: usize| if nodes[index].is_bare() { nodes.get(index + 1) } else { None };
    nodes.iter().enumerate().map(|(index, node)| (node, below_if_bare(index))).collect()
}

/// Finds the new nodes without a ref that are rewritten old ones, as a map from new index to old index.
fn rewrites(edit: &Edit, old: &[Node], new: &[Node]) -> HashMap<usize, usize> {
    let can_pair = |&(new_index, old_index): &(usize, usize)| {
        let (new, old) = (&new[new_index], &old[old_index]);
        new.reference().is_none() && old.reference().is_none() && new.depth == old.depth && new.role == old.role
    };
    if edit.old.len() == edit.new.len() {
        return edit.new.clone().zip(edit.old.clone()).filter(can_pair).collect();
    }
    if edit.old.len() > MOST_PAIRED {
        return HashMap::new();
    }
    let best_pair = |old_index: usize| {
        let old_line = old[old_index].line();
        let candidates = edit.new.clone().map(|new_index| (new_index, old_index)).filter(can_pair);
        candidates.max_by_key(|&(new_index, _)| likeness(&new[new_index].line(), &old_line))
    };
    edit.old.clone().filter_map(best_pair).collect()
}

/// The length of the prefix that two lines share, plus that of their shared suffix.
fn likeness(a: &str, b: &str) -> usize {
    let same = |(a, b): &(u8, u8)| a == b;
    let prefix = a.bytes().zip(b.bytes()).take_while(same).count();
    let suffix = a.bytes().rev().zip(b.bytes().rev()).take_while(same).count();
    prefix + suffix
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::snapshot::examples::snapshots;

    proptest! {
        #![proptest_config(crate::text::seeded(1000))]

        #[test]
        fn a_diff_applied_to_the_old_snapshot_gives_the_new_one(old in snapshots(), new in snapshots()) {
            let mut patched = old.clone();
            for edit in edits(&old, &new).into_iter().rev() {
                patched.splice(edit.old, new[edit.new].iter().cloned());
            }
            prop_assert_eq!(patched, new);
        }
    }
}
