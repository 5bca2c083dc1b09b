//! A snapshot as data: the nodes that a page's script yields, their lines, their differences, and their tree.

mod changed;
mod diff;
#[cfg(test)]
pub mod examples;
mod fold;
mod line;
mod node;
mod search;
mod tree;
mod unchanged;
mod wire;

pub use self::changed::{BriefList, ChangedNodes};
pub(crate) use self::diff::Changes;
pub(crate) use self::fold::{Landmarks, Succession, fold_landmarks, fold_runs};
pub(crate) use self::node::Content;
pub use self::node::Node;
pub use self::search::Excerpt;
pub(crate) use self::search::excerpts;
pub(crate) use self::tree::{flatten, tree};
pub(crate) use self::unchanged::{fold_unchanged, has_twin, keeps_headings, unchanged_lines};
pub(crate) use self::wire::Entry;

/// The bytes that the nodes' lines take in a reply.
pub(crate) fn size_of(nodes: &[Node]) -> usize {
    nodes.iter().map(Node::size).sum()
}
