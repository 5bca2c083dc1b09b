// Works out Interaction to Next Paint, and where the time of that interaction went.
//
// By itself, the browser keeps only the first interaction and those of 104 ms or more. The first look therefore leaves
// an observer behind, which hears of the quicker ones from then on.

import { lineage } from './dom.js';
import { tagged } from './tagged.js';
import { endOf, entriesOf, highestOf, isMeasured, longestScriptBetween } from './timeline.js';
import { dom } from './unshadowed.js';

/** @typedef {import('./timeline.js').Entry} Entry */

const QUICKEST_KEPT_MS = 104;
const QUICKEST_OBSERVED_MS = 16;
/** The slowest of each so many interactions is taken for an outlier. */
const INTERACTIONS_PER_OUTLIER = 50;
const MOST_EVENTS_KEPT = 500;
/** Durations are rounded to this, so events that end this close together were painted together. */
const DURATION_STEP_MS = 8;

/** @type {Entry[]} */
let timedEvents = [];
/** @type {PerformanceObserver | undefined} */
let eventObserver;
let missedInteractions = false;

function interactionCount() {
  return /** @type {{ interactionCount?: number }} */ (performance).interactionCount ?? 0;
}

/** @param {Entry[]} entries */
function keepEvents(entries) {
  timedEvents.push(...entries.filter((entry) => entry.interactionId));
  timedEvents = timedEvents.toSorted((a, b) => b.duration - a.duration).slice(0, MOST_EVENTS_KEPT);
}

/** The longest event of each interaction, the slowest first. */
function slowestEvents() {
  const isFirstLook = !eventObserver;
  if (!eventObserver) {
    eventObserver = new PerformanceObserver((list) => keepEvents(list.getEntries()));
    const options = { type: 'event', buffered: true, durationThreshold: QUICKEST_OBSERVED_MS };
    eventObserver.observe(options);
    eventObserver.observe({ type: 'first-input', buffered: true });
  }
  keepEvents([...eventObserver.takeRecords()]);
  const isLongestOfIts = (/** @type {Entry} */ event) =>
    timedEvents.find((other) => other.interactionId === event.interactionId) === event;
  const slowest = timedEvents.filter(isLongestOfIts);
  if (isFirstLook) missedInteractions = slowest.length < interactionCount();
  return slowest;
}

/** @param {Entry} slowest */
function explainInteraction(slowest) {
  const together = timedEvents.filter((event) => Math.abs(endOf(event) - endOf(slowest)) <= DURATION_STEP_MS);
  const own = together.filter((event) => event.interactionId === slowest.interactionId);
  const busiest = highestOf(own, (event) => event.processingEnd - event.processingStart) ?? slowest;
  const handlingStart = Math.max(slowest.startTime, Math.min(...together.map((event) => event.processingStart)));
  const handlingEnd = Math.min(endOf(slowest), Math.max(...together.map((event) => event.processingEnd)));
  const node = [busiest, ...own].map((event) => event.target).find((target) => target && dom(target).isConnected);
  const [target] = lineage(node ?? null);
  return {
    ms: slowest.duration,
    isUpperBound: false,
    event: busiest.name,
    target: target && tagged(target),
    delay: handlingStart - slowest.startTime,
    handling: Math.max(0, handlingEnd - handlingStart),
    painting: endOf(slowest) - handlingEnd,
    script: longestScriptBetween(slowest.startTime, endOf(slowest)),
  };
}

export function slowestInteraction() {
  if (!isMeasured('event')) return undefined;
  const events = slowestEvents();
  const count = Math.max(interactionCount(), events.length);
  if (!count) return undefined;
  const slowest = events[Math.min(events.length - 1, Math.floor(count / INTERACTIONS_PER_OUTLIER))];
  const isKnown = slowest && (slowest.duration >= QUICKEST_KEPT_MS || !missedInteractions);
  if (isKnown) return explainInteraction(slowest);
  return { ms: QUICKEST_KEPT_MS, isUpperBound: true, event: '', delay: 0, handling: 0, painting: 0 };
}

/** An interaction's entries come only once its frame is on the screen. This says whether the first one's have. */
export function hasTimedInteractions() {
  return !interactionCount() || !isMeasured('first-input') || entriesOf('first-input').length > 0;
}
