// Works out Cumulative Layout Shift, and what is behind the largest shifts.

import { lineage } from './dom.js';
import { tagged } from './tagged.js';
import { entriesOf, highestOf, requestJustBefore } from './timeline.js';
import { dom } from './unshadowed.js';

/** @typedef {import('./timeline.js').Entry} Entry */

/** Shifts count together while they are less than the first of these apart, for up to the second in all. */
const SHIFT_GAP_MS = 1000;
const SHIFT_WINDOW_MS = 5000;
const MOST_SHIFTS_NAMED = 3;
/** A shift with a smaller share of the score is not worth a line. */
const LEAST_SHIFT_SHARE = 0.1;

/** @param {Entry[]} shifts */
function scoreOfShifts(shifts) {
  return shifts.reduce((sum, shift) => sum + shift.value, 0);
}

/** The burst of unexpected shifts with the highest score. */
function worstBurst() {
  /** @type {Entry[][]} */
  const bursts = [];
  for (const shift of entriesOf('layout-shift').filter((entry) => !entry.hadRecentInput)) {
    const burst = bursts.at(-1);
    const goesOn =
      burst &&
      shift.startTime - burst[burst.length - 1].startTime < SHIFT_GAP_MS &&
      shift.startTime - burst[0].startTime < SHIFT_WINDOW_MS;
    if (goesOn) burst.push(shift);
    else bursts.push([shift]);
  }
  return highestOf(bursts, scoreOfShifts) ?? [];
}

/**
 * The browser tells only what moved. This looks above that for the element whose height best matches the distance.
 * @param {Element} moved
 * @param {number} distance How far down it moved.
 */
function pusherOf(moved, distance) {
  const candidates = [];
  for (const ancestor of lineage(moved)) {
    for (let above = dom(ancestor).previousElementSibling; above; above = dom(above).previousElementSibling) {
      const { height } = dom(above).getBoundingClientRect();
      const { position, marginTop, marginBottom } = getComputedStyle(above);
      const room = height + parseFloat(marginTop) + parseFloat(marginBottom);
      const isInFlow = height > 0 && position !== 'absolute' && position !== 'fixed';
      if (isInFlow && room >= distance * 0.9) candidates.push({ above, mismatch: Math.abs(height - distance) });
    }
  }
  return highestOf(candidates, ({ mismatch }) => -mismatch)?.above;
}

/**
 * @param {Entry} shift
 * @param {Entry[]} requests
 */
function explainShift(shift, requests) {
  const areaOf = (/** @type {any} */ source) => source.previousRect.width * source.previousRect.height;
  const source = highestOf(shift.sources, areaOf);
  const [moved] = source?.node && dom(source.node).isConnected ? lineage(source.node) : [];
  // An element that has left the viewport has an empty box, which says nothing of where it went.
  const hasBothBoxes = source?.currentRect.width && source.previousRect.width;
  const by = { x: 0, y: 0 };
  if (hasBothBoxes) {
    by.x = source.currentRect.x - source.previousRect.x;
    by.y = source.currentRect.y - source.previousRect.y;
  }
  const pusher = moved && by.y > 0 ? pusherOf(moved, by.y) : undefined;
  return {
    score: shift.value,
    at: shift.startTime,
    moved: moved && tagged(moved),
    by,
    pusher: pusher && tagged(pusher),
    after: requestJustBefore(shift.startTime, requests),
  };
}

/** @param {Entry[]} requests */
export function layoutShifts(requests) {
  const burst = worstBurst();
  const score = scoreOfShifts(burst);
  const notable = burst
    .toSorted((a, b) => b.value - a.value)
    .filter((shift, rank) => {
      return rank === 0 || shift.value >= score * LEAST_SHIFT_SHARE;
    });
  return { score, largest: notable.slice(0, MOST_SHIFTS_NAMED).map((shift) => explainShift(shift, requests)) };
}
