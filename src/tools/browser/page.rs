//! Tools that go to a page and show it.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::Navigation;
use troupe_browser::actions::{Action, TakeSnapshot};

use super::Target;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<Snapshot>(), tool::<Navigate>(), tool::<NavigateBack>(), tool::<NavigateForward>(), tool::<Reload>()]
}

/// Go to a URL. Returns the page, with refs to act on.
#[derive(Deserialize, JsonSchema)]
pub struct Navigate {
    url: String,
}

impl Tool for Navigate {
    const NAME: &str = "browser_navigate";
    const EFFECT: Effect = Effect::Moves;
    const EXTRAS: &[Extra] = &[Extra::Query];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Navigate(Navigation::To(self.url)).into())
    }
}

/// Go back a page.
#[derive(Deserialize, JsonSchema)]
pub struct NavigateBack {}

impl Tool for NavigateBack {
    const NAME: &str = "browser_navigate_back";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Navigate(Navigation::Back).into())
    }
}

/// Go forward a page.
#[derive(Deserialize, JsonSchema)]
pub struct NavigateForward {}

impl Tool for NavigateForward {
    const NAME: &str = "browser_navigate_forward";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Navigate(Navigation::Forward).into())
    }
}

/// Reload the page, bypassing the cache.
#[derive(Deserialize, JsonSchema)]
pub struct Reload {}

impl Tool for Reload {
    const NAME: &str = "browser_reload";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Navigate(Navigation::HardReload).into())
    }
}

/// Show the page's text and controls, with refs. Seldom needed: actions return changes.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Snapshot {
    /// Only this element, or a heading's section.
    target: Option<Target>,
    /// Only controls and headings.
    interactive: bool,
    /// Add each link's URL.
    urls: bool,
    /// Add [box=x,y,width,height] in its frame's viewport.
    boxes: Option<bool>,
    /// Levels of nesting to show.
    depth: Option<usize>,
}

impl Tool for Snapshot {
    const NAME: &str = "browser_snapshot";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor, Extra::Filename, Extra::Query];

    fn command(self, catalog: &Catalog) -> Result<Command, String> {
        let Self { target, interactive, urls, boxes, depth } = self;
        let boxes = boxes.unwrap_or(catalog.snapshot_boxes);
        let target = target.map(|target| target.0);
        let depth = depth.filter(|&depth| depth > 0);
        Ok(Action::Snapshot(TakeSnapshot { target, depth, interactive, urls, boxes, whole: false }).into())
    }
}
