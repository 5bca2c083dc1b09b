//! `--caps devtools`: why an element looks as it does, and why a page is slow.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::actions::{self, Action, MeasurePerformance};

use super::{ELEMENT, Target};
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

const MOST_PROPERTIES: usize = 40;
const LONGEST_PROPERTY: usize = 200;

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<Inspect>(), tool::<Performance>()]
}

/// Show an element's box, the CSS rule that wins for each property, its listeners, and why it cannot be seen or clicked.
#[derive(Deserialize, JsonSchema)]
struct Inspect {
    /// Ref or selector. A selector also finds what is hidden.
    target: Target,
    /// CSS properties, such as color or margin. By default, those that the page's rules set.
    #[serde(default)]
    properties: Vec<String>,
}

impl Tool for Inspect {
    const NAME: &str = "browser_inspect";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let names: Vec<&str> = self.properties.iter().flat_map(|list| list.split(',')).map(str::trim).collect();
        if names.len() > MOST_PROPERTIES || names.iter().any(|name| name.len() > LONGEST_PROPERTY) {
            return Err(format!("properties takes up to {MOST_PROPERTIES} names, of {LONGEST_PROPERTY} bytes each"));
        }
        let properties = names.into_iter().filter(|name| !name.is_empty()).map(css_name).collect();
        Ok(Action::Inspect(actions::Inspect { target: self.target.0, properties }).into())
    }
}

/// Turns a script's `backgroundColor` into `background-color`. In a custom property, the case matters.
fn css_name(name: &str) -> String {
    if name.starts_with("--") {
        return name.into();
    }
    let mut css = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if character.is_ascii_uppercase() && follows_lower_case {
            css.push('-');
        }
        follows_lower_case = character.is_ascii_lowercase();
        css.push(character.to_ascii_lowercase());
    }
    css
}

/// Give the page's LCP, CLS, INP, FCP, TTFB and longest tasks so far, each with its cause. For INP, act first.
#[derive(Deserialize, JsonSchema)]
struct Performance {
    /// Measure a new load with an empty cache, and name the functions that took the most time.
    reload: Option<bool>,
    /// Reloads, and saves a trace for Chrome's DevTools, such as trace.json.
    filename: Option<String>,
}

impl Tool for Performance {
    const NAME: &str = "browser_performance";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let request = match (self.reload, self.filename) {
            (Some(false), Some(_)) => return Err("a trace is of a reload, so filename needs reload".into()),
            (None | Some(false), None) => MeasurePerformance::SoFar,
            (_, trace_name) => MeasurePerformance::Reload { trace_name },
        };
        Ok(Action::Performance(request).into())
    }
}
