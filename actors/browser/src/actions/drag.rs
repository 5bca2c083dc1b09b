//! Drags with the mouse, and checks that a drag began and that its drop was taken.

use serde::Deserialize;

use super::Partial;
use super::aim::{Aimed, Approach, EndGuard, PointerPosition, Purpose, Spot, through_frames};
use crate::engine::Surface;
use crate::engine::input::{Input, Key};
use crate::error::{Error, Result};
use crate::model::{Ability, Button, Element, Frame, Point};
use crate::page::{Located, NextFrame, NoReply, Note, Page, Paint, Show, Unfinished, operations};
use crate::selector::Selector;

const MOVES_ON_THE_WAY: u8 = 6;
/// A list that moves a placeholder under the pointer has to be entered again before it takes a drop.
const MOVES_ON_ARRIVAL: u8 = 3;
/// A drag begins once the pointer has gone some way from the press. These distances pass the usual thresholds.
const STARTING_DISTANCES: [f64; 3] = [4.0, 12.0, 18.0];
/// The pointer covers the last pixels one by one, since some lists go by its direction.
const ARRIVING_DISTANCES: [f64; 3] = [2.0, 1.0, 0.0];
/// The longest wait for the page to answer one step, such as a press that has to be held.
const LONGEST_PAUSE_MS: u64 = 600;
const PRESS: Input = Input::Press { button: Button::Left, clicks: 1 };
const RELEASE: Input = Input::Release { button: Button::Left, clicks: 1 };

#[derive(Clone, Debug)]
pub struct Drag {
    pub from: Selector,
    pub to: Selector,
    /// In CSS pixels from each element's top left.
    pub from_position: Option<Point>,
    pub to_position: Option<Point>,
}

impl Drag {
    pub fn between(from: Selector, to: Selector) -> Self {
        Self { from, to, from_position: None, to_position: None }
    }
}

#[derive(Clone, Debug)]
pub struct Dragged {
    pub from: Element,
    pub to: Element,
}

operations! {
    /// Starts to record what the document sees of a drag.
    pub(super) watchDrag: WatchDrag {} -> NoReply;
    dragProgress: AskDragProgress { source: Option<u64> } -> Option<DragProgress>;
    isDraggable: IsDraggable { target: u64 } -> bool;
    /// Finds the place of the drop before the drag begins. `source` is what is dragged, if it is in this document.
    planDrop: PlanDrop { target: u64, spot: Option<Spot>, source: Option<u64> } -> NoReply;
    dragCourse: AskCourse { from: Point, drops_here: bool } -> Course;
    /// Scrolls to the drop.
    showDrop: ShowDrop {} -> Aimed;
    /// Waits for a frame, and up to `ms` for the page's work. With `at_drop`, it keeps the drop from scrolling away.
    pauseDrag: PauseDrag { ms: u64, at_drop: bool } -> NoReply;
    /// Starts a native drag by script, if the press that was just made would start one.
    startScriptedDrag: StartScriptedDrag {} -> bool;
    moveScriptedDrag: MoveScriptedDrag { point: Point } -> NoReply;
    endScriptedDrag: EndScriptedDrag {} -> NoReply;
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Course {
    /// A point of the source's frame towards which the drag can set off.
    heading: Point,
    /// The way to the drop, as -1, 0 or 1 on each axis.
    direction: Point,
}

/// What a document has seen of a drag.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct DragProgress {
    /// The browser's own drag and drop began.
    native: bool,
    pub dropped: bool,
    /// The page changed its document.
    reacted: bool,
    /// The page listens to the pointer, and so may have followed the drag without showing it.
    listens: bool,
}

/// What moves a drag along.
#[derive(Clone, Copy)]
enum Carrier {
    Mouse,
    /// The events of a native drag are made by script, for an engine whose input cannot start one.
    Script,
}

