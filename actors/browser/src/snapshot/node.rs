//! One entry of a snapshot: an element, a run of text, or a remark such as "covered".

use std::fmt;
use std::hash::Hash;

use serde::Deserialize;

use super::wire::WireNode;
use crate::model::Element;
use crate::text::clip;

/// The longest name that an error quotes.
const LONGEST_ELEMENT_NAME: usize = 60;

/// A snapshot is a list of nodes in document order, and each node takes one line.
///
/// The page's script has already made every string inert: none holds a line break, or anything that reads as a ref.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(from = "WireNode")]
pub struct Node {
    /// The node's parent is the nearest node before it that has a smaller depth.
    pub depth: usize,
    /// An ARIA role, or one of `text`, `clickable`, `options`, `more`, `covered` and `unreadable`.
    pub(crate) role: String,
    pub(crate) name: String,
    pub(crate) states: Vec<State>,
    pub(crate) reference: Option<u64>,
    /// A link's address, if the snapshot asked for addresses.
    pub(crate) url: Option<String>,
    /// The element's box as `x,y,width,height`, if the snapshot asked for boxes.
    pub(crate) bounds: Option<String>,
    pub(crate) content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum State {
    /// The type of an input whose value has a format of its own, such as `date`.
    Type(String),
    /// A slider's minimum and maximum.
    Range(String, String),
    Checked,
    /// A checkbox is neither checked nor unchecked.
    Mixed,
    Pressed,
    Expanded,
    Collapsed,
    Selected,
    Current,
    Disabled,
    Readonly,
    Required,
    /// The field fails validation, with the browser's message if there is one to show.
    Invalid(Option<String>),
    Placeholder(String),
    Level(u32),
    Draggable,
    /// The direction in which a column is sorted.
    Sorted(String),
    /// The text that is selected in a field.
    Selection(String),
    Inert,
    Scrollable,
    ScrolledToEnd,
    /// A code editor has more lines than it has drawn.
    PartlyShown,
    /// A virtual table or list has only some of its entries in the document.
    Rendered {
        shown: u64,
        total: u64,
        noun: String,
        /// The list does not state its total, which was worked out from its height.
        #[serde(rename = "isEstimate")]
        is_estimate: bool,
    },
    /// A landmark has the lines and refs that it had on the last page. Any exceptions are listed below it.
    #[serde(skip)]
    AsBefore {
        has_exceptions: bool,
    },
    /// Which entries those are, counted from 1.
    RenderedRange {
        first: u64,
        last: u64,
    },
}

/// What a node holds besides its name and states.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Content {
    #[default]
    Empty,
    /// The deeper nodes that follow this one.
    Children,
    /// A control's value, or the text of anything else.
    Text(String),
    /// A row's cells. Empty ones keep the others under their headers.
    Cells(Vec<Vec<Inline>>),
    /// The first options of a `<select>`, and how many more it has.
    Options { shown: Vec<String>, more: usize },
    /// The modal that covers all the nodes that follow.
    Cover { role: String, name: String },
    /// So many more nodes like the one before, whose refs count up by one.
    Run { count: usize, first_ref: u64 },
    /// So many nodes that are left out of a list of changes.
    Gap(usize),
    /// So many nodes that were in this place, with these refs, before the page was loaded again.
    Unchanged(usize),
    /// Another document, whose nodes follow this one.
    Frame,
    /// Another document, which could not be read.
    UnloadedFrame,
}

/// One piece of a cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Inline {
    Text(String),
    Node(#[cfg_attr(test, schemars(with = "serde_json::Value"))] Box<Node>),
}

/// A node holds page text, so a log gets only its role and its ref.
impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Node").field("role", &self.role).field("reference", &self.reference).finish_non_exhaustive()
    }
}

impl Node {
    pub(crate) fn role(&self) -> &str {
        &self.role
    }

    /// The ref of the node's own element.
    pub(crate) fn reference(&self) -> Option<u64> {
        self.reference
    }

    /// The ref of the frame element whose document belongs below this node.
    pub(crate) fn frame(&self) -> Option<u64> {
        if self.content == Content::Frame { self.reference } else { None }
    }

    /// Every element that the node gives a ref: its own, and then those in its cells.
    pub(crate) fn elements(&self) -> Vec<Element> {
        let mut elements = Vec::new();
        if let Some(number) = self.reference {
            let name = clip(&self.name, LONGEST_ELEMENT_NAME).as_ref().into();
            elements.push(Element { role: self.role.clone(), name, number, within: None });
        }
        elements.extend(self.inline_nodes().flat_map(Self::elements));
        elements
    }

    /// Whether the node, or anything in its cells, has a ref.
    pub(crate) fn has_refs(&self) -> bool {
        self.reference.is_some() || self.inline_nodes().any(Self::has_refs)
    }

    /// Whether the node belongs in a snapshot that lists only what can be acted on.
    pub(crate) fn is_operable(&self) -> bool {
        match self.role() {
            "options" | "covered" => true,
            "img" => false,
            _ => self.has_refs(),
        }
    }

    /// Whether the element may show more than a snapshot can read, as a canvas or a virtual list does.
    pub(crate) fn may_hide_content(&self) -> bool {
        self.role == "canvas" || self.is_partly_rendered()
    }

    fn is_partly_rendered(&self) -> bool {
        self.states.iter().any(|state| matches!(state, State::Rendered { .. }))
            || self.inline_nodes().any(Self::is_partly_rendered)
    }

    /// Whether the node is only a role with children, such as `listitem:`, which nothing tells from others of its kind.
    pub(super) fn is_bare(&self) -> bool {
        self.content == Content::Children && self.name.is_empty() && self.states.is_empty() && self.reference.is_none()
    }

    /// A key that is equal for two nodes that differ in nothing but their depth.
    pub(super) fn without_depth(&self) -> impl Eq + Hash + '_ {
        let Self { depth: _, role, name, states, reference, url, bounds, content } = self;
        (role, name, states, reference, url, bounds, content)
    }

    fn inline_nodes(&self) -> impl Iterator<Item = &Self> {
        let cells = match &self.content {
            Content::Cells(cells) => cells.as_slice(),
            _ => &[],
        };
        cells.iter().flatten().filter_map(|piece| match piece {
            Inline::Node(node) => Some(&**node),
            Inline::Text(_) => None,
        })
    }
}
