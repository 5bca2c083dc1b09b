// Playwright's Locator. An ElementHandle is a locator of one ref.

import { Finder, kinds } from './finder.js';
import { Bytes } from './globals.js';
import { poll } from './host.js';
import { expose } from './surface.js';

/** @typedef {import('./host.js').Options} LocatorOptions */
/** @typedef {'one' | 'oneIfAny' | 'all'} Which */

/** @param {any} file A path, or an object with the content. */
export function fileForServer(file) {
  if (typeof file === 'string') return file;
  return { name: file.name, mimeType: file.mimeType, base64: Bytes.from(file.buffer).toString('base64') };
}

/** @param {LocatorOptions} options */
export function screenshotRequest({ fullPage = false, path, type }) {
  return { do: 'screenshot', fullPage, path, isJpeg: type ? type === 'jpeg' : /\.jpe?g$/i.test(path) };
}

/**
 * Writes an argument as source for the page.
 * @param {unknown} value
 * @returns {string}
 */
function sourceOf(value) {
  if (value instanceof Locator)
    throw new TypeError('An element can be an argument only by itself. Use locator.evaluate.');
  if (value instanceof Date) return `new Date(${value.getTime()})`;
  if (Array.isArray(value)) return `[${value.map(sourceOf)}]`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null || value instanceof RegExp) return String(value);
  return `({${Object.entries(value).map(([name, field]) => `${JSON.stringify(name)}: ${sourceOf(field)}`)}})`;
}

export class Locator extends Finder {
  /**
   * Returns the property's value for each element.
   * @param {string} property
   * @param {Which} which
   * @param {LocatorOptions} [options]
   * @returns {Promise<any[]>}
   */
  async _survey(property, which, options, name = '') {
    return JSON.parse(await this._call({ do: 'survey', target: this._path, which, property, name }, options));
  }

  /** @param {string} property @param {LocatorOptions} [options] @param {string} [name] */
  async _read(property, options, name) {
    const [value] = await this._survey(property, 'one', options, name);
    return value;
  }

  /**
   * Runs a function in the page. `parameters` is the source of what it gets before the argument.
   * @param {Which} which
   * @param {string} parameters
   * @param {Function | string} callback
   * @param {unknown} argument
   * @param {LocatorOptions} [options]
   */
  async _evaluate(which, parameters, callback, argument, options) {
    const found = typeof callback === 'string' ? `(0, eval)(${JSON.stringify(callback)})` : `(${callback}\n)`;
    const script = `async (...troupeElements) => { const troupeFound = ${found};
      return { value: await (typeof troupeFound === 'function' ? troupeFound(${parameters}${sourceOf(argument)}) : troupeFound) }; }`;
    return JSON.parse(await this._call({ do: 'evaluate', target: this._path, which, script }, options)).value;
  }

  /** @param {string} name @param {LocatorOptions} [fields] @param {LocatorOptions} [options] */
  async _act(name, fields, options) {
    await this._call({ do: name, target: this._path, ...fields }, options);
  }

  /** @param {string} kind @param {Locator} other */
  _combined(kind, other) {
    // The other locator is followed inside this one's frame.
    const parts = other._path.parts.slice(other._path.parts.lastIndexOf('enterFrame') + 1);
    const source = /^has/.test(kind) ? `filter({ ${kind}: ${other} })` : `${kind}(${other})`;
    return new Locator(this._page, this._extended([{ [kind]: parts }], source));
  }

  /** @param {LocatorOptions} [options] */
  filter({ has, hasNot, ...others } = {}) {
    /** @type {Locator} */
    let filtered = Object.values(others).some((value) => value !== undefined) ? this._narrowed('filter', others) : this;
    if (has) filtered = filtered._combined('has', has);
    return hasNot ? filtered._combined('hasNot', hasNot) : filtered;
  }

  /** @param {Locator} other */
  and(other) {
    return this._combined('and', other);
  }

  /** @param {Locator} other */
  or(other) {
    return this._combined('or', other);
  }

  first() {
    return this._narrowed('first');
  }

  last() {
    return this._narrowed('last');
  }

  /** @param {number} index */
  nth(index) {
    return this._narrowed('nth', index);
  }

  contentFrame() {
    return new kinds.Frame(this._page, this._extended(['enterFrame'], 'contentFrame()'), this);
  }

  page() {
    return this._page;
  }

  async count() {
    return (await this._survey('ref', 'all')).length;
  }

