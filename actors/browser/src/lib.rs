//! Browser engines, and the actions that Troupe performs on them.
//!
//! Internal to `troupe-mcp`: nothing here is a stable interface.

mod actions;
mod address;
mod browser;
mod checkpoint;
mod engine;
mod error;
mod files;
mod journal;
mod json;
mod memory;
mod page;
mod restore;
mod selector;
mod settings;
mod state;
mod view;

pub use actions::*;
pub use browser::{Browser, Observer};
pub use checkpoint::{Checkpoint, Databases};
pub use engine::detect::{Installation, find_browser};
pub use engine::input::{Button, Chord, Modifier, Point};
pub use engine::process::sweep_abandoned_folders;
pub use engine::{Ability, ImageFormat, Media, Navigation};
pub use error::{Element, Error, Fault, Result};
pub use files::{FileSource, FileStore, NewFile, StoredFile, mime_type, name_for_type};
pub use journal::{Dialog, Level};
pub use json::decode as decode_json;
pub use memory::{Memory, More, Reply};
pub use restore::Restored;
pub use selector::{Selector, SelectorError};
pub use settings::{EngineKind, Settings, Size};
pub use state::{SavedState, SavedTab};
