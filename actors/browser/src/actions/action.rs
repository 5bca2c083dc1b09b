//! Everything that a browser can be asked to do.

use std::time::Duration;

use regex::Regex;

use crate::{Button, Chord, FileSource, ImageFormat, Level, Media, Modifier, Navigation, Selector, Size};

#[derive(Clone, Debug)]
pub enum Action {
    Navigate(Navigation),
    Click(Click),
    Hover(Selector),
    Drag {
        from: Selector,
        to: Selector,
    },
    Drop {
        target: Selector,
        files: Vec<FileSource>,
        data: Vec<(String, String)>,
    },
    Type(Typing),
    /// Sets each field in the way that its kind needs.
    Fill(Vec<(Selector, String)>),
    Select {
        target: Selector,
        values: Vec<String>,
    },
    Press(Chord),
    Upload {
        target: Option<Selector>,
        files: Vec<FileSource>,
    },
    Answer {
        accept: bool,
        text: Option<String>,
    },
    Wait(Wait),
    Resize(Size),
    Emulate(Media),
    Tabs(Tabs),
    Screenshot(Screenshot),
    Evaluate {
        script: String,
        target: Option<Selector>,
        limit: Option<Duration>,
    },
    Snapshot(Snapshot),
    Find {
        pattern: Regex,
        literal: Option<String>,
        most: Option<usize>,
    },
    Read {
        target: Option<Selector>,
        query: Option<String>,
        format: ReadFormat,
    },
    Console {
        level: Level,
        all: bool,
    },
    Requests {
        with_static: bool,
        filter: Option<Regex>,
        all: bool,
    },
    Request {
        number: usize,
        part: Option<RequestPart>,
    },
    /// The next part of an earlier reply.
    Continue(String),
    /// Puts the action's text in a file instead of the reply.
    Save {
        action: Box<Action>,
        name: String,
    },
    Bulk(Bulk),
}

#[derive(Clone, Debug)]
pub struct Click {
    pub target: Selector,
    pub button: Button,
    pub count: u8,
    pub modifiers: Vec<Modifier>,
}

impl From<Selector> for Click {
    fn from(target: Selector) -> Self {
        Self { target, button: Button::Left, count: 1, modifiers: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Typing {
    pub target: Selector,
    pub text: String,
    pub submit: bool,
    pub key_by_key: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Wait {
    /// How long to wait or, with a text, for how long at most.
    pub time: Option<Duration>,
    pub text: Option<String>,
    pub text_gone: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Tabs {
    List,
    Open {
        url: Option<String>,
        context: Option<String>,
    },
    Select(usize),
    /// That tab, or the current one.
    Close(Option<usize>),
}

#[derive(Clone, Debug)]
pub struct Screenshot {
    pub target: Option<Selector>,
    pub full_page: bool,
    pub format: ImageFormat,
    pub device_pixels: bool,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub target: Option<Selector>,
    pub depth: Option<usize>,
    pub interactive: bool,
    pub urls: bool,
    pub boxes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReadFormat {
    Markdown,
    Text,
    Html,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestPart {
    RequestHeaders,
    RequestBody,
    ResponseHeaders,
    ResponseBody,
}

#[derive(Clone, Debug)]
pub struct Bulk {
    pub steps: Vec<Step>,
    pub stop_on_error: bool,
    /// Shows the page's changes after every step, and not only at the end.
    pub all_results: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub action: Action,
    /// Repeats the action until the page shows this text.
    pub until: Option<String>,
}

impl Action {
    /// Whether it can be done while a dialog holds up the page's scripts.
    pub(super) fn passes_dialogs(&self) -> bool {
        use Action::*;
        match self {
            Save { action, .. } => action.passes_dialogs(),
            other => matches!(
                other,
                Answer { .. } | Navigate(_) | Tabs(_) | Console { .. } | Requests { .. } | Continue(_) | Bulk(_)
            ),
        }
    }
}
