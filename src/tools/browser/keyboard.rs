//! Tools that use the keyboard.

use schemars::JsonSchema;
use serde::Deserialize;
use troupe_browser::Chord;
use troupe_browser::actions::{self, Action, Place, Typing};

use super::{ELEMENT, Target};
use crate::tools::arguments::Parsed;
use crate::tools::catalog::{Definition, tool};
use crate::tools::{Catalog, Command, Effect, Extra, Tool};

const MOST_PRESSES: usize = 500;
const LONGEST_PHRASE: usize = 5000;

pub(super) fn tools() -> Vec<Definition> {
    vec![tool::<Type>(), tool::<SelectText>(), tool::<PressKey>()]
}

/// Set the text of a field, editor, slider or cell, and check that it took. Dates are YYYY-MM-DD.
#[derive(Deserialize, JsonSchema)]
pub struct Type {
    /// Ref or selector. Default: the focused field.
    target: Option<Target>,
    text: String,
    /// insert is at the caret.
    mode: Option<Mode>,
    /// Change only this phrase.
    replacing: Option<String>,
    /// Press Enter afterwards.
    #[serde(default)]
    submit: bool,
    /// Send each character as a key.
    #[serde(default)]
    slowly: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Replace,
    Append,
    Insert,
}

impl Tool for Type {
    const NAME: &str = "browser_type";
    const EFFECT: Effect = Effect::Acts;
    const EXTRAS: &[Extra] = &[ELEMENT];

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let place = match (self.mode.unwrap_or(Mode::Replace), self.replacing) {
            (Mode::Replace, None) => Place::Whole,
            (Mode::Replace, Some(phrase)) => Place::Phrase(checked_phrase("replacing", phrase)?),
            (Mode::Append, None) => Place::End,
            (Mode::Insert, None) => Place::Caret,
            (_, Some(_)) => return Err("replacing goes only with the mode replace".into()),
        };
        Ok(Action::Type(Typing {
            target: self.target.map(|target| target.0),
            place,
            submit: self.submit,
            key_by_key: self.slowly,
            ..Typing::at_focus(self.text)
        })
        .into())
    }
}

/// Select a phrase, to format, copy or type over it.
#[derive(Deserialize, JsonSchema)]
pub struct SelectText {
    text: String,
    /// Where to look. Default: the page.
    target: Option<Target>,
}

impl Tool for SelectText {
    const NAME: &str = "browser_select_text";
    const EFFECT: Effect = Effect::Moves;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let text = checked_phrase("text", self.text)?;
        Ok(Action::SelectText(actions::SelectText { text, target: self.target.map(|target| target.0) }).into())
    }
}

fn checked_phrase(argument: &str, phrase: String) -> Result<String, String> {
    if phrase.trim().is_empty() {
        return Err(format!("{argument} is blank"));
    }
    if phrase.chars().count() > LONGEST_PHRASE {
        return Err(format!("{argument} is over {LONGEST_PHRASE} characters"));
    }
    Ok(phrase.replace("\r\n", "\n"))
}

/// Press a key, on a target or where the focus is.
#[derive(Deserialize, JsonSchema)]
pub struct PressKey {
    /// Such as Enter, ArrowDown, a or Control+a.
    key: Parsed<Chord>,
    target: Option<Target>,
    times: Option<usize>,
}

impl Tool for PressKey {
    const NAME: &str = "browser_press_key";
    const EFFECT: Effect = Effect::Acts;

    fn command(self, _: &Catalog) -> Result<Command, String> {
        let times = self.times.unwrap_or(1);
        if !(1..=MOST_PRESSES).contains(&times) {
            return Err(format!("times must be from 1 to {MOST_PRESSES}"));
        }
        let target = self.target.map(|target| target.0);
        Ok(Action::Press(actions::Press { chord: self.key.0, target, times }).into())
    }
}
