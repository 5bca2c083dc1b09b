// Playwright's Frame and FrameLocator, which are one thing here. A page is its own top frame.

import { Finder, kinds } from './finder.js';
import { callServerAndBlock, poll, session, sleep } from './host.js';
import { Locator } from './locator.js';
import { matchesUrl } from './patterns.js';
import { expose } from './surface.js';

/** @typedef {import('./host.js').Options} FrameOptions */

const NETWORK_IDLE_MS = 500;

/** A frame has these methods of a locator too, each with a selector before its arguments. */
const BY_SELECTOR = `check click dblclick dispatchEvent fill focus getAttribute hover innerHTML innerText inputValue
  isChecked isDisabled isEditable isEnabled isHidden isVisible press selectOption setChecked setInputFiles textContent
  type uncheck`;

export class Frame extends Finder {
  /**
   * @param {import('./page.js').Page | undefined} page
   * @param {import('./finder.js').Path} path
   * @param {Locator} [owner] The element that holds the frame.
   */
  constructor(page, path, owner) {
    super(page, path);
    this._owner = owner;
  }

  _root() {
    return this.locator(':root').first();
  }

  /** @param {string} selector @param {string} property @returns {any[]} */
  _surveyNow(selector, property) {
    const request = { do: 'survey', target: this.locator(selector)._path, which: 'all', property, name: '' };
    return JSON.parse(callServerAndBlock(this._page._tab, request));
  }

  /** @param {FrameOptions} [options] */
  _navigationTimeout(options) {
    return options?.timeout ?? this._page._defaultTimeout ?? session.timeouts.navigation;
  }

  owner() {
    return this._owner;
  }

  page() {
    return this._page;
  }

  first() {
    return this._owner?.first().contentFrame();
  }

  /** @param {number} index */
  nth(index) {
    return this._owner?.nth(index).contentFrame();
  }

  /** @returns {string} */
  url() {
    return this._surveyNow(':root', 'document')[0]?.url ?? '';
  }

  /** @returns {string} */
  name() {
    if (!this._owner) return '';
    const request = { do: 'survey', target: this._owner._path, which: 'one', property: 'ref', name: '' };
    return JSON.parse(callServerAndBlock(this._page._tab, request))[0].name ?? '';
  }

  /** @returns {Frame[]} */
  childFrames() {
    return this._surveyNow('iframe,frame', 'ref').map((found) => this._root()._handle(found).contentFrame());
  }

  async title() {
    return (await this._root()._read('document')).title;
  }

  content() {
    return this.evaluate(() => {
      const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
      return doctype + document.documentElement.outerHTML;
    });
  }

  /** @param {string} html */
  async setContent(html) {
    const write = (/** @type {string} */ markup) => {
      document.open();
      document.write(markup);
      document.close();
    };
    await this.evaluate(write, html);
  }

  /** @param {Function | string} callback @param {unknown} [argument] */
  evaluate(callback, argument) {
    if (argument instanceof Locator) return argument.evaluate(callback);
    return this._root()._evaluate('one', '', callback, argument);
  }

  /** @param {{ content: string }} style */
  async addStyleTag({ content }) {
    const add = (/** @type {string} */ textContent) => {
      document.head.append(Object.assign(document.createElement('style'), { textContent }));
    };
    await this.evaluate(add, content);
  }

  /** @param {string} source @param {string} target @param {FrameOptions} [options] */
  dragAndDrop(source, target, options) {
    return this.locator(source).first().dragTo(this.locator(target).first(), options);
  }

  /** @param {number} milliseconds */
  async waitForTimeout(milliseconds) {
    await sleep(milliseconds);
    // What has changed meanwhile belongs in the reply.
    await this._call({ ask: 'catchUp' });
  }

  /** @param {Function | string} callback @param {unknown} [argument] @param {FrameOptions} [options] */
  async waitForFunction(callback, argument, options) {
    const attempt = async () => (await this.evaluate(callback, argument)) || undefined;
    const value = await poll(this._page._tab, this._timeout(options), () => 'The function did not come true', attempt);
    return { jsonValue: async () => value };
  }

  /** @param {string} [state] @param {FrameOptions} [options] */
  async waitForLoadState(state = 'load', options) {
    let quiet = { since: performance.now(), total: -1 };
    const hasState = async () => {
      const { readyState } = await this._root()._read('document');
      if (state === 'commit' || state === 'domcontentloaded') return readyState !== 'loading' || undefined;
      if (readyState !== 'complete') return undefined;
      if (state !== 'networkidle') return true;
      const [running, total] = await this._call({ ask: 'runningRequests' });
      if (running || total !== quiet.total) quiet = { since: performance.now(), total };
      return performance.now() - quiet.since >= NETWORK_IDLE_MS || undefined;
    };
    await poll(this._page._tab, this._navigationTimeout(options), () => `The page did not reach "${state}"`, hasState);
  }

  /** @param {import('./patterns.js').UrlPattern} pattern @param {FrameOptions} [options] */
  async waitForURL(pattern, options) {
    const failure = () => `The address did not come to match ${pattern}, and is ${this.url()}`;
    const hasArrived = () => matchesUrl(pattern, this.url()) || undefined;
    await poll(this._page._tab, this._navigationTimeout(options), failure, hasArrived);
    await this.waitForLoadState(options?.waitUntil, options);
  }
}

for (const method of BY_SELECTOR.split(/\s+/)) {
  /** Unlike a locator, it takes the first of several matches. @this {Frame} @param {string} selector @param {any[]} rest */
  const onFirstMatch = function (selector, ...rest) {
    const locator = rest.at(-1)?.strict ? this.locator(selector) : this.locator(selector).first();
    return Reflect.get(locator, method).apply(locator, rest);
  };
  Reflect.set(Frame.prototype, method, onFirstMatch);
}

kinds.Frame = Frame;
expose('frame', Frame);
