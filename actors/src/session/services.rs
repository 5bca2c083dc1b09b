//! What all sessions share: the pools, the stores, the metrics and the limits.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use actix::Addr;
use troupe_browser::Secrets;

use crate::ids::NodeId;
use crate::metrics::Meters;
use crate::pool::{Layout, Pools};
use crate::store::Files;
use crate::store::profiles::ProfileKey;

#[derive(Clone)]
pub struct Services {
    pub pools: Addr<Pools>,
    pub layout: Arc<Layout>,
    pub files: Files,
    /// All profiles are stored under this folder.
    pub profiles: PathBuf,
    /// Profiles are written encrypted if there is a key.
    pub profile_key: Option<ProfileKey>,
    pub meters: Meters,
    pub limits: Limits,
    pub secrets: Secrets,
    /// This is set if other servers share the profiles folder. Servers then release a profile on request.
    pub node: Option<NodeId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub queued_calls: usize,
    /// A call waits this long for a free browser.
    pub wait: Duration,
    /// A whole call may take this long, whatever deadlines its steps have.
    pub call: Duration,
    /// A call waits this long for a person to hand the browser back.
    pub person: Duration,
    /// A session is parked after this long without a call.
    pub idle: Option<Duration>,
    /// A session is parked after this long without a call, if another session is waiting for its browser.
    pub idle_when_busy: Option<Duration>,
    /// One browser may use this many bytes of memory.
    pub memory: Option<u64>,
}
