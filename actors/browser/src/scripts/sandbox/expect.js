// Playwright's `expect`. A check of a locator or a page waits until it holds. A check of a value does not.

import { toJson } from './globals.js';
import { poll, session, sleep } from './host.js';
import { Locator } from './locator.js';
import { Page } from './page.js';
import { matchesText } from './patterns.js';
import { missingMember, withLine } from './surface.js';

/** @typedef {import('./host.js').Options} CheckOptions */
/** @typedef {{ holds: boolean | undefined, seen: unknown }} Verdict `holds` is undefined if the element is missing. */
/** @typedef {(subject: any, ...parameters: any[]) => Promise<Verdict>} PageCheck */

/**
 * Whether `actual` has all that `expected` has and, unless `isPart`, nothing else.
 * @param {any} actual
 * @param {any} expected
 * @returns {boolean}
 */
function isAlike(actual, expected, isPart = false) {
  if (Object(actual) !== actual || Object(expected) !== expected) return Object.is(actual, expected);
  if (Array.isArray(expected) !== Array.isArray(actual) || actual.length !== expected.length) return false;
  if (expected instanceof Date || expected instanceof Map || expected instanceof Set)
    return toJson(actual) === toJson(expected);
  const keys = [...Object.keys(expected), ...(isPart ? [] : Object.keys(actual))];
  return keys.every((key) => isAlike(actual[key], expected[key], isPart));
}

/** @type {Record<string, (actual: any, ...parameters: any[]) => boolean>} */
const VALUE_CHECKS = {
  toBe: (actual, expected) => Object.is(actual, expected),
  toBeCloseTo: (actual, expected, digits = 2) => Math.abs(actual - expected) < 10 ** -digits / 2,
  toBeDefined: (actual) => actual !== undefined,
  toBeFalsy: (actual) => !actual,
  toBeGreaterThan: (actual, bound) => actual > bound,
  toBeGreaterThanOrEqual: (actual, bound) => actual >= bound,
  toBeLessThan: (actual, bound) => actual < bound,
  toBeLessThanOrEqual: (actual, bound) => actual <= bound,
  toBeNull: (actual) => actual === null,
  toBeTruthy: (actual) => Boolean(actual),
  toBeUndefined: (actual) => actual === undefined,
  toContain: (actual, part) => (typeof actual === 'string' ? actual : [...actual]).includes(part),
  toContainEqual: (actual, item) => [...actual].some((each) => isAlike(each, item)),
  toEqual: (actual, expected) => isAlike(actual, expected),
  toHaveLength: (actual, length) => actual.length === length,
  toHaveProperty(actual, path, ...value) {
    const names = Array.isArray(path) ? path : path.split('.');
    const holder = Object(
      names.slice(0, -1).reduce((/** @type {any} */ part, /** @type {string} */ name) => part?.[name], actual),
    );
    return names.at(-1) in holder && value.every((expected) => isAlike(holder[names.at(-1)], expected));
  },
  toMatch: (actual, pattern) => (typeof pattern === 'string' ? actual.includes(pattern) : actual.search(pattern) >= 0),
  toMatchObject: (actual, expected) => isAlike(actual, expected, true),
  toStrictEqual: (actual, expected) => isAlike(actual, expected),
};

/**
 * @param {Locator} locator
 * @param {string} property
 * @param {(value: any) => boolean} test
 * @param {string} [name]
 * @returns {Promise<Verdict>}
 */
async function checkOne(locator, property, test, name) {
  const [seen] = await locator._survey(property, 'oneIfAny', undefined, name);
  return seen === undefined ? { holds: undefined, seen: 'no such element' } : { holds: test(seen), seen };
}

/** @type {(property: string, option: string, wanted: boolean) => PageCheck} */
const stateCheck = (property, option, wanted) => (locator, options) =>
  checkOne(locator, property, (value) => (value === wanted) === (options?.[option] ?? true));

/** For these, a missing element is an answer. @type {(isWanted: (visible?: boolean) => boolean, option: string) => PageCheck} */
const presenceCheck = (isWanted, option) => async (locator, options) => {
  const [visible] = await locator._survey('visible', 'oneIfAny');
  const seen = visible === undefined ? 'no such element' : visible ? 'visible' : 'hidden';
  return { holds: isWanted(visible) === (options?.[option] ?? true), seen };
};

/** @type {(isPart: boolean) => PageCheck} */
const textCheck =
  (isPart) =>
  async (/** @type {Locator} */ locator, expected, options = {}) => {
    const property = options.useInnerText ? 'innerText' : 'textContent';
    const matches = (/** @type {string} */ text, /** @type {any} */ wanted) =>
      matchesText(text, wanted, { ...options, isPart });
    if (!Array.isArray(expected)) return checkOne(locator, property, (text) => matches(text, expected));
    const seen = await locator._survey(property, 'all');
    const foundInOrder = seen.reduce(
      (count, text) => count + Number(count < expected.length && matches(text, expected[count])),
      0,
    );
    return { holds: foundInOrder === expected.length && (isPart || seen.length === expected.length), seen };
  };

/** @type {(expected: string | RegExp) => (value: string | null) => boolean} */
const equalTo = (expected) => (value) =>
  typeof expected === 'string' ? value === expected : matchesText(value, expected, {});

