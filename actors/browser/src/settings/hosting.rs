//! Where a session's browser lives.

use std::any::Any;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

#[derive(Clone, Debug)]
pub enum Hosting {
    /// The session has a process and a temporary folder of its own.
    Process,
    /// The session has a process of its own, on a user data folder that is kept.
    Folder(PathBuf),
    /// The session has a context in a process that sessions share.
    Shared(SharedProcesses),
    /// The session has a context in a browser that someone else runs.
    Remote { endpoint: url::Url, headers: Vec<(String, String)> },
    /// The session has tabs in a person's running browser. Without a user data folder, the usual ones are searched.
    Attached { folder: Option<PathBuf>, connections: SharedConnections },
}

/// Whose browser a session works in. All that Troupe does differently in a person's browser follows from this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ownership {
    /// The session's cookies, storage, settings and tabs are all its own.
    Owned,
    /// Only the tabs that the session opened are its own. It touches no other tab, brings none to the front, changes no
    /// setting, and neither reads nor writes cookies and storage other than through its pages.
    Borrowed,
}

impl Hosting {
    pub fn ownership(&self) -> Ownership {
        if matches!(self, Self::Attached { .. }) { Ownership::Borrowed } else { Ownership::Owned }
    }
}

/// The connections to people's browsers, by their folders. Each lasts as long as the server, because the person is
/// asked about every new one. Only the engine knows their type.
#[derive(Clone, Debug, Default)]
pub struct SharedConnections(pub(crate) Arc<Mutex<ConnectionsByFolder>>);

type ConnectionsByFolder = HashMap<Option<PathBuf>, Box<dyn Any + Send>>;

/// The browser processes that sessions share. A process ends with its last session.
#[derive(Clone, Debug, Default)]
pub struct SharedProcesses(pub(crate) Arc<tokio::sync::Mutex<Vec<SharedProcess>>>);

#[derive(Debug)]
pub(crate) struct SharedProcess {
    pub program: PathBuf,
    pub flags: Vec<String>,
    /// How many sessions have joined the process and not left it.
    pub sessions: usize,
    /// The engine's connection to the process. Only the engine knows its type, and each session holds it strongly.
    pub host: Weak<dyn Any + Send + Sync>,
}
