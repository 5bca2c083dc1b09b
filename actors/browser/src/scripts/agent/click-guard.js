// Sees to it that a click lands on its element, or on nothing.
//
// The page may shift between the aim and the input. A guard therefore checks what lies under the click's first event,
// and swallows the whole click if that is something else.

import { describe } from './describe.js';
import { elementAt } from './dom.js';
import { Fault } from './refs.js';

/**
 * @typedef {object} ClickGuard
 * @property {Element} [target]
 * @property {(hit: Node | null) => boolean} isTarget Whether a press on this node counts as one on the target.
 * @property {boolean} [primary] The click is made with the left button.
 * @property {'hit' | 'missed'} [verdict] Where the first event fell. The rest of the click shares its fate.
 */

const GUARDED_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];

/** @type {ClickGuard | undefined} */
let clickGuard;

/**
 * Swallows a click that would land on something other than the target.
 * @param {Event} event
 */
function guardPointerEvent(event) {
  if (!clickGuard || !event.isTrusted || !(event instanceof MouseEvent)) return;
  if (!clickGuard.verdict) {
    const hit = elementAt(event.clientX, event.clientY);
    clickGuard.verdict = clickGuard.isTarget(hit) ? 'hit' : 'missed';
  }
  // WebKit's driver lets go of every button as if it were the left one, which makes a click that nobody asked for.
  const isStrayClick = event.type === 'click' && !clickGuard.primary;
  if (clickGuard.verdict === 'missed' || isStrayClick) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

function addGuardListeners() {
  for (const type of GUARDED_EVENTS) addEventListener(type, guardPointerEvent, true);
}

// Where the engine runs this before the page's scripts, these listeners come first, and the page can hide no press.
addGuardListeners();

/** @param {ClickGuard} guard */
export function guardClick(guard) {
  clickGuard = guard;
  // `document.open()` may have removed all listeners.
  addGuardListeners();
}

/** Keeps the rest of a click that has begun from the page, until the guard is ended. */
export function swallowClick() {
  guardClick({ isTarget: () => false, verdict: 'missed' });
}

export function endGuard() {
  clickGuard = undefined;
}

/** Ends the guard. Throws a Fault if the click missed its element, or if none of its events reached this document. */
export function checkLanding() {
  const guard = clickGuard;
  endGuard();
  if (!guard?.target || guard.verdict === 'hit') return;
  if (guard.verdict === 'missed') throw new Fault('moving', { target: describe(guard.target) });
  throw new Fault('inputSwallowed');
}
