// Refs: numbers that each name one element for as long as it lives. The server hands out the numbers,
// so that no two documents of a session ever share one.

import { trackRow } from './recycling.js';
import { dom } from './unshadowed.js';

/** @type {WeakMap<Element, number>} */
const refsByElement = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsByRef = new Map();
const collectedElements = new FinalizationRegistry((/** @type {number} */ number) => {
  // Another element may have inherited the ref.
  if (!elementOf(number)) elementsByRef.delete(number);
});
let nextRef = 1;

/** @param {number} first The first number that the session has not used. */
export function continueRefs(first) {
  nextRef = Math.max(nextRef, first);
}

export function unusedRef() {
  return nextRef;
}

/**
 * Ends the refs in the element's row, if a list has reused that row for another record.
 * @param {Element} element
 */
function retireRecycled(element) {
  for (const recycled of trackRow(element)) {
    elementsByRef.delete(refsByElement.get(recycled) ?? 0);
    refsByElement.delete(recycled);
  }
}

/**
 * The element that a client's ref still means.
 * @param {number} number
 */
export function currentElementOf(number) {
  const element = elementOf(number);
  if (!element || !dom(element).isConnected) return undefined;
  retireRecycled(element);
  return elementOf(number);
}

/**
 * The element's ref, which is handed out now if it has none.
 * @param {Element} element
 */
export function refOf(element) {
  retireRecycled(element);
  let number = refsByElement.get(element);
  if (!number) {
    number = nextRef++;
    refsByElement.set(element, number);
    elementsByRef.set(number, new WeakRef(element));
    collectedElements.register(element, number);
  }
  return number;
}

/**
 * The element with this ref, which may have left the document.
 * @param {number} number
 */
export function elementOf(number) {
  return elementsByRef.get(number)?.deref();
}

/** Why an operation cannot go on, with the facts that the server's error needs. */
export class Fault {
  /**
   * @param {string} kind
   * @param {Record<string, unknown>} [facts]
   */
  constructor(kind, facts) {
    this.report = { kind, ...facts };
  }
}

/**
 * The element with this ref. Throws a Fault if it has left the document.
 * @param {number} number
 */
export function attached(number) {
  const element = elementOf(number);
  if (!element || !dom(element).isConnected) throw new Fault('detached');
  return element;
}

/**
 * Has a ref name this element from now on, in place of any other.
 * @param {number} number
 * @param {Element} element
 */
export function passRef(number, element) {
  const holder = elementOf(number);
  if (holder) refsByElement.delete(holder);
  refsByElement.set(element, number);
  elementsByRef.set(number, new WeakRef(element));
}
