//! Keeps a secret that is bound to origins from reaching any other.

use crate::engine::World;
use crate::error::Result;
use crate::model::{Ability, Frame};
use crate::page::{NoReply, Page, operations};
use crate::text::SecretValue;

operations! {
    /// Puts text into a field, or into one of the row of one-character fields that it begins.
    insertText: InsertText { target: u64, text: String, box_index: Option<usize> } -> NoReply;
}

/// Fails unless the secret may be typed into a field of this frame.
pub(super) async fn check_frame(page: &Page<'_>, frame: &Frame, secret: Option<&SecretValue>) -> Result<()> {
    let Some(secret) = secret.filter(|secret| secret.is_bound()) else { return Ok(()) };
    // `origin` also knows of sandboxed and blank frames, but a page can replace it in its own world.
    let expression = if page.engine().has(Ability::IsolatedWorld) { "origin" } else { "location.origin" };
    let origin = page.script.bounded(page.engine().evaluate(frame, World::Agent, expression)).await?;
    Ok(secret.check_origin(Some(&origin))?)
}

/// Has the frame itself put the text into its field. Keys would go to whichever document has the focus as they arrive,
/// and any frame can take the focus, as can the tab's next page.
pub(super) async fn insert(page: &Page<'_>, frame: &Frame, field: u64, text: &str, is_in_boxes: bool) -> Result<()> {
    if !is_in_boxes {
        return page.script.run(frame, InsertText { target: field, text: text.into(), box_index: None }).await;
    }
    for (index, character) in text.chars().enumerate() {
        page.script.run(frame, InsertText { target: field, text: character.into(), box_index: Some(index) }).await?;
    }
    Ok(())
}
