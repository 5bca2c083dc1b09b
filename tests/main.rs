//! Drives the real binary, with real browsers and clients. `scripts/test` installs what it needs.

#[macro_use]
mod support;

mod architecture;
mod behaviour;
#[cfg(target_os = "linux")]
mod deployment;
mod desktop;
#[cfg(target_os = "linux")]
mod server;
