// Playwright's Keyboard and Mouse.

import { sleep } from './host.js';
import { expose } from './surface.js';

/** @typedef {import('./host.js').Options} DeviceOptions */
/** @typedef {import('./page.js').Page} DevicePage */

export class PageKeyboard {
  /** @param {DevicePage} page */
  constructor(page) {
    this._page = page;
  }

  /** @param {string} key */
  async press(key) {
    await this._page._call({ do: 'press', key });
  }

  /** @param {string} key */
  async down(key) {
    await this._page._call({ do: 'keyDown', key });
  }

  /** @param {string} key */
  async up(key) {
    await this._page._call({ do: 'keyUp', key });
  }

  /** A field gets the text through the action that checks it and knows secrets. @param {string} text @param {DeviceOptions} [options] */
  async type(text, { delay = 0 } = {}) {
    const mayTakeText = await this._page.locator(':focus:is(:read-write, iframe)').count();
    if (mayTakeText) return void (await this._page._call({ do: 'type', text, delay: Math.round(delay) }));
    for (const character of text) {
      await this.press(character === '\n' ? 'Enter' : character);
      await sleep(delay);
    }
  }

  /** @param {string} text */
  insertText(text) {
    return this.type(text);
  }
}

export class PageMouse {
  /** @param {DevicePage} page */
  constructor(page) {
    this._page = page;
    this._at = { x: 0, y: 0 };
  }

  /** @param {number} x @param {number} y @param {DeviceOptions} [options] */
  async move(x, y, { steps = 1 } = {}) {
    const from = this._at;
    for (let step = 1; step <= steps; step++) {
      this._at = { x: from.x + ((x - from.x) * step) / steps, y: from.y + ((y - from.y) * step) / steps };
      await this._page._call({ do: 'mouseMove', at: this._at });
    }
  }

  /** @param {number} x @param {number} y @param {DeviceOptions} [options] */
  async click(x, y, { button = 'left', clickCount = 1, delay = 0 } = {}) {
    this._at = { x, y };
    await this._page._call({ do: 'mouseClick', at: this._at, button, count: clickCount, hold: Math.round(delay) });
  }

  /** @param {number} x @param {number} y @param {DeviceOptions} [options] */
  dblclick(x, y, options) {
    return this.click(x, y, { ...options, clickCount: 2 });
  }

  /** @param {DeviceOptions} [options] */
  async down({ button = 'left' } = {}) {
    await this._page._call({ do: 'mouseDown', button });
  }

  /** @param {DeviceOptions} [options] */
  async up({ button = 'left' } = {}) {
    await this._page._call({ do: 'mouseUp', button });
  }

  /** @param {number} x @param {number} y */
  async wheel(x, y) {
    await this._page._call({ do: 'wheel', by: { x, y } });
  }
}

expose('keyboard', PageKeyboard);
expose('mouse', PageMouse);
