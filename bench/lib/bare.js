// Chromium over a bare CDP pipe, with no lookup, check or settling: the least that each step can cost.

import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';

import { CHROMIUM } from './contenders.js';
import { newHome } from './server.js';

export class BareBrowser {
  #heard = new EventEmitter();
  #ids = 0;
  /** @type {string | undefined} */
  #session;
  #child = spawn(
    CHROMIUM,
    [
      ...['--headless', '--no-sandbox', '--disable-gpu', '--disable-background-networking'],
      ...['--remote-debugging-pipe', '--window-size=1280,720', `--user-data-dir=${newHome()}`],
    ],
    { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] },
  );
  #commands = /** @type {import('node:stream').Writable} */ (this.#child.stdio[3]);

  async start() {
    let unfinished = '';
    /** @type {import('node:stream').Readable} */ (this.#child.stdio[4]).setEncoding('utf8').on('data', (chunk) => {
      const messages = (unfinished + chunk).split('\0');
      unfinished = messages.pop() ?? '';
      for (const { id, method, result } of messages.map((text) => JSON.parse(text)))
        this.#heard.emit(method ?? String(id), result);
    });
    const { targetId } = await this.send('Target.createTarget', { url: 'about:blank' });
    this.#session = (await this.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
    await this.send('Page.enable');
    return this;
  }

  /** @param {string} method */
  async send(method, params = {}) {
    const id = ++this.#ids;
    this.#commands.write(`${JSON.stringify({ id, method, params, sessionId: this.#session })}\0`);
    const [result] = await once(this.#heard, String(id));
    return result ?? Promise.reject(new Error(`${method} failed`));
  }

  /** @param {string} expression */
  async evaluate(expression) {
    return (await this.send('Runtime.evaluate', { expression, returnByValue: true })).result.value;
  }

  /** @returns {Promise<string>} */
  text() {
    return this.evaluate('document.body.innerText');
  }

  /** @param {string} url */
  async open(url) {
    await Promise.all([once(this.#heard, 'Page.loadEventFired'), this.send('Page.navigate', { url })]);
    return this.text();
  }

  /** @param {{ x: number, y: number }} point */
  async click(point) {
    const event = (/** @type {string} */ type) =>
      this.send('Input.dispatchMouseEvent', { type, ...point, button: 'left', clickCount: 1 });
    await Promise.all([event('mousePressed'), event('mouseReleased')]);
    return this.text();
  }

  async close() {
    this.#commands.end();
    await once(this.#child, 'exit');
  }
}
