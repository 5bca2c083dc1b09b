//! A dialog of the browser's own, which holds up a page's scripts until it is answered.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::text::PageText;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct DialogId(u64);

#[derive(Clone, Debug)]
pub struct Dialog {
    /// Tells this dialog from the next one, which may have the same message.
    pub id: DialogId,
    /// alert, confirm, prompt, beforeunload or authentication. It is empty where the engine does not say.
    pub kind: String,
    pub message: PageText,
    pub default_text: PageText,
    /// The origin that will get the answer, if the engine says.
    pub origin: Option<String>,
    /// A server asks for a password again, having refused the last one.
    pub follows_refusal: bool,
}

impl Dialog {
    pub fn new(kind: String, message: String, default_text: String) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = DialogId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        Self {
            id,
            kind,
            message: message.into(),
            default_text: default_text.into(),
            origin: None,
            follows_refusal: false,
        }
    }

    /// A server's demand for HTTP authentication. Its message is the realm, and its answer is `USER:PASSWORD`.
    pub(crate) fn authentication(origin: String, realm: String, follows_refusal: bool) -> Self {
        Self { origin: Some(origin), follows_refusal, ..Self::new("authentication".into(), realm, String::new()) }
    }

    pub fn asks_for_password(&self) -> bool {
        self.kind == "authentication"
    }

    /// Whether the dialog asks the user to confirm that they want to leave the page.
    pub fn asks_to_leave(&self) -> bool {
        self.kind == "beforeunload"
    }
}
