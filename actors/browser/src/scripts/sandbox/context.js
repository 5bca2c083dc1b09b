// Playwright's BrowserContext, which also passes the browser's events to its pages.

import { ConsoleEntry, Emitter, FileChooser, PageDialog, PageDownload, PageRequest, PageResponse } from './events.js';
import { Address } from './address.js';
import { runCallback } from './host.js';
import { Page } from './page.js';
import { expose } from './surface.js';

/** @typedef {import('./host.js').Options} EventFields */
/** @typedef {import('./events.js').Handler} ContextHandler */

export class Context {
  /** @param {string} tab The one that the script starts in. */
  constructor(tab) {
    this._first = new Page(tab, this);
    this._pages = new Map([[tab, this._first]]);
    this._emitter = new Emitter();
    this._hasListedTabs = false;
    this._isOpeningTab = false;
  }

  pages() {
    return [...this._pages.values()];
  }

  _anyPage() {
    return this.pages()[0];
  }

  async newPage() {
    this._isOpeningTab = true;
    try {
      const tab = await this._anyPage()._call({ do: 'openTab' });
      return this._pages.get(tab);
    } finally {
      this._isOpeningTab = false;
    }
  }

  /** @param {string | string[]} [urls] */
  async cookies(urls = []) {
    const hosts = [urls].flat().map((url) => `.${new Address(url).hostname}`);
    const isWanted = (/** @type {EventFields} */ { domain }) =>
      !hosts.length || hosts.some((host) => host.endsWith(domain.startsWith('.') ? domain : `.${domain}`));
    return (await this._anyPage()._call({ ask: 'cookies' })).filter(isWanted);
  }

  /** @param {EventFields[]} cookies */
  async addCookies(cookies) {
    for (const { url, ...cookie } of cookies) {
      const place = url ? { domain: new Address(url).hostname, secure: url.startsWith('https:') } : {};
      await this._anyPage()._call({ do: 'setCookie', cookie: { ...place, ...cookie } });
    }
  }

  /** @param {EventFields} [filter] */
  async clearCookies({ name, domain, path } = {}) {
    await this._anyPage()._call({ do: 'deleteCookies', name, domain, path });
  }

  /** @param {string} event @param {ContextHandler} handler */
  on(event, handler) {
    this._emitter.add(event, handler, false);
    return this;
  }

  /** @param {string} event @param {ContextHandler} handler */
  once(event, handler) {
    this._emitter.add(event, handler, true);
    return this;
  }

  /** @param {string} event @param {ContextHandler | EventFields} [options] */
  waitForEvent(event, options = {}) {
    const given = typeof options === 'function' ? { predicate: options } : options;
    return this._emitter.waitFor(event, given.predicate, this._anyPage()._tab, this._anyPage()._timeout(given));
  }

  /**
   * Returns whether anything listens. The browser does not say whose a download or a popup is, so every page hears of it.
   * @param {string | undefined} tab
   * @param {string} event
   * @param {unknown} value
   */
  _emit(tab, event, value) {
    const pages = this.pages().filter((page) => page !== value && (!tab || page._tab === tab));
    return [this, ...pages].map(({ _emitter }) => _emitter.emit(event, value)).includes(true);
  }

  /** @param {EventFields} event */
  _handle(event) {
    const { type, tab } = event;
    if (type === 'tabs') {
      this._updateTabs(event.tabs);
    } else if (type === 'dialog') {
      const dialog = new PageDialog(event);
      if (!this._emit(tab, type, dialog)) dialog._answer({ accept: event.asksToLeave, byDefault: true });
    } else if (type === 'console' && event.kind === 'exception') {
      const [, name = 'Error', message] = /** @type {string[]} */ (
        /^(?:Uncaught )?(?:(\w*Error): )?(.*)/.exec(event.text)
      );
      this._emit(tab, 'pageerror', Object.assign(new Error(message), { name }));
    } else if (type === 'console') {
      this._emit(tab, type, new ConsoleEntry(event));
    } else if (type === 'download') {
      this._emit(undefined, type, new PageDownload(this._anyPage()._tab, event));
    } else if (type === 'filechooser') {
      this._emit(tab, type, new FileChooser(tab));
    } else {
      this._emit(tab, type, new (type === 'response' ? PageResponse : PageRequest)(tab, event.request));
    }
  }

  /** @param {{ id: string, url: string, documents: number }[]} tabs */
  _updateTabs(tabs) {
    const earlier = this._pages;
    this._pages = new Map(tabs.map(({ id }) => [id, earlier.get(id) ?? new Page(id, this)]));
    for (const { id, url, documents } of tabs) {
      const page = /** @type {Page} */ (this._pages.get(id));
      const hasNewDocument = page._documents !== documents;
      const hasMoved = hasNewDocument || page._url !== url;
      Object.assign(page, { _url: url || 'about:blank', _documents: documents });
      if (!this._hasListedTabs) continue;
      if (!earlier.has(id)) runCallback(() => this._announce(page));
      if (hasMoved) page._emitter.emit('framenavigated', page);
      if (hasNewDocument) for (const event of ['domcontentloaded', 'load']) page._emitter.emit(event, page);
    }
    for (const page of [...earlier.values()].filter(({ _tab }) => !this._pages.has(_tab))) {
      page._isClosed = true;
      page._emitter.emit('close', page);
    }
    this._hasListedTabs = true;
  }

  /** A new page is announced once its first document has come. @param {Page} page */
  async _announce(page) {
    const isPopup = !this._isOpeningTab;
    await page._call({ ask: 'firstDocument' }).catch(() => {});
    this._emitter.emit('page', page);
    if (isPopup) this._emit(undefined, 'popup', page);
  }
}

expose('context', Context);
