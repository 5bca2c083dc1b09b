//! Tells of a browser's downloads: with each reply, and for the last time before the browser closes.

use super::Note;
use crate::handle::BrowserHandle;
use crate::journal::{Download, DownloadState, MOST_DOWNLOADS};
use crate::settings::Settings;
use crate::text::PageText;

const MOST_RUNNING_LISTED: usize = 5;

/// Notes of the downloads that are running, and of those that have ended since the last notes.
pub(super) async fn download_notes(browser: &BrowserHandle, settings: &Settings) -> Vec<Note> {
    let ended = take_ended(browser, settings).await;
    let running = running_names(browser).into_iter().take(MOST_RUNNING_LISTED);
    running.map(Note::Downloading).chain(ended).collect()
}

/// The same for a browser that is about to close, which ends the running downloads.
pub(crate) async fn last_download_notes(browser: &BrowserHandle, settings: &Settings) -> Vec<Note> {
    browser.engine.find_downloads();
    let mut notes = take_ended(browser, settings).await;
    notes.extend(running_names(browser).into_iter().map(Note::DownloadCutOff));
    notes
}

fn running_names(browser: &BrowserHandle) -> Vec<PageText> {
    browser.journal.read(|state| {
        let running = state.downloads.iter().filter(|download| download.is_running());
        running.map(|download| download.name.as_str().into()).collect()
    })
}

/// Waits for finished downloads to be stored, and then takes all that have ended out of the journal.
async fn take_ended(browser: &BrowserHandle, settings: &Settings) -> Vec<Note> {
    let journal = &browser.journal;
    journal.wait_for(|state| !state.downloads.iter().any(Download::awaits_storing)).await;
    let mut notes: Vec<_> = journal.take_ended_downloads().into_iter().map(|ended| note_of(ended, settings)).collect();
    if journal.take_refused_downloads() {
        notes.push(Note::DownloadsRefused { limit: MOST_DOWNLOADS });
    }
    notes
}

fn note_of(download: Download, settings: &Settings) -> Note {
    let name = download.name.into();
    match download.state {
        DownloadState::Stored(stored) => match *stored {
            Ok(file) => Note::Downloaded(file),
            Err(error) => Note::DownloadFailed { name, reason: Some(error) },
        },
        DownloadState::LeftToPerson => Note::DownloadLeftToPerson(name),
        DownloadState::Stopped => Note::DownloadTooLarge { name, limit: settings.max_download },
        _ => Note::DownloadFailed { name, reason: None },
    }
}
