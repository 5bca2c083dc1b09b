// Follows one action in this document, from its beginning until the work that it caused has ended.
//
// The server calls `begin` just before it sends input, `settle` just after, and then takes a snapshot, which calls
// `endAction`. In between, the probe lists the timers and requests that the action started, and changes.js notes when
// the action last changed the document. `settle` waits until there is no such work and no new change. It never waits
// for the page to go quiet, which a page with a clock or a poll would not do.

import { emit, on } from '../channel.js';
import { forgetTouched, lastChange, markTouched, nextChange, watch } from './changes.js';
import { checkLanding, endGuard } from './click-guard.js';
import { takeCopy } from './clipboard.js';
import { describe } from './describe.js';
import { effectsSinceBegin, forgetEffects } from './effects.js';
import { PARSER_STALL_MS, navigationTiming, waitForLoad } from './loading.js';
import { isPassword } from './names.js';
import { pdfNews } from './pdfs.js';
import { RECHECK_MS, pendingWork } from './pending.js';
import { elementOf } from './refs.js';
import { inert } from './text.js';
import { doc } from './unshadowed.js';

const LONGEST_FRAME_WAIT_MS = 100;
const MOST_REFUSED_FIELDS = 5;

/** The current action. Until the first `begin`, that is the navigation that brought this document. */
const action = {
  startTime: performance.now(),
  /**
   * The animations that were running before the action.
   * @type {WeakSet<Animation>}
   */
  olderAnimations: new WeakSet(),
  /** Something has scrolled, whether for the action or because of it. */
  scrolled: false,
  /** The target was scrolled into view, which is no effect of the action. */
  scrolledToTarget: false,
  /** A key has reached the page. This starts as true, since a key that led to a new document did reach the old one. */
  sawKey: true,
  /** The latest input was a click or Enter, either of which can submit a form. */
  maySubmit: false,
  /** The page has begun to navigate away. */
  leaving: false,
  /**
   * The fields whose validation kept a form from being submitted.
   * @type {Set<HTMLInputElement>}
   */
  refusedFields: new Set(),
};

/**
 * The input whose file chooser the page opened last.
 * @type {HTMLInputElement | undefined}
 */
let chooserInput;
let hasUnreportedChooser = false;
/**
 * What came of the page's latest request for a passkey, until a reply has said so.
 * @type {'asked' | 'made' | 'used' | 'failed' | undefined}
 */
let passkeyNews;
/** The page uses an IntersectionObserver or a ResizeObserver. */
let observesViewport = false;

on('observing', () => {
  observesViewport = true;
});
on('passkey', (news) => {
  if (news === 'asked' || news === 'made' || news === 'used' || news === 'failed') passkeyNews = news;
});
on('chooser', (_, [input]) => {
  if (!(input instanceof HTMLInputElement)) return;
  chooserInput = input;
  hasUnreportedChooser = true;
});

/** @type {Record<string, (event: any) => void>} */
const ACTION_LISTENERS = {
  scroll({ target }) {
    // Typing scrolls the text inside a field, which is not worth reporting.
    const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
    if (!isField) action.scrolled = true;
  },
  click() {
    action.maySubmit = true;
  },
  keydown(event) {
    action.sawKey = true;
    action.maySubmit = event.key === 'Enter';
  },
  invalid(event) {
    // Pages also check validity on every keystroke, which blocks nothing.
    if (action.maySubmit) action.refusedFields.add(event.target);
  },
  beforeunload() {
    action.leaving = true;
  },
};

/** @param {string[]} types */
function addActionListeners(types) {
  for (const type of types) addEventListener(type, ACTION_LISTENERS[type], { capture: true, passive: true });
}

// These two cannot wait for the first action. A page can send itself elsewhere while it loads, and can hide a key from
// listeners that come after its own.
addActionListeners(['beforeunload', 'keydown']);

/**
 * Marks what follows as an action's doing.
 * @param {{ target?: number, scrolled?: boolean }} [request] `scrolled` says that the target was scrolled into view.
 */
export function begin({ target, scrolled } = {}) {
  // A click that was cut short may have left its guard up.
  endGuard();
  watch(document);
  forgetTouched();
  forgetEffects();
  const element = target ? elementOf(target) : undefined;
  if (element) markTouched(element);

  action.startTime = performance.now();
  action.olderAnimations = new WeakSet(doc.getAnimations());
  action.scrolled = !!scrolled;
  action.scrolledToTarget = !!scrolled;
  action.sawKey = false;
  action.maySubmit = false;
  action.leaving = false;
  action.refusedFields.clear();

  addActionListeners(Object.keys(ACTION_LISTENERS));
  emit('begin');
}

