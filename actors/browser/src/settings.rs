//! How a browser is started, and the limits that its actions keep to.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

#[derive(Clone, Debug)]
pub struct Settings {
    pub engine: EngineKind,
    /// Overrides the search for a browser.
    pub executable: Option<PathBuf>,
    /// Where downloaded browsers are kept.
    pub install_dir: PathBuf,
    pub headless: bool,
    pub sandbox: bool,
    pub viewport: Size,
    pub timeout_action: Duration,
    pub timeout_navigation: Duration,
    pub timeout_settle: Duration,
    pub max_reply_chars: usize,
    pub max_tabs: usize,
    /// Of a selector's brackets.
    pub max_nesting: usize,
    /// Console messages and requests kept, each per tab.
    pub max_history: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineKind {
    Chromium,
    Chrome,
    Edge,
    Firefox,
    WebKit,
}

impl EngineKind {
    pub const ALL: [Self; 5] = [Self::Chromium, Self::Chrome, Self::Edge, Self::Firefox, Self::WebKit];

    pub fn name(self) -> &'static str {
        match self {
            Self::Chromium => "chromium",
            Self::Chrome => "chrome",
            Self::Edge => "msedge",
            Self::Firefox => "firefox",
            Self::WebKit => "webkit",
        }
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for EngineKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| format!("expected one of {}", Self::ALL.map(Self::name).join(", ")))
    }
}

/// A size in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    const LONGEST_SIDE: u32 = 7680;

    pub fn new(width: f64, height: f64) -> Result<Self, String> {
        let side = |length: f64| (1.0..=f64::from(Self::LONGEST_SIDE)).contains(&length).then(|| length.round() as u32);
        match (side(width), side(height)) {
            (Some(width), Some(height)) => Ok(Self { width, height }),
            _ => Err(format!("width and height must be from 1 to {}", Self::LONGEST_SIDE)),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides =
            text.split_once(['x', 'X', '×', ',']).map(|(width, height)| (width.trim().parse(), height.trim().parse()));
        match sides {
            Some((Ok(width), Ok(height))) => Self::new(width, height),
            _ => Err("expected WIDTHxHEIGHT, such as 1280x720".into()),
        }
    }
}
