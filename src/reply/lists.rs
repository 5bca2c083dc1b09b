//! Words what came of scrolling: where a region is now, and how much of a long list was searched or read.

use troupe_browser::actions::{Direction, Motion, Movement};
use troupe_browser::{Coverage, Node, RowsEnd, RowsRead, SearchedList};

use super::Renderer;
use super::renderer::counted;

impl Renderer {
    pub(super) fn motion(&self, motion: &Motion) -> String {
        let (region, direction, movement, percent) = match motion {
            Motion::To(element) => return format!("Scrolled {} into view.", self.element(element)),
            Motion::By { region, direction, movement, percent } => (region, direction, movement, percent),
        };
        let region = region.as_ref().map_or("the page".into(), |region| self.element_with_ref(region));
        let is_sideways = matches!(direction, Direction::Left | Direction::Right);
        let (start, end, way) =
            if is_sideways { ("left edge", "right edge", "across") } else { ("top", "bottom", "down") };
        match (movement, percent) {
            (Movement::Impossible, _) => {
                let axis = if is_sideways { "sideways" } else { "up or down" };
                format!("Nothing moved: {region} does not scroll {axis}.")
            }
            (Movement::None, _) => {
                let goes_back = matches!(direction, Direction::Up | Direction::Top | Direction::Left);
                format!("Nothing moved: {region} is at its {}.", if goes_back { start } else { end })
            }
            (Movement::ByWheel, _) => format!("Turned the wheel over {region}, whose position is not known."),
            (Movement::Moved, Some(0)) => format!("Scrolled {region} to its {start}."),
            (Movement::Moved, Some(100)) => format!("Scrolled {region} to its {end}."),
            (Movement::Moved, Some(percent)) => format!("Scrolled {region} to {percent}% of the way {way}."),
            (Movement::Moved, None) => format!("Scrolled {region}."),
        }
    }

    pub(super) fn in_view(&self, nodes: &[Node]) -> String {
        if nodes.is_empty() { String::new() } else { format!("In view:\n{}", self.nodes(nodes).trim_end()) }
    }

    pub(super) fn list_searched(&self, SearchedList { list, coverage }: &SearchedList) -> String {
        let list = self.element_with_ref(list);
        let advice = self.tool_advice("browser_scroll brings others, and browser_extract reads them all.");
        match coverage {
            Coverage::Rendered => format!("Of {list}, only the rendered rows were searched.{advice}"),
            Coverage::ToMatch => format!("Scrolled {list} to its first match. Later rows were not searched."),
            Coverage::FirstRows(rows) => {
                format!("Of {list}, there was time to search only the first {}.{advice}", counted(*rows, "row"))
            }
            Coverage::AllRows(rows) => format!("Scrolled through {} of {list}, to its end.", counted(*rows, "row")),
        }
    }

    pub(super) fn rows_read(&self, RowsRead { list, rows, pages, stated_total, end }: &RowsRead) -> String {
        let mut text = format!("Read {} of {}", counted(*rows, "row"), self.element(list));
        if *pages > 1 {
            text += &format!(" from {pages} pages");
        }
        if let Some(total) = stated_total.filter(|total| total > rows) {
            text += &format!(", though it says that it has {total} rows");
        }
        let reason = match end {
            RowsEnd::Complete => return text + ".",
            RowsEnd::LastPage if *pages == 1 => "No enabled control matches next, so that was the only page.".into(),
            RowsEnd::LastPage => "The tab is on the last of them, where the next control is gone or disabled.".into(),
            RowsEnd::NothingNew => "Clicking next then brought no new rows.".into(),
            RowsEnd::Limit => "Stopped at the limit, before the end.".into(),
            RowsEnd::TooLarge => "Stopped before the end, since one result can hold no more.".into(),
            RowsEnd::OutOfTime => "Stopped before the end, since the call's time ran out (--timeout-call).".into(),
            RowsEnd::Failed(error) => format!("Stopped before the end. {}", self.error(error)),
        };
        format!("{text}. {reason}")
    }
}
