// What pages, frames and locators have in common: a place to search from, and the methods that make locators.

import { callServer, session } from './host.js';
import { expose } from './surface.js';

/** @typedef {import('./host.js').Options} FinderOptions */
/** @typedef {import('./locator.js').Locator} AnyLocator */
/** @typedef {import('./page.js').Page} OwningPage */
/** @typedef {{ parts: unknown[], source: string }} Path The steps for the server, and how a script would write them. */

/** The classes that extend `Finder` are defined after it, and fill this in. @type {Record<string, any>} */
export const kinds = {};

/**
 * Writes a value as the server's parser of locators reads it.
 * @param {unknown} value
 * @returns {string}
 */
function literal(value) {
  if (typeof value === 'string') return `'${value.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`;
  if (typeof value !== 'object' || value instanceof RegExp) return String(value);
  const fields = Object.entries(value ?? {}).filter(([, field]) => field !== undefined);
  return fields.length ? `{ ${fields.map(([name, field]) => `${name}: ${literal(field)}`).join(', ')} }` : '';
}

export class Finder {
  /**
   * @param {OwningPage | undefined} page A page is its own.
   * @param {Path} path
   */
  constructor(page, path) {
    this._page = page ?? /** @type {OwningPage} */ (/** @type {unknown} */ (this));
    this._path = path;
  }

  /**
   * @param {unknown[]} parts
   * @param {string} source
   * @returns {Path}
   */
  _extended(parts, source) {
    return { parts: [...this._path.parts, ...parts], source: [this._path.source, source].filter(Boolean).join('.') };
  }

  /**
   * @param {string} method
   * @param {unknown[]} values
   * @returns {AnyLocator}
   */
  _narrowed(method, ...values) {
    const code = `${method}(${values
      .filter((value) => value !== undefined)
      .map(literal)
      .filter(Boolean)
      .join(', ')})`;
    return new kinds.Locator(this._page, this._extended([{ call: code }], code));
  }

  /**
   * @param {FinderOptions} request
   * @param {FinderOptions} [options]
   */
  _call(request, options) {
    return callServer(this._page._tab, request, options?.timeout ?? this._page._defaultTimeout);
  }

  /** @param {FinderOptions} [options] */
  _timeout(options) {
    return options?.timeout ?? this._page._defaultTimeout ?? session.timeouts.action;
  }

  /**
   * @param {string | AnyLocator} selector
   * @param {FinderOptions} [options]
   * @returns {AnyLocator}
   */
  locator(selector, options) {
    const isText = typeof selector === 'string';
    const path = isText
      ? this._extended([{ selector }], `locator(${literal(selector)})`)
      : this._extended(selector._path.parts, selector._path.source);
    return new kinds.Locator(this._page, path).filter(options);
  }

  /** @param {string} selector */
  frameLocator(selector) {
    return this.locator(selector).contentFrame();
  }

  /** @param {string} role @param {FinderOptions} [options] */
  getByRole(role, options) {
    if (options?.includeHidden)
      throw new TypeError('includeHidden is not available in Troupe. Use locator() with CSS.');
    return this._narrowed('getByRole', role, options);
  }

  /** @param {string | RegExp} text @param {FinderOptions} [options] */
  getByText(text, options) {
    return this._narrowed('getByText', text, options);
  }

  /** @param {string | RegExp} text @param {FinderOptions} [options] */
  getByLabel(text, options) {
    return this._narrowed('getByLabel', text, options);
  }

  /** @param {string | RegExp} text @param {FinderOptions} [options] */
  getByPlaceholder(text, options) {
    return this._narrowed('getByPlaceholder', text, options);
  }

  /** @param {string | RegExp} text @param {FinderOptions} [options] */
  getByAltText(text, options) {
    return this._narrowed('getByAltText', text, options);
  }

  /** @param {string | RegExp} text @param {FinderOptions} [options] */
  getByTitle(text, options) {
    return this._narrowed('getByTitle', text, options);
  }

  /** @param {string | RegExp} id */
  getByTestId(id) {
    return this._narrowed('getByTestId', id);
  }

  /** @param {string} selector */
  async $(selector) {
    const [first = null] = await this.locator(selector).first().elementHandles();
    return first;
  }

  /** @param {string} selector */
  $$(selector) {
    return this.locator(selector).elementHandles();
  }

  /** @param {string} selector @param {Function | string} callback @param {unknown} [argument] */
  async $eval(selector, callback, argument) {
    const element = await this.$(selector);
    if (!element) throw new Error(`Nothing matches ${literal(selector)}.`);
    return element.evaluate(callback, argument);
  }

  /** @param {string} selector @param {Function | string} callback @param {unknown} [argument] */
  $$eval(selector, callback, argument) {
    return this.locator(selector).evaluateAll(callback, argument);
  }

  /** @param {string} selector @param {FinderOptions} [options] */
  async waitForSelector(selector, options = {}) {
    const locator = options.strict ? this.locator(selector) : this.locator(selector).first();
    await locator.waitFor(options);
    return /hidden|detached/.test(options.state) ? null : locator.elementHandle();
  }

  toJSON() {
    return this._path.source || 'page';
  }

  toString() {
    return this.toJSON();
  }
}

expose('frameLocator', Finder);
