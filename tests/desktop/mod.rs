//! What must work on Linux, macOS and Windows alike. `scripts/check-platforms` also runs these under Wine.

mod files;
mod processes;
mod roots;
mod shell;
mod transports;
