//! Turns what a person did into steps.

use std::time::Duration;

use troupe_browser::PersonDid;

use super::expectation::path_of;
use super::{Step, targets_in, tidy_description};
use crate::reply::Renderer;

/// A new address is put down to the step before it if it comes this soon. Otherwise the person has typed it.
const LONGEST_NAVIGATION: Duration = Duration::from_secs(5);
const LONGEST_REDIRECT: Duration = Duration::from_secs(1);

pub fn steps_of_person(entries: &[PersonDid], renderer: &Renderer) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for entry in entries {
        match entry {
            PersonDid::Steps(json) => {
                for mut step in troupe_browser::decode_json::<Vec<Step>>(&renderer.prose(json)).unwrap_or_default() {
                    for target in targets_in(&mut step.arguments) {
                        *target = tidy_description(&target.to_string()).unwrap_or_default();
                    }
                    steps.push(step);
                }
            }
            PersonDid::Arrived { url, after } => {
                let url = renderer.data(url);
                let Some(path) = path_of(&url) else { continue };
                match steps.last_mut().filter(|last| may_have_led_on(last, *after)) {
                    Some(last) => last.expect.path = Some(path),
                    None => steps.push(Step::navigate(&url)),
                }
            }
        }
    }
    steps
}

fn may_have_led_on(step: &Step, after: Duration) -> bool {
    let has_arrived = step.expect.path.is_some() || step.tool == "navigate";
    if has_arrived { after < LONGEST_REDIRECT } else { step.tool != "type" && after < LONGEST_NAVIGATION }
}
