// Readies a pointer action.
//
// The server sends real input to a point of the top viewport, so a click takes three steps:
//
// 1. `aim` checks that the element is enabled and at rest, and finds a point where nothing covers it (reach.js).
// 2. For an element in a frame, `aimThrough` carries that point out through each document around it.
// 3. The page may still shift before the input arrives, so click-guard.js checks where that lands.

import { lastChange } from './changes.js';
import { guardClick } from './click-guard.js';
import { describe } from './describe.js';
import { closest, elementAt, isFrame, lineage } from './dom.js';
import { fromFramePoint, toFramePoint } from './frame-points.js';
import { isFiniteAndRunning } from './pending.js';
import { RESTING_PLACES, scrollPointInto, scrollingAncestors } from './placement.js';
import { blockedFault, centreOf, reach, surfaceOf } from './reach.js';
import { Fault, attached, currentElementOf } from './refs.js';
import { CONTROLS, isDisabled, roleOf } from './roles.js';
import { begin, nextFrame } from './settle.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {import('./reach.js').Point} Point */
/**
 * @typedef {object} AimRequest
 * @property {number} target
 * @property {import('./points.js').Spot | null} [spot]
 * @property {boolean} [enabled] Refuses a disabled element.
 * @property {boolean} [guarded] Guards the click that follows.
 * @property {boolean} [primary] The click is made with the left button.
 */

/** A page that changed itself this recently may be moving things by script. */
const RECENT_CHANGE_MS = 100;

/** A press fell on the frame element that was aimed through, and did not go in to its document. */
let stoppedAtFrame = false;

/**
 * Finds a point of this document's viewport at which to press an element, and begins the action.
 * @param {AimRequest} request
 */
export async function aim({ target, spot, enabled, guarded, primary }) {
  const element = attached(target);
  const surface = surfaceOf(element);
  if (enabled && (isDisabled(element) || dom(element).closest('button:disabled'))) {
    throw new Fault('disabled', { target: describe(element) });
  }
  if (await isMoving(surface)) throw new Fault('moving', { target: describe(element) });

  // The element may have left the document during that wait.
  const { point, scrolled, isTarget } = reach(attached(target), spot);
  begin({ target, scrolled });
  if (guarded) guardClick({ target: element, isTarget, primary });
  return { point, scrolled };
}

/**
 * Aims at the element of a client's ref, and says what that is. Returns null if the ref names nothing here.
 * @param {{ aim: AimRequest }} request
 */
export async function findAndAim({ aim: request }) {
  const element = currentElementOf(request.target);
  return element ? { element: describe(element), aimed: await aim(request) } : null;
}

/**
 * Compares the element's place in two frames. That takes time, so it is done only if something may be moving.
 * @param {Element} element
 */
async function isMoving(element) {
  const ancestors = new Set(lineage(element));
  const mayMoveElement = (/** @type {Animation} */ animation) => {
    if (animation.playState !== 'running') return false;
    return isFiniteAndRunning(animation) || ancestors.has(/** @type {any} */ (animation.effect)?.target);
  };
  const isAnimated = doc.getAnimations().some(mayMoveElement);
  if (!isAnimated && performance.now() - lastChange.byPage > RECENT_CHANGE_MS) return false;

  // The centres are compared, because a pulsing button changes its size and stays in place.
  await nextFrame();
  const before = centreOf(element);
  await nextFrame();
  const after = centreOf(element);
  return Math.hypot(after.x - before.x, after.y - before.y) > 0.5;
}

async function twoFrames() {
  await nextFrame();
  await nextFrame();
}

function noteStoppedAtFrame() {
  stoppedAtFrame = true;
}

export function wasStoppedAtFrame() {
  return stoppedAtFrame;
}

/**
 * Carries a point out of a frame, scrolling it into view and checking that nothing here covers it.
 * @param {{ frame: number, point: Point, scrolled: boolean }} request
 */
export async function aimThrough({ frame: frameRef, point: innerPoint, scrolled }) {
  const frame = attached(frameRef);
  // Scrolling inside a frame of another process reaches this document a frame later.
  if (scrolled) await twoFrames();

  const currentPoint = () => fromFramePoint(frame, innerPoint);
  const currentHit = () => {
    const { x, y } = currentPoint();
    return elementAt(x, y);
  };
  if (currentHit() !== frame) {
    for (const place of RESTING_PLACES) {
      scrollPointInto(scrollingAncestors(frame), currentPoint, place);
      if (currentHit() === frame) break;
    }
    // The browser routes input by what was last painted.
    await twoFrames();
    if (currentHit() !== frame) throw blockedFault(frame, currentHit());
  }

  begin();
  stoppedAtFrame = false;
  frame.addEventListener('pointerdown', noteStoppedAtFrame);
  return { point: currentPoint(), scrolled };
}

/**
 * Begins an action at a point of the viewport. Says what lies there and, if that is a frame, where in its viewport.
 * @param {Point} point
 */
export function pointAt({ x, y }) {
  const hit = elementAt(x, y);
  if (!hit) return { viewport: /** @type {[number, number]} */ ([innerWidth, innerHeight]) };
  begin();
  const element = closest(hit, (ancestor) => CONTROLS.has(roleOf(ancestor))) ?? hit;
  const isPage = element === doc.body || element === doc.documentElement;
  return {
    element: isPage ? null : describe(element),
    inFrame: isFrame(hit) ? toFramePoint(hit, { x, y }) : null,
  };
}
