//! The ways in: stdio and HTTP, and a bridge from one to the other.

pub mod bridge;
pub mod http;
mod lines;
mod roots;
pub mod stdio;

use crate::mcp::envelope::Packet;
use crate::server::allowance::Share;

/// How many messages may wait for one reader.
const STREAM_BACKLOG: usize = 64;

/// What a client has sent.
struct Received {
    packet: Packet,
    /// The room that a large packet takes in the server's allowance. Keep it until the packet is answered.
    share: Option<Share>,
}
