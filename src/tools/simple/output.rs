//! Tools that look at the page.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_actors::session::Request;
use troupe_browser::actions::{self, Action, Call, CallOptions, Part, ViewPolicy};
use troupe_browser::{ImageFormat, Presence, Selector};

use super::{ask, in_words, options};
use crate::tools::arguments::Parsed;
use crate::tools::browser::duration;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub fn tools() -> Vec<Definition> {
    vec![
        tool::<GetText>(),
        tool::<GetAttribute>(),
        tool::<GetHtml>(),
        tool::<Evaluate>(),
        tool::<WaitForSelector>(),
        tool::<Screenshot>(),
    ]
}

/// Get an element's visible text.
#[derive(Deserialize, JsonSchema)]
struct GetText {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
}

impl Tool for GetText {
    const NAME: &str = "get_text";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Extract(actions::Extract { target: Some(self.selector.first()), part: Part::Text }))
    }
}

/// Get an attribute's value, or null.
#[derive(Deserialize, JsonSchema)]
struct GetAttribute {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
    attribute: String,
}

impl Tool for GetAttribute {
    const NAME: &str = "get_attribute";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Extract(actions::Extract {
            target: Some(self.selector.first()),
            part: Part::Attribute(self.attribute),
        }))
    }
}

/// Get an element's inner HTML.
#[derive(Deserialize, JsonSchema)]
struct GetHtml {
    /// The default is the body.
    selector: Option<Parsed<Selector>>,
}

impl Tool for GetHtml {
    const NAME: &str = "get_html";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Extract(actions::Extract { target: self.selector.map(Parsed::first), part: Part::InnerHtml }))
    }
}

/// Run JavaScript in the page. Returns its value as JSON.
#[derive(Deserialize, JsonSchema)]
struct Evaluate {
    script: String,
}

impl Tool for Evaluate {
    const NAME: &str = "evaluate";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[Extra::Cursor];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        ask(Action::Evaluate(actions::Evaluate { script: self.script, target: None, limit: None }))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Attached,
    Detached,
    Visible,
    Hidden,
}

/// Wait for an element to be in a state.
#[derive(Deserialize, JsonSchema)]
struct WaitForSelector {
    /// Of several matches, the first counts.
    selector: Parsed<Selector>,
    /// In milliseconds.
    timeout: Option<f64>,
    /// The default is visible.
    state: Option<State>,
}

impl Tool for WaitForSelector {
    const NAME: &str = "wait_for_selector";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let presence = match self.state {
            Some(State::Attached) => Presence::Attached,
            Some(State::Detached) => Presence::Detached,
            Some(State::Visible) | None => Presence::Visible,
            Some(State::Hidden) => Presence::Hidden,
        };
        let timeout_action =
            self.timeout.filter(|&time| time != 0.0).map(|time| duration("timeout", time, 0.001)).transpose()?;
        let action = Action::WaitForElement(actions::WaitForElement { target: self.selector.first(), presence });
        in_words(Request::Act(Call { action, options: CallOptions { timeout_action, ..options(ViewPolicy::Usual) } }))
    }
}

/// Take a PNG of the viewport, the whole page or an element.
#[derive(Deserialize, JsonSchema)]
struct Screenshot {
    #[serde(default)]
    full_page: bool,
    selector: Option<Parsed<Selector>>,
}

impl Tool for Screenshot {
    const NAME: &str = "screenshot";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let action = Action::Screenshot(actions::Screenshot {
            annotate: false,
            target: self.selector.map(Parsed::first),
            full_page: self.full_page,
            format: ImageFormat::Png,
            device_pixels: false,
            name: None,
            never_inline: false,
            viewport: None,
        });
        in_words(Request::Act(Call { action, options: options(ViewPolicy::Never) }))
    }
}
