//! Writes a target's events into the journal of its tenant.

use serde::Deserialize;
use tokio::time::Instant;

use super::targets::Target;
use super::{borrowed, console, intercept, navigation, network, page_tools};
use crate::address::origin_of;
use crate::engine::rpc::Event;
use crate::error::{Error, Result};
use crate::model::Dialog;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DialogOpening {
    r#type: String,
    message: String,
    /// The address of the frame that opened it.
    url: String,
    #[serde(default)]
    default_prompt: String,
}

pub fn record(target: &Target, event: &Event) -> Result<()> {
    let journal = &target.tenant.journal;
    let tab = &target.tab;
    let keeps_cookies = target.tenant.settings.aids.keeps_cookie_headers;
    match event.method {
        "Page.frameRequestedNavigation" => navigation::requested(target, event.params()?),
        "Page.frameStartedNavigating" => navigation::started(target, event.params()?),
        "Page.frameNavigated" => navigation::committed(target, event.params()?),
        "Page.navigatedWithinDocument" => navigation::moved_within_document(target, event.params()?),
        "Page.frameDetached" => navigation::frame_detached(target, event.params()?),
        "Page.domContentEventFired" if target.is_tab() => {
            journal.write_tab(tab, |tab| tab.parsed = Some(Instant::now()));
        }
        "Page.javascriptDialogOpening" => {
            let opening: DialogOpening = event.params()?;
            let mut dialog = Dialog::new(opening.r#type, opening.message, opening.default_prompt);
            dialog.origin = origin_of(&opening.url);
            journal.write_tab(tab, |tab| tab.set_dialog(Some(dialog)));
        }
        "Page.javascriptDialogClosed" => journal.write_tab(tab, |tab| tab.set_dialog(None)),
        "Page.downloadWillBegin" => borrowed::record_download(target, event)?,
        "Fetch.authRequired" => intercept::answer_challenge(target, event)?,
        "Inspector.targetCrashed" => crashed(target),
        "WebAuthn.credentialAdded" | "WebAuthn.credentialAsserted" => {
            target.tenant.authenticators.follow(journal, event)?;
        }
        "WebMCP.toolsAdded" => page_tools::added(target, event.params()?),
        "WebMCP.toolsRemoved" => page_tools::removed(target, event.params()?),
        "Network.requestWillBeSentExtraInfo" if keeps_cookies => {
            network::record_cookies(journal, tab, "Cookie", event)?
        }
        "Network.responseReceivedExtraInfo" if keeps_cookies => {
            network::record_cookies(journal, tab, "Set-Cookie", event)?
        }
        method if method.starts_with("Network.") => network::record(journal, tab, event)?,
        _ => {
            if let Some(message) = console::message(event)? {
                journal.write(|state| state.log(tab, message));
            }
        }
    }
    Ok(())
}

/// The crash of a frame or a worker leaves the rest of its tab usable.
fn crashed(target: &Target) {
    let error = if target.is_tab() {
        target.tenant.journal.write_tab(&target.tab, |tab| tab.crashed = Some(Instant::now()));
        Error::Crashed
    } else {
        Error::DocumentGone
    };
    if let Some(session) = &target.session.id {
        target.session.rpc.fail_session(session, &error);
    }
}
