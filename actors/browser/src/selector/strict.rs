//! A script's locator, which means what it would mean in Playwright.
//!
//! Unlike a tool's target, it does not prefer a visible match to a hidden one, and enters a frame only when told to.

use serde::Deserialize;

use super::{LONGEST_SELECTOR, Parsed, Selector, SelectorError, Step, calls, chain};

#[derive(Deserialize)]
pub(crate) struct Locator {
    /// How the script wrote it.
    source: String,
    parts: Vec<Part>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Part {
    Selector(String),
    /// One call, such as `getByRole('link')` or `first()`.
    Call(String),
    Has(Vec<Part>),
    HasNot(Vec<Part>),
    And(Vec<Part>),
    Or(Vec<Part>),
    EnterFrame,
}

impl Locator {
    pub fn parse(self) -> Parsed<Selector> {
        if self.source.len() > LONGEST_SELECTOR {
            return Err(SelectorError::TooLong);
        }
        Ok(Selector { source: self.source, steps: steps_of(self.parts)?, first: false, is_strict: true })
    }
}

fn steps_of(parts: Vec<Part>) -> Parsed<Vec<Step>> {
    let mut steps = Vec::new();
    for part in parts {
        match part {
            Part::Selector(text) | Part::Call(text) if text.len() > LONGEST_SELECTOR => {
                return Err(SelectorError::TooLong);
            }
            Part::Selector(text) => steps.extend(chain::parse(&text)?),
            Part::Call(text) => steps.extend(calls::parse(&text)?),
            Part::Has(inner) => steps.push(Step::Holds(steps_of(inner)?)),
            Part::HasNot(inner) => steps.push(Step::Lacks(steps_of(inner)?)),
            Part::And(other) => steps.push(Step::And(steps_of(other)?)),
            Part::Or(other) => steps.push(Step::Or(steps_of(other)?)),
            Part::EnterFrame => steps.push(Step::EnterFrame),
        }
    }
    Ok(steps)
}
