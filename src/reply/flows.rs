//! Words what was saved as a flow, and how a replay went.

use std::collections::BTreeMap;

use serde_json::Value;
use troupe_browser::actions::Outcome;
use troupe_browser::{Element, StoredFile};

use super::Renderer;
use super::renderer::{counted, excerpt, file, one_line};

/// `button "Remove" in "Otter"`. A target that is a selector is quoted.
pub fn target(target: &Value) -> String {
    if let Some(selector) = target.as_str() {
        return excerpt(selector);
    }
    let mut text = one_line(target["role"].as_str().unwrap_or_default(), 40);
    for (field, before) in [("name", " "), ("within", " in "), ("under", " under ")] {
        text.extend(target[field].as_str().map(|words| format!("{before}{}", excerpt(words))));
    }
    text
}

pub fn change_of_target(old: &Value, new: &Value) -> String {
    match (target(old), target(new)) {
        (before, after) if before == after => format!("{before} has moved"),
        (before, after) => format!("{before} is now {after}"),
    }
}

fn numbered(steps: impl IntoIterator<Item = String>, first: usize) -> String {
    steps.into_iter().zip(first..).map(|(step, number)| format!("\n{number}. {step}")).collect()
}

pub struct Saved<'a> {
    pub name: Option<String>,
    pub has_replaced: bool,
    pub file: Option<&'a StoredFile>,
    pub steps: Vec<String>,
    pub parameters: &'a BTreeMap<String, Option<String>>,
}

impl Saved<'_> {
    pub fn text(self) -> String {
        let verb = if self.has_replaced { "Replaced" } else { "Saved" };
        let name = self.name.map(|name| format!(" {name}")).unwrap_or_default();
        let mut text = format!("{verb} the flow{name}, with {}:", counted(self.steps.len(), "step"));
        text += &numbered(self.steps, 1);
        let parameter = |(name, default): (&String, &Option<String>)| match default {
            Some(_) => name.clone(),
            None => format!("{name} (not stored, so each run must give it)"),
        };
        if !self.parameters.is_empty() {
            text += &format!("\nParameters: {}", Vec::from_iter(self.parameters.iter().map(parameter)).join(", "));
        }
        text.extend(self.file.map(|stored| format!("\nSaved {}", file(stored))));
        text
    }
}

pub fn recorded(steps: impl ExactSizeIterator<Item = String>, can_save: bool) -> String {
    let advice =
        if can_save { "browser_flow saves them." } else { "With --caps flows, they could be saved and replayed." };
    format!("Recorded {}:{}\n{advice}", counted(steps.len(), "step"), numbered(steps, 1))
}

pub fn list(names: &[String]) -> String {
    if names.is_empty() {
        "There are no flows.".into()
    } else {
        format!("Flows: {}", one_line(&names.join(", "), usize::MAX))
    }
}

pub fn deleted(name: &str) -> String {
    format!("Deleted the flow {name}.")
}

pub fn exported(stored: &StoredFile) -> String {
    format!("Wrote a test for @playwright/test: {}", file(stored))
}

pub fn too_long(most_steps: usize, most_bytes: usize) -> String {
    format!(
        "Nothing was saved, because a flow has at most {most_steps} steps and {} MB. last takes fewer calls.",
        most_bytes >> 20
    )
}

pub fn unfit(title: &str, problem: &str) -> String {
    format!("The flow {} cannot be used: {}.", excerpt(title), one_line(problem.trim_end_matches('.'), 600))
}

/// Why a replay stopped at a step.
pub enum Stop {
    /// The step's element was not found for certain. `closest` has a line for each candidate.
    Doubt {
        wanted: String,
        closest: String,
    },
    NotBegun(String),
    /// The step's own reply.
    Failed(String),
    /// The step was done, and the page then showed this message of a failure.
    Complaint(String),
    /// The step was done, and these did not follow.
    Unmet(Vec<String>),
}

#[derive(Default)]
pub struct Replayed {
    pub title: String,
    /// A line for each of the flow's steps.
    pub steps: Vec<String>,
    pub done: usize,
    /// By the step's index.
    pub healed: Vec<(usize, Vec<String>)>,
    pub has_saved_repairs: bool,
    /// The indexes of the clicks whose toggles were in the wanted state already.
    pub needless: Vec<usize>,
    pub contents: Vec<(usize, String)>,
    pub files: Vec<StoredFile>,
    /// The address and title of the last page that a step went to.
    pub place: Option<(String, String)>,
}

impl Replayed {
    pub fn finished(&self) -> String {
        let mut text =
            format!("Ran the flow {}: all {} held.", excerpt(&self.title), counted(self.steps.len(), "step"));
        text.extend(
            self.place
                .as_ref()
                .map(|(url, title)| format!("\nNow at {} ({})", one_line(title, 200), one_line(url, 500))),
        );
        text + &self.gains()
    }

    /// `page` is the snapshot to go on from.
    pub fn stopped(&self, index: usize, stop: &Stop, page: &str) -> String {
        let why = match stop {
            Stop::Doubt { wanted, closest } if closest.is_empty() => {
                format!("It was not done, because the page has no {wanted}.")
            }
            Stop::Doubt { wanted, closest } => {
                format!("It was not done, because none of these is certainly {wanted}:{closest}")
            }
            Stop::NotBegun(reason) => format!("It was not done. {reason}"),
            Stop::Failed(reply) => format!("It failed: {}", reply.trim_end()),
            Stop::Complaint(message) => format!("It was done, and then the page said {}.", excerpt(message)),
            Stop::Unmet(parts) => {
                format!("It was done, so do not repeat it, but what was expected did not follow: {}.", parts.join(", "))
            }
        };
        let mut text = format!(
            "The flow {} stopped at step {} of {}: {}",
            excerpt(&self.title),
            index + 1,
            self.steps.len(),
            self.steps[index]
        );
        text += &format!("\n{why}");
        if index + 1 < self.steps.len() {
            text += &format!("\nNot run:{}", numbered(self.steps[index + 1..].iter().cloned(), index + 2));
        }
        format!("{text}{}\n{page}", self.gains())
    }

    fn gains(&self) -> String {
        let mut text = String::new();
        for index in &self.needless {
            text += &format!("\nStep {} was not needed, since its toggle was set already.", index + 1);
        }
        for (index, changes) in &self.healed {
            text += &format!("\nHealed step {}: {}.", index + 1, changes.join("; "));
        }
        if !self.healed.is_empty() {
            text += if self.has_saved_repairs {
                "\nThe repair is saved."
            } else {
                "\nThe repair could not be saved in the flow."
            };
        }
        text.extend(self.files.iter().map(|stored| format!("\nSaved {}", file(stored))));
        text.extend(
            self.contents.iter().map(|(index, content)| format!("\nStep {} gave:\n{}", index + 1, content.trim_end())),
        );
        text
    }
}

impl Renderer {
    /// A line for each element, with its ref and the words of its row.
    pub fn candidates(&self, elements: &[Element]) -> String {
        let line = |element: &Element| {
            let place = element.within.as_ref().map(|words| format!(" in {}", excerpt(&self.prose(words))));
            format!("\n- {}{}", self.element_with_ref(element), place.unwrap_or_default())
        };
        elements.iter().map(line).collect()
    }

    pub fn page_or_failure(&self, outcome: &Outcome) -> String {
        outcome.result.as_ref().map_or_else(|error| self.failure(error), |_| self.content(outcome))
    }
}
