// The few globals of Node that scripts use, and that the interpreter lacks.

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

/** The query of an address. It can only be read. */
class Query extends Map {
  constructor(query = '') {
    const decode = (/** @type {string} */ text) => decodeURIComponent(text.replaceAll('+', ' '));
    const pairs = query.replace(/^\?/, '').split('&').filter(Boolean);
    super();
    for (const [name, ...value] of pairs.map((pair) => pair.split('=')))
      this.set(decode(name), decode(value.join('=')));
  }

  /** @param {string} name */
  get(name) {
    return super.get(name) ?? null;
  }
}

/** The parts of an address. It is not normalised, as those that a browser gives already are. */
export class Address {
  /**
   * @param {string} address
   * @param {string | Address} [base]
   */
  constructor(address, base) {
    this.href = base === undefined ? String(address) : Address.#join(String(address), new Address(String(base)));
    const parts = /^([a-z][\w+.-]*:)(?:\/\/([^/?#]*))?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(this.href);
    if (!parts) throw new TypeError(`Invalid URL: ${this.href}`);
    const [, protocol, host = '', pathname, search = '', hash = ''] = parts;
    this.protocol = protocol;
    this.host = host;
    this.port = /:(\d+)$/.exec(host)?.[1] ?? '';
    this.hostname = host.replace(/:\d+$/, '');
    this.origin = `${protocol}//${host}`;
    this.pathname = pathname || '/';
    this.search = search;
    this.searchParams = new Query(search);
    this.hash = hash;
  }

  /**
   * @param {string} address
   * @param {Address} base
   */
  static #join(address, base) {
    if (/^[a-z][\w+.-]*:/i.test(address)) return address;
    if (address.startsWith('//')) return base.protocol + address;
    if (address.startsWith('/')) return base.origin + address;
    if (address.startsWith('?')) return base.origin + base.pathname + address;
    if (address === '' || address.startsWith('#')) return base.origin + base.pathname + base.search + address;
    const folders = base.pathname.split('/').slice(0, -1);
    const [, upward, rest] = /** @type {string[]} */ (/^((?:\.\.?\/)*)(.*)$/s.exec(address));
    const depth = Math.max(1, folders.length - (upward.split('../').length - 1));
    return `${base.origin}${folders.slice(0, depth).join('/')}/${rest}`;
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }
}

export function installGlobals() {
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
