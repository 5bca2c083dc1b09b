//! Says who controls a session's browser: the agent, or a person at the console.
//!
//! ```text
//! Agent -> PersonRequested -> Person -> HandedBack -> Agent
//! ```
//!
//! A person may also take over without having been asked. Only the `BrowserActor` changes the state.

use sha2::{Digest, Sha256};
use tokio::time::Instant;
use uuid::Uuid;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Control {
    #[default]
    Agent,
    /// The agent has asked for a person, and keeps control until one takes over.
    PersonRequested {
        request: PersonRequest,
        /// An earlier person has handed back, and no reply has told the agent yet.
        unreported_hand_back: Option<HandBackReason>,
    },
    /// A person has control, and the agent's calls wait.
    Person {
        /// The person's input must carry this key.
        key: Uuid,
        /// The link by which they came, if they are a guest.
        link: Option<LinkHash>,
        /// Their console has said that it is being closed or reloaded.
        is_leaving: bool,
        request: Option<PersonRequest>,
    },
    /// The agent has control again, and its next reply tells it so.
    HandedBack(HandBackReason),
}

/// How a person's control came to its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HandBackReason {
    /// They pressed "Hand back".
    Finished,
    /// They closed the console, or went to another page.
    Left,
    Disconnected,
}

/// Stands for the key in a guest's link. Only hashes are compared, so timing reveals nothing about the key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkHash([u8; 32]);

impl LinkHash {
    pub fn of(key: &str) -> Self {
        Self(Sha256::digest(key).into())
    }
}

/// The agent's request for a person.
#[derive(Clone, Debug, PartialEq)]
pub struct PersonRequest {
    pub reason: String,
    pub expires_at: Instant,
    /// The link that lets a guest in. It ends with the request, and so with a hand-back of any kind.
    pub link: Option<LinkHash>,
}

impl Control {
    /// Returns the key of the person who has control, if one has.
    pub fn person_key(&self) -> Option<Uuid> {
        match self {
            Self::Person { key, .. } => Some(*key),
            _ => None,
        }
    }

    pub fn is_with_person(&self) -> bool {
        matches!(self, Self::Person { .. })
    }

    /// Returns the agent's reason for asking for a person, unless the request has expired.
    pub fn reason(&self) -> Option<&str> {
        let request = self.request()?;
        if request.expires_at > Instant::now() { Some(&request.reason) } else { None }
    }

    /// Returns true if a person has control, or may still answer a request.
    pub fn needs_person(&self) -> bool {
        self.is_with_person() || self.reason().is_some()
    }

    /// Returns true if the agent has control and no request is unanswered. An expired request is still unanswered.
    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Agent | Self::HandedBack(_))
    }

    pub fn unreported_hand_back(&self) -> Option<HandBackReason> {
        match self {
            Self::HandedBack(reason) => Some(*reason),
            Self::PersonRequested { unreported_hand_back, .. } => *unreported_hand_back,
            Self::Agent | Self::Person { .. } => None,
        }
    }

    /// A link does not expire while its own guest has control, so that nobody is cut off in the middle of a sign-in.
    pub(crate) fn admits_guest(&self, link: LinkHash) -> bool {
        let is_open = |request: &PersonRequest| request.link == Some(link) && request.expires_at > Instant::now();
        self.guest_link() == Some(link) || self.request().is_some_and(is_open)
    }

    /// Returns the link of the guest who has control, if one has.
    pub(crate) fn guest_link(&self) -> Option<LinkHash> {
        if let Self::Person { link, .. } = self { *link } else { None }
    }

    fn request(&self) -> Option<&PersonRequest> {
        match self {
            Self::PersonRequested { request, .. } => Some(request),
            Self::Person { request, .. } => request.as_ref(),
            Self::Agent | Self::HandedBack(_) => None,
        }
    }

    /// Returns the state after the agent has asked for a person. A person who has control keeps it.
    pub(super) fn after_request(&self, request: PersonRequest) -> Self {
        match self {
            &Self::Person { key, link, is_leaving, .. } => {
                Self::Person { key, link, is_leaving, request: Some(request) }
            }
            _ => Self::PersonRequested { request, unreported_hand_back: self.unreported_hand_back() },
        }
    }

    /// Returns the state after a person has taken over with this key. A guest who loses control loses their link too.
    pub(super) fn after_take_over(&self, key: Uuid, link: Option<LinkHash>) -> Self {
        let mut request = self.request().cloned();
        let displaced_guest = self.guest_link().filter(|earlier| link != Some(*earlier));
        if let Some(request) = &mut request
            && request.link == displaced_guest
        {
            request.link = None;
        }
        Self::Person { key, link, is_leaving: false, request }
    }

    /// Returns the state after the agent has been told of a hand-back.
    pub(super) fn after_report(&self) -> Self {
        match self {
            Self::HandedBack(_) => Self::Agent,
            Self::PersonRequested { request, .. } => {
                Self::PersonRequested { request: request.clone(), unreported_hand_back: None }
            }
            Self::Agent | Self::Person { .. } => self.clone(),
        }
    }
}
