//! The replies that need no browser: refusals, handoffs and the managing of sessions.

use std::fmt::Write;

use troupe_actors::registry::SessionSummary;
use troupe_actors::store::profiles::{Profile, ProfileName};
use troupe_actors::{Refusal, SessionId};
use troupe_browser::SavedState;

use super::Renderer;
use super::renderer::counted;

pub fn refusal(refusal: &Refusal) -> String {
    match refusal {
        Refusal::UnknownSession | Refusal::ClosedFromConsole => {
            format!("{refusal} browser_session with action \"new\" starts one.")
        }
        other => other.to_string(),
    }
}

pub const NO_CONSOLE: &str = "This server has no console for a person to use.";
pub const NOT_HANDED_BACK: &str = "Nobody has handed the browser back yet. browser_handoff with wait goes on waiting.";
pub const NOBODY_ASKED: &str =
    "No request for a person is open: it has expired, or none was made. Give a reason to make one.";

pub fn invitation(link: &str, lasts: std::time::Duration) -> String {
    let minutes = counted(lasts.as_secs().div_ceil(60) as usize, "minute");
    format!(
        "Give the user this link, which opens this browser alone for {minutes}: {link}\nThen call browser_handoff with wait."
    )
}

pub fn new_session(id: SessionId) -> String {
    format!("New session: {id}. Pass it as session in later calls.")
}

pub fn forked(id: SessionId) -> String {
    format!("New session: {id}. It starts from a copy of this one. Pass it as session, or give it to another agent.")
}

pub fn imported(site: &str, login: &SavedState, profile: &ProfileName) -> String {
    let cookies = counted(login.cookies.len(), "cookie");
    let origins = counted(login.origins.len(), "origin");
    let mut text = format!("Copied {cookies} and the storage of {origins} of {site} into the profile {profile}.");
    for origin in login.origins.iter().filter(|origin| origin.incomplete) {
        let _ = write!(text, "\nSome IndexedDB data of {} could not be copied.", origin.origin);
    }
    text
}

pub fn closed_session(id: SessionId) -> String {
    format!("Closed session {id}.")
}

pub fn list(sessions: &[SessionSummary]) -> String {
    const MOST_LISTED: usize = 30;
    if sessions.is_empty() {
        return "No sessions can be listed for this caller. One that was started earlier still works by its id.".into();
    }
    let mut text = String::from("Sessions:");
    for session in sessions.iter().take(MOST_LISTED) {
        let mut state = match &session.tab {
            Some(tab) => Renderer::new(session.context.passwords.clone()).tab_page(tab),
            None => "no browser running".into(),
        };
        if let Some(Profile::Named(name)) = &session.profile {
            state = format!("profile {name}, {state}");
        }
        let _ = write!(text, "\n- {}{}: {state}", session.id, if session.is_default { " [default]" } else { "" });
    }
    if sessions.len() > MOST_LISTED {
        let _ = write!(text, "\n- and {} newer", sessions.len() - MOST_LISTED);
    }
    text
}
