//! What a person at the console does, and what they are told of it beside the picture.

use serde::{Deserialize, Serialize};

use crate::{Button, Modifier, Point};

/// One thing that a person does. Points are fractions of the viewport, so they hold for a picture of any size.
/// The type has no `Debug`, so that typed text cannot reach a log.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Gesture {
    Move {
        at: Point,
    },
    Press {
        at: Point,
        button: Button,
        clicks: u8,
        #[serde(default)]
        modifiers: Vec<Modifier>,
    },
    Release {
        at: Point,
        button: Button,
        clicks: u8,
        #[serde(default)]
        modifiers: Vec<Modifier>,
    },
    Wheel {
        at: Point,
        by: Point,
    },
    /// The key is named as in `KeyboardEvent.key`.
    Key {
        key: String,
        modifiers: Vec<Modifier>,
    },
    Text {
        text: String,
    },
    Paste {
        /// What the person's own clipboard holds.
        text: String,
        /// They have cut or copied in the page since they last could have done so elsewhere.
        #[serde(default, rename = "prefersCopy")]
        prefers_copy: bool,
    },
    Tab {
        index: usize,
    },
    Dialog {
        accept: bool,
        text: Option<String>,
    },
    Pick(Choice),
    Back,
    Reload,
}

impl Gesture {
    /// Whether it only moves the mouse or scrolls, and so leaves the page what it was.
    pub fn only_looks(&self) -> bool {
        matches!(self, Self::Move { .. } | Self::Wheel { .. })
    }

    /// Whether it gives the page something, so that the person must be told if it fails.
    pub fn is_input(&self) -> bool {
        !self.only_looks() && !matches!(self, Self::Tab { .. } | Self::Back | Self::Reload)
    }
}

/// The answer to a [`Picker`]. One with neither a value nor files cancels it.
#[derive(Deserialize, Serialize)]
pub struct Choice {
    value: Option<String>,
    #[serde(default)]
    files: Vec<ChosenFile>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct ChosenFile {
    name: String,
    mime_type: String,
    base64: String,
}

/// What came of a gesture that the picture cannot show. It goes to the person alone.
#[derive(Default, Deserialize)]
pub struct Feedback {
    pub copied: Option<String>,
    pub picker: Option<Picker>,
}

/// The attributes of an input whose picker the browser would draw outside the page. The console shows its own instead.
#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Picker {
    r#type: String,
    value: String,
    min: String,
    max: String,
    step: String,
    accept: String,
    multiple: bool,
}
