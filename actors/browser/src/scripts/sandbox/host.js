// The sandbox's link to the server: calls, events and timers, each as one line of JSON.

/**
 * The functions that the interpreter provides. The script itself does not get them.
 * @type {{ readLine(): string | undefined, writeLine(line: string): void, compile(source: string): any }}
 */
const { readLine, writeLine, compile: compileNatively } = /** @type {any} */ (globalThis);
for (const name of ['readLine', 'writeLine', 'compile']) Reflect.deleteProperty(globalThis, name);

export const compileScript = compileNatively;

/** @typedef {Record<string, any>} Options */
/** @typedef {{ id: number, value?: any, error?: string, isTimeout?: boolean, events: Options[] }} Reply */

/** What the other modules share. */
export const session = {
  /** The line of the script that has last called into this library. @type {number | undefined} */
  line: undefined,
  timeouts: { action: 0, navigation: 0 },
  /** @type {(event: Options) => void} */
  onEvent() {},
  /** Ends the script with an error. @type {(error: unknown) => void} */
  fail() {},
};

export class TimeoutError extends Error {
  name = 'TimeoutError';
}

/** @type {Map<number, (reply: Reply) => void>} */
const awaitedReplies = new Map();
let lastCallId = 0;
/** Settles when the calls so far have been answered. The server gets one at a time. @type {Promise<unknown>} */
let callQueue = Promise.resolve();

/** @param {Options} message */
export function tell(message) {
  writeLine(JSON.stringify(message));
}

/** @param {Reply} reply */
function valueOfReply({ value, error, isTimeout }) {
  if (error === undefined) return value;
  throw isTimeout ? new TimeoutError(error) : new Error(error);
}

/**
 * Playwright takes a timeout of 0 for none.
 * @param {number | undefined} timeout
 */
function wholeMilliseconds(timeout) {
  const DAY = 86_400_000;
  return timeout === undefined ? undefined : Math.min(Math.max(Math.ceil(timeout), 0) || DAY, DAY);
}

/**
 * @param {string} tab
 * @param {Options} request
 * @param {number} [timeout]
 * @returns {Promise<any>}
 */
export function callServer(tab, request, timeout) {
  const call = { id: ++lastCallId, tab, request, line: session.line, timeout: wholeMilliseconds(timeout) };
  const send = (/** @type {(reply: Reply) => void} */ resolve) => {
    awaitedReplies.set(call.id, resolve);
    tell({ call });
  };
  const replied = callQueue.then(() => new Promise(send));
  callQueue = replied.catch(() => {});
  return replied.then(valueOfReply);
}

/**
 * For the few methods that Playwright answers at once, such as `page.frames()`. Other messages wait until afterwards.
 * @param {string} tab
 * @param {Options} request
 */
export function callServerAndBlock(tab, request) {
  const id = ++lastCallId;
  tell({ call: { id, tab, request, line: session.line } });
  for (;;) {
    const message = JSON.parse(readLine() ?? 'the server has gone');
    if (message.id !== id) {
      queueMicrotask(() => receive(message));
      continue;
    }
    queueMicrotask(() => receive({ events: message.events }));
    return valueOfReply(message);
  }
}

/** Settles when the calls that have been made so far are done. */
export function callsDone() {
  return callQueue;
}

/** @param {Options} message */
export function receive(message) {
  for (const event of message.events ?? []) session.onEvent(event);
  if (message.wake) runDueTimers();
  awaitedReplies.get(message.id)?.(/** @type {Reply} */ (message));
  awaitedReplies.delete(message.id);
}

/**
 * Calls one of the script's callbacks. An error in it ends the script.
 * @param {() => unknown} callback
 */
export async function runCallback(callback) {
  try {
    await callback();
  } catch (error) {
    session.fail(error);
  }
}

/** @type {Map<number, { due: number, callback: () => unknown }>} */
const timers = new Map();
let lastTimerId = 0;

/**
 * @param {() => unknown} callback
 * @param {number} [delay]
 * @param {number} [id] A repeating timer keeps its id.
 */
export function startTimer(callback, delay = 0, id = ++lastTimerId) {
  timers.set(id, { due: performance.now() + (Number(delay) || 0), callback });
  askToBeWoken();
  return id;
}

/** @param {number} id */
export function stopTimer(id) {
  timers.delete(id);
}

function askToBeWoken() {
  if (!timers.size) return;
  const earliest = [...timers.values()].reduce((least, { due }) => Math.min(least, due), Infinity);
  tell({ wakeIn: Math.min(Math.max(0, Math.ceil(earliest - performance.now())), 2 ** 31) });
}

function runDueTimers() {
  const now = performance.now();
  const due = [...timers].filter(([, timer]) => timer.due <= now).sort(([, a], [, b]) => a.due - b.due);
  for (const [id, { callback }] of due) {
    if (timers.delete(id)) runCallback(callback);
  }
  askToBeWoken();
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function sleep(milliseconds) {
  return new Promise((resolve) => startTimer(resolve, milliseconds));
}

/**
 * Tries `attempt` whenever the page may have changed, until it returns something other than `undefined`.
 * @template T
 * @param {string} tab
 * @param {number} timeout
 * @param {() => string} describeFailure
 * @param {() => Promise<T | undefined> | T | undefined} attempt
 * @returns {Promise<T>}
 */
export async function poll(tab, timeout, describeFailure, attempt) {
  const deadline = performance.now() + (timeout || Infinity);
  for (;;) {
    const found = await attempt();
    if (found !== undefined) return found;
    if (performance.now() >= deadline) throw new TimeoutError(`${describeFailure()} (waited ${timeout} ms)`);
    await callServer(tab, { ask: 'nextChange' }).catch(() => sleep(50));
  }
}
