//! Inspects one element: its box, its styles, its listeners, and what keeps it from being seen or clicked.

use serde::Deserialize;

use super::cascade::{Declared, ExplainedProperty, explain_properties};
use super::listeners::{Handler, handlers_of};
use crate::error::Result;
use crate::model::{Ability, Frame, Rect, Tagged};
use crate::page::{Located, Note, Page, operations};
use crate::selector::Selector;
use crate::text::PageText;

#[derive(Clone, Debug)]
pub struct Inspect {
    pub target: Selector,
    /// CSS properties. If there are none, those that the author's rules set are given.
    pub properties: Vec<String>,
}

#[derive(Debug)]
pub struct Inspection {
    pub layout: Layout,
    pub obstacle: Option<Obstacle>,
    /// The declaration that the obstacle is due to.
    pub obstacle_rule: Option<Declared>,
    pub properties: Vec<ExplainedProperty>,
    /// This is `None` if the engine does not tell of listeners.
    pub handlers: Option<Vec<Handler>>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Layout {
    pub subject: Tagged,
    /// Its border box in its frame's viewport. An element that is not rendered has none.
    pub area: Option<Rect>,
    /// Those of its margin, border and padding that are not zero, such as `padding 1px 6px`.
    pub edges: Vec<PageText>,
}

/// What keeps an element from being seen or clicked.
#[derive(Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Obstacle {
    pub kind: ObstacleKind,
    /// The element itself, an ancestor, or what lies over it.
    pub culprit: Tagged,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum ObstacleKind {
    DisplayNone,
    ClosedDetails,
    ContentHidden,
    /// It is a child of a shadow host, and is in no slot.
    Unslotted,
    Invisible,
    Transparent,
    NoSize,
    Clipped,
    OffPage,
    Inert,
    BehindModal,
    Disabled,
    NoPointerEvents,
    Covered,
    /// Scrolling would show it. What might cover it there is not known.
    ScrolledAway,
}

impl ObstacleKind {
    /// The property of the culprit that has this effect.
    fn property(self) -> Option<&'static str> {
        match self {
            Self::DisplayNone => Some("display"),
            Self::ContentHidden => Some("content-visibility"),
            Self::Invisible => Some("visibility"),
            Self::Transparent => Some("opacity"),
            Self::Clipped => Some("overflow"),
            Self::NoPointerEvents => Some("pointer-events"),
            Self::Covered => Some("position"),
            _ => None,
        }
    }
}

operations! {
    layoutOf: LayoutOf { target: u64 } -> Layout;
    /// Finds what keeps the element from being seen or clicked, without scrolling.
    obstacleTo: ObstacleTo { target: u64 } -> Option<Obstacle>;
}

pub(super) async fn inspect(page: &mut Page<'_>, Inspect { target, properties }: Inspect) -> Result<Box<Inspection>> {
    let located = page.locate(&target).await?;
    let (frame, number) = (located.frame(), located.number());
    let layout = page.script.call(frame, LayoutOf { target: number }).await?;
    let found = find_obstacle(page, &located).await?;
    let obstacle_rule = match &found {
        Some((frame, obstacle)) => rule_behind(page, frame, obstacle).await?,
        None => None,
    };
    let properties = explain_properties(page, frame, number, properties).await?;
    let mut handlers = None;
    match page.engine().require(Ability::Inspect) {
        Ok(()) => handlers = Some(handlers_of(page, frame, number).await?),
        Err(lack) => page.report.add(Note::Caveat(lack)),
    }
    let obstacle = found.map(|(_, obstacle)| obstacle);
    Ok(Box::new(Inspection { layout, obstacle, obstacle_rule, properties, handlers }))
}

/// Looks at the frames around the element first, since a hidden frame gives its content no size.
async fn find_obstacle(page: &Page<'_>, located: &Located) -> Result<Option<(Frame, Obstacle)>> {
    let own = (located.frame().clone(), located.number());
    let mut scrolled_away = None;
    for (frame, target) in located.path.parents.iter().cloned().chain([own]) {
        match page.script.call(&frame, ObstacleTo { target }).await? {
            // Something further in may be a true obstacle.
            Some(obstacle) if obstacle.kind == ObstacleKind::ScrolledAway => scrolled_away = Some((frame, obstacle)),
            Some(obstacle) => return Ok(Some((frame, obstacle))),
            None => {}
        }
    }
    Ok(scrolled_away)
}

async fn rule_behind(page: &mut Page<'_>, frame: &Frame, obstacle: &Obstacle) -> Result<Option<Declared>> {
    let Some(property) = obstacle.kind.property() else { return Ok(None) };
    let explained = explain_properties(page, frame, obstacle.culprit.element.number, vec![property.into()]).await?;
    Ok(explained.into_iter().filter_map(|property| property.winners).flatten().next())
}
