//! Finds all that a script's locator matches.

use serde::Deserialize;

use super::frames::FramePath;
use super::{Located, Page, operations};
use crate::error::{Error, Result};
use crate::model::Element;
use crate::selector::{Selector, Step};
use crate::text::clip;

operations! {
    matchStrictly: MatchStrictly { steps: Vec<Step> } -> StrictMatches;
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(crate) struct StrictMatches {
    pub refs: Vec<u64>,
    /// The first few of them.
    described: Vec<Element>,
}

impl StrictMatches {
    fn only(mut self, selector: &Selector) -> Result<Element> {
        let selector = clip(&selector.to_string(), 200).into_owned();
        match (self.refs.len(), self.described.pop()) {
            (1, Some(element)) => Ok(element),
            (_, None) => Err(Error::NoMatch { selector, similar: Vec::new() }),
            (count, Some(last)) => {
                self.described.push(last);
                Err(Error::Ambiguous { selector, count, matches: self.described })
            }
        }
    }
}

impl Page<'_> {
    /// Returns the matches, and the frame that they are in. It fails with [`Error::NoMatch`] if that frame is missing.
    pub async fn match_strictly(&self, selector: &Selector) -> Result<(FramePath, StrictMatches)> {
        let steps = selector.steps_from(0, &self.settings.test_id_attribute);
        let mut searches =
            steps.split(|step| *step == Step::EnterFrame).map(|steps| MatchStrictly { steps: steps.into() });
        let last_search = searches.next_back().expect("a split has at least one part");
        let mut path = FramePath { frame: self.top(), parents: Vec::new() };
        for search in searches {
            let owner = self.script.call(&path.frame, search).await?.only(selector)?;
            let inner = self.script.child_frame(&path.frame, owner.number).await?;
            path.parents.push((std::mem::replace(&mut path.frame, inner), owner.number));
        }
        let matches = self.script.call(&path.frame, last_search).await?;
        Ok((path, matches))
    }

    pub(super) async fn locate_strictly(&self, selector: &Selector) -> Result<Located> {
        let (path, matches) = self.match_strictly(selector).await?;
        Ok(Located { path, element: matches.only(selector)? })
    }
}
