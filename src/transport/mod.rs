//! The ways in: stdio and HTTP, and a bridge from one to the other.

pub mod bridge;
pub mod http;
pub mod stdio;

/// Messages that may wait for one reader.
const STREAM_BACKLOG: usize = 64;
