// Refs: numbers that each name one element for as long as it lives. The server hands out the numbers,
// so that no two documents of a session ever share one.

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elements = new Map();
const collected = new FinalizationRegistry((/** @type {number} */ number) => elements.delete(number));
let nextNumber = 1;

/** @param {number} first The first number that the session has not used. */
export function continueRefs(first) {
  nextNumber = Math.max(nextNumber, first);
}

export function unusedRef() {
  return nextNumber;
}

/** @param {Element} element */
export function refOf(element) {
  let number = numbers.get(element);
  if (!number) {
    number = nextNumber++;
    numbers.set(element, number);
    elements.set(number, new WeakRef(element));
    collected.register(element, number);
  }
  return number;
}

/**
 * The element, which may have left the document.
 * @param {number} number
 */
export function elementOf(number) {
  return elements.get(number)?.deref();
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

/** @param {number} number */
export function attached(number) {
  const element = elementOf(number);
  if (!element?.isConnected) throw new Fault('detached');
  return element;
}
