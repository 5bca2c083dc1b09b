//! Linux and macOS.

mod files;
mod group;
mod local;
mod process;
mod signals;
mod sockets;

pub use self::files::*;
pub use self::group::*;
pub use self::local::*;
pub use self::process::*;
pub use self::signals::*;
pub use self::sockets::*;
