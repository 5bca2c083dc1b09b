// Tracks timers and animation frames, and tells a wait from an endless loop.
//
// An action is not over until its short timers have fired, such as a debounce. But a clock or a poll sets timers for
// ever, so a timer that looks like one is handed to the background, together with all that follows from it.

import { NativeError, intercept, invoke, nativeFunctionToString, observe, withOwnMethods } from './builtins.js';
import { BACKGROUND, NO_DELAYS, currentCause, enterCause, isFromAction, startWork } from './causes.js';

/** @typedef {import('./causes.js').Cause} Cause */
/**
 * The cause that a scheduled callback will run under, and the kind of work that it counts as until then.
 * @typedef {{ cause: Cause, kind: import('./causes.js').WorkKind }} Attribution
 */
/**
 * The function that finishes the work of each scheduled callback, by the id that the browser gave it.
 * @typedef {Map<number, () => void>} Scheduled
 */

const LONGEST_WAIT_MS = 1000;
const FRAME_MS = 20;
const SLOW_TICK_MS = 250;
const FRAMES_BEFORE_LOOP = 3;
/** A callback such as `() => this.update()`. A shorter name is likely to be a minifier's, which many functions share. */
const WRAPPER = /^\(\)\s*=>\s*\{?\s*(?:this\.)?([\w$]{3,})\(\);?\s*\}?$/;
const { includes: stringIncludes, split: stringSplit } = String.prototype;
const { exec: regExpExec } = RegExp.prototype;

/** @type {Scheduled} */
const timers = withOwnMethods(new Map());
/** @type {Scheduled} */
const animationFrames = withOwnMethods(new Map());
/** @type {Scheduled} */
const idleCallbacks = withOwnMethods(new Map());

/**
 * @param {string} text
 * @param {string} part
 * @returns {boolean}
 */
function containsText(text, part) {
  return invoke(stringIncludes, text, [part]);
}

/**
 * Whether a function or a method of this name is running.
 * @param {string} name
 */
function isOnStack(name) {
  const { stack = '' } = new NativeError();
  return containsText(stack, `at ${name} (`) || containsText(stack, `.${name} (`) || containsText(stack, `\n${name}@`);
}

/**
 * Whether a timeout belongs to a poll or a clock. Either the same delay keeps recurring along one chain of timers, or
 * the callback schedules itself. The longer the delay, the fewer repeats it takes to decide.
 * @param {Cause} cause
 * @param {Function} callback
 * @param {number} delay
 */
function isRepeating(cause, callback, delay) {
  const earlierUses = invoke(stringSplit, cause.delays, [` ${delay} `]).length - 1;
  if (delay <= FRAME_MS) return earlierUses >= 10;
  if (delay < SLOW_TICK_MS) return earlierUses >= 3;
  if (earlierUses >= 2) return true;

  const source = invoke(nativeFunctionToString, callback, []);
  // A clock often wraps its own method in the callback. With a shorter delay, that is more likely to be a second try.
  const wrapped = delay === LONGEST_WAIT_MS ? invoke(regExpExec, WRAPPER, [source]) : null;
  if (wrapped) return isOnStack(wrapped[1]);

  if (!containsText(source, `setTimeout(${callback.name},`)) return false;
  // A debounce schedules itself too. But other code schedules it first, and its second delay is only the time left.
  return earlierUses > 0 || (isOnStack(callback.name) && cause.delays === NO_DELAYS);
}

/**
 * @param {Cause} parent
 * @param {Function} callback
 * @param {number} delay
 * @returns {Attribution}
 */
function attributeTimeout(parent, callback, delay) {
  if (delay > LONGEST_WAIT_MS || isRepeating(parent, callback, delay)) return { cause: BACKGROUND, kind: 'timer' };
  return { cause: { ...parent, delays: `${parent.delays} ${delay} ` }, kind: 'timer' };
}

/**
 * Older libraries animate on a fast interval. Any slower one is a poll or a clock.
 * @param {Cause} parent
 * @param {Function} _callback
 * @param {number} delay
 * @returns {Attribution}
 */
function attributeInterval(parent, _callback, delay) {
  return { cause: delay <= FRAME_MS ? parent : BACKGROUND, kind: 'loop' };
}

/**
 * @param {Cause} parent
 * @returns {Attribution}
 */
function attributeFrame(parent) {
  const kind = parent.frames < FRAMES_BEFORE_LOOP ? 'frame' : 'loop';
  return { cause: { ...parent, frames: parent.frames + 1 }, kind };
}

/**
 * An object counts as no delay, because converting it would run the page's code a second time.
 * @param {unknown} argument
 */
function delayFrom(argument) {
  if (typeof argument !== 'number' && typeof argument !== 'string') return 0;
  return +argument || 0;
}

/**
 * Wraps a function that schedules a callback, so that the callback counts as work and runs under its cause.
 * @param {'setTimeout' | 'setInterval' | 'requestAnimationFrame' | 'requestIdleCallback'} name
 * @param {Scheduled} scheduled
 * @param {(parent: Cause, callback: Function, delay: number) => Attribution} attribute
 */
function trackScheduler(name, scheduled, attribute) {
  intercept(window, name, (original, self, args) => {
    const callback = args[0];
    if (typeof callback !== 'function') return invoke(original, self, args);

    const parent = currentCause();
    const attribution = isFromAction(parent) ? attribute(parent, callback, delayFrom(args[1])) : undefined;
    const cause = attribution ? attribution.cause : BACKGROUND;
    args[0] = /** @this {unknown} */ function (/** @type {unknown[]} */ ...callbackArgs) {
      enterCause(cause);
      try {
        return invoke(callback, this, callbackArgs);
      } finally {
        if (name !== 'setInterval') finishScheduled(scheduled, id);
      }
    };

    const id = invoke(original, self, args);
    if (attribution && isFromAction(cause)) scheduled.set(id, startWork(cause, attribution.kind));
    return id;
  });
}

/**
 * @param {Scheduled} scheduled
 * @param {number} id
 */
function finishScheduled(scheduled, id) {
  const finish = scheduled.get(id);
  if (finish) finish();
  scheduled.delete(id);
}

export function trackTimers() {
  trackScheduler('setTimeout', timers, attributeTimeout);
  trackScheduler('setInterval', timers, attributeInterval);
  trackScheduler('requestAnimationFrame', animationFrames, attributeFrame);
  trackScheduler('requestIdleCallback', idleCallbacks, attributeFrame);
  observe(window, 'cancelIdleCallback', (_, args) => finishScheduled(idleCallbacks, args[0]));
  observe(window, 'clearTimeout', (_, args) => finishScheduled(timers, args[0]));
  observe(window, 'clearInterval', (_, args) => finishScheduled(timers, args[0]));
  observe(window, 'cancelAnimationFrame', (_, args) => finishScheduled(animationFrames, args[0]));
}
