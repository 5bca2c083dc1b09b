//! Keeps a session's checkpoint up to date, in memory and in its profile.
//!
//! A checkpoint holds the cookies, the storage and the open tabs. A new browser is restored from it after a crash or
//! after parking.
//!
//! Reading the pages can take many seconds, so no reply waits for it. A background task does it shortly after each
//! call, and every few seconds otherwise. Cookies are different: a site may rotate its login cookie, so a profile's
//! cookies must be on disk before the reply goes out.
//!
//! That is why there are two locks. The background task holds `pages` for as long as it reads. `buffer` is held only
//! to update the cookies or to write the file. Code that needs both takes `pages` first.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, Notify};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use troupe_browser::{BrowserHandle, Checkpoint, Databases, SavedState, off_thread};

use super::Notice;
use crate::store::profiles::{Opened, ProfileError, ProfileFile, ProfileKey};

/// This delay gathers a burst of calls into one checkpoint, and leaves time to write it within a second.
const DEBOUNCE: Duration = Duration::from_millis(300);
/// Without calls, a checkpoint is made this often. Pages change by themselves, and a failed write needs another try.
const QUIET_INTERVAL: Duration = Duration::from_secs(2);
/// A session without a profile has its checkpoint only in case of a crash. Once it has had no call for `ACTIVE_FOR`, it
/// is recorded less often, which keeps a server with many such sessions quiet.
const RESTING_INTERVAL: Duration = Duration::from_secs(6);
const ACTIVE_FOR: Duration = Duration::from_secs(10);
/// Reading IndexedDB is costly, so without calls it is read only this often.
const DATABASE_INTERVAL: Duration = Duration::from_secs(60);

pub struct Checkpointer {
    recorder: Rc<Recorder>,
    /// Holds the profile's path for as long as the profile is not open.
    unopened_profile: Option<PathBuf>,
    key: Option<ProfileKey>,
    /// Other nodes share the profile, so one of them may have to be asked to release it.
    is_shared: bool,
    background_task: Option<AbortOnDropHandle<()>>,
}

/// The state that the worker and the background task share. Both run on the actor's thread.
struct Recorder {
    pages: Mutex<Checkpoint>,
    buffer: Mutex<WriteBuffer>,
    /// Wakes the background task after a call.
    touched: Notify,
    /// Holds the latest failure to write until a reply has reported it.
    write_error: RefCell<Option<ProfileError>>,
    overflow: RefCell<Option<Overflow>>,
}

/// The first origin whose storage did not fit in the checkpoint. The client is told of it once.
struct Overflow {
    origin: String,
    is_reported: bool,
}

/// The state as last recorded, and the file that it is written to.
struct WriteBuffer {
    state: SavedState,
    /// A write holds this lock to its end, even if its task is dropped, so an old write cannot replace a newer one.
    file: Option<Arc<Mutex<ProfileFile>>>,
    /// The state has changed since the file was last written.
    is_dirty: bool,
}

impl WriteBuffer {
    async fn write_if_dirty(&mut self) -> Result<(), ProfileError> {
        if !self.is_dirty {
            return Ok(());
        }
        let Some(file) = self.file.clone() else { return Ok(()) };
        let file = file.lock_owned().await;
        let state = self.state.clone();
        if let Err(error) = off_thread(move || file.write(&state)).await {
            tracing::error!(errorMessage = %error, "State not saved");
            return Err(error);
        }
        self.is_dirty = false;
        Ok(())
    }
}

fn quiet_interval(has_profile: bool, since_last_call: Duration) -> Duration {
    if has_profile || since_last_call < ACTIVE_FOR { QUIET_INTERVAL } else { RESTING_INTERVAL }
}

impl Recorder {
    /// Records the browser after each call and at intervals, until the task is aborted.
    async fn keep_recording(self: Rc<Self>, browser: BrowserHandle) {
        let mut database_was_deferred = false;
        let mut last_call = Instant::now();
        let mut last_database_read = Instant::now();
        loop {
            let has_profile = self.buffer.lock().await.file.is_some();
            let interval = quiet_interval(has_profile, last_call.elapsed());
            let was_touched = timeout(interval, self.touched.notified()).await.is_ok();
            if was_touched {
                last_call = Instant::now();
                sleep(DEBOUNCE).await;
            }
            let reads_databases =
                was_touched || database_was_deferred || last_database_read.elapsed() >= DATABASE_INTERVAL;
            if reads_databases {
                last_database_read = Instant::now();
            }
            let databases = if reads_databases { Databases::Due } else { Databases::None };
            let recorded = self.record(&browser, databases).await;
            database_was_deferred = matches!(recorded, Ok(true));
            self.write_error.replace(recorded.err());
        }
    }

    /// Also records the passkeys. If the browser does not answer, the known cookies stay as they are.
    async fn record_cookies(&self, browser: &BrowserHandle) -> Result<(), ProfileError> {
        let mut buffer = self.buffer.lock().await;
        let cookies = browser.changed_cookies(&buffer.state.cookies).await;
        let passkeys = browser.changed_passkeys(&buffer.state.passkeys);
        if cookies.is_none() && passkeys.is_none() {
            return Ok(());
        }
        if let Some(cookies) = cookies {
            buffer.state.cookies = cookies;
        }
        if let Some(passkeys) = passkeys {
            buffer.state.passkeys = passkeys;
        }
        buffer.is_dirty = true;
        buffer.write_if_dirty().await
    }

    /// Records the cookies and then the slower pages. Returns true if reading a database was deferred.
    async fn record(&self, browser: &BrowserHandle, databases: Databases) -> Result<bool, ProfileError> {
        let mut pages = self.pages.lock().await;
        // If this write fails, the one below reports it.
        let _ = self.record_cookies(browser).await;
        let database_was_deferred = pages.record_pages(browser, databases).await;
        if let Some(origin) = pages.refused.take() {
            self.overflow.borrow_mut().get_or_insert(Overflow { origin, is_reported: false });
        }
        self.write(&pages).await?;
        Ok(database_was_deferred)
    }

