//! Follows Chromium's downloads in their sessions' journals, and cancels those that pass a limit.

use chromiumoxide::cdp::browser_protocol::browser::CancelDownloadParams;
use serde::Deserialize;

use super::targets::{DEFAULT_CONTEXT, Targets};
use super::tenant::Tenant;
use crate::journal::{DownloadState, State};
use crate::model::FrameId;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DownloadWillBegin {
    guid: String,
    frame_id: FrameId,
    url: String,
    suggested_filename: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DownloadProgress {
    guid: String,
    state: String,
    received_bytes: f64,
    total_bytes: f64,
}

impl Targets {
    pub fn begin_download(&self, download: DownloadWillBegin) {
        let Some(target) = self.target_of(&download.frame_id) else { return };
        let journal = &target.tenant.journal;
        let had_room = journal.write(|state| state.begin_download(download.guid.clone(), &download.suggested_filename));
        // No document follows a navigation that has become a download.
        journal.write_tab(&target.tab, |tab| {
            tab.leaving.remove(&download.frame_id);
        });
        let is_allowed = self.may_load(&download.url);
        if !is_allowed {
            journal.write(|state| state.end_download(&download.guid, DownloadState::Failed));
        }
        if !had_room || !is_allowed {
            self.cancel_download(&download.guid, &target.tenant);
        }
    }

    pub fn follow_download(&self, progress: DownloadProgress) {
        let guid = &progress.guid;
        let Some(tenant) = self.owner_of_download(guid) else { return };
        let size = progress.received_bytes.max(progress.total_bytes);
        let ending = match progress.state.as_str() {
            "completed" => DownloadState::Done(tenant.downloads.join(guid)),
            "canceled" => DownloadState::Failed,
            _ if size > tenant.settings.max_download as f64 => {
                self.cancel_download(guid, tenant);
                DownloadState::Stopped
            }
            _ => return,
        };
        tenant.journal.write(|state| state.end_download(guid, ending));
    }

    fn owner_of_download(&self, guid: &str) -> Option<&Tenant> {
        let lists_it = |state: &State| state.downloads.iter().any(|download| download.id == guid);
        self.tenants.values().find(|tenant| tenant.journal.read(lists_it))
    }

    /// Events do not say which of a session's browser contexts has the download, so each of them is told.
    fn cancel_download(&self, guid: &str, owner: &Tenant) {
        for (context, tenant) in &self.tenants {
            if tenant.is_same_session(owner) {
                let browser_context_id = if context == DEFAULT_CONTEXT { None } else { Some(context.clone().into()) };
                self.browser.post(CancelDownloadParams { guid: guid.into(), browser_context_id });
            }
        }
    }
}
