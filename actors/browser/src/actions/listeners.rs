//! Lists what handles an element's events, with the place of each handler in the author's source.

use crate::error::Result;
use crate::model::{Frame, SourcePlace, Tagged};
use crate::page::{Page, operations};
use crate::scripts;
use crate::text::PageText;

const MOST_HANDLERS: usize = 8;
/// A root that listens for everything is named only for these, which are what an action sends.
const DELEGATED_EVENTS: [&str; 5] = ["click", "input", "change", "keydown", "submit"];

operations! {
    /// Lists the nearest ancestors that listen for the pointer, or are a form.
    listeningAncestors: ListeningAncestors { target: u64 } -> Vec<Tagged>;
}

#[derive(Debug)]
pub struct Handler {
    /// The types of the events that it gets.
    pub events: Vec<PageText>,
    pub place: SourcePlace,
    /// It listens on this ancestor, and not on the element itself.
    pub ancestor: Option<Tagged>,
}

/// Returns the element's own handlers, and then those of its ancestors.
pub(super) async fn handlers_of(page: &mut Page<'_>, frame: &Frame, target: u64) -> Result<Vec<Handler>> {
    let inspecting = page.engine().inspecting()?;
    let ancestors = page.script.call(frame, ListeningAncestors { target }).await?;
    let numbers = [target].into_iter().chain(ancestors.iter().map(|ancestor| ancestor.element.number));
    let elements: Vec<_> = numbers.map(scripts::element).collect();
    let found = page.patient_script().bounded(inspecting.listeners(frame, &elements)).await?;

    let owners = [None].into_iter().chain(ancestors.into_iter().map(Some));
    let mut sources = page.sources();
    let mut handlers: Vec<Handler> = Vec::new();
    for (ancestor, listeners) in owners.zip(found) {
        for listener in listeners {
            let kind = listener.event.to_lowercase();
            if ancestor.is_some() && !DELEGATED_EVENTS.contains(&kind.trim_start_matches("on")) {
                continue;
            }
            let place = sources.of_place(&listener.place).await;
            let event = PageText::from(listener.event);
            match handlers.iter_mut().find(|known| known.place == place && known.ancestor == ancestor) {
                Some(known) if known.events.contains(&event) => {}
                Some(known) => known.events.push(event),
                None => handlers.push(Handler { events: vec![event], place, ancestor: ancestor.clone() }),
            }
        }
    }
    // Beside the author's handlers, a library's only say how the event gets there.
    if handlers.iter().any(|handler| handler.ancestor.is_none() && !handler.place.is_library) {
        handlers.retain(|handler| !handler.place.is_library);
    }
    handlers.truncate(MOST_HANDLERS);
    Ok(handlers)
}
