//! The calls that a script can make, and the ordinary action that each of them is.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::Value;

use crate::actions::{
    Action, Click, CookieFilter, Cookies, Drag, EvaluateOn, Field, Hover, KeyEvent, Mouse, Place, Press, Print,
    Screenshot, Scroll, Select, Survey, Tabs, Typing, Upload, Which,
};
use crate::engine::input::Input;
use crate::engine::{Media, Navigation, Paper};
use crate::files::FileSource;
use crate::model::{Button, Cookie, ImageFormat, Point, Size, TabId};
use crate::selector::{Locator, Selector};

#[derive(Deserialize)]
pub struct Call {
    pub id: u64,
    pub tab: TabId,
    pub line: Option<u32>,
    /// In milliseconds, in place of the settings' timeouts.
    pub timeout: Option<u32>,
    /// A [`Request`] or a [`Question`]. It is decoded apart, so that a bad argument fails only its own call.
    pub request: Value,
}

/// What the worker answers itself, from the journal or the engine.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    /// Brings the journal up to date after a pause.
    CatchUp,
    /// Does the same, and waits briefly for the page to change.
    NextChange,
    /// Waits for a new tab to have left its blank page, if it is going to.
    FirstDocument,
    RunningRequests,
    Body {
        number: usize,
        of_request: bool,
    },
    Download {
        id: String,
        save_as: Option<String>,
    },
    Cookies,
    BringToFront,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Goto { url: String },
    Back,
    Forward,
    Reload,
    Click { target: Locator, position: Option<Point>, button: ButtonName, count: u8, modifiers: Vec<String> },
    Hover { target: Locator, position: Option<Point> },
    Drag { from: Locator, to: Locator, from_position: Option<Point>, to_position: Option<Point> },
    Fill { target: Locator, text: String },
    Type { target: Option<Locator>, text: String, delay: u16 },
    Press { target: Option<Locator>, key: String },
    Check { target: Locator, checked: bool },
    Select { target: Locator, values: Vec<String> },
    Upload { target: Option<Locator>, files: Vec<File> },
    Scroll { target: Locator },
    KeyDown { key: String },
    KeyUp { key: String },
    MouseMove { at: Point },
    MouseClick { at: Point, button: ButtonName, count: u8, hold: u16 },
    MouseDown { button: ButtonName },
    MouseUp { button: ButtonName },
    Wheel { by: Point },
    Survey { target: Locator, which: Which, property: String, name: String },
    Evaluate { target: Locator, which: Which, script: String },
    Screenshot { target: Option<Locator>, full_page: bool, is_jpeg: bool, path: Option<String> },
    Pdf { path: Option<String> },
    Resize { width: f64, height: f64 },
    EmulateMedia { media: Option<String>, color_scheme: Option<String>, reduced_motion: Option<String> },
    SetCookie { cookie: Cookie },
    DeleteCookies { name: Option<String>, domain: Option<String>, path: Option<String> },
    OpenTab,
    CloseTab,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ButtonName {
    Left,
    Middle,
    Right,
}

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum File {
    Path(String),
    Inline { name: String, mime_type: Option<String>, base64: String },
}

impl From<ButtonName> for Button {
    fn from(name: ButtonName) -> Self {
        match name {
            ButtonName::Left => Self::Left,
            ButtonName::Middle => Self::Middle,
            ButtonName::Right => Self::Right,
        }
    }
}

impl File {
    fn source(self) -> Result<FileSource, String> {
        match self {
            Self::Path(path) => Ok(path.into()),
            Self::Inline { name, mime_type, base64 } => {
                let bytes = BASE64_STANDARD.decode(base64).map_err(|error| error.to_string())?;
                Ok(FileSource::Inline { name, mime_type, bytes })
            }
        }
    }
}

fn selector(locator: Locator) -> Result<Selector, String> {
    locator.parse().map_err(|error| format!("The selector is not valid: {error}"))
}

fn optional(locator: Option<Locator>) -> Result<Option<Selector>, String> {
    locator.map(selector).transpose()
}

