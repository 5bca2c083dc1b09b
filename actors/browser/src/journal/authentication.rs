//! HTTP authentication, which is made to look like a dialog.
//!
//! No request is held up while the dialog is open. The tab shows the server's refusal, and an answer loads the page
//! again. The engine then meets the server's challenge with that answer, and the browser remembers it if it works.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use super::{Journal, Request, Tab};
use crate::address::origin_of;
use crate::model::{Dialog, TabId};

/// Matches a challenge of a scheme that a user name and a password can meet.
static PASSWORD_SCHEME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?im)(^|,)\s*(basic|digest|ntlm)(\s|,|$)").expect("the pattern is valid"));
static REALM: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"(?i)realm="([^"]*)""#).expect("the pattern is valid"));

/// The answer to a dialog, which lasts until the tab's next document.
pub struct Credentials {
    origin: String,
    pub username: String,
    pub password: String,
    /// It has been sent. Sent again and again, a wrong password would lock its account.
    is_used: bool,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "credentials for {}", self.origin)
    }
}

/// Returns the dialog for a document's request, if the server asked for a password.
pub(super) fn dialog_for(request: &Request, offered: Option<&Credentials>) -> Option<Dialog> {
    if request.status != Some(401) {
        return None;
    }
    let mut headers = request.response_headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("www-authenticate"));
    let (_, challenge) = headers.find(|(_, value)| PASSWORD_SCHEME.is_match(value))?;
    let realm = REALM.captures(challenge).map(|found| found[1].to_owned()).unwrap_or_default();
    Some(Dialog::authentication(origin_of(&request.url)?, realm, offered.is_some_and(|offered| offered.is_used)))
}

impl Tab {
    /// Returns the user name and password for a challenge from that address, once, and only if they are for it.
    pub fn use_credentials(&mut self, url: &str) -> Option<(String, String)> {
        let offered = self.credentials.as_mut()?;
        if offered.is_used || origin_of(url)? != offered.origin {
            return None;
        }
        offered.is_used = true;
        Some((offered.username.clone(), offered.password.clone()))
    }
}

/// The latest answer for each origin, which the browser may still remember.
#[derive(Default)]
pub(super) struct LatestAnswers(HashMap<String, String>);

impl fmt::Debug for LatestAnswers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

impl Journal {
    /// Whether the browser may send that origin other credentials unasked, so that no challenge would come.
    pub fn remembers_other_credentials(&self, origin: &str, answer: &str) -> bool {
        self.read(|state| state.latest_answers.0.get(origin).is_some_and(|latest| latest != answer))
    }

    /// `answer` is `USER:PASSWORD`.
    pub fn offer_credentials(&self, tab: &TabId, origin: String, answer: &str) {
        let (username, password) = answer.split_once(':').unwrap_or((answer, ""));
        self.change(|state| state.latest_answers.0.insert(origin.clone(), answer.into()));
        let credentials = Credentials { origin, username: username.into(), password: password.into(), is_used: false };
        self.change_tab(tab, |tab| tab.credentials = Some(credentials));
    }
}
