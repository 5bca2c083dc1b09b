//! A session's latest calls as steps, from which a flow can be saved afterwards.

use std::collections::VecDeque;

use super::{MOST_STEPS, Observed, Step};

const MOST_BYTES: usize = 2 << 20;

#[derive(Clone)]
pub struct LoggedStep {
    pub step: Step,
    pub observed: Observed,
    /// It is a look, which counts only as the last thing that a flow does.
    pub is_look: bool,
    /// Why it cannot be part of a flow, if it cannot.
    pub flaw: Option<&'static str>,
}

struct LoggedCall {
    /// The address that the call began at.
    url: Option<String>,
    steps: Vec<LoggedStep>,
    size: usize,
}

#[derive(Default)]
pub struct FlowLog {
    calls: VecDeque<LoggedCall>,
    /// How many of the latest calls have not been saved. It may be more than are kept.
    unsaved: usize,
    url: Option<String>,
    /// A person's steps are being recorded, and these include the effects of any call.
    pub is_paused: bool,
}

impl FlowLog {
    /// Adds a call's steps. A call without any may still tell where the page is.
    pub fn add(&mut self, steps: Vec<LoggedStep>, url_afterwards: Option<String>) {
        if !steps.is_empty() && !self.is_paused {
            let size =
                steps.iter().map(|logged| serde_json::to_string(&logged.step).map_or(0, |json| json.len())).sum();
            self.calls.push_back(LoggedCall { url: self.url.clone(), steps, size });
            self.unsaved += 1;
        }
        while self.calls.len() > MOST_STEPS || self.calls.iter().map(|call| call.size).sum::<usize>() > MOST_BYTES {
            self.calls.pop_front();
        }
        self.url = url_afterwards.or(self.url.take());
    }

    /// The steps of the last so many calls, or else of those since the last save. They begin by going to their page.
    pub fn latest(&self, calls: Option<usize>) -> Result<Vec<LoggedStep>, String> {
        let count = calls.unwrap_or(self.unsaved);
        let kept = self.calls.len();
        if count == 0 || kept == 0 {
            return Err("No call has acted on a page since the last save. last takes earlier calls.".into());
        }
        let Some(first) = kept.checked_sub(count) else {
            return Err(format!(
                "Only the last {kept} calls that acted are on record. Give that many as last, or fewer."
            ));
        };
        let mut steps: Vec<_> = self.calls.range(first..).flat_map(|call| call.steps.clone()).collect();
        let last = steps.pop();
        steps.retain(|logged| !logged.is_look);
        steps.extend(last);
        if steps[0].step.tool != "navigate"
            && let Some(url) = &self.calls[first].url
        {
            steps.insert(0, Step::navigate(url).into());
        }
        Ok(steps)
    }

    pub fn mark_saved(&mut self) {
        self.unsaved = 0;
    }
}

impl From<Step> for LoggedStep {
    fn from(step: Step) -> Self {
        Self { step, observed: Observed::default(), is_look: false, flaw: None }
    }
}
