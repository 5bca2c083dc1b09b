//! Troupe's actors: sessions and their lifetimes, the browsers that they lease, metrics, and stored files.
//!
//! Internal to `troupe-mcp`: nothing here is a stable interface.

mod ids;
pub mod metrics;
pub mod pool;
mod refusal;
pub mod registry;
pub mod session;
pub mod store;
mod threads;

pub use ids::{NodeId, Owner, SessionId};
pub use refusal::Refusal;
pub use threads::Threads;
