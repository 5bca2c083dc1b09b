//! Tools that give controls their values, and answer dialogs.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::actions::{self, Action};

use super::{ELEMENT, Target};
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<FillForm>(), tool::<SelectOption>(), tool::<HandleDialog>()]
}

/// Fill in several fields of any kind, in order.
#[derive(Deserialize, JsonSchema)]
pub struct FillForm {
    fields: Vec<Field>,
}

#[derive(Deserialize, JsonSchema)]
struct Field {
    /// Ref or selector.
    target: Target,
    /// Text, an option's label, or true or false for a checkbox or radio.
    value: String,
    #[serde(rename = "name")]
    _name: Option<String>,
    /// Not needed.
    #[serde(rename = "type")]
    _kind: Option<String>,
    #[serde(rename = "element")]
    _element: Option<String>,
}

impl Tool for FillForm {
    const NAME: &str = "browser_fill_form";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        if self.fields.is_empty() {
            return Err("fields is empty".into());
        }
        Ok(Action::Fill(
            self.fields
                .into_iter()
                .map(|field| actions::Field { target: field.target.0, value: field.value })
                .collect(),
        )
        .into())
    }
}

/// Choose from a select, combobox or listbox, opening it as needed.
#[derive(Deserialize, JsonSchema)]
pub struct SelectOption {
    /// Ref or selector.
    target: Target,
    /// Labels or values. They replace what was chosen.
    values: Vec<String>,
}

impl Tool for SelectOption {
    const NAME: &str = "browser_select_option";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        Ok(Action::Select(actions::Select { target: self.target.0, values: self.values }).into())
    }
}

/// Answer an alert, confirm, prompt or authentication dialog.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HandleDialog {
    accept: bool,
    prompt_text: Option<String>,
    username: Option<String>,
    password: Option<String>,
}

impl Tool for HandleDialog {
    const NAME: &str = "browser_handle_dialog";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let Self { accept, prompt_text, username, password } = self;
        if username.as_ref().is_some_and(|name| name.contains(':')) {
            return Err("username cannot hold a colon, which HTTP takes for its end".into());
        }
        Ok(Action::AnswerDialog(actions::AnswerDialog { accept, text: prompt_text, username, password }).into())
    }
}