fn typing(target: Option<Selector>, text: String, place: Place, delay: Option<u16>) -> Action {
    let key_by_key = delay.is_some();
    let delay = Duration::from_millis(delay.unwrap_or_default().into());
    Action::Type(Typing { target, text, place, submit: false, key_by_key, delay })
}

impl Request {
    /// The error says what is wrong with the arguments.
    pub fn action(self) -> Result<Action, String> {
        Ok(match self {
            Self::Goto { url } => Action::Navigate(Navigation::To(url)),
            Self::Back => Action::Navigate(Navigation::Back),
            Self::Forward => Action::Navigate(Navigation::Forward),
            Self::Reload => Action::Navigate(Navigation::Reload),
            Self::Click { target, position, button, count, modifiers } => {
                let modifiers = modifiers.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
                Action::Click(Click { target: selector(target)?, position, button: button.into(), count, modifiers })
            }
            Self::Hover { target, position } => Action::Hover(Hover { target: selector(target)?, position }),
            Self::Drag { from, to, from_position, to_position } => {
                Action::Drag(Drag { from: selector(from)?, to: selector(to)?, from_position, to_position })
            }
            Self::Fill { target, text } => typing(Some(selector(target)?), text, Place::Whole, None),
            Self::Type { target, text, delay } => typing(optional(target)?, text, Place::Caret, Some(delay)),
            Self::Press { target, key } => {
                Action::Press(Press { chord: key.parse()?, target: optional(target)?, times: 1 })
            }
            Self::Check { target, checked } => {
                Action::Fill(vec![Field { target: selector(target)?, value: checked.to_string() }])
            }
            Self::Select { target, values } => Action::Select(Select { target: selector(target)?, values }),
            Self::Upload { target, files } => {
                let files = files.into_iter().map(File::source).collect::<Result<_, _>>()?;
                Action::Upload(Upload { target: optional(target)?, files })
            }
            Self::Scroll { target } => Action::Scroll(Scroll::To(selector(target)?)),
            Self::KeyDown { key } => Action::Key(KeyEvent(Input::KeyDown(key.parse()?))),
            Self::KeyUp { key } => Action::Key(KeyEvent(Input::KeyUp(key.parse()?))),
            Self::MouseMove { at } => Action::Mouse(Mouse::Move(at)),
            Self::MouseClick { at, button, count, hold } => Action::Mouse(Mouse::Click {
                at,
                button: button.into(),
                count,
                hold: Duration::from_millis(hold.into()),
            }),
            Self::MouseDown { button } => Action::Mouse(Mouse::Down(button.into())),
            Self::MouseUp { button } => Action::Mouse(Mouse::Up(button.into())),
            Self::Wheel { by } => Action::Mouse(Mouse::Wheel(by)),
            Self::Survey { target, which, property, name } => {
                Action::Survey(Survey { target: selector(target)?, which, property, name })
            }
            Self::Evaluate { target, which, script } => {
                Action::EvaluateOn(EvaluateOn { target: selector(target)?, which, script })
            }
            Self::Screenshot { target, full_page, is_jpeg, path } => Action::Screenshot(Screenshot {
                annotate: false,
                target: optional(target)?,
                full_page,
                format: if is_jpeg { ImageFormat::Jpeg } else { ImageFormat::Png },
                device_pixels: false,
                never_inline: path.is_some(),
                name: path,
                viewport: None,
            }),
            Self::Pdf { path } => Action::Print(Print { paper: Paper::default(), name: path }),
            Self::Resize { width, height } => Action::Resize(Size::new(width, height)?),
            Self::EmulateMedia { media, color_scheme, reduced_motion } => {
                let given = [("prefers-color-scheme", color_scheme), ("prefers-reduced-motion", reduced_motion)];
                let features = given.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
                Action::EmulateMedia(Media { kind: media, features })
            }
            Self::SetCookie { cookie } => Action::Cookies(Cookies::Set(cookie)),
            Self::DeleteCookies { name, domain, path } => {
                Action::Cookies(Cookies::Delete(CookieFilter { name, domain, path }))
            }
            Self::OpenTab => Action::Tabs(Tabs::Open { url: None, context: None }),
            Self::CloseTab => Action::Tabs(Tabs::Close(None)),
        })
    }
}
