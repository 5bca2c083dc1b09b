//! Who is asking, and about which session.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

/// Names a session, and the connection that it came with. It cannot be guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SessionId(Uuid);

impl SessionId {
    /// It begins with the node's number in decimal, for a proxy to route on.
    pub(crate) fn random(node: Option<NodeId>) -> Self {
        let mut bytes = Uuid::new_v4().into_bytes();
        bytes[0] = node.map_or(bytes[0], |NodeId(number)| ((number / 10) << 4) | (number % 10));
        Self(Uuid::from_bytes(bytes))
    }
}

/// One of up to a hundred servers behind a router.
#[derive(Clone, Copy, Debug)]
pub struct NodeId(u8);

impl FromStr for NodeId {
    type Err = &'static str;

    /// A name that ends in the number will do, as a StatefulSet's pods have.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.trim().rsplit(|character: char| !character.is_ascii_digit()).next().unwrap_or_default();
        digits
            .parse()
            .ok()
            .filter(|number| *number < 100)
            .map(Self)
            .ok_or("expected a number from 0 to 99, or a name that ends in one")
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for SessionId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().parse().map(Self)
    }
}

/// Who authenticated. Without authentication, everyone is the one anonymous owner.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner(Option<Arc<str>>);

impl Owner {
    pub const ANONYMOUS: Self = Self(None);

    /// None, unless the name is 1 to 255 bytes with no control characters.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim();
        ((1..=255).contains(&name.len()) && !name.contains(char::is_control)).then(|| Self(Some(name.into())))
    }

    pub fn name(&self) -> Option<&str> {
        self.0.as_deref()
    }
}
