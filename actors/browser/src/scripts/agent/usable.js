// Says where the controls are that a person could use now, for an annotated screenshot.

import { cutOffBy, isPutAway } from './clipping.js';
import { modal } from './covers.js';
import { boxesOf, elementAt, encloses, isInert, isVisible } from './dom.js';
import { fromFrameBox, fromFramePoint } from './frame-points.js';
import { uncoveredPointOn } from './obstacles.js';
import { boxesInView } from './points.js';
import { centreOf, surfaceOf } from './reach.js';
import { Fault, attached, elementOf } from './refs.js';
import { isDisabled } from './roles.js';
import { dom } from './unshadowed.js';

/** @typedef {import('./reach.js').Point} Point */
/** @typedef {{ target: number, area: Point & { width: number, height: number }, point: Point }} Placed */

/**
 * What a person would point at, or undefined if the element is hidden.
 * @param {Element} element
 */
function visibleSurfaceOf(element) {
  try {
    return surfaceOf(element);
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

/**
 * Nothing can be hit outside the viewport, so there it is enough that no modal or ancestor is in the way.
 * @param {Element} element
 * @param {Element | null | undefined} openModal
 */
function seemsUncovered(element, openModal) {
  return (
    isVisible(element) && !cutOffBy(element) && !isPutAway(element) && (!openModal || encloses(openModal, element))
  );
}

/**
 * @param {{ targets: number[], beyondViewport: boolean }} request
 * @returns {Placed[]}
 */
export function usableBoxes({ targets, beyondViewport }) {
  const openModal = beyondViewport ? modal() : undefined;
  const placed = [];
  for (const target of targets) {
    const element = elementOf(target);
    if (!element || !dom(element).isConnected || isDisabled(element) || isInert(element)) continue;
    const surface = visibleSurfaceOf(element);
    if (!surface) continue;

    const [inView] = boxesInView(surface);
    let point = inView && uncoveredPointOn(surface);
    if (!inView && beyondViewport && seemsUncovered(surface, openModal)) point = centreOf(surface);
    if (!point) continue;
    const { x, y, width, height } = beyondViewport || !inView ? boxesOf(surface)[0] : inView;
    placed.push({ target, area: { x, y, width, height }, point });
  }
  return placed;
}

/**
 * @param {{ frame: number, boxes: Placed[], beyondViewport: boolean }} request
 * @returns {Placed[]}
 */
export function boxesThrough({ frame: frameRef, boxes, beyondViewport }) {
  const frame = attached(frameRef);
  const showsBeyondViewport = beyondViewport && seemsUncovered(frame, modal());
  const placed = [];
  for (const { target, area, point: innerPoint } of boxes) {
    const point = fromFramePoint(frame, innerPoint);
    const hit = elementAt(point.x, point.y);
    if (hit ? hit === frame : showsBeyondViewport) placed.push({ target, area: fromFrameBox(frame, area), point });
  }
  return placed;
}
