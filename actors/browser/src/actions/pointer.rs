//! Clicking, hovering and dragging, with trusted input at a point that reaches the element.

use serde::Deserialize;
use serde_json::json;

use super::locate::Located;
use super::show::Show;
use super::{Click, Did, Turn, Unfinished};
use crate::engine::Surface;
use crate::engine::input::{Input, Key, Point, holding};
use crate::{Ability, Button, Fault, Result, Selector};

const DRAG_STEPS: u8 = 6;

#[derive(Deserialize)]
struct Aimed {
    point: Point,
    scrolled: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Point,
    /// The element must be enabled, and a click that would land elsewhere is swallowed.
    Click(Button),
}

impl Turn<'_> {
    /// Scrolls the element into view, and finds a point on it that nothing covers, in any of the frames around it.
    pub(super) async fn aim(&mut self, located: &Located, purpose: Purpose) -> Result<(Surface, Point)> {
        let clicking = purpose != Purpose::Point;
        let request = json!({ "target": located.element.number, "enabled": clicking, "guarded": clicking, "primary": purpose == Purpose::Click(Button::Left) });
        let mut aimed: Aimed = self.agent.ask(located.frame(), "aim", request).await?;
        let inner = aimed.point;
        for (parent, element) in located.place.path.iter().rev() {
            let request = json!({ "frame": element, "point": aimed.point, "scrolled": aimed.scrolled });
            aimed = match self.agent.ask(parent, "aimThrough", request).await {
                Ok(aimed) => aimed,
                Err(error) => return self.agent.tell(located.frame(), "landed", ()).await.and(Err(error)),
            };
        }
        self.record_before().await?;
        let origin = Point { x: aimed.point.x - inner.x, y: aimed.point.y - inner.y };
        Ok((Surface { frame: located.frame().clone(), origin }, aimed.point))
    }

    pub(super) async fn click(&mut self, Click { target, button, count, modifiers }: Click) -> Result<Show> {
        let presses =
            (1..=count).flat_map(|clicks| [Input::Press { button, clicks }, Input::Release { button, clicks }]);
        let presses = holding(&modifiers, presses);
        // As part of another action, which speaks for it.
        let is_step = self.did.is_some();
        let attempt = async |turn: &mut Self, located: &Located| {
            let (surface, point) = turn.aim(located, Purpose::Click(button)).await?;
            if !is_step {
                turn.did = Some(Did::Clicked { target: located.element.clone(), button, count });
            }
            turn.send(&surface, &[&[Input::Move(point)], &presses[..]].concat()).await?;
            if turn.missed(located).await {
                turn.did.take_if(|_| !is_step);
                return Err(Fault::Moving { target: located.element.clone() }.into());
            }
            Ok(surface.frame)
        };
        let frame = self.when_ready(&target, attempt).await?;
        self.settle(&frame, false).await?;
        Ok(Show::Changes)
    }

    /// Whether the click was swallowed, or never entered its frame. A document that has gone since was hit.
    async fn missed(&self, located: &Located) -> bool {
        let frame = located.frame();
        let leaving = self.journal().read(|state| {
            state
                .tab(&frame.tab)
                .is_none_or(|tab| tab.leaving.contains_key(&frame.id) || tab.leaving.contains_key(&frame.tab.top().id))
        });
        if leaving {
            return false;
        }
        let agent = self.agent.impatient();
        match agent.ask::<String>(frame, "landed", ()).await.as_deref() {
            Ok("missed") => true,
            // The browser routes input by what it last painted, which may not have had the frame.
            Ok("unseen") => {
                for (parent, _) in &located.place.path {
                    if agent.ask(parent, "wasStoppedAtFrame", ()).await.unwrap_or(false) {
                        return true;
                    }
                }
                false
            }
            _ => false,
        }
    }

    pub(super) async fn hover(&mut self, target: Selector) -> Result<Show> {
        let (located, (surface, point)) = self.point_at(&target).await?;
        self.did = Some(Did::Hovered(located.element));
        self.send(&surface, &[Input::Move(point)]).await?;
        self.settle(&surface.frame, true).await?;
        Ok(Show::Changes)
    }

    pub(super) async fn point_at(&mut self, target: &Selector) -> Result<(Located, (Surface, Point))> {
        self.when_ready(target, async |turn, located| Ok((located.clone(), turn.aim(located, Purpose::Point).await?)))
            .await
    }

    pub(super) async fn drag(&mut self, from: Selector, to: Selector) -> Result<Show> {
        // Both ends are checked before the button goes down.
        let (destination, _) = self.point_at(&to).await?;
        let (source, (surface, start)) = self.point_at(&from).await?;
        if let Err(unsupported) = self.agent.engine.require(Ability::NativeDrag)
            && self.agent.ask(source.frame(), "isDraggable", source.request()).await?
        {
            if source.frame() != destination.frame() {
                return Err(unsupported);
            }
            let ends = json!({ "from": source.element.number, "to": destination.element.number });
            self.did = Some(Did::Dragged { from: source.element, to: destination.element });
            self.agent.tell(&surface.frame, "dragByScript", ends).await?;
            return self.settle(&surface.frame, true).await.map(|()| Show::Changes);
        }
        self.did = Some(Did::Dragged { from: source.element, to: destination.element.clone() });
        self.take_hold(&surface, start).await?;
        // Aimed before the drag begins, since what is dragged then covers the place.
        let (end_surface, end) = self.aim(&destination, Purpose::Point).await?;
        self.carry(&end_surface, start, end).await
    }

    pub(super) async fn take_hold(&mut self, surface: &Surface, start: Point) -> Result<()> {
        let (button, clicks) = (Button::Left, 1);
        let abandon =
            Key::named("Escape").press().into_iter().chain([Input::Move(start), Input::Release { button, clicks }]);
        self.browser.unfinished = Some(Unfinished::Input(surface.clone(), abandon.collect()));
        self.send(surface, &[Input::Move(start), Input::Press { button, clicks }]).await
    }

    /// Drag libraries need several moves, each seen by itself, and one more on arrival.
    pub(super) async fn carry(&mut self, surface: &Surface, start: Point, end: Point) -> Result<Show> {
        for step in 1..=DRAG_STEPS + 1 {
            let share = f64::from(step.min(DRAG_STEPS)) / f64::from(DRAG_STEPS);
            let point = Point {
                x: (start.x + (end.x - start.x) * share).round(),
                y: (start.y + (end.y - start.y) * share).round(),
            };
            self.send(surface, &[Input::Move(point)]).await?;
        }
        self.agent.tell(&surface.frame, "nextFrame", ()).await?;
        self.browser.unfinished = None;
        self.send(surface, &[Input::Release { button: Button::Left, clicks: 1 }]).await?;
        self.settle(&surface.frame, true).await?;
        Ok(Show::Changes)
    }
}
