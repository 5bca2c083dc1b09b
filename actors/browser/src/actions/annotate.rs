//! Finds the controls that a picture shows and that could be used, so that their refs can be drawn on it.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::model::{Element, Point, Rect};
use crate::page::{FrameWalk, Page, Reader, ViewOptions, operations};

/// More labels than this would hide the page.
const MOST_MARKS: usize = 300;
/// The most bytes of a snapshot's lines that are searched for controls.
const LONGEST_SEARCH: usize = 400_000;
/// A snapshot also gives refs to headings, regions and the like, which are nothing to operate.
const CONTROL_ROLES: &str = "button checkbox clickable combobox link listbox menuitem menuitemcheckbox menuitemradio \
    option radio searchbox slider spinbutton switch tab textbox treeitem";

operations! {
    /// Gives the box of each of the refs that is of this document, is enabled, and shows uncovered.
    usableBoxes: UsableBoxes { targets: Vec<u64>, beyond_viewport: bool } -> Vec<Placed>;
    /// Carries boxes out of a frame, and leaves out those that this document hides.
    boxesThrough: BoxesThrough { frame: u64, boxes: Vec<Placed>, beyond_viewport: bool } -> Vec<Placed>;
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Placed {
    target: u64,
    area: Rect,
    /// A point at which the pointer reaches the element.
    point: Point,
}

#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub element: Element,
    /// Its box, in CSS pixels from the picture's corner.
    pub area: Rect,
}

/// The controls that a picture has labels for.
#[derive(Clone, Debug)]
pub struct Legend {
    pub elements: Vec<Element>,
    /// How many more there are, which got none.
    pub left_out: usize,
}

/// Finds the marks for a picture of `area`. Both rectangles are in the page's coordinates.
pub(super) async fn find_marks(page: &mut Page<'_>, area: Rect, viewport: Rect) -> Result<(Vec<Mark>, Legend)> {
    let beyond_viewport = !viewport.contains(area);
    let options = ViewOptions { in_view: !beyond_viewport, quiet: true, interactive: true, ..ViewOptions::default() };
    let nodes = Reader::read_start(&page.script, &page.top(), options, LONGEST_SEARCH).await?;
    page.session.remember_refs(&nodes);
    let is_control = |element: &Element| CONTROL_ROLES.split(' ').any(|role| role == element.role);
    let elements: Vec<Element> = nodes.iter().flat_map(|node| node.elements()).filter(is_control).collect();
    let placed = place(page, elements.iter().map(|element| element.number).collect(), beyond_viewport).await?;

    let corner = Point { x: area.x - viewport.x, y: area.y - viewport.y };
    let mut marks = Vec::new();
    for element in elements {
        let Some(found) = placed.iter().find(|found| found.target == element.number) else { continue };
        let Point { x, y } = found.point - corner;
        if (0.0..area.width).contains(&x) && (0.0..area.height).contains(&y) {
            let area = Rect { x: found.area.x - corner.x, y: found.area.y - corner.y, ..found.area };
            marks.push(Mark { element, area });
        }
    }
    let left_out = marks.len().saturating_sub(MOST_MARKS);
    marks.truncate(MOST_MARKS);
    let legend = Legend { elements: marks.iter().map(|mark| mark.element.clone()).collect(), left_out };
    Ok((marks, legend))
}

/// Returns the boxes of the usable ones among the refs, from all frames, in the top frame's viewport.
async fn place(page: &Page<'_>, targets: Vec<u64>, beyond_viewport: bool) -> Result<Vec<Placed>> {
    let mut placed = Vec::new();
    let mut frames = FrameWalk::new(page.top(), ());
    while let Some((path, ())) = frames.next() {
        // No picture shows what a frame has scrolled out of its own viewport.
        let request = UsableBoxes { targets: targets.clone(), beyond_viewport: beyond_viewport && path.frame.is_top() };
        let mut boxes = path.call(&page.script, request).await?;
        for (parent, frame) in path.parents.iter().rev() {
            let request = BoxesThrough { frame: *frame, boxes, beyond_viewport: beyond_viewport && parent.is_top() };
            boxes = page.script.call(parent, request).await.unwrap_or_default();
        }
        placed.extend(boxes);
        frames.enter_visible(&page.script, &path).await?;
    }
    Ok(placed)
}
