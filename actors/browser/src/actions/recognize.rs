//! Finds the element of a flow's step.

use std::time::Duration;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::{Description, Element, Frame};
use crate::page::{FrameWalk, Page, operations};
use crate::text::PageText;

/// A page that is still being drawn may show a look-alike before the element itself. So a changed element counts only
/// after this long.
const BEFORE_REPAIR: Duration = Duration::from_millis(700);

operations! {
    recognize: Recognize { description: Description, test_id_attribute: String } -> Sighting;
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct Sighting {
    found: Option<Element>,
    is_renamed: bool,
    has_moved: bool,
    is_switched: bool,
    /// These might be it, and might not.
    doubtful: Vec<Element>,
}

#[derive(Debug)]
pub enum Recognized {
    Same(Element),
    /// It has moved or been renamed, and this is its [`Description`] now, in JSON.
    Changed {
        element: Element,
        description: PageText,
    },
    /// It is a toggle, and already in the state that a click was to bring about.
    Switched,
    /// No element is certainly the one. These come closest.
    Doubt(Vec<Element>),
}

pub(super) async fn recognize(page: &mut Page<'_>, description: Box<Description>) -> Result<Recognized> {
    let limit = page.settings.timeout_action;
    loop {
        let mut sightings = page.across_documents(async |page| look_in_frames(page, &description).await).await?;
        let has_waited = |time: Duration| page.began.elapsed() >= time.min(limit);
        // An element that has kept its name hides any renamed ones of other frames.
        if sightings.iter().any(|(_, sighting)| sighting.found.is_some() && !sighting.is_renamed) {
            sightings.retain(|(_, sighting)| !sighting.is_renamed);
        }
        if let [(frame, Sighting { found: Some(element), is_renamed, has_moved, is_switched, .. })] = &sightings[..] {
            // A page may still be setting its toggles up.
            if *is_switched && has_waited(BEFORE_REPAIR) {
                return Ok(Recognized::Switched);
            }
            if !is_renamed && !has_moved && !is_switched {
                return Ok(Recognized::Same(element.clone()));
            }
            if has_waited(BEFORE_REPAIR) {
                let description = page.description_of(frame, element.number).await?;
                return Ok(Recognized::Changed { element: element.clone(), description });
            }
        } else if has_waited(limit) {
            let closest =
                sightings.into_iter().flat_map(|(_, sighting)| sighting.found.into_iter().chain(sighting.doubtful));
            return Ok(Recognized::Doubt(closest.collect()));
        }
        page.next_change(&page.top()).await?;
    }
}

/// Returns what each frame has to offer, if anything.
async fn look_in_frames(page: &Page<'_>, description: &Description) -> Result<Vec<(Frame, Sighting)>> {
    let request =
        Recognize { description: description.clone(), test_id_attribute: page.settings.test_id_attribute.clone() };
    let mut sightings = Vec::new();
    let mut frames = FrameWalk::new(page.top(), ());
    while let Some((path, ())) = frames.next() {
        let sighting = match path.call(&page.script, request.clone()).await {
            Err(Error::Page(_)) => Sighting::default(),
            sighting => sighting?,
        };
        frames.enter_visible(&page.script, &path).await?;
        if sighting.found.is_some() || !sighting.doubtful.is_empty() {
            sightings.push((path.frame, sighting));
        }
    }
    Ok(sightings)
}
