// Runs a client's script and writes its result as JSON, whatever the result is.

import { NativeError, NativeString, invoke, stringify } from './builtins.js';

// A page may replace these, or have globals of its own with the same names.
const { toString: objectToString } = Object.prototype;
const { slice: stringSlice } = String.prototype;
const { from: arrayFrom } = Array;
const { iterator: iteratorSymbol } = Symbol;
const NativeElement = Element;
const NativeNode = Node;

const LONGEST_MARKUP = 300;
/** The server refuses a result of this length, so it need not be sent any more of one. */
const LONGEST_RESULT = (16 << 20) + 1;
const LONGEST_THROWN = 10_000;

/**
 * The value's tag, such as "[object Array]".
 * @param {unknown} value
 * @returns {string}
 */
function tagOf(value) {
  return invoke(objectToString, value, []);
}

/**
 * The nearest thing to `value` that JSON can hold.
 * @param {any} value
 */
function representable(value) {
  if (typeof value === 'bigint' || typeof value === 'symbol') return NativeString(value);
  if (typeof value === 'number') {
    // This is false for NaN and the infinities, and needs no built-in.
    const isFiniteNumber = value - value === 0;
    return isFiniteNumber ? value : NativeString(value);
  }
  if (typeof value === 'function') return `[function ${value.name}]`;
  if (typeof value !== 'object' || value === null) return value;

  if (value.window === value) return '[window]';
  if (value instanceof NativeElement) {
    const markup = value.outerHTML;
    return markup.length > LONGEST_MARKUP ? `${markup.slice(0, LONGEST_MARKUP)}…` : markup;
  }
  if (value instanceof NativeNode) return value.textContent ?? value.nodeName;

  const tag = tagOf(value);
  if (tag === '[object Error]' || tag === '[object DOMException]' || tag === '[object RegExp]') {
    return NativeString(value);
  }
  if (tag !== '[object Array]' && typeof value[iteratorSymbol] === 'function') return arrayFrom(value);
  return value;
}

/**
 * Writes any value as JSON. An object that holds itself is written as "[circular]" the second time.
 * @param {unknown} result
 * @returns {string | undefined}
 */
function serialize(result) {
  /**
   * The objects from the root down to the one being written, each as the script gave it and as it is written.
   * @type {{ original: unknown, written: unknown }[]}
   */
  const ancestors = [];
  return stringify(result, function (key, afterToJson) {
    // Some libraries give arrays a toJSON that returns a string.
    const original = tagOf(this[key]) === '[object Array]' ? this[key] : afterToJson;

    // `this` is the object that holds the key. Anything below it on the list has been written in full.
    while (ancestors.length && ancestors[ancestors.length - 1].written !== this) ancestors.length--;
    for (let i = 0; i < ancestors.length; i++) {
      if (ancestors[i].original === original) return '[circular]';
    }

    const written = representable(original);
    if (typeof written === 'object' && written !== null) ancestors[ancestors.length] = { original, written };
    return written;
  });
}

/**
 * @param {() => unknown} script
 * @param {boolean} callsResult If the script yields a function, that is called with the elements.
 * @param {Node[]} elements
 * @returns {Promise<string>} The JSON after "=", or what was thrown after "!".
 */
export async function runScript(script, callsResult, elements) {
  try {
    const value = await script();
    const result = callsResult && typeof value === 'function' ? await invoke(value, undefined, elements) : value;
    return invoke(stringSlice, `=${serialize(result)}`, [0, LONGEST_RESULT]);
  } catch (error) {
    const isData = typeof error === 'object' && !(error instanceof NativeError);
    const thrown = isData ? serialize(error) : NativeString(error);
    return invoke(stringSlice, `!${thrown}`, [0, LONGEST_THROWN]);
  }
}