/// Presses the source, moves far enough for a drag to begin, scrolls to the destination, and lets go on it. The pointer
/// skips what lies between, because each list that it crossed would make room for it and shift the destination.
pub(super) async fn drag(page: &mut Page<'_>, drag: Drag, partial: &mut Partial<'_, Dragged>) -> Result<Dragged> {
    // Both ends are checked before the button goes down.
    let destination = plan_drop(page, &drag).await?;
    let approach = Approach::new(Purpose::Point, drag.from_position.map(Spot::Position));
    let (source, start) = approach.wait_for(page, &drag.from).await?;
    for end in [&source, &destination] {
        page.script.run(end.frame(), WatchDrag {}).await?;
    }
    let is_in_one_frame = source.frame() == destination.frame();
    let may_need_script = !page.engine().has(Ability::NativeDrag);
    if may_need_script
        && !is_in_one_frame
        && page.script.call(source.frame(), IsDraggable { target: source.number() }).await?
    {
        return Err(Error::Unsupported(Ability::NativeDrag));
    }
    let request = AskCourse { from: start.point - start.surface.origin, drops_here: is_in_one_frame };
    let Course { heading, direction } = page.script.call(source.frame(), request).await?;

    let dragged = Dragged { from: source.element.clone(), to: destination.element.clone() };
    partial.sending_input(dragged.clone());
    take_hold(page, &start.surface, start.point).await?;
    page.script.run(source.frame(), PauseDrag { ms: LONGEST_PAUSE_MS, at_drop: false }).await?;
    let carrier = if may_need_script && is_in_one_frame { choose_carrier(page, &start).await? } else { Carrier::Mouse };
    set_off(page, carrier, &start, heading + start.surface.origin).await?;
    let reacted_to_start = drag_progress(page, source.frame(), None).await.is_some_and(|so_far| so_far.reacted);

    let shown = page.script.call(destination.frame(), ShowDrop {}).await?;
    let mut end = through_frames(page, &destination, shown).await?;
    if drag.to_position.is_none() {
        // Many lists give an item's place away only once the pointer has passed its middle.
        end.point = end.point + direction;
    }
    arrive(page, carrier, &end, direction).await?;
    carrier.let_go(page, &end.surface).await?;

    check_drag(page, source, destination, reacted_to_start).await?;
    page.report.show = Show::Changes;
    Ok(dragged)
}

async fn plan_drop(page: &mut Page<'_>, drag: &Drag) -> Result<Located> {
    let source = page.locate(&drag.from).await?;
    page.record_baseline().await?;
    page.when_ready(&drag.to, async |page, destination| {
        let request = PlanDrop {
            target: destination.number(),
            spot: drag.to_position.map(Spot::Position),
            source: (source.frame() == destination.frame()).then_some(source.number()),
        };
        page.script.run(destination.frame(), request).await?;
        Ok(destination.clone())
    })
    .await
}

/// Hands a native drag over to the page script. The button is then let go at once, unseen by the page.
async fn choose_carrier(page: &mut Page<'_>, start: &PointerPosition) -> Result<Carrier> {
    if !page.script.call(&start.surface.frame, StartScriptedDrag {}).await? {
        return Ok(Carrier::Mouse);
    }
    page.state.unfinished = None;
    page.send(&start.surface, &[RELEASE]).await?;
    page.script.run(&start.surface.frame, EndGuard {}).await?;
    Ok(Carrier::Script)
}

/// Moves a little way towards `heading`, and lets the page begin its drag.
async fn set_off(page: &mut Page<'_>, carrier: Carrier, start: &PointerPosition, heading: Point) -> Result<()> {
    for distance in STARTING_DISTANCES {
        carrier.move_to(page, &start.surface, towards(start.point, heading, distance)).await?;
    }
    page.script.run(&start.surface.frame, PauseDrag { ms: LONGEST_PAUSE_MS, at_drop: false }).await
}

/// Moves onto the end from the given direction, and stays until the page has made room there.
async fn arrive(page: &mut Page<'_>, carrier: Carrier, end: &PointerPosition, direction: Point) -> Result<()> {
    let PointerPosition { surface, point } = end;
    for distance in ARRIVING_DISTANCES {
        let short_of_end = Point { x: point.x - direction.x * distance, y: point.y - direction.y * distance };
        carrier.move_to(page, surface, short_of_end).await?;
        page.script.run(&surface.frame, PauseDrag { ms: 0, at_drop: true }).await?;
    }
    for _ in 0..MOVES_ON_ARRIVAL {
        page.script.run(&surface.frame, PauseDrag { ms: LONGEST_PAUSE_MS, at_drop: true }).await?;
        carrier.move_to(page, surface, *point).await?;
    }
    Ok(())
}

