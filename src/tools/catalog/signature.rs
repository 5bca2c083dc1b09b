//! The `browser` tools as a shell sees them, without a server: their names, and each one's arguments.

use std::collections::HashSet;

use serde_json::Value;

use super::{Definition, Extra, Need, browser};
use crate::config::Capability;

/// What a tool does, and what it takes.
pub struct Signature {
    pub name: &'static str,
    pub description: String,
    pub schema: Value,
}

/// A shell has no list of tools to keep short, so it gets every capability that needs no setting of its own, and that
/// changes nothing for pages.
pub fn shell_capabilities() -> impl Iterator<Item = Capability> {
    browser::tools().into_iter().filter_map(|(need, _)| match need {
        Need::Capability(Capability::Handoff | Capability::Webmcp) | Need::Vocabulary(_) | Need::Pools => None,
        Need::Capability(capability) => Some(capability),
    })
}

fn definitions() -> impl Iterator<Item = Definition> {
    let groups = browser::tools().into_iter().filter(|(need, _)| !matches!(need, Need::Pools));
    let mut seen = HashSet::new();
    groups.flat_map(|(_, definitions)| definitions).filter(move |(name, _)| seen.insert(*name))
}

impl Signature {
    pub fn names() -> impl Iterator<Item = &'static str> {
        definitions().map(|(name, _)| name)
    }

    /// Builds only this tool's schema.
    pub fn of(name: &str) -> Option<Self> {
        let (_, entry) = definitions().find(|(known, _)| *known == name)?;
        let mut entry = entry();
        entry.declare_extras(|extra| matches!(extra, Extra::Cursor | Extra::Filename));
        Some(Self { name: entry.name, description: entry.description, schema: entry.schema })
    }
}
