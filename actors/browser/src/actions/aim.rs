//! Finds where the pointer has to go to reach an element, and clears the way there as a person would.

use serde::{Deserialize, Serialize};

use crate::engine::Surface;
use crate::engine::input::Input;
use crate::error::{Error, Fault, Result};
use crate::model::{Button, Element, Point};
use crate::page::{Located, NoReply, Page, Paint, operations};
use crate::selector::{Pattern, Selector};

/// This is enough for a menu of three levels, with a wrong guess at each.
const MOST_HOVERS: usize = 6;

operations! {
    /// Scrolls the element into view, and finds a free point on it. With `guarded`, a click elsewhere is swallowed.
    aim: Aim { target: u64, spot: Option<Spot>, enabled: bool, guarded: bool, primary: bool } -> Aimed;
    /// Carries a point in an inner frame out into this document, and checks that nothing covers it here.
    aimThrough: AimThrough { frame: u64, point: Point, scrolled: bool } -> Aimed;
    /// Aims at the element of a ref, if that is in this document.
    findAndAim: FindAndAim { aim: Aim } -> Option<Sighted>;
    pub(super) endGuard: EndGuard {} -> NoReply;
    /// Finds another element that may show the hidden target when it is hovered over.
    nextRevealer: NextRevealer { target: u64, tried: Vec<u64> } -> Option<Element>;
}

/// The one place of an element that the pointer must go to.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(super) enum Spot {
    /// In CSS pixels from the element's top left.
    Position(Point),
    Words(Pattern),
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Aimed {
    point: Point,
    scrolled: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Sighted {
    element: Element,
    aimed: Aimed,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Point,
    /// The element must be enabled, and a click that would land elsewhere is swallowed.
    Click(Button),
}

/// Where the pointer has to go to reach an element.
pub(super) struct PointerPosition {
    pub surface: Surface,
    pub point: Point,
}

/// One action's attempts to reach its element.
pub(super) struct Approach {
    purpose: Purpose,
    spot: Option<Spot>,
    /// Hovering did not show the element, so later attempts only wait for it.
    has_hovered_in_vain: bool,
}

impl Approach {
    pub fn new(purpose: Purpose, spot: Option<Spot>) -> Self {
        Self { purpose, spot, has_hovered_in_vain: false }
    }

    /// Waits until the pointer can reach the target.
    pub async fn wait_for(mut self, page: &mut Page<'_>, target: &Selector) -> Result<(Located, PointerPosition)> {
        page.when_ready(target, async |page, located| {
            let position = self.attempt(page, located).await?;
            Ok((located.clone(), position))
        })
        .await
    }

    /// Finds the target and aims at it in one round trip. That works for a ref in the top frame whose element is ready,
    /// which most targets are.
    pub async fn try_at_once(
        &self,
        page: &mut Page<'_>,
        target: &Selector,
    ) -> Result<Option<(Located, PointerPosition)>> {
        let Some(number) = target.as_ref_number() else { return Ok(None) };
        page.check_before_acting().await?;
        let Sighted { element, aimed } =
            match page.script.call(&page.top(), FindAndAim { aim: self.request(number) }).await {
                Ok(Some(sighted)) => sighted,
                Ok(None) | Err(Error::Page(_) | Error::DocumentGone) => return Ok(None),
                Err(error) => return Err(error),
            };
        let located = Located::in_top_frame(page.top(), element);
        page.report_target(target, &located).await;
        match self.complete_aim(page, &located, aimed).await {
            Ok(position) => Ok(Some((located, position))),
            Err(Error::DocumentGone) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Aims at the element. If it is hidden, this hovers over what may show it, level by level, and aims again.
    pub async fn attempt(&mut self, page: &mut Page<'_>, located: &Located) -> Result<PointerPosition> {
        let mut aimed = self.aim(page, located).await;
        if self.has_hovered_in_vain {
            return aimed;
        }
        let pointer_before = page.state.pointer;
        let mut tried = Vec::new();
        while aimed.as_ref().is_err_and(is_out_of_reach) {
            let request = NextRevealer { target: located.number(), tried: tried.clone() };
            let revealer = page.script.call(located.frame(), request).await?;
            let Some(element) = revealer.filter(|_| tried.len() < MOST_HOVERS) else {
                self.has_hovered_in_vain = true;
                break;
            };
            tried.push(element.number);
            hover_if_reachable(page, &Located { path: located.path.clone(), element }).await?;
            aimed = self.aim(page, located).await;
        }
        if self.has_hovered_in_vain && page.state.pointer != pointer_before {
            // Whatever the hovers did open could cover the element when it comes.
            page.send(&page.top().into(), &[Input::Move(pointer_before)]).await?;
        }
        aimed
    }

    /// Scrolls the element into view, and finds a point on it that nothing covers in any of the frames around it.
    async fn aim(&self, page: &mut Page<'_>, located: &Located) -> Result<PointerPosition> {
        let aimed = page.script.call(located.frame(), self.request(located.number())).await?;
        self.complete_aim(page, located, aimed).await
    }

    fn request(&self, target: u64) -> Aim {
        let is_click = self.purpose != Purpose::Point;
        let primary = self.purpose == Purpose::Click(Button::Left);
        Aim { target, spot: self.spot.clone(), enabled: is_click, guarded: is_click, primary }
    }

    async fn complete_aim(&self, page: &mut Page<'_>, located: &Located, aimed: Aimed) -> Result<PointerPosition> {
        let position = through_frames(page, located, aimed).await;
        if position.is_err() {
            // No click will come, so the guard must not stay up.
            page.script.run(located.frame(), EndGuard {}).await?;
        }
        page.record_baseline().await?;
        position
    }
}

/// Waits until the pointer can reach some point of the target.
pub(super) async fn point_at(page: &mut Page<'_>, target: &Selector) -> Result<(Located, PointerPosition)> {
    Approach::new(Purpose::Point, None).wait_for(page, target).await
}

/// Carries a point of the element's own frame out to the top of the page.
pub(super) async fn through_frames(page: &Page<'_>, located: &Located, mut aimed: Aimed) -> Result<PointerPosition> {
    let in_frame = aimed.point;
    for (parent, element) in located.path.parents.iter().rev() {
        let request = AimThrough { frame: *element, point: aimed.point, scrolled: aimed.scrolled };
        aimed = page.script.call(parent, request).await?;
    }
    let origin = aimed.point - in_frame;
    Ok(PointerPosition { surface: Surface { frame: located.frame().clone(), origin }, point: aimed.point })
}

/// Whether the element is there, and no point of it takes the pointer.
pub(super) fn is_out_of_reach(error: &Error) -> bool {
    use Fault::{Clipped, Covered, Hidden, Offscreen, Unreachable};
    matches!(
        error.fault(),
        Some(Hidden { .. } | Offscreen { .. } | Clipped { .. } | Unreachable { .. } | Covered { .. })
    )
}

/// The pointer's leaving may fold something else up and so shift the element, which is then aimed at once more.
async fn hover_if_reachable(page: &mut Page<'_>, located: &Located) -> Result<()> {
    for is_first in [true, false] {
        let PointerPosition { surface, point } = match Approach::new(Purpose::Point, None).aim(page, located).await {
            Err(Error::Page(_)) => break,
            aimed => aimed?,
        };
        if is_first || point != page.state.pointer {
            page.send(&surface, &[Input::Move(point)]).await?;
            page.settle(&surface.frame, Paint::Wait).await?;
        }
    }
    Ok(())
}
