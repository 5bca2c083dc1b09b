//! Tools that use the pointer.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::actions::{self, Action};
use troupe_browser::{Button, Modifier, Point};

use super::{ELEMENT, Target};
use crate::tools::arguments::Parsed;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<Click>(), tool::<Hover>(), tool::<Drag>()]
}

/// Click an element. Returns what changed.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Click {
    /// A ref such as e12, or a selector.
    target: Target,
    /// Pixels from its top left.
    position: Option<Position>,
    #[serde(default)]
    double_click: bool,
    #[serde(default)]
    button: MouseButton,
    /// Alt, Control, ControlOrMeta, Meta or Shift.
    #[serde(default)]
    modifiers: Vec<Parsed<Modifier>>,
}

#[derive(Deserialize, JsonSchema)]
struct Position {
    x: f64,
    y: f64,
}

impl From<Position> for Point {
    fn from(Position { x, y }: Position) -> Self {
        Self { x, y }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MouseButton {
    #[default]
    Left,
    Right,
    Middle,
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        match button {
            MouseButton::Left => Self::Left,
            MouseButton::Right => Self::Right,
            MouseButton::Middle => Self::Middle,
        }
    }
}

impl Tool for Click {
    const NAME: &str = "browser_click";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let modifiers = self.modifiers.into_iter().map(|modifier| modifier.0).collect();
        let count = if self.double_click { 2 } else { 1 };
        let position = self.position.map(Point::from);
        let click = actions::Click { target: self.target.0, position, button: self.button.into(), count, modifiers };
        Ok(Action::Click(click).into())
    }
}

/// Move the pointer onto an element.
#[derive(Deserialize, JsonSchema)]
pub struct Hover {
    /// Ref or selector.
    target: Target,
    /// As in browser_click.
    position: Option<Position>,
}

impl Tool for Hover {
    const NAME: &str = "browser_hover";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Hover(actions::Hover { target: self.target.0, position: self.position.map(Point::from) }).into())
    }
}

/// Drag one element onto another.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drag {
    /// Ref or selector.
    start_target: Target,
    /// Ref or selector.
    end_target: Target,
    /// Pixels from its top left.
    start_position: Option<Position>,
    /// Likewise.
    end_position: Option<Position>,
}

impl Tool for Drag {
    const NAME: &str = "browser_drag";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[Extra::Description("startElement"), Extra::Description("endElement")];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let drag = actions::Drag {
            from: self.start_target.0,
            to: self.end_target.0,
            from_position: self.start_position.map(Point::from),
            to_position: self.end_position.map(Point::from),
        };
        Ok(Action::Drag(drag).into())
    }
}
