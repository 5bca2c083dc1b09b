//! What the server keeps of each session outside its actors: the rest of long replies, and its calls' subscribers.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use troupe_actors::{SessionContext, SessionId};
use troupe_browser::lock;

use crate::flow::FlowLog;
use crate::record::{SessionLog, SessionSubscribers};
use crate::reply::{Leftovers, Renderer};

pub struct Conversation {
    pub session: SessionContext,
    pub renderer: Renderer,
    /// Calls of one session can end on different threads. No lock is held across an `await`.
    pub leftovers: Mutex<Leftovers>,
    pub flow_log: Mutex<FlowLog>,
    pub subscribers: Mutex<SessionSubscribers>,
}

pub struct Conversations {
    by_session: Arc<Mutex<HashMap<SessionId, Arc<Conversation>>>>,
    /// The longest that a reply may be.
    pub budget: usize,
    /// Each session's calls are written below this folder, if there is one.
    log_folder: Option<PathBuf>,
    /// The server's own runtime, since an embedding program may call from any executor.
    runtime: tokio::runtime::Handle,
}

impl Conversations {
    pub fn new(budget: usize, log_folder: Option<PathBuf>) -> Self {
        Self { by_session: Arc::default(), budget, log_folder, runtime: tokio::runtime::Handle::current() }
    }

    /// The session's conversation, which begins on first use and is dropped when the session ends.
    pub fn of(&self, session: &SessionContext) -> Arc<Conversation> {
        let mut by_session = lock(&self.by_session);
        let has_ended = session.ended.is_cancelled();
        // The id may have passed from a session that has ended to a new one. Only one of them can be live.
        if let Some(known) = by_session.get(&session.id)
            && known.session.ended.is_cancelled() == has_ended
        {
            return known.clone();
        }
        let renderer = Renderer::for_replies(session.passwords.clone(), self.budget);
        let log = self.log_folder.as_ref().map(|folder| SessionLog::new(folder, session.id, renderer.clone()));
        let conversation = Arc::new(Conversation {
            session: session.clone(),
            leftovers: Mutex::default(),
            flow_log: Mutex::default(),
            subscribers: Mutex::new(SessionSubscribers::new(renderer.clone(), log)),
            renderer,
        });
        if !has_ended {
            by_session.insert(session.id, conversation.clone());
            self.forget_when_ended(session.clone());
        }
        conversation
    }

    fn forget_when_ended(&self, session: SessionContext) {
        let by_session = self.by_session.clone();
        self.runtime.spawn(async move {
            session.ended.cancelled().await;
            let mut by_session = lock(&by_session);
            if by_session.get(&session.id).is_some_and(|known| known.session.ended.is_cancelled()) {
                by_session.remove(&session.id);
            }
        });
    }
}
