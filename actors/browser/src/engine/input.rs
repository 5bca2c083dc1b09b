//! Pointer and keyboard events, and the names that people give to keys.

use std::fmt;
use std::str::FromStr;

use chromiumoxide::keys::USKEYBOARD_LAYOUT;
use serde::Deserialize;
use troupe_platform as platform;

use crate::model::{Button, Point};

#[derive(Clone, Debug)]
pub enum Input {
    Move(Point),
    /// `clicks` is 2 for the second press of a double click.
    Press {
        button: Button,
        clicks: u8,
    },
    Release {
        button: Button,
        clicks: u8,
    },
    /// Turns the wheel by so many pixels, at a point.
    Wheel {
        at: Point,
        by: Point,
    },
    KeyDown(Key),
    KeyUp(Key),
    /// Enters the text whole, as an input method does.
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

impl Modifier {
    /// The modifier that shortcuts use on this platform.
    pub const SHORTCUT: Self = if platform::SHORTCUTS_USE_META { Self::Meta } else { Self::Control };

    pub fn key(self) -> Key {
        Key::named(match self {
            Self::Alt => "Alt",
            Self::Control => "Control",
            Self::Meta => "Meta",
            Self::Shift => "Shift",
        })
    }
}

impl FromStr for Modifier {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.trim().to_lowercase().as_str() {
            "alt" | "option" => Ok(Self::Alt),
            "control" | "ctrl" => Ok(Self::Control),
            "meta" | "cmd" | "command" | "super" | "win" => Ok(Self::Meta),
            "shift" => Ok(Self::Shift),
            "controlormeta" | "mod" => Ok(Self::SHORTCUT),
            _ => Err(format!("{name:?} is not Alt, Control, ControlOrMeta, Meta or Shift")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    /// The value of `KeyboardEvent.key`.
    pub name: String,
    pub code: &'static str,
    pub key_code: i64,
}

impl Key {
    /// Returns the key with this exact name or character. A key that a US keyboard lacks has no code.
    pub fn named(name: &str) -> Self {
        let matching = || USKEYBOARD_LAYOUT.iter().filter(|key| key.key == name);
        // Of the keys with one name, the main block's is preferred to the keypad's, and the left one to the right.
        let is_main = |code: &str| code == name || !(code.starts_with("Numpad") || code.ends_with("Right"));
        let found = matching().find(|key| is_main(key.code)).or_else(|| matching().next());
        match found {
            Some(key) => Self { name: name.to_owned(), code: key.code, key_code: key.key_code },
            None => Self { name: name.to_owned(), code: "", key_code: 0 },
        }
    }

    /// Returns the text that pressing the key types.
    pub fn text(&self) -> Option<&str> {
        if self.name == "Enter" {
            Some("\r")
        } else if self.name.chars().count() == 1 {
            Some(&self.name)
        } else {
            None
        }
    }

    pub fn modifier(&self) -> Option<Modifier> {
        self.name.parse().ok()
    }

    pub fn press(self) -> [Input; 2] {
        [Input::KeyDown(self.clone()), Input::KeyUp(self)]
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        match given {
            "\n" | "\r" => return Ok(Self::named("Enter")),
            "\t" => return Ok(Self::named("Tab")),
            _ if given.chars().count() == 1 => return Ok(Self::named(given)),
            _ => {}
        }
        let folded = given.to_lowercase().replace(['_', ' '], "");
        let name = resolve_alias(&folded);
        if let Ok(modifier) = name.parse::<Modifier>() {
            return Ok(modifier.key());
        }
        let by_name = USKEYBOARD_LAYOUT.iter().find(|key| key.key.eq_ignore_ascii_case(name));
        let by_code = || USKEYBOARD_LAYOUT.iter().find(|key| !name.is_empty() && key.code.eq_ignore_ascii_case(name));
        match by_name.or_else(by_code) {
            Some(key) => Ok(Self::named(key.key)),
            None => Err(format!(
                "{given:?} is not a key. Keys are single characters, or names such as Enter, ArrowDown, F5 or Control+a"
            )),
        }
    }
}

/// Returns the standard name for a lowercase name that people use, and any other name as it is.
fn resolve_alias(name: &str) -> &str {
    match name {
        "return" => "Enter",
        "esc" => "Escape",
        "del" => "Delete",
        "spacebar" => "Space",
        "pgup" => "PageUp",
        "pgdn" => "PageDown",
        "up" => "ArrowUp",
        "down" => "ArrowDown",
        "left" => "ArrowLeft",
        "right" => "ArrowRight",
        other => other,
    }
}

/// A key with the modifiers held down for it, as in `Control+Shift+a`.
#[derive(Clone, Debug)]
pub struct Chord {
    modifiers: Vec<Modifier>,
    key: Key,
}

impl Chord {
    pub(crate) fn new(modifiers: &[Modifier], key: Key) -> Self {
        Self { modifiers: modifiers.to_vec(), key }
    }

