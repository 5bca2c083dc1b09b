//! Finds a target among a page's frames, and waits until it is ready.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::Instant;

use super::frames::{FramePath, FrameWalk};
use super::{NoReply, Page, ResolvedTarget, operations};
use crate::error::{Error, Fault, Result};
use crate::model::{Element, Frame};
use crate::selector::{Selector, Step};
use crate::text::{PageText, clip};

/// The longest wait for a change, before the page is looked at again anyway.
const RECHECK_MS: u64 = 100;
/// A cover with a button of its own is waiting for an answer, and will not leave by itself.
const DISMISSIBLE_COVER_WAIT: Duration = Duration::from_secs(1);
const MOST_MATCHES_LISTED: usize = 8;
const MOST_TARGETS_REPORTED: usize = 200;

operations! {
    locate: Locate { steps: Vec<Step>, first: bool } -> Matches;
    /// Lists the elements that come closest to one that was not found.
    similar: Similar { role: String, name: String } -> Vec<Element>;
    /// Returns after the document's next change, or after `ms`.
    awaitChange: AwaitChange { ms: u64 } -> NoReply;
    /// Writes a Playwright locator for the element, within its frame.
    locatorOf: LocatorOf { target: u64, test_id_attribute: String } -> String;
    describeForFlow: DescribeForFlow { target: u64, test_id_attribute: String } -> PageText;
}

#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
struct Matches {
    matches: Vec<Element>,
    count: usize,
    /// The frames in which the search goes on, and how many of the selector's steps are done by then.
    frames: Vec<u64>,
    resume: usize,
}

/// An element, and the frame that it is in.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub path: FramePath,
    pub element: Element,
}

impl Located {
    pub fn in_top_frame(frame: Frame, element: Element) -> Self {
        Self { path: FramePath { frame, parents: Vec::new() }, element }
    }

    pub fn frame(&self) -> &Frame {
        &self.path.frame
    }

    /// The element's ref, by which operations name it.
    pub fn number(&self) -> u64 {
        self.element.number
    }
}

