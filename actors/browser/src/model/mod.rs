//! Plain data that the other modules share. Nothing here does I/O.

mod ability;
mod button;
mod clipping;
mod code;
mod cookie;
mod description;
mod device;
mod dialog;
mod element;
mod engine_kind;
mod frame;
mod geometry;
mod image;
mod page_tool;
mod passkey;

pub use self::ability::Ability;
pub use self::button::Button;
pub(crate) use self::clipping::Clipping;
pub use self::code::{CodePlace, SourcePlace};
pub use self::cookie::{Cookie, SameSite};
pub use self::description::Description;
pub use self::device::Device;
pub use self::dialog::{Dialog, DialogId};
pub use self::element::{Element, FieldValue, Presence, Tagged};
pub use self::engine_kind::EngineKind;
pub use self::frame::{Frame, FrameId, TabId};
pub use self::geometry::{Point, Rect, Size};
pub use self::image::{ImageFormat, ScreencastFrame};
pub use self::page_tool::PageTool;
pub use self::passkey::Passkey;
