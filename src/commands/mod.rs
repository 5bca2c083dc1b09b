//! What `troupe` does instead of serving.

mod doctor;
mod install;

pub use doctor::doctor;
pub use install::install;
