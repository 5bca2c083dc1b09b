//! The ways in: stdio and HTTP.

pub mod http;
pub mod stdio;

/// Messages that may wait for one reader.
const STREAM_BACKLOG: usize = 64;