/** Marks what follows as the page's own doing. */
export function endAction() {
  removeEventListener('beforeunload', ACTION_LISTENERS.beforeunload, true);
  emit('end');
}

/**
 * Waits for the document to load, and then for the action's work to end. Returns what is still going on when the time
 * runs out, and what else the server has to know.
 * @param {object} limits
 * @param {number} limits.ms The time for the action's work. For a document that is loading, it starts afterwards.
 * @param {number} limits.loadMs The time for the document to be parsed.
 * @param {boolean} [limits.frame] Waits for a rendered frame in any case.
 * @param {boolean} [limits.afterClick] Fails at once if the guarded click did not land.
 */
export async function settle({ ms, loadMs, frame, afterClick }) {
  if (afterClick) checkLanding();
  const start = performance.now();
  const wasLoading = doc.readyState !== 'complete';
  const isParsed = await waitForLoad(start + Math.max(0, ms - PARSER_STALL_MS), start + loadMs);
  const workStart = wasLoading && isParsed ? performance.now() : start;
  watch(document);

  let pending = ['the page itself'];
  if (isParsed) {
    // Scroll listeners, and observers of the viewport and of sizes, run with the next frame.
    const layoutMayDiffer = wasLoading || lastChange.byAction > action.startTime;
    const needsFrame = frame || action.scrolled || (observesViewport && layoutMayDiffer);
    pending = await waitForWork(workStart + ms, needsFrame);
  }

  const refused = [...action.refusedFields].slice(0, MOST_REFUSED_FIELDS).map(describeRefusal);
  const outcome = {
    pending,
    refused,
    chooser: hasUnreportedChooser,
    passkey: passkeyNews,
    copied: takeCopy(),
    ...pdfNews(),
    leaving: action.leaving,
  };
  hasUnreportedChooser = false;
  passkeyNews = undefined;
  action.leaving = false;
  action.refusedFields.clear();
  return outcome;
}

/**
 * Goes round until one whole round finds no pending work and no new change, or until the deadline.
 * @param {number} deadline
 * @param {boolean} needsFrame
 * @returns {Promise<string[]>} What is still going on.
 */
async function waitForWork(deadline, needsFrame) {
  while (true) {
    const changeBeforeRound = lastChange.byAction;
    // The second wait lets the tasks run that the first ones queued.
    await nextTask();
    await nextTask();
    const pending = pendingWork(action);
    if (performance.now() >= deadline) return pending;

    if (pending.length) {
      await nextChange(Math.min(RECHECK_MS, deadline - performance.now()));
    } else if (needsFrame) {
      await nextFrame();
      needsFrame = false;
    } else if (lastChange.byAction === changeBeforeRound) {
      return pending;
    }
  }
}

/** @param {HTMLInputElement} field */
function describeRefusal(field) {
  // The browser's message may quote the value.
  const hidesMessage = isPassword(field) && !field.validity.valueMissing;
  return { field: describe(field), reason: hidesMessage ? 'The value is not valid.' : inert(field.validationMessage) };
}

/** Whether the action has left no trace and started nothing. If so, this also ends it. */
export function isUntouched() {
  if (hasReacted() || action.leaving || pendingWork(action).length) return false;
  endAction();
  return true;
}

/** Whether the page has changed its document in answer to the action. */
export function hasReacted() {
  return lastChange.byAction >= action.startTime;
}

export function sawKey() {
  return action.sawKey;
}

export function lastChooserInput() {
  return chooserInput;
}

export function forgetChooser() {
  chooserInput = undefined;
  hasUnreportedChooser = false;
}

export function unlistedEffects() {
  return effectsSinceBegin({ scrolled: action.scrolled && !action.scrolledToTarget });
}

/** Whether the parser was stopped before the end of the document. */
export function isCutShort() {
  const hasEnded = doc.readyState === 'complete' && location.protocol.startsWith('http');
  return hasEnded && navigationTiming()?.domContentLoadedEventStart === 0;
}

/**
 * Lets the tasks that are already queued run, such as a framework's rendering. Unlike a timer, a message is never
 * throttled.
 * @returns {Promise<void>}
 */
export function nextTask() {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}

/** Waits for a rendered frame, or for a moment in a hidden document, which renders none. */
export function nextFrame() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => nextTask().then(resolve));
    setTimeout(resolve, LONGEST_FRAME_WAIT_MS);
  });
}