  async all() {
    return Array.from({ length: await this.count() }, (_, index) => this.nth(index));
  }

  /** @param {{ ref: number }} found */
  _handle({ ref }) {
    const toFrame = this._path.parts.slice(0, this._path.parts.lastIndexOf('enterFrame') + 1);
    return new Locator(this._page, { parts: [...toFrame, { selector: `e${ref}` }], source: `locator('e${ref}')` });
  }

  /** @param {LocatorOptions} [options] */
  async elementHandle(options) {
    return this._handle(await this._read('ref', options));
  }

  async elementHandles() {
    return (await this._survey('ref', 'all')).map((found) => this._handle(found));
  }

  async dispose() {}

  allTextContents() {
    return this._survey('textContent', 'all');
  }

  allInnerTexts() {
    return this._survey('innerText', 'all');
  }

  /** @param {LocatorOptions} [options] */
  textContent(options) {
    return this._read('textContent', options);
  }

  /** @param {LocatorOptions} [options] */
  innerText(options) {
    return this._read('innerText', options);
  }

  /** @param {LocatorOptions} [options] */
  innerHTML(options) {
    return this._read('innerHTML', options);
  }

  /** @param {string} name @param {LocatorOptions} [options] */
  getAttribute(name, options) {
    return this._read('attribute', options, name);
  }

  /** @param {LocatorOptions} [options] */
  async inputValue(options) {
    const value = await this._read('value', options);
    if (value === null) throw new Error(`${this} is not an input, a textarea or a select.`);
    return value;
  }

  async isVisible() {
    const [isVisible = false] = await this._survey('visible', 'oneIfAny');
    return isVisible;
  }

  async isHidden() {
    return !(await this.isVisible());
  }

  /** @param {LocatorOptions} [options] */
  isChecked(options) {
    return this._read('checked', options);
  }

  /** @param {LocatorOptions} [options] */
  isEditable(options) {
    return this._read('editable', options);
  }

  /** @param {LocatorOptions} [options] */
  isEnabled(options) {
    return this._read('enabled', options);
  }

  /** @param {LocatorOptions} [options] */
  async isDisabled(options) {
    return !(await this.isEnabled(options));
  }

  /** In the viewport of the top frame. @param {LocatorOptions} [options] */
  async boundingBox(options) {
    const box = await this._read('box', options);
    for (const [index, part] of this._path.parts.entries()) {
      if (!box || part !== 'enterFrame') continue;
      const owner = new Locator(this._page, { ...this._path, parts: this._path.parts.slice(0, index) });
      const inset = await owner._read('inset', options);
      box.x += inset.x;
      box.y += inset.y;
    }
    return box;
  }

  /** @param {LocatorOptions} [options] */
  async waitFor(options = {}) {
    const { state = 'visible' } = options;
    if (!/^(attached|detached|visible|hidden)$/.test(state)) throw new TypeError(`There is no state "${state}".`);
    const hasState = async () => {
      const [isVisible] = await this._survey('visible', 'oneIfAny');
      const isAttached = isVisible !== undefined;
      const states = { attached: isAttached, detached: !isAttached, visible: isVisible, hidden: !isVisible };
      return Reflect.get(states, state) || undefined;
    };
    await poll(this._page._tab, this._timeout(options), () => `${this} did not become ${state}`, hasState);
  }

  /** @param {Function | string} callback @param {unknown} [argument] @param {LocatorOptions} [options] */
  evaluate(callback, argument, options) {
    return this._evaluate('one', 'troupeElements[0], ', callback, argument, options);
  }

  /** @param {Function | string} callback @param {unknown} [argument] */
  evaluateAll(callback, argument) {
    return this._evaluate('all', 'troupeElements, ', callback, argument);
  }

  /** With `force`, the mouse clicks at the element's place, whatever lies on top. @param {LocatorOptions} [options] */
  async click(options = {}) {
    const { position, button = 'left', clickCount = 1, modifiers = [] } = options;
    if (options.trial) {
      const whenEnabled = async () => (await this.isEnabled(options)) || undefined;
      await poll(this._page._tab, this._timeout(options), () => `${this} is disabled`, whenEnabled);
      return this.hover(options);
    }
    if (!options.force) return this._act('click', { position, button, count: clickCount, modifiers }, options);
    await this.scrollIntoViewIfNeeded(options);
    const { x, y, width, height } = await this.boundingBox(options);
    return this._page.mouse.click(x + (position?.x ?? width / 2), y + (position?.y ?? height / 2), options);
  }