    /// Copies what is known of the pages into the buffer, and writes the profile.
    async fn write(&self, pages: &Checkpoint) -> Result<(), ProfileError> {
        let mut buffer = self.buffer.lock().await;
        if buffer.state.origins != pages.origins || buffer.state.tabs != pages.tabs {
            buffer.state.origins.clone_from(&pages.origins);
            buffer.state.tabs.clone_from(&pages.tabs);
            buffer.is_dirty = true;
        }
        buffer.write_if_dirty().await
    }

    async fn reset_to(&self, state: SavedState) {
        let mut pages = self.pages.lock().await;
        let mut buffer = self.buffer.lock().await;
        *pages = Checkpoint::from(&state);
        buffer.state = state;
        buffer.is_dirty = true;
    }
}

impl Checkpointer {
    pub fn new(initial: SavedState, profile: Option<PathBuf>, key: Option<ProfileKey>, is_shared: bool) -> Self {
        let recorder = Recorder {
            pages: Mutex::new(Checkpoint::from(&initial)),
            buffer: Mutex::new(WriteBuffer { state: initial, file: None, is_dirty: true }),
            touched: Notify::new(),
            write_error: RefCell::new(None),
            overflow: RefCell::new(None),
        };
        Self { recorder: Rc::new(recorder), unopened_profile: profile, key, is_shared, background_task: None }
    }

    /// Locks the profile and reads it, unless it is open already. Returns a notice if the file was damaged.
    pub async fn open(&mut self) -> Result<Option<Notice>, ProfileError> {
        let Some(path) = self.unopened_profile.clone() else { return Ok(None) };
        let asks_holder = self.is_shared;
        let key = self.key.clone();
        let Opened { file, state, set_aside } = off_thread(move || ProfileFile::open(&path, key, asks_holder)).await?;
        if let Some(state) = state {
            self.recorder.reset_to(state).await;
        }
        self.recorder.buffer.lock().await.file = Some(Arc::new(Mutex::new(file)));
        self.unopened_profile = None;
        Ok(set_aside.map(Notice::SetAside))
    }

    /// Unlocks the profile. The next call opens it again.
    pub async fn release(&mut self) {
        let mut buffer = self.recorder.buffer.lock().await;
        if let Some(file) = buffer.file.take() {
            self.unopened_profile = Some(file.lock().await.path.clone());
            buffer.is_dirty = true;
        }
    }

    /// Writes any cookies that have changed. A failure is reported by [`Self::take_notices`].
    pub async fn save_cookies(&self, browser: &BrowserHandle) {
        if let Err(error) = self.recorder.record_cookies(browser).await {
            self.recorder.write_error.replace(Some(error));
        }
    }

    /// Has a checkpoint made shortly, because the browser may have changed.
    pub fn touch(&mut self, browser: BrowserHandle) {
        self.recorder.touched.notify_one();
        // A task that has finished has panicked, and is started again.
        let is_recording = self.background_task.as_ref().is_some_and(|task| !task.is_finished());
        if !is_recording {
            let task = actix::spawn(self.recorder.clone().keep_recording(browser));
            self.background_task = Some(AbortOnDropHandle::new(task));
        }
    }

    /// Stops recording a browser that is about to close.
    pub fn detach(&mut self) {
        self.background_task = None;
    }

    /// Records all of the browser, if one is given, and writes the profile, if the session has one.
    pub async fn save(&self, browser: Option<BrowserHandle>) -> Result<(), ProfileError> {
        if let Some(browser) = browser {
            self.recorder.record(&browser, Databases::All).await?;
            return Ok(());
        }
        let pages = self.recorder.pages.lock().await;
        self.recorder.write(&pages).await
    }

    /// Returns the origins whose recorded storage is stale or partial, and the number of isolated tabs left out.
    pub async fn gaps(&self) -> (Vec<String>, usize) {
        let pages = self.recorder.pages.lock().await;
        let incomplete = pages.origins.iter().filter(|origin| origin.incomplete).map(|origin| &origin.origin);
        let origins = pages.unread.iter().chain(incomplete).cloned().collect();
        (origins, pages.isolated_tabs)
    }

    /// Returns the latest known state. It includes what a recording had read before it was cut short.
    pub async fn state(&self) -> SavedState {
        let pages = self.recorder.pages.lock().await;
        let known = self.recorder.buffer.lock().await.state.clone();
        SavedState { origins: pages.origins.clone(), tabs: pages.tabs.clone(), ..known }
    }

    pub async fn replace(&self, state: SavedState) -> Result<(), ProfileError> {
        self.recorder.reset_to(state).await;
        self.save(None).await
    }

    /// Returns the problems with saving that the client has not been told of yet.
    pub fn take_notices(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        if let Some(error) = self.recorder.write_error.take() {
            notices.push(Notice::NotSaved(error));
        }
        if let Some(overflow) = &mut *self.recorder.overflow.borrow_mut()
            && !overflow.is_reported
        {
            notices.push(Notice::NoRoom(overflow.origin.clone()));
            overflow.is_reported = true;
        }
        notices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_idle_session_without_a_profile_rests() {
        assert_eq!(quiet_interval(false, ACTIVE_FOR / 2), QUIET_INTERVAL);
        assert_eq!(quiet_interval(false, ACTIVE_FOR), RESTING_INTERVAL);
        assert_eq!(quiet_interval(true, ACTIVE_FOR * 100), QUIET_INTERVAL);
    }
}
