//! Gathers what happened on the side, for the reply that is about to go out.

use super::{Note, Turn};
use crate::engine::TabId;
use crate::journal::{Download, DownloadState, Incident, State};
use crate::view::{clip, inert, short_url};
use crate::{Ability, Error};

const MOST_LISTED: usize = 5;

impl Turn<'_> {
    fn is_unused(&self, tab: &TabId) -> bool {
        let is_blank = |state: &State| state.tab(tab).is_some_and(|tab| tab.documents == 0 && tab.leaving.is_empty());
        *tab != self.browser.tab() && self.journal().read(is_blank)
    }

    pub(super) async fn collect_notes(&mut self) {
        let (incidents, downloads, url) = self.journal().write(|state| {
            let running: Vec<_> = state
                .downloads
                .iter()
                .filter(|download| matches!(download.state, DownloadState::Running))
                .map(|download| download.name.clone())
                .collect();
            let ended: Vec<_> =
                state.downloads.extract_if(.., |download| !matches!(download.state, DownloadState::Running)).collect();
            (
                std::mem::take(&mut state.incidents),
                (running, ended),
                state.tab(&self.browser.tab()).map(|tab| tab.url.clone()),
            )
        });
        let (mut listed, is_downloading) = (0, !downloads.0.is_empty() || !downloads.1.is_empty());
        for incident in incidents {
            let masked = |text| self.memory.passwords.mask_data(text);
            let note = match incident {
                // A link that opens a tab and then turns out to be a download leaves that tab blank.
                Incident::TabOpened(id) if is_downloading && self.is_unused(&id) => {
                    let _ = self.close_tab(&id).await;
                    continue;
                }
                Incident::TabOpened(id) => {
                    self.note_new_tab(id).await;
                    continue;
                }
                // The page's own status is in its title line, and a failed navigation is an error.
                Incident::RequestFailed { url: failed, .. }
                    if url.as_ref().is_some_and(|url| url.split('#').next() == Some(&failed)) =>
                {
                    continue;
                }
                Incident::RequestFailed { method, url: failed, outcome } => Note::RequestFailed {
                    method: inert(&clip(&method, 20)),
                    url: short_url(&masked(failed), url.as_deref().unwrap_or_default()),
                    outcome,
                },
                Incident::ConsoleError(text) => {
                    Note::ConsoleError(inert(&clip(masked(text).split("\n    at ").next().unwrap_or_default(), 300)))
                }
            };
            listed += 1;
            self.notes.extend((listed <= MOST_LISTED).then_some(note));
        }
        self.notes.extend((listed > MOST_LISTED).then(|| Note::MoreIncidents(listed - MOST_LISTED)));

        let (running, ended) = downloads;
        self.notes.extend(running.iter().take(MOST_LISTED).map(|name| Note::Downloading(inert(name))));
        for Download { name, state, .. } in ended {
            let stored = match state {
                DownloadState::Done(path)
                    if !path.exists() && self.agent.engine.require(Ability::LocalFiles).is_err() =>
                {
                    Err(Some(Error::File("It stays on the machine of the remote browser.".into())))
                }
                DownloadState::Done(path) => self.files.adopt(&name, &path).await.map_err(Some),
                _ => Err(None),
            };
            self.notes.push(
                stored.map_or_else(|reason| Note::DownloadFailed { name: inert(&name), reason }, Note::Downloaded),
            );
        }
        if let Some(mut dialog) = self.journal().read(|state| state.dialog().map(|(_, dialog)| dialog.clone())) {
            dialog.message = self.memory.passwords.mask_data(dialog.message);
            self.notes.push(Note::Dialog(dialog));
        }
    }
}
