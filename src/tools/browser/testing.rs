//! `--caps testing`: assertions and locators.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use troupe_browser::Selector;
use troupe_browser::actions::{Action, Claim};

use super::{ELEMENT, Target};
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(in crate::tools) fn tools() -> Vec<Definition> {
    vec![
        tool::<GenerateLocator>(),
        tool::<VerifyElement>(),
        tool::<VerifyText>(),
        tool::<VerifyList>(),
        tool::<VerifyValue>(),
    ]
}

/// Write a Playwright locator that means this element alone.
#[derive(Deserialize, JsonSchema)]
struct GenerateLocator {
    /// Ref or selector.
    target: Target,
}

impl Tool for GenerateLocator {
    const NAME: &str = "browser_generate_locator";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Locator(self.target.0).into())
    }
}

/// Check that an element with this role and name is visible.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VerifyElement {
    role: String,
    accessible_name: String,
}

impl Tool for VerifyElement {
    const NAME: &str = "browser_verify_element_visible";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let locator =
            format!("getByRole({}, {{ name: {} }})", json!(self.role.to_lowercase()), json!(self.accessible_name));
        let target = locator.parse::<Selector>().map_err(|error| error.to_string())?;
        Ok(Action::Verify(Claim::Visible(target.first_match())).into())
    }
}

/// Check that the page shows this text.
#[derive(Deserialize, JsonSchema)]
struct VerifyText {
    text: String,
}

impl Tool for VerifyText {
    const NAME: &str = "browser_verify_text_visible";
    const EFFECT: Effect = Effect::Reads;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Verify(Claim::Text(self.text)).into())
    }
}

/// Check that a list shows all these items.
#[derive(Deserialize, JsonSchema)]
struct VerifyList {
    /// Ref or selector.
    target: Target,
    items: Vec<String>,
}

impl Tool for VerifyList {
    const NAME: &str = "browser_verify_list_visible";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Verify(Claim::Lists { target: self.target.0, items: self.items }).into())
    }
}

/// Check a field's value.
#[derive(Deserialize, JsonSchema)]
struct VerifyValue {
    /// Ref or selector.
    target: Target,
    /// Text, an option's label or value, or true or false for a checkbox or radio.
    value: String,
    /// Not needed.
    #[serde(rename = "type")]
    _kind: Option<String>,
}

impl Tool for VerifyValue {
    const NAME: &str = "browser_verify_value";
    const EFFECT: Effect = Effect::Reads;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Verify(Claim::Holds { target: self.target.0, value: self.value }).into())
    }
}