    /// Whether a browser on any platform may take it as the command to paste.
    pub(crate) fn pastes(&self) -> bool {
        let has = |modifier| self.modifiers.contains(&modifier);
        match self.key.name.as_str() {
            "v" | "V" => has(Modifier::Control) || has(Modifier::Meta),
            "Insert" => has(Modifier::Shift),
            name => name == "Paste",
        }
    }

    /// The character that it types into a field, if it types one.
    pub fn character(&self) -> Option<&str> {
        let is_shortcut = self.modifiers.iter().any(|modifier| *modifier != Modifier::Shift);
        self.key.text().filter(|text| !is_shortcut && *text != "\r")
    }

    /// Whether it may scroll the page, which shows only with the next frame.
    pub(crate) fn scrolls(&self) -> bool {
        matches!(self.key.name.as_str(), " " | "PageUp" | "PageDown" | "Home" | "End")
            || self.key.name.starts_with("Arrow")
    }

    /// The events that press the key so many times, with the modifiers held throughout.
    pub(crate) fn events(&self, times: usize) -> Vec<Input> {
        holding(&self.modifiers, (0..times).flat_map(|_| self.key.clone().press()))
    }
}

impl FromStr for Chord {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // The last character is never a separator, so that "Control++" works.
        let last = text.char_indices().next_back().map_or(0, |(at, _)| at);
        let Some(separator) = text[..last].rfind('+') else {
            return Ok(Self { modifiers: Vec::new(), key: text.parse()? });
        };
        let modifiers = text[..separator].split('+').map(str::parse).collect::<Result<Vec<Modifier>, _>>()?;
        let name = &text[separator + 1..];
        // The key may itself be a space.
        let name = if name.trim().is_empty() { name } else { name.trim() };
        let mut key: Key = name.parse()?;
        // Whether a letter is a capital depends on Shift alone, so `Control+A` means `Control+a`.
        if key.name.len() == 1 {
            let has_shift = modifiers.contains(&Modifier::Shift);
            let letter = if has_shift { key.name.to_uppercase() } else { key.name.to_lowercase() };
            key = Key::named(&letter);
        }
        Ok(Self { modifiers, key })
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for modifier in &self.modifiers {
            write!(f, "{modifier:?}+")?;
        }
        f.write_str(if self.key.name == " " { "Space" } else { &self.key.name })
    }
}

/// Returns the events between the pressing and the release of the modifiers.
pub fn holding(modifiers: &[Modifier], events: impl IntoIterator<Item = Input>) -> Vec<Input> {
    let down = modifiers.iter().map(|modifier| Input::KeyDown(modifier.key()));
    let up = modifiers.iter().rev().map(|modifier| Input::KeyUp(modifier.key()));
    down.chain(events).chain(up).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_as_people_write_them() {
        for (given, meant) in [
            ("enter", "Enter"),
            ("Esc", "Escape"),
            ("down", "ArrowDown"),
            ("Page Down", "PageDown"),
            ("space", "Space"),
            ("ctrl + A", "Control+a"),
            ("Shift+a", "Shift+A"),
            ("Control++", "Control++"),
            ("+", "+"),
            ("KeyQ", "q"),
            ("é", "é"),
        ] {
            assert_eq!(given.parse::<Chord>().unwrap().to_string(), meant);
        }
        for unknown in ["", "Entr", "Hyper+a", "hello"] {
            assert!(unknown.parse::<Chord>().is_err(), "{unknown}");
        }
        assert_eq!((Key::named("Enter").code, Key::named("1").code), ("Enter", "Digit1"));
    }
}