impl Page<'_> {
    /// The one element that the selector means at this moment. The page's own matches hide those of its frames.
    pub async fn locate_now(&self, selector: &Selector) -> Result<Located> {
        if selector.nesting() > self.settings.max_nesting {
            return Err(Error::TooDeep(self.settings.max_nesting));
        }
        if selector.is_strict {
            return self.locate_strictly(selector).await;
        }
        let one_is_enough = selector.first || selector.as_ref_number().is_some();
        let mut found = Vec::new();
        let mut count = 0;
        let mut frames = FrameWalk::new(self.top(), 0);
        while let Some((path, steps_done)) = frames.next() {
            let steps = selector.steps_from(steps_done, &self.settings.test_id_attribute);
            let request = Locate { steps, first: selector.first };
            let here = path.call(&self.script, request).await?;
            count += here.count;
            found.extend(here.matches.into_iter().map(|element| Located { path: path.clone(), element }));
            if count > 0 && one_is_enough {
                break;
            }
            frames.enter(&self.script, &path, &here.frames, steps_done + here.resume).await;
        }
        let source = || clip(&selector.to_string(), 200).into_owned();
        match (count, selector.as_ref_number()) {
            (1, _) => Ok(found.remove(0)),
            (0, Some(number)) => {
                Err(Error::StaleRef { number, was: self.session.recall_ref(number), similar: Vec::new() })
            }
            (0, None) => Err(Error::NoMatch { selector: source(), similar: Vec::new() }),
            _ => {
                let matches = found.into_iter().map(|found| found.element).take(MOST_MATCHES_LISTED).collect();
                Err(Error::Ambiguous { selector: source(), count, matches })
            }
        }
    }

    /// Waits for the element to exist.
    pub async fn locate(&mut self, selector: &Selector) -> Result<Located> {
        self.when_ready(selector, async |_, located| Ok(located.clone())).await
    }

    /// The frame and ref of an optional target. Without a target, that is the top frame and no ref.
    pub async fn locate_root(&mut self, target: Option<&Selector>) -> Result<(Frame, Option<u64>)> {
        let Some(target) = target else { return Ok((self.top(), None)) };
        let located = self.locate(target).await?;
        Ok((located.path.frame, Some(located.element.number)))
    }

    /// Tries `attempt` on the element each time that the page changes, for as long as waiting could help.
    pub async fn when_ready<T>(
        &mut self,
        selector: &Selector,
        mut attempt: impl AsyncFnMut(&mut Self, &Located) -> Result<T>,
    ) -> Result<T> {
        let start = Instant::now();
        loop {
            self.check_before_acting().await?;
            let (frame, error) = match self.locate_now(selector).await {
                Ok(located) => {
                    self.report_target(selector, &located).await;
                    match attempt(self, &located).await {
                        Ok(done) => return Ok(done),
                        Err(error) => (located.path.frame, error),
                    }
                }
                Err(error) => (self.top(), error),
            };
            if !error.is_retryable() || start.elapsed() >= self.longest_wait_after(&error) {
                return Err(self.with_suggestions(error, selector).await);
            }
            self.next_change(&frame).await?;
        }
    }

    fn longest_wait_after(&self, error: &Error) -> Duration {
        match error.fault() {
            Some(Fault::Covered { has_controls: true, .. }) => self.settings.timeout_action.min(DISMISSIBLE_COVER_WAIT),
            _ => self.settings.timeout_action,
        }
    }

    /// Waits until the frame may look different.
    pub async fn next_change(&mut self, frame: &Frame) -> Result<()> {
        match self.script.run(frame, AwaitChange { ms: RECHECK_MS }).await {
            Err(Error::DocumentGone) => self.await_document(frame).await,
            waited => waited,
        }
    }

    /// A Playwright locator for the element, through the frames around it.
    pub async fn locator_of(&self, located: &Located) -> Result<PageText> {
        let request = |target| LocatorOf { target, test_id_attribute: self.settings.test_id_attribute.clone() };
        let mut parts = Vec::new();
        for (frame, element) in &located.path.parents {
            parts.push(self.script.call(frame, request(*element)).await?);
        }
        parts.push(self.script.call(located.frame(), request(located.number())).await?);
        Ok(parts.join(".contentFrame().").into())
    }

    /// The element's `Description`, in JSON.
    pub async fn description_of(&self, frame: &Frame, target: u64) -> Result<PageText> {
        self.script
            .call(frame, DescribeForFlow { target, test_id_attribute: self.settings.test_id_attribute.clone() })
            .await
    }

    /// The locator is written before the action, which may remove or rename the element.
    pub async fn report_target(&mut self, selector: &Selector, located: &Located) {
        self.note_used(located.number());
        let is_in_script = selector.is_strict;
        let selector = selector.to_string();
        let targets = &self.report.targets;
        if targets.len() >= MOST_TARGETS_REPORTED || targets.iter().any(|target| target.selector == selector) {
            return;
        }
        let locator = if self.report.wants_locators { self.locator_of(located).await.ok() } else { None };
        let mut description = None;
        if self.report.wants_descriptions && !is_in_script {
            description = self.description_of(located.frame(), located.number()).await.ok();
        }
        self.report.targets.push(ResolvedTarget { selector, element: located.element.clone(), locator, description });
    }

    async fn with_suggestions(&self, mut error: Error, selector: &Selector) -> Error {
        let ((role, name), similar) = match &mut error {
            Error::NoMatch { similar, .. } => (selector.gist(), similar),
            Error::StaleRef { was: Some(was), similar, .. } => ((was.role.as_str(), was.name.as_str()), similar),
            _ => return error,
        };
        let request = Similar { role: role.to_owned(), name: name.to_owned() };
        *similar = self.script.call(&self.top(), request).await.unwrap_or_default();
        error
    }
}
