// Listening for events, and the objects that they carry.

import { Bytes } from './globals.js';
import { callServer, callServerAndBlock, poll, runCallback, tell } from './host.js';
import { fileForServer } from './locator.js';
import { expose, missingMember } from './surface.js';

/** @typedef {import('./host.js').Options} Fields */
/** @typedef {(value: any) => unknown} Handler */

const CONSOLE_EVENTS = ['console', 'pageerror'];
const NETWORK_EVENTS = ['request', 'response', 'requestfinished', 'requestfailed'];
const OTHER_EVENTS = [
  'close',
  'dialog',
  'domcontentloaded',
  'download',
  'filechooser',
  'framenavigated',
  'load',
  'page',
  'popup',
];
const EVENTS = [...CONSOLE_EVENTS, ...NETWORK_EVENTS, ...OTHER_EVENTS];

export class Emitter {
  /** @type {{ event: string, handler: Handler, once: boolean }[]} */
  #listeners = [];

  /** @param {string} event @param {Handler} handler @param {boolean} once */
  add(event, handler, once) {
    if (!EVENTS.includes(event)) throw missingMember('event', event, EVENTS);
    if (CONSOLE_EVENTS.includes(event)) tell({ watch: 'console' });
    if (NETWORK_EVENTS.includes(event)) tell({ watch: 'network' });
    this.#listeners.push({ event, handler, once });
  }

  /** Without a handler, it removes all of the event's. @param {string} event @param {Handler} [handler] */
  remove(event, handler) {
    this.#listeners = this.#listeners.filter(
      (known) => known.event !== event || (handler && known.handler !== handler),
    );
  }

  /** Returns whether anything listens. @param {string} event @param {unknown} value */
  emit(event, value) {
    const listeners = this.#listeners.filter((known) => known.event === event);
    this.#listeners = this.#listeners.filter((known) => known.event !== event || !known.once);
    for (const { handler } of listeners) runCallback(() => handler(value));
    return listeners.length > 0;
  }

  /**
   * @param {string} event
   * @param {Handler | undefined} predicate
   * @param {string} tab
   * @param {number} timeout
   */
  async waitFor(event, predicate, tab, timeout) {
    /** @type {unknown[]} */
    const unchecked = [];
    const collect = (/** @type {unknown} */ value) => unchecked.push(value);
    const findMatch = async () => {
      while (unchecked.length) {
        const value = unchecked.shift();
        if (!predicate || (await predicate(value))) return value;
      }
      return undefined;
    };
    this.add(event, collect, false);
    try {
      // A dialog holds up every call, so the wait for one must not depend on a call.
      const asSoonAsOpen = new Promise((resolve) => event === 'dialog' && !predicate && this.add(event, resolve, true));
      const polled = poll(tab, timeout, () => `There was no such "${event}" event`, findMatch);
      return await Promise.race([polled, asSoonAsOpen]);
    } finally {
      this.remove(event, collect);
    }
  }
}

/** @param {[string, string][]} pairs */
const headersOf = (pairs) => Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value]));

export class PageRequest {
  /** @param {string} tab @param {Fields} fields */
  constructor(tab, fields) {
    this._tab = tab;
    this._fields = fields;
  }

  url = () => this._fields.url;
  method = () => this._fields.method;
  resourceType = () => this._fields.resource;
  isNavigationRequest = () => this._fields.resource === 'document';
  headers = () => headersOf(this._fields.requestHeaders);
  allHeaders = async () => this.headers();
  failure = () => (this._fields.failure ? { errorText: this._fields.failure } : null);
  postData = () => callServerAndBlock(this._tab, { ask: 'body', number: this._fields.number, ofRequest: true });
  postDataJSON = () => JSON.parse(this.postData());
  toJSON = () => `${this.method()} ${this.url()}`;
}

export class PageResponse {
  /** @param {string} tab @param {Fields} fields */
  constructor(tab, fields) {
    this._tab = tab;
    this._fields = fields;
  }

  url = () => this._fields.url;
  status = () => this._fields.status;
  ok = () => this.status() >= 200 && this.status() < 300;
  headers = () => headersOf(this._fields.responseHeaders);
  allHeaders = async () => this.headers();
  request = () => new PageRequest(this._tab, this._fields);
  text = async () =>
    (await callServer(this._tab, { ask: 'body', number: this._fields.number, ofRequest: false })) ?? '';
  json = async () => JSON.parse(await this.text());
  body = async () => Bytes.from(await this.text());
  finished = async () => void (await this.text());
  toJSON = () => `${this.status()} ${this.url()}`;
}

export class PageDialog {
  /** @param {Fields} fields */
  constructor(fields) {
    this._fields = fields;
    this._isAnswered = false;
  }

  type = () => this._fields.kind;
  message = () => this._fields.message;
  defaultValue = () => this._fields.defaultValue;
  accept = async (/** @type {string | undefined} */ text) => this._answer({ accept: true, text, byDefault: false });
  dismiss = async () => this._answer({ accept: false, byDefault: false });

  /** @param {Fields} answerDialog */
  _answer(answerDialog) {
    if (this._isAnswered) throw new Error('The dialog has already been answered.');
    this._isAnswered = true;
    tell({ answerDialog });
  }
}

export class PageDownload {
  /** @param {string} tab @param {Fields} fields */
  constructor(tab, fields) {
    this._tab = tab;
    this._fields = fields;
  }

  suggestedFilename = () => this._fields.name;
  failure = async () => ((await this._end()) ? null : 'The download failed.');
  path = () => this.saveAs(undefined);
  toJSON = () => this._fields.name;

  /** @param {string | undefined} path */
  async saveAs(path) {
    const place = await this._end(path);
    if (!place) throw new Error('The download failed.');
    return place;
  }

  /** @param {string} [saveAs] */
  _end(saveAs) {
    return callServer(this._tab, { ask: 'download', id: this._fields.id, saveAs });
  }
}

export class FileChooser {
  /** @param {string} tab */
  constructor(tab) {
    this._tab = tab;
  }

  /** @param {unknown} files */
  async setFiles(files) {
    await callServer(this._tab, { do: 'upload', files: [files].flat().map(fileForServer) });
  }
}

export class ConsoleEntry {
  /** @param {Fields} fields */
  constructor(fields) {
    this._fields = fields;
  }

  type = () => this._fields.kind;
  text = () => this._fields.text;
  toJSON = () => this._fields.text;
}

expose('request', PageRequest);
expose('response', PageResponse);
expose('dialog', PageDialog);
expose('download', PageDownload);
expose('fileChooser', FileChooser);
expose('message', ConsoleEntry);
