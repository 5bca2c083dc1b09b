// Playwright's Page.

import { PageKeyboard, PageMouse } from './devices.js';
import { Emitter, PageResponse } from './events.js';
import { Frame } from './frame.js';
import { Bytes } from './globals.js';
import { poll } from './host.js';
import { screenshotRequest } from './locator.js';
import { matchesUrl } from './patterns.js';
import { expose } from './surface.js';

/** @typedef {import('./host.js').Options} PageOptions */
/** @typedef {import('./events.js').Handler} PageHandler */

export class Page extends Frame {
  /**
   * @param {string} tab
   * @param {import('./context.js').Context} context
   */
  constructor(tab, context) {
    super(undefined, { parts: [], source: '' });
    this._tab = tab;
    this._context = context;
    this._emitter = new Emitter();
    this._url = 'about:blank';
    /** How many documents it has had. */
    this._documents = 0;
    this._isClosed = false;
    /** @type {number | undefined} */
    this._defaultTimeout = undefined;
    this.keyboard = new PageKeyboard(this);
    this.mouse = new PageMouse(this);
  }

  url() {
    return this._url;
  }

  context() {
    return this._context;
  }

  isClosed() {
    return this._isClosed;
  }

  mainFrame() {
    return this;
  }

  frames() {
    /** @type {(frame: Frame) => Frame[]} */
    const withInner = (frame) => [frame, ...frame.childFrames().flatMap(withInner)];
    return withInner(this);
  }

  /** @param {string | PageOptions} wanted A name, or an object with a name or a url. */
  frame(wanted) {
    const { name, url } = typeof wanted === 'string' ? { name: wanted, url: undefined } : wanted;
    return this.frames().find((frame) => (url ? matchesUrl(url, frame.url()) : frame.name() === name)) ?? null;
  }

  /** @param {number} milliseconds */
  setDefaultTimeout(milliseconds) {
    this._defaultTimeout = milliseconds;
  }

  /** @param {PageOptions} request @param {PageOptions} [options] */
  async _navigate(request, options) {
    const fields = await this._call(request, options);
    await this.waitForLoadState(options?.waitUntil, options);
    return fields && new PageResponse(this._tab, fields);
  }

  /** @param {string} url @param {PageOptions} [options] */
  goto(url, options) {
    return this._navigate({ do: 'goto', url: String(url) }, options);
  }

  /** @param {PageOptions} [options] */
  goBack(options) {
    return this._navigate({ do: 'back' }, options);
  }

  /** @param {PageOptions} [options] */
  goForward(options) {
    return this._navigate({ do: 'forward' }, options);
  }

  /** @param {PageOptions} [options] */
  reload(options) {
    return this._navigate({ do: 'reload' }, options);
  }

  async bringToFront() {
    await this._call({ ask: 'bringToFront' });
  }

  async close() {
    if (!this._isClosed) await this._call({ do: 'closeTab' });
  }

  /** @param {PageOptions} [options] */
  async screenshot(options = {}) {
    if (options.clip) throw new TypeError('clip is not available in Troupe. Use locator.screenshot.');
    return Bytes.from(await this._call(screenshotRequest(options), options), 'base64');
  }

  /** Returns where the file lies. @param {PageOptions} [options] */
  pdf(options) {
    return this._call({ do: 'pdf', path: options?.path });
  }

  /** @param {{ width: number, height: number }} size */
  async setViewportSize({ width, height }) {
    await this._call({ do: 'resize', width, height });
  }

  viewportSize() {
    const [{ width, height }] = this._surveyNow(':root', 'document');
    return { width, height };
  }

  /** A null ends a feature's emulation. @param {PageOptions} features */
  async emulateMedia(features) {
    const given = Object.entries(features).map(([name, value]) => [name, value === null ? '' : value]);
    await this._call({ ...Object.fromEntries(given), do: 'emulateMedia' });
  }

  /** @param {string} event @param {PageHandler} handler */
  on(event, handler) {
    this._emitter.add(event, handler, false);
    return this;
  }

  /** @param {string} event @param {PageHandler} handler */
  once(event, handler) {
    this._emitter.add(event, handler, true);
    return this;
  }

  /** @param {string} event @param {PageHandler} handler */
  off(event, handler) {
    this._emitter.remove(event, handler);
    return this;
  }

  /** @param {string} event @param {PageHandler} handler */
  removeListener(event, handler) {
    return this.off(event, handler);
  }

  /** @param {string} event @param {PageHandler | PageOptions} [options] */
  waitForEvent(event, options = {}) {
    const given = typeof options === 'function' ? { predicate: options } : options;
    return this._emitter.waitFor(event, given.predicate, this._tab, this._timeout(given));
  }

  /** @param {string} event @param {string | RegExp | PageHandler} wanted @param {PageOptions} [options] */
  _waitForTraffic(event, wanted, options) {
    /** @type {PageHandler} */
    const predicate = typeof wanted === 'function' ? wanted : (message) => matchesUrl(wanted, message.url());
    return this.waitForEvent(event, { ...options, predicate });
  }

  /** @param {string | RegExp | PageHandler} wanted @param {PageOptions} [options] */
  waitForRequest(wanted, options) {
    return this._waitForTraffic('request', wanted, options);
  }

  /** @param {string | RegExp | PageHandler} wanted @param {PageOptions} [options] */
  waitForResponse(wanted, options) {
    return this._waitForTraffic('response', wanted, options);
  }

  /** @param {PageOptions} [options] */
  async waitForNavigation(options = {}) {
    const place = () => `${this._documents} ${this._url}`;
    const before = place();
    const hasMoved = () => (place() !== before && (!options.url || matchesUrl(options.url, this._url))) || undefined;
    /** @type {PageResponse[]} */
    const responses = [];
    const keep = (/** @type {PageResponse} */ response) => responses.push(response);
    this.on('response', keep);
    try {
      await poll(this._tab, this._navigationTimeout(options), () => 'The page did not navigate', hasMoved);
      await this.waitForLoadState(options.waitUntil, options);
    } finally {
      this.off('response', keep);
    }
    return responses.findLast((response) => response.url() === this._url.split('#')[0]) ?? null;
  }
}

expose('page', Page);
