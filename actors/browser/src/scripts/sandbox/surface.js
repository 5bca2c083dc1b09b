// Makes a class fit to be used by a script: a failure knows the script's line, and a missing method names the nearest.

import { session } from './host.js';

/** @type {Record<string, string>} */
const INSTEAD = {
  accessibility: 'browser_snapshot',
  addInitScript: 'the setting --init-script',
  ariaSnapshot: 'browser_snapshot',
  evaluateHandle: 'evaluate, or a locator',
  exposeBinding: "page.on('console') to hear from the page",
  exposeFunction: "page.on('console') to hear from the page",
  grantPermissions: 'the setting --grant-permissions',
  newCDPSession: 'page.evaluate',
  newContext: 'browser_session',
  request: 'page.evaluate(() => fetch(…))',
  route: 'browser_route (--caps network)',
  setExtraHTTPHeaders: 'the setting --extra-header',
  setGeolocation: 'the setting --geolocation',
  setOffline: 'browser_network_state_set (--caps network)',
  storageState: 'browser_session',
  tap: 'click',
  toHaveScreenshot: 'screenshot',
  tracing: 'browser_start_tracing (--caps devtools)',
  unroute: 'browser_unroute (--caps network)',
};

/** The language itself looks for these on any object. */
const PROBED = new Set(['then', 'toJSON']);

/** @param {unknown} error */
export function lineOf(error) {
  const { scriptLine, stack } = Object(error);
  return scriptLine ?? (Number(/\bscript:(\d+)/.exec(stack)?.[1]) || undefined);
}

/**
 * Counts the pairs of neighbouring letters that two names share, against those that they do not.
 * @param {string} a
 * @param {string} b
 */
function likeness(a, b) {
  const pairsOf = (/** @type {string} */ name) => [...name.toLowerCase().matchAll(/(?=(..))/g)].map(([, pair]) => pair);
  const shared = pairsOf(a).filter((pair) => pairsOf(b).includes(pair)).length;
  return shared / (a.length + b.length);
}

/**
 * @param {string} owner
 * @param {string} name
 * @param {string[]} known
 */
export function missingMember(owner, name, known) {
  const nearest = known.reduce((best, other) => (likeness(name, other) > likeness(name, best) ? other : best));
  const advice = Object.hasOwn(INSTEAD, name) ? `Use ${INSTEAD[name]}` : `The nearest is ${owner}.${nearest}`;
  return new TypeError(`${owner}.${name} is not available in Troupe. ${advice}.`);
}

/**
 * A stack trace is lost at the first `await`, so the script's line is noted as each method is entered.
 * @param {Function} method
 */
export function withLine(method) {
  /** @this {unknown} @param {unknown[]} parameters */
  return function (...parameters) {
    const line = lineOf(new Error()) ?? session.line;
    session.line = line;
    const result = method.apply(this, parameters);
    if (!(result instanceof Promise)) return result;
    return result.catch((error) => {
      if (error instanceof Error) Object.assign(error, { scriptLine: lineOf(error) ?? line });
      throw error;
    });
  };
}

/**
 * @param {string} name What a script usually calls an instance.
 * @param {Function} type A class, after any that it extends have been exposed.
 */
export function expose(name, type) {
  const { prototype } = type;
  for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value === 'function' && key !== 'constructor') prototype[key] = withLine(value);
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name });
  if (Object.getPrototypeOf(prototype) !== Object.prototype) return;
  /** @type {ProxyHandler<object>} */
  const handler = {
    get(plain, key, instance) {
      if (typeof key === 'symbol' || key in plain || PROBED.has(key)) return Reflect.get(plain, key, instance);
      throw missingMember(instance[Symbol.toStringTag], key, membersOf(instance));
    },
  };
  Object.setPrototypeOf(prototype, new Proxy({}, handler));
}

/**
 * @param {object | null} object
 * @returns {string[]}
 */
function membersOf(object) {
  if (!object || object === Object.prototype) return [];
  const own = Object.getOwnPropertyNames(object).filter((key) => !/^(_|constructor$)/.test(key));
  return [...own, ...membersOf(Object.getPrototypeOf(object))];
}
