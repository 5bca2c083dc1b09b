//! Keeps a session's checkpoint up to date, in memory and in its profile, off the path of replies.

use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;
use troupe_browser::{Checkpoint, Observer, SavedState};

use super::Notice;
use crate::store::off_thread;
use crate::store::profiles::{Opened, ProfileError, ProfileFile};

/// Gathers a burst of calls into one checkpoint, and leaves time to write it within a second.
const DELAY: Duration = Duration::from_millis(300);

pub struct Keeper {
    shared: Rc<Shared>,
    /// The profile, until it has been opened.
    unopened: Option<PathBuf>,
    recording: Option<AbortOnDropHandle<()>>,
}

struct Shared {
    ledger: Mutex<Ledger>,
    stale: Cell<bool>,
    /// The latest failure to write, until a reply has told of it.
    trouble: RefCell<Option<ProfileError>>,
}

struct Ledger {
    checkpoint: Checkpoint,
    /// A write holds this to its end, even if its task is dropped, so that none can overtake a later one.
    file: Option<Arc<Mutex<ProfileFile>>>,
    /// A hash of what the file holds.
    written: Option<u64>,
}

impl Ledger {
    async fn write(&mut self) -> Result<(), ProfileError> {
        let Some(file) = self.file.clone() else { return Ok(()) };
        let (encoded, mut hasher) = (ProfileFile::encode(&self.checkpoint.state), DefaultHasher::new());
        encoded.hash(&mut hasher);
        if self.written.take() != Some(hasher.finish()) {
            let file = file.lock_owned().await;
            off_thread(move || file.write(&encoded))
                .await
                .inspect_err(|error| tracing::error!(errorMessage = %error, "State not saved"))?;
        }
        self.written = Some(hasher.finish());
        Ok(())
    }
}

impl Keeper {
    pub fn new(initial: SavedState, profile: Option<PathBuf>) -> Self {
        let ledger = Mutex::new(Ledger { checkpoint: initial.into(), file: None, written: None });
        Self {
            shared: Rc::new(Shared { ledger, stale: Cell::new(false), trouble: RefCell::new(None) }),
            unopened: profile,
            recording: None,
        }
    }

    /// Takes the profile's lock and reads it, the first time.
    pub async fn open(&mut self) -> Result<Option<Notice>, ProfileError> {
        let Some(path) = self.unopened.clone() else { return Ok(None) };
        let Opened { file, state, set_aside } = off_thread(move || ProfileFile::open(&path)).await?;
        let mut ledger = self.shared.ledger.lock().await;
        ledger.file = Some(Arc::new(file.into()));
        if let Some(state) = state {
            ledger.checkpoint = state.into();
        }
        self.unopened = None;
        Ok(set_aside.map(Notice::SetAside))
    }

    /// The browser may have changed, so a checkpoint follows shortly.
    pub fn touch(&mut self, browser: Observer) {
        self.shared.stale.set(true);
        if self.recording.as_ref().is_some_and(|recording| !recording.is_finished()) {
            return;
        }
        let shared = self.shared.clone();
        self.recording = Some(AbortOnDropHandle::new(actix::spawn(async move {
            while shared.stale.get() {
                tokio::time::sleep(DELAY).await;
                shared.stale.set(false);
                let mut ledger = shared.ledger.lock().await;
                if ledger.checkpoint.record(&browser, false).await.unwrap_or(false) {
                    shared.stale.set(true);
                }
                shared.trouble.replace(ledger.write().await.err());
            }
        })));
    }

    /// Stops recording a browser that is about to go.
    pub fn detach(&mut self) {
        self.recording = None;
    }

    /// Records all of the browser, if there is one, and writes the profile, if there is one.
    pub async fn save(&self, browser: Option<Observer>) -> Result<(), ProfileError> {
        let mut ledger = self.shared.ledger.lock().await;
        if let Some(browser) = browser {
            // A browser that does not answer leaves the last checkpoint standing.
            let _ = ledger.checkpoint.record(&browser, true).await;
        }
        ledger.write().await
    }

    pub async fn state(&self) -> SavedState {
        self.shared.ledger.lock().await.checkpoint.state.clone()
    }

    pub async fn replace(&self, state: SavedState) -> Result<(), ProfileError> {
        self.shared.ledger.lock().await.checkpoint = state.into();
        self.save(None).await
    }

    pub fn take_trouble(&self) -> Option<ProfileError> {
        self.shared.trouble.take()
    }
}