impl Carrier {
    async fn move_to(self, page: &mut Page<'_>, surface: &Surface, point: Point) -> Result<()> {
        match self {
            Self::Mouse => page.send(surface, &[Input::Move(point)]).await,
            Self::Script => page.script.run(&surface.frame, MoveScriptedDrag { point: point - surface.origin }).await,
        }
    }

    async fn let_go(self, page: &mut Page<'_>, surface: &Surface) -> Result<()> {
        page.state.unfinished = None;
        match self {
            Self::Mouse => page.send(surface, &[RELEASE]).await?,
            Self::Script => page.script.run(&surface.frame, EndScriptedDrag {}).await?,
        }
        page.settle(&surface.frame, Paint::Wait).await
    }
}

/// The whole pixel at that distance along the line, or the line's end if that comes first.
fn towards(from: Point, to: Point, distance: f64) -> Point {
    let share = (distance / (to.x - from.x).hypot(to.y - from.y)).min(1.0);
    Point { x: (from.x + (to.x - from.x) * share).round(), y: (from.y + (to.y - from.y) * share).round() }
}

/// There is nothing to tell if the document has gone.
pub(super) async fn drag_progress(page: &Page<'_>, frame: &Frame, source: Option<u64>) -> Option<DragProgress> {
    page.script.with_short_timeout().call(frame, AskDragProgress { source }).await.ok().flatten()
}

async fn check_drag(page: &mut Page<'_>, source: Located, destination: Located, reacted_to_start: bool) -> Result<()> {
    let at_source = drag_progress(page, source.frame(), Some(source.number())).await;
    let at_destination = drag_progress(page, destination.frame(), None).await;
    let (Some(at_source), Some(at_destination)) = (at_source, at_destination) else { return Ok(()) };
    // Some lists move the item while it is dragged, and need no drop.
    let has_reacted = reacted_to_start || at_source.reacted || at_destination.reacted;
    if has_reacted || at_destination.dropped {
        return Ok(());
    }
    if at_source.native {
        return Err(Error::DropRefused(destination.element));
    }
    // Without an isolated world the probe arrives late, and has missed the listeners that the page began with.
    if !at_source.listens && page.engine().has(Ability::IsolatedWorld) {
        return Err(Error::DragNotBegun(source.element));
    }
    page.report.add(Note::NoSignOfDrag);
    Ok(())
}

/// Presses the button. If the action is cut short, the drag is abandoned where it began.
pub(super) async fn take_hold(page: &mut Page<'_>, surface: &Surface, start: Point) -> Result<()> {
    let mut abandon = Key::named("Escape").press().to_vec();
    abandon.extend([Input::Move(start), RELEASE]);
    page.state.unfinished = Some(Unfinished::Input(surface.clone(), abandon));
    page.send(surface, &[Input::Move(start), PRESS]).await
}

/// Moves to the end in a straight line, and lets go. Drag libraries need several moves, each seen by itself, and more on arrival.
pub(super) async fn carry(page: &mut Page<'_>, start: Point, end: &PointerPosition) -> Result<()> {
    for step in 1..=MOVES_ON_THE_WAY {
        let share = f64::from(step) / f64::from(MOVES_ON_THE_WAY);
        let x = (start.x + (end.point.x - start.x) * share).round();
        let y = (start.y + (end.point.y - start.y) * share).round();
        page.send(&end.surface, &[Input::Move(Point { x, y })]).await?;
    }
    for _ in 0..MOVES_ON_ARRIVAL {
        page.script.run(&end.surface.frame, NextFrame {}).await?;
        page.send(&end.surface, &[Input::Move(end.point)]).await?;
    }
    Carrier::Mouse.let_go(page, &end.surface).await
}
