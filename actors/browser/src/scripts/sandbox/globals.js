// The few globals of Node that scripts use, and that the interpreter lacks.

import { Address, Query } from './address.js';
import { startTimer, stopTimer, tell } from './host.js';

/**
 * Writes a value as JSON. What JSON has no form for is written as a person would expect.
 * @param {unknown} value
 * @returns {string | undefined}
 */
export function toJson(value) {
  return JSON.stringify(value, (_, item) => {
    if (item instanceof Error || item instanceof RegExp || typeof item === 'bigint') return String(item);
    if (item instanceof Map) return Object.fromEntries(item);
    return item instanceof Set ? [...item] : item;
  });
}

/** @param {unknown} value */
function logText(value) {
  if (typeof value !== 'object' || value instanceof Error) return String(value);
  try {
    return toJson(value);
  } catch {
    return '[circular]';
  }
}

/** @param {unknown[]} values */
export function log(...values) {
  let [first, ...rest] = values;
  if (typeof first === 'string')
    first = first.replace(/%[sdifoOj]/g, (mark) => (rest.length ? `${logText(rest.shift())}` : mark));
  tell({ log: (values.length ? [first, ...rest] : []).map(logText).join(' ') });
}

/** Bytes that can be made from, and turned into, UTF-8 text or base64. */
export class Bytes extends Uint8Array {
  /** @type {any} */
  static from = (/** @type {string | Iterable<number>} */ source, encoding = 'utf8') => {
    if (typeof source !== 'string') return new Bytes([...source]);
    const binary = encoding === 'base64' ? atob(source) : unescape(encodeURIComponent(source));
    return new Bytes(binary.length).map((_, index) => binary.charCodeAt(index));
  };

  toString(encoding = 'utf8') {
    const binary = Array.from(this, (byte) => String.fromCharCode(byte)).join('');
    return encoding === 'base64' ? btoa(binary) : decodeURIComponent(escape(binary));
  }

  toJSON() {
    return `<${this.length} bytes>`;
  }
}

/** The interpreter's own methods would ignore the locale and the options without a word. */
function refuseLocales() {
  const refuse = () => {
    throw new TypeError('A script has no locales. Format the value in page.evaluate(() => …).');
  };
  Object.assign(Number.prototype, { toLocaleString: refuse });
  Object.assign(Date.prototype, { toLocaleDateString: refuse, toLocaleString: refuse, toLocaleTimeString: refuse });
}

export function installGlobals() {
  refuseLocales();
  Object.assign(globalThis, {
    Buffer: Bytes,
    URL: Address,
    URLSearchParams: Query,
    clearInterval: stopTimer,
    clearTimeout: stopTimer,
    console: { debug: log, dir: log, error: log, info: log, log, table: log, warn: log },
    /** @type {(callback: () => unknown, delay: number) => number} */
    setInterval(callback, delay) {
      const repeat = () => {
        startTimer(repeat, delay, id);
        return callback();
      };
      const id = startTimer(repeat, delay);
      return id;
    },
    /** @type {(callback: Function, delay: number, ...parameters: unknown[]) => number} */
    setTimeout: (callback, delay, ...parameters) => startTimer(() => callback(...parameters), delay),
  });
}