/** @type {Record<string, PageCheck>} */
const PAGE_CHECKS = {
  toBeAttached: presenceCheck((visible) => visible !== undefined, 'attached'),
  toBeChecked: stateCheck('checked', 'checked', true),
  toBeDisabled: stateCheck('enabled', 'disabled', false),
  toBeEditable: stateCheck('editable', 'editable', true),
  async toBeEmpty(locator) {
    const field = await checkOne(locator, 'value', (value) => value === '');
    return field.seen === null ? checkOne(locator, 'textContent', (text) => !text.trim()) : field;
  },
  toBeEnabled: stateCheck('enabled', 'enabled', true),
  toBeFocused: stateCheck('focused', 'focused', true),
  toBeHidden: presenceCheck((visible) => !visible, 'hidden'),
  toBeInViewport: stateCheck('inViewport', 'inViewport', true),
  toBeVisible: presenceCheck((visible) => visible === true, 'visible'),
  toContainClass(locator, /** @type {string} */ names) {
    const hasAll = (/** @type {string | null} */ given) =>
      names.split(' ').every((name) => given?.split(/\s+/).includes(name));
    return checkOne(locator, 'attribute', hasAll, 'class');
  },
  toContainText: textCheck(true),
  toHaveAccessibleName: (locator, name) => checkOne(locator, 'name', equalTo(name)),
  toHaveAttribute(locator, name, value) {
    const hasValue = typeof value === 'string' || value instanceof RegExp;
    return checkOne(locator, 'attribute', hasValue ? equalTo(value) : (given) => given !== null, name);
  },
  async toHaveClass(/** @type {Locator} */ locator, names) {
    if (!Array.isArray(names)) return checkOne(locator, 'attribute', equalTo(names), 'class');
    const seen = await locator._survey('attribute', 'all', undefined, 'class');
    return { holds: seen.length === names.length && names.every((name, index) => equalTo(name)(seen[index])), seen };
  },
  async toHaveCount(locator, count) {
    const seen = await locator.count();
    return { holds: seen === count, seen };
  },
  toHaveCSS: (locator, name, value) => checkOne(locator, 'style', equalTo(value), name),
  toHaveId: (locator, id) => checkOne(locator, 'attribute', equalTo(id), 'id'),
  toHaveRole: (locator, role) => checkOne(locator, 'role', equalTo(role)),
  toHaveText: textCheck(false),
  async toHaveTitle(page, title) {
    const seen = await page.title();
    return { holds: matchesText(seen, title, {}), seen };
  },
  async toHaveURL(page, url) {
    const seen = page.url();
    if (typeof url === 'function') return { holds: url(new URL(seen)), seen };
    return { holds: equalTo(typeof url === 'string' ? new URL(url, seen).href : url)(seen), seen };
  },
  toHaveValue: (locator, value) => checkOne(locator, 'value', equalTo(value)),
  toHaveValues: (locator, values) => checkOne(locator, 'selected', (selected) => isAlike(selected, values)),
};

/**
 * @param {unknown} subject
 * @param {string} name
 * @param {any[]} parameters
 * @param {boolean} isNegated
 */
function check(subject, name, parameters, isNegated) {
  const claim = () =>
    `expect(${toJson(subject)}).${isNegated ? 'not.' : ''}${name}(${parameters.map(toJson).join(', ')})`;
  if (Object.hasOwn(VALUE_CHECKS, name)) {
    if (VALUE_CHECKS[name](subject, ...parameters) === isNegated) throw new Error(`${claim()} failed.`);
    return undefined;
  }
  if (!(subject instanceof Locator || subject instanceof Page))
    throw new TypeError(`${name} needs a locator or a page.`);
  /** @type {Verdict} */
  let verdict;
  const attempt = async () => {
    verdict = await PAGE_CHECKS[name](subject, ...parameters);
    return verdict.holds === !isNegated || undefined;
  };
  const failure = () => `${claim()} failed: got ${toJson(verdict.seen)?.slice(0, 500)}`;
  return poll(subject._page._tab, subject._timeout(parameters.at(-1)), failure, attempt).then(() => {});
}

/**
 * An object with a method for each check.
 * @param {(name: string, parameters: any[], isNegated: boolean) => unknown} run
 * @returns {any}
 */
function checksFor(run, isNegated = false) {
  const known = [...Object.keys(VALUE_CHECKS), ...Object.keys(PAGE_CHECKS), 'toPass'];
  /** @type {ProxyHandler<object>} */
  const handler = {
    get(_, name) {
      if (typeof name === 'symbol' || name === 'then') return undefined;
      if (name === 'not') return checksFor(run, !isNegated);
      if (!known.includes(name)) throw missingMember('expect', name, known);
      return withLine((/** @type {any[]} */ ...parameters) => run(name, parameters, isNegated));
    },
  };
  return new Proxy({}, handler);
}

/**
 * @param {() => unknown} attempt
 * @param {CheckOptions} [options]
 */
async function untilItPasses(attempt, { timeout = session.timeouts.action } = {}) {
  const deadline = performance.now() + timeout;
  for (;;) {
    try {
      return void (await attempt());
    } catch (error) {
      if (performance.now() >= deadline) throw error;
    }
    await sleep(100);
  }
}

/** @param {any} subject */
export function expect(subject) {
  return checksFor((name, parameters, isNegated) =>
    name === 'toPass' ? untilItPasses(subject, parameters[0]) : check(subject, name, parameters, isNegated),
  );
}

/** @param {() => unknown} read @param {CheckOptions} [options] */
expect.poll = (read, options) =>
  checksFor((name, parameters, isNegated) =>
    untilItPasses(async () => check(await read(), name, parameters, isNegated), options),
  );

expect.soft = () => {
  throw new TypeError('expect.soft is not available in Troupe. Use expect inside try and catch.');
};
