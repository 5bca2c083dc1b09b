// Reads the performance entries that the browser keeps for every document.

import { clip } from './text.js';

/**
 * The DOM's typings lack most of the fields that these entries have.
 * @typedef {PerformanceEntry & Record<string, any>} Entry
 */

/** A request that ended longer than this before a paint or a shift is not named as leading to it. */
const LONGEST_REACTION_MS = 150;

/** @param {string} type */
export function isMeasured(type) {
  return PerformanceObserver.supportedEntryTypes.includes(type);
}

/**
 * The older types can be asked for, and the newer ones are given only to an observer.
 * @param {string} type
 * @returns {Entry[]}
 */
export function entriesOf(type) {
  if (!isMeasured(type)) return [];
  if (/^(navigation|paint|resource)$/.test(type)) return [...performance.getEntriesByType(type)];
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = [...observer.takeRecords()];
  observer.disconnect();
  return entries;
}

/** @param {Entry} entry */
export function endOf(entry) {
  return entry.startTime + entry.duration;
}

/**
 * The item with the highest score, or undefined if there are none.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} scoreOf
 * @returns {T | undefined}
 */
export function highestOf(items, scoreOf) {
  return items.toSorted((a, b) => scoreOf(b) - scoreOf(a))[0];
}

/** @param {string} url */
export function shortAddress(url) {
  const isOwn = url.startsWith(`${location.origin}/`);
  return clip(isOwn ? url.slice(location.origin.length) : url, 2000);
}

/** @param {Entry | undefined} request */
export function timedRequest(request) {
  return request && { url: shortAddress(request.name), start: request.startTime, end: endOf(request) };
}

/**
 * The last request to end before a time, if the page could still have been reacting to it. A long task that began soon
 * after the request counts as part of the reaction.
 * @param {number} time
 * @param {Entry[]} requests
 */
export function requestJustBefore(time, requests) {
  const latest = highestOf(
    requests.filter((request) => endOf(request) <= time),
    endOf,
  );
  if (!latest) return undefined;
  const tasks = entriesOf('longtask').filter((task) => task.startTime >= endOf(latest) && task.startTime < time);
  const busyMs = tasks.reduce((sum, task) => sum + task.duration, 0);
  return time - endOf(latest) - busyMs <= LONGEST_REACTION_MS ? timedRequest(latest) : undefined;
}

/**
 * The script that ran longest between two times. The browser names scripts only for frames that took 50 ms or more.
 * @param {number} start
 * @param {number} end
 */
export function longestScriptBetween(start, end) {
  /** @type {Entry[]} */
  const scripts = entriesOf('long-animation-frame').flatMap((frame) => frame.scripts);
  const overlapOf = (/** @type {Entry} */ script) => Math.min(endOf(script), end) - Math.max(script.startTime, start);
  const script = highestOf(scripts, overlapOf);
  if (!script || overlapOf(script) < 1) return undefined;
  // A whole script that is being loaded is given the offset 0, which is no function's.
  const isFunction = !script.invokerType.endsWith('-script') && script.sourceCharPosition >= 0;
  return {
    ms: script.duration,
    invoker: script.invokerType.endsWith('-script') ? 'loading' : shortAddress(script.invoker),
    url: script.sourceURL,
    offset: isFunction ? script.sourceCharPosition : undefined,
  };
}
