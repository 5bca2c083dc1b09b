//! Gathers what happened beside the action, for the reply that is about to go out.

use super::{Note, Page};
use crate::journal::Incident;
use crate::model::TabId;
use crate::text::relative_url;

/// The most failed requests and console errors that one reply lists.
const MOST_LISTED: usize = 5;

impl Page<'_> {
    pub async fn collect_notes(&mut self) {
        self.close_surplus_tabs().await;
        self.note_incidents().await;
        self.note_downloads().await;
        self.note_page_tools();
        if let Some(dialog) = self.browser.dialog() {
            self.report.add(Note::Dialog(dialog));
        }

        let is_an_effect = |note: &Note| {
            matches!(
                note,
                Note::BriefMessage(_)
                    | Note::Copied(_)
                    | Note::TabOpened(_)
                    | Note::Downloaded(_)
                    | Note::DownloadLeftToPerson(_)
                    | Note::FileChooser
                    | Note::Passkey(_)
                    | Note::PasskeyDeclined
                    | Note::ShowsPdf
                    | Note::MadePdf(_)
            )
        };
        if self.report.notes.iter().any(is_an_effect) {
            self.report.remove(|note| matches!(note, Note::NothingChanged(_)));
        }
    }

    async fn note_incidents(&mut self) {
        let has_downloads = self.journal().read(|state| !state.downloads.is_empty());
        let page_url = self.read_tab(|tab| tab.url.clone()).unwrap_or_default();
        let mut count = 0;
        let mut errors = Vec::new();
        for incident in self.journal().take_incidents(|_| true) {
            let note = match incident {
                // A link that opens a tab and then turns out to be a download leaves that tab blank.
                Incident::TabOpened(tab) if has_downloads && self.is_unused(&tab) => {
                    let _ = self.close_tab(&tab).await;
                    continue;
                }
                Incident::TabOpened(tab) => {
                    self.note_new_tab(&tab).await;
                    continue;
                }
                // The page's own status is in its title line, and a failed navigation is an error.
                Incident::RequestFailed { url, .. } if page_url.split('#').next() == Some(&url) => continue,
                Incident::RequestFailed { method, url, outcome } => {
                    Note::RequestFailed { method: method.into(), url: relative_url(&url, &page_url), outcome }
                }
                Incident::ConsoleError(text) => {
                    count += 1;
                    if count <= MOST_LISTED {
                        errors.push(text);
                    }
                    continue;
                }
            };
            count += 1;
            if count <= MOST_LISTED {
                self.report.add(note);
            }
        }
        for error in self.explain_errors(errors).await {
            self.report.add(Note::ConsoleError(error));
        }
        if count > MOST_LISTED {
            self.report.add(Note::MoreIncidents(count - MOST_LISTED));
        }
    }

    fn is_unused(&self, tab: &TabId) -> bool {
        let is_blank = self.journal().read_tab(tab, |tab| tab.documents == 0 && tab.leaving.is_empty());
        *tab != self.tab() && is_blank == Some(true)
    }

    async fn note_new_tab(&mut self, tab: &TabId) {
        if *tab == self.tab() {
            return;
        }
        self.browser.learn_title(tab).await;
        if let Some(summary) = self.summary_of(tab) {
            self.report.add(Note::TabOpened(summary));
        }
    }
}
