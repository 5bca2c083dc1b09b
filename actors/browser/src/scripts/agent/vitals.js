// Gathers the page's Web Vitals. Each is defined as it is in Google's `web-vitals` library.

import { hasTimedInteractions, slowestInteraction } from './interactions.js';
import { presented } from './metrics.js';
import { layoutShifts } from './shifts.js';
import { tagged } from './tagged.js';
import {
  endOf,
  entriesOf,
  highestOf,
  isMeasured,
  longestScriptBetween,
  requestJustBefore,
  shortAddress,
  timedRequest,
} from './timeline.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {import('./timeline.js').Entry} Entry */

const MOST_TASKS_NAMED = 3;
const MOST_REQUESTS_NAMED = 3;
/** A quicker request is not worth a line. */
const LEAST_SLOW_REQUEST_MS = 200;
const MOST_WAITS_FOR_ENTRIES = 20;

function firstByte() {
  const [navigation] = entriesOf('navigation');
  if (!navigation?.responseStart) return undefined;
  return {
    ms: navigation.responseStart,
    url: shortAddress(navigation.name),
    redirects: navigation.redirectEnd - navigation.redirectStart,
    server: navigation.responseStart - navigation.requestStart,
  };
}

/** @param {Entry[]} requests */
function firstPaint(requests) {
  const paint = entriesOf('paint').find((entry) => entry.name === 'first-contentful-paint');
  if (!paint) return undefined;
  const earlier = requests.filter((request) => endOf(request) <= paint.startTime);
  const blocking = earlier.filter((request) => request.renderBlockingStatus === 'blocking');
  const after = requestJustBefore(paint.startTime, codeAndData(earlier));
  return { ms: paint.startTime, blocker: timedRequest(highestOf(blocking, endOf)), after };
}

/** @param {Entry[]} requests */
function codeAndData(requests) {
  return requests.filter((request) => request.initiatorType !== 'img' && !request.name.endsWith('/favicon.ico'));
}

/** @param {Entry[]} requests */
function largestPaint(requests) {
  const paint = entriesOf('largest-contentful-paint').at(-1);
  if (!paint) return undefined;
  const image = timedRequest(requests.find((request) => request.name === paint.url));
  return {
    ms: paint.startTime,
    element: paint.element && dom(paint.element).isConnected ? tagged(paint.element) : undefined,
    image,
    after: image ? undefined : requestJustBefore(paint.startTime, codeAndData(requests)),
  };
}

function longestTasks() {
  const tasks = entriesOf('longtask').toSorted((a, b) => b.duration - a.duration);
  return tasks.slice(0, MOST_TASKS_NAMED).map((task) => ({
    at: task.startTime,
    ms: task.duration,
    script: longestScriptBetween(task.startTime, endOf(task)),
  }));
}

/** @param {Entry[]} requests */
function slowestRequests(requests) {
  const slow = requests.filter((request) => request.duration >= LEAST_SLOW_REQUEST_MS);
  const slowest = slow.toSorted((a, b) => b.duration - a.duration).slice(0, MOST_REQUESTS_NAMED);
  return slowest.flatMap((request) => timedRequest(request) ?? []);
}

export async function vitals() {
  await presented();
  for (let waits = 0; waits < MOST_WAITS_FOR_ENTRIES && !hasTimedInteractions(); waits++) await presented();

  const requests = entriesOf('resource');
  const entryTypes = /** @type {const} */ ([
    ['lcp', 'largest-contentful-paint'],
    ['cls', 'layout-shift'],
    ['inp', 'event'],
    ['longTasks', 'longtask'],
  ]);
  return {
    ttfb: firstByte(),
    fcp: firstPaint(requests),
    lcp: largestPaint(requests),
    cls: layoutShifts(requests),
    inp: slowestInteraction(),
    longTasks: longestTasks(),
    slowRequests: slowestRequests(requests),
    unmeasured: entryTypes.filter(([, type]) => !isMeasured(type)).map(([metric]) => metric),
  };
}

/** @param {{ ms: number }} request */
export function awaitLoad({ ms }) {
  return new Promise((resolve) => {
    if (doc.readyState === 'complete') resolve(null);
    addEventListener('load', () => resolve(null), { once: true });
    setTimeout(resolve, ms);
  });
}
