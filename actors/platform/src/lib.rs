//! All that is particular to an operating system. No other package asks which system it is on.
//!
//! `unix` and `windows` offer the same names, each in its own way. The other modules are mostly tables, which are
//! compiled and tested on every system.
//!
//! Internal to `troupe-mcp`: nothing here is a stable interface.

mod browsers;
mod confine;
mod environment;
mod keys;
mod names;
mod processes;
mod procfs;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
#[allow(unsafe_code)]
mod windows;

pub use dunce::canonicalize;

pub use self::browsers::*;
pub use self::confine::*;
pub use self::environment::*;
pub use self::keys::*;
pub use self::names::*;
pub use self::processes::*;
pub use self::procfs::{descendants_named, is_peer_this_user};
#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;

/// The name of this operating system: `linux`, `macos` or `windows`.
pub const SYSTEM: &str = std::env::consts::OS;