  /** @param {LocatorOptions} [options] */
  dblclick(options) {
    return this.click({ ...options, clickCount: 2 });
  }

  /** @param {LocatorOptions} [options] */
  hover(options) {
    return this._act('hover', { position: options?.position }, options);
  }

  /** @param {Locator} target @param {LocatorOptions} [options] */
  async dragTo(target, options = {}) {
    const positions = { fromPosition: options.sourcePosition, toPosition: options.targetPosition };
    await this._call({ do: 'drag', from: this._path, to: target._path, ...positions }, options);
  }

  /** @param {string} text @param {LocatorOptions} [options] */
  fill(text, options) {
    return this._act('fill', { text }, options);
  }

  /** @param {LocatorOptions} [options] */
  clear(options) {
    return this.fill('', options);
  }

  /** @param {string} text @param {LocatorOptions} [options] */
  pressSequentially(text, options) {
    return this._act('type', { text, delay: Math.round(options?.delay ?? 0) }, options);
  }

  /** @param {string} text @param {LocatorOptions} [options] */
  type(text, options) {
    return this.pressSequentially(text, options);
  }

  /** @param {string} key @param {LocatorOptions} [options] */
  press(key, options) {
    return this._act('press', { key }, options);
  }

  /** @param {boolean} checked @param {LocatorOptions} [options] */
  setChecked(checked, options) {
    return this._act('check', { checked }, options);
  }

  /** @param {LocatorOptions} [options] */
  check(options) {
    return this.setChecked(true, options);
  }

  /** @param {LocatorOptions} [options] */
  uncheck(options) {
    return this.setChecked(false, options);
  }

  /** @param {any} choices Each is a value or a label, or has one of them or an index. @param {LocatorOptions} [options] */
  async selectOption(choices, options) {
    const values = [];
    for (const choice of [choices ?? []].flat()) {
      const named = typeof choice === 'string' ? choice : choice.label;
      // The action prefers a label to a value, so a value that was given as one is turned into its label.
      const byValue = this.locator(`option[value=${JSON.stringify(choice.value)}]`).first();
      if (named !== undefined) values.push(named);
      else if (choice.value === undefined)
        values.push(await this.locator('option').nth(choice.index).textContent(options));
      else values.push((await byValue.count()) ? await byValue.textContent(options) : choice.value);
    }
    await this._act('select', { values }, options);
    const [selected = values] = await this._survey('selected', 'oneIfAny');
    return selected;
  }

  /** @param {unknown} files @param {LocatorOptions} [options] */
  setInputFiles(files, options) {
    return this._act('upload', { files: [files].flat().map(fileForServer) }, options);
  }

  /** @param {LocatorOptions} [options] */
  scrollIntoViewIfNeeded(options) {
    return this._act('scroll', {}, options);
  }

  /** @param {LocatorOptions} [options] */
  focus(options) {
    return this.evaluate((/** @type {HTMLElement} */ element) => element.focus(), undefined, options);
  }

  /** @param {LocatorOptions} [options] */
  blur(options) {
    return this.evaluate((/** @type {HTMLElement} */ element) => element.blur(), undefined, options);
  }

  /** @param {LocatorOptions} [options] */
  selectText(options) {
    const select = (/** @type {HTMLInputElement} */ element) => {
      element.focus();
      return element.select ? element.select() : getSelection()?.selectAllChildren(element);
    };
    return this.evaluate(select, undefined, options);
  }

  /** @param {string} type @param {object} [init] @param {LocatorOptions} [options] */
  dispatchEvent(type, init, options) {
    const dispatch = (/** @type {Element} */ element, /** @type {[string, object]} */ [name, fields]) => {
      const pointing = /^pointer/.test(name) ? PointerEvent : /click|^mouse|contextmenu/.test(name) && MouseEvent;
      const Kind = pointing || (/^key/.test(name) ? KeyboardEvent : CustomEvent);
      element.dispatchEvent(new Kind(name, { bubbles: true, cancelable: true, composed: true, ...fields }));
    };
    return this.evaluate(dispatch, [type, init], options);
  }

  /** @param {LocatorOptions} [options] */
  async screenshot(options = {}) {
    return Bytes.from(await this._call({ ...screenshotRequest(options), target: this._path }, options), 'base64');
  }
}

kinds.Locator = Locator;
expose('locator', Locator);
