//! Saving a session's state, and loading other state into it, at the client's request.

use std::path::PathBuf;

use tokio::sync::oneshot;
use troupe_browser::actions::{Outcome, SessionResult};
use troupe_browser::{FileSource, FileStore, Hosting, NewFile, Placement, SavedState, off_thread};

use super::worker::Worker;
use super::{Notice, RestartReason, StateLocation};
use crate::refusal::Refusal;
use crate::store::profiles::{ProfileError, ProfileName, edit_profile, read_state};

impl Worker {
    /// Finds the file of the named profile, or of the session's own profile if no name is given.
    fn path_of(&self, profile: Option<ProfileName>) -> Result<PathBuf, ProfileError> {
        let named = profile.map(|name| name.path(&self.services.profiles, &self.owner));
        named.or_else(|| self.profile.clone()).ok_or(ProfileError::Unnamed)
    }

    /// Opens the session's profile, if it has one. A person's browser has no state that is the session's.
    async fn open_own_state(&mut self) -> Result<(), Refusal> {
        if self.services.layout.instance(self.pool_target).settings.is_borrowed() {
            return Err(troupe_browser::Error::Borrowed.into());
        }
        self.notices.extend(self.checkpointer.open().await?);
        Ok(())
    }

    async fn read(&self, path: PathBuf) -> Result<SavedState, ProfileError> {
        let key = self.services.profile_key.clone();
        off_thread(move || read_state(&path, key.as_ref())).await
    }

    /// Brings the checkpoint up to date. Returns its state, and a summary of that for the client.
    async fn current_state(&mut self) -> Result<(SavedState, SessionResult), Refusal> {
        self.open_own_state().await?;
        self.checkpointer.save(self.handle()).await?;
        let state = self.checkpointer.state().await;
        let summary = SessionResult::StateSaved {
            cookies: state.cookies.len(),
            origins: state.origins.len(),
            tabs: state.tabs.len(),
            partial: self.checkpointer.gaps().await.0,
        };
        Ok((state, summary))
    }

    /// A fork gets no passkeys, since a site takes two counts of one key's uses for a sign that it was stolen.
    pub(super) async fn copy(&mut self, sender: oneshot::Sender<SavedState>) -> Result<Outcome, Refusal> {
        if matches!(self.services.layout.instance(self.pool_target).settings.home, Hosting::Folder(_)) {
            return Err(Refusal::SharedFolder);
        }
        let (state, summary) = self.current_state().await?;
        let _ = sender.send(SavedState { passkeys: Vec::new(), ..state });
        Ok(Ok(summary).into())
    }

    /// Keeps a copy of the session's current state at the location.
    pub(super) async fn save(&mut self, location: StateLocation) -> Result<Outcome, Refusal> {
        let (state, summary) = self.current_state().await?;
        match location {
            StateLocation::Own => {
                if self.profile.is_none() {
                    self.notices.push(Notice::SavedInMemory);
                }
                self.saved_on_request = Some(state);
                Ok(Ok(summary).into())
            }
            StateLocation::Profile(name) => {
                let path = self.path_of(name)?;
                if self.profile.as_ref() == Some(&path) {
                    self.saved_on_request = Some(state);
                } else {
                    let key = self.services.profile_key.clone();
                    let replace = |saved: &mut SavedState| {
                        let earlier = std::mem::replace(saved, state);
                        saved.keep_passkeys(earlier.passkeys);
                    };
                    off_thread(move || edit_profile(&path, key, replace)).await?;
                }
                Ok(Ok(summary).into())
            }
            StateLocation::File(name) => {
                let bytes = serde_json::to_vec(&SavedState { tabs: Vec::new(), ..state })
                    .expect("saved state has only string keys");
                let stored = self.files.store(NewFile { name, placement: Placement::Workspace, bytes }).await;
                Ok(stored.map(SessionResult::FileSaved).into())
            }
        }
    }

    /// Closes the browser, so that the next one starts from the state at the location. If that state cannot be read,
    /// the browser stays open.
    pub(super) async fn load(&mut self, location: StateLocation) -> Result<(), Refusal> {
        self.open_own_state().await?;
        let mut state = match location {
            StateLocation::Own => match (self.saved_on_request.clone(), self.profile.clone()) {
                (Some(saved), _) => saved,
                (None, Some(path)) => self.read(path).await?,
                (None, None) => return Err(ProfileError::Unsaved.into()),
            },
            StateLocation::Profile(name) => match (self.path_of(name)?, &self.saved_on_request) {
                // The session's own profile follows the browser, so it no longer holds what was saved on request.
                (path, Some(saved)) if self.profile.as_ref() == Some(&path) => saved.clone(),
                (path, _) => self.read(path).await?,
            },
            StateLocation::File(name) => {
                let scratch = tempfile::tempdir().map_err(|error| troupe_browser::Error::File(error.to_string()))?;
                let path = self.files.provide(&FileSource::from(name), scratch.path()).await?;
                let tabs = self.checkpointer.state().await.tabs;
                let loaded = self.read(path).await?;
                SavedState { tabs, ..loaded }
            }
        };
        self.close().await;
        self.restart_reason = RestartReason::Load;
        state.keep_passkeys(self.checkpointer.state().await.passkeys);
        Ok(self.checkpointer.replace(state).await?)
    }
}
