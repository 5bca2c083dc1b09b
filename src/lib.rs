//! Troupe: an MCP server that gives each AI agent a browser of its own.
//!
//! This library runs the same server inside another program, with no transport between them.
//!
//! ```no_run
//! # async fn example() -> Result<(), troupe::Error> {
//! let troupe = troupe::Troupe::start(["--caps", "pdf"]).await?;
//! let session = troupe.open_session().await?;
//! let reply = session.call("browser_navigate", serde_json::json!({ "url": "http://localhost:3000" })).await?;
//! println!("{}", reply.text);
//! troupe.shut_down().await;
//! # Ok(())
//! # }
//! ```

#![cfg_attr(not(fuzzing), warn(missing_docs))]

mod call;
mod cli;
mod config;
mod embedding;
mod flow;
mod logging;
mod mcp;
mod record;
mod reply;
mod server;
mod shell;
mod tools;
mod transport;

#[doc(hidden)]
pub use cli::main;
pub use embedding::{Error, Event, EventKind, Events, Image, Reply, Session, Tool, Troupe, enable_pdf_reading};

/// The parsers that the targets in `tests/fuzz` call.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::config::parse_dotenv;
    pub use crate::mcp::envelope;
}

const VERSION: &str = env!("CARGO_PKG_VERSION");
