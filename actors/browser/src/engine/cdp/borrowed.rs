//! Troupe's own tabs in a person's browser.
//!
//! Nothing is attached there by itself, since that would pause and script the person's tabs. Troupe attaches to each
//! tab that it opens, and to each tab that one of those opens.

use std::collections::HashMap;

use chromiumoxide::cdp::browser_protocol::{page, target};
use futures::future::join_all;
use serde::Deserialize;

use super::navigation::{self, FrameNavigated};
use super::targets::{Target, Targets};
use super::tenant::Tenant;
use crate::engine::rpc::Event;
use crate::error::Result;
use crate::journal::{DownloadState, Tab};
use crate::model::{Frame, FrameId, TabId};

#[derive(Default)]
pub struct Borrowers {
    /// The sessions that work in the browser, whether or not they have a tab just now.
    pub sessions: Vec<Tenant>,
    pub tabs: HashMap<TabId, Tenant>,
}

/// The browser announces every tab. Of the person's, nothing but these ids is read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetCreated {
    target_info: NewTarget,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewTarget {
    target_id: TabId,
    opener_id: Option<TabId>,
}

impl Targets {
    /// Makes a tab the tenant's, and attaches to it. The future only waits for the reply.
    pub fn claim(&mut self, tab: TabId, tenant: Tenant) -> impl Future<Output = Result<()>> + use<> {
        let attach = target::AttachToTargetParams { target_id: tab.0.to_string().into(), flatten: Some(true) };
        self.borrowers.tabs.insert(tab, tenant);
        self.browser.execute(attach)
    }

    pub fn claim_if_popup(&mut self, TargetCreated { target_info }: TargetCreated) {
        let tenant = target_info.opener_id.and_then(|opener| self.borrowers.tabs.get(&opener)).cloned();
        if let Some(tenant) = tenant {
            drop(self.claim(target_info.target_id, tenant));
        }
    }

    /// Closes all of a session's tabs. The future only waits for the replies.
    pub fn give_back(&mut self, session: &Tenant) -> impl Future<Output = Vec<Result<()>>> + use<> {
        self.borrowers.sessions.retain(|other| !other.is_same_session(session));
        let tabs = self.borrowers.tabs.extract_if(|_, tenant| tenant.is_same_session(session));
        let closing = tabs.map(|(tab, _)| self.browser.execute(target::CloseTargetParams::new(tab.0.to_string())));
        join_all(closing.collect::<Vec<_>>())
    }
}

/// The browser saves a download as the person's settings say. Only its tab tells of it.
pub fn record_download(target: &Target, event: &Event) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct DownloadWillBegin {
        guid: String,
        frame_id: FrameId,
        suggested_filename: String,
    }
    let Tenant { journal, settings, isolated, .. } = &target.tenant;
    if !settings.is_borrowed() || *isolated {
        return Ok(());
    }
    let DownloadWillBegin { guid, frame_id, suggested_filename } = event.params()?;
    journal.write(|state| {
        state.begin_download(guid.clone(), &suggested_filename);
        state.end_download(&guid, DownloadState::LeftToPerson);
    });
    journal.forget_navigation(&Frame { tab: target.tab.clone(), id: frame_id });
    Ok(())
}

/// A popup runs before it is claimed, so its first document may have arrived unseen.
pub async fn catch_up(tab: Target) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Frames {
        frame_tree: FrameNavigated,
    }
    let Ok(Frames { frame_tree }) = tab.session.query(page::GetFrameTreeParams::default()).await else { return };
    let has_seen_nothing = |known: &Tab| known.documents == 0 && known.leaving.is_empty();
    if !frame_tree.is_blank() && tab.tenant.journal.read_tab(&tab.tab, has_seen_nothing) == Some(true) {
        navigation::committed(&tab, frame_tree);
    }
}
