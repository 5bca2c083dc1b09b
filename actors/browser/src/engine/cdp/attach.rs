//! Decides what each new target is and whose it is, and forgets it when it goes.
//!
//! Chromium attaches us to every new target and keeps that target paused, so that it can be set up before its first
//! script. Every path through [`Targets::attach`] must therefore resume the target, now or later.

use std::collections::HashSet;
use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::target;
use chromiumoxide::cdp::js_protocol::runtime;
use serde::Deserialize;

use super::borrowed;
use super::session::{Session, SessionId};
use super::targets::{DEFAULT_CONTEXT, SharedWorker, Target, TargetKind, Targets};
use crate::error::Error;
use crate::model::{FrameId, TabId};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AttachedToTarget {
    session_id: SessionId,
    target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TargetInfo {
    target_id: Arc<str>,
    r#type: String,
    url: String,
    #[serde(default)]
    browser_context_id: String,
    /// A page that is no tab has one, such as `prerender`.
    subtype: Option<String>,
    opener_id: Option<TabId>,
}

/// The tabs that Troupe opens for itself to reach an origin's storage. No journal hears of them.
///
/// A new tab attaches before the command that created it has returned its id, and often with no address. So while a
/// hidden tab is being created, no new tab can be told from it, and all of them wait until the id is known.
#[derive(Default)]
pub struct HiddenTabs {
    ids: HashSet<Arc<str>>,
    being_created: usize,
    deferred: Vec<AttachedToTarget>,
}

impl Targets {
    /// Holds new tabs back until [`Self::end_hidden_creation`] is called.
    pub fn begin_hidden_creation(&mut self) {
        self.hidden_tabs.being_created += 1;
    }

    /// Attaches the tabs that were held back. `created` is the hidden tab's id, unless its creation failed.
    pub fn end_hidden_creation(&mut self, created: Option<&str>) {
        self.hidden_tabs.being_created -= 1;
        if let Some(id) = created {
            self.hidden_tabs.ids.insert(id.into());
        }
        for attached in std::mem::take(&mut self.hidden_tabs.deferred) {
            self.attach(attached, None);
        }
    }

    pub fn forget_hidden_tab(&mut self, id: &str) {
        self.hidden_tabs.ids.remove(id);
    }

    /// Sets up a new target. `parent_session` is the session that reported it, unless the browser itself did.
    ///
    /// A tab or a shared worker belongs to the tenant of its browser context. A frame or a dedicated worker belongs to
    /// its parent's tab. Anything else, such as a worklet or a stranger's tab in a remote browser, is released.
    pub fn attach(&mut self, attached: AttachedToTarget, parent_session: Option<&str>) {
        let is_hidden = self.hidden_tabs.ids.contains(&attached.target_info.target_id);
        let may_be_hidden = self.hidden_tabs.being_created > 0 && parent_session.is_none();
        if may_be_hidden && !is_hidden {
            self.hidden_tabs.deferred.push(attached);
            return;
        }
        let AttachedToTarget { session_id, target_info: info } = attached;
        let session = self.browser.with_id(Some(session_id.clone()));
        if is_hidden {
            session.resume();
            return;
        }

        let parent = parent_session.and_then(|session| self.targets.get(session));
        let claimant = self.borrowers.tabs.get(&TabId(info.target_id.clone()));
        let tenant = claimant.or(self.tenants.get(&info.browser_context_id)).or(self.tenants.get(DEFAULT_CONTEXT));
        let root = FrameId(info.target_id.clone());
        let target = match (info.r#type.as_str(), parent, tenant) {
            ("page", None, Some(tenant)) if info.subtype.is_none() => {
                Target { session, kind: TargetKind::Page, tab: TabId(info.target_id), tenant: tenant.clone(), root }
            }
            ("iframe", Some(parent), _) => Target { session, kind: TargetKind::Iframe, root, ..parent.clone() },
            ("worker", Some(parent), _) => {
                Target { session, kind: TargetKind::DedicatedWorker, root, ..parent.clone() }
            }
            ("service_worker" | "shared_worker", None, Some(tenant)) => {
                tenant.set_up(&session, TargetKind::SharedWorker);
                self.shared_workers.insert(session_id, SharedWorker { session, tenant: tenant.clone() });
                return;
            }
            _ => {
                let parent = parent.map_or(&self.browser, |parent| &parent.session);
                release(&session, parent.clone());
                return;
            }
        };
        let tenant = &target.tenant;
        tenant.set_up(&target.session, target.kind);
        if target.kind == TargetKind::Page {
            tenant.journal.write(|state| state.add_tab(target.tab.clone(), info.url, tenant.isolated));
            tenant.journal.write(|state| state.set_opener(&target.tab, info.opener_id));
        }
        if target.kind == TargetKind::Page && tenant.settings.is_borrowed() {
            tokio::spawn(borrowed::catch_up(target.clone()));
        }
        self.targets.insert(session_id, target);
    }

    /// Forgets a target. The targets inside a tab go with the tab, and may have no events of their own for that.
    pub fn detach(&mut self, detached: target::EventDetachedFromTarget) {
        let session: &str = detached.session_id.as_ref();
        self.hidden_tabs.deferred.retain(|attached| &*attached.session_id != session);
        self.shared_workers.remove(session);
        let removed = self.targets.remove(session);
        let mut ended = vec![SessionId::from(session)];
        if let Some(target) = removed.filter(Target::is_tab) {
            self.borrowers.tabs.remove(&target.tab);
            target.tenant.authenticators.forget(&target.session);
            target.tenant.journal.write(|state| state.remove_tab(&target.tab));
            for (session, _) in self.targets.extract_if(|_, other| other.tab == target.tab) {
                ended.push(session);
            }
        }
        for session in ended {
            self.forget_script_contexts(Some(&session));
            self.browser.rpc.fail_session(&session, &Error::DocumentGone);
        }
    }
}

/// Resumes a target that is of no interest, and then detaches from it. Detached any earlier, it would stay paused.
fn release(session: &Session, parent: Session) {
    let resumed = session.execute(runtime::RunIfWaitingForDebuggerParams::default());
    let session_id = session.id.as_deref().map(target::SessionId::new);
    tokio::spawn(async move {
        let _ = resumed.await;
        parent.post(target::DetachFromTargetParams { session_id });
    });
}
