// Builds the page from its templates. Whatever comes from the server goes in as text.

/**
 * The elements of a template, by their `data-part` attributes. Its first element is `root`.
 * @typedef {Record<string, HTMLElement>} Parts
 */

/** A button that has been pressed takes no other press for this long. */
const REPEAT_GUARD_MS = 500;

/**
 * @param {string} name
 * @returns {{ content: DocumentFragment, parts: Parts }}
 */
function cloneTemplate(name) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(name));
  const content = /** @type {DocumentFragment} */ (template.content.cloneNode(true));
  /** @type {Parts} */
  const parts = { root: /** @type {HTMLElement} */ (content.firstElementChild) };
  for (const part of content.querySelectorAll('[data-part]')) {
    parts[part.getAttribute('data-part') ?? ''] = /** @type {HTMLElement} */ (part);
  }
  return { content, parts };
}

/**
 * Makes a template the page's content.
 * @param {string} name
 */
export function showTemplate(name) {
  const { content, parts } = cloneTemplate(name);
  document.querySelector('main')?.replaceChildren(content);
  return parts;
}

/**
 * Sets an element's text only if it differs, so that a person's selection survives an update.
 * @param {HTMLElement} element
 * @param {string | null | undefined} text
 */
export function setText(element, text) {
  const content = text ?? '';
  if (element.textContent !== content) element.textContent = content;
}

/**
 * Sets what a button does, for a button whose second press would undo or confirm the first. A double click, a double
 * tap or a key that bounces counts as one press.
 * @param {HTMLElement} button
 * @param {() => void} press
 */
export function onPress(button, press) {
  // The first click may have moved the focus, and the second must not bring it back.
  button.onmousedown = (event) => {
    if (event.detail > 1) event.preventDefault();
  };
  button.onclick = (event) => {
    if (event.detail > 1 || button.ariaDisabled) return;
    button.ariaDisabled = 'true';
    setTimeout(() => (button.ariaDisabled = null), REPEAT_GUARD_MS);
    press();
  };
}

/**
 * Keeps an element's children in step with a list of items. An item keeps its row, so the focus stays where it is.
 * @template Item
 */
export class KeyedList {
  /** @type {Map<unknown, Parts>} */
  rows = new Map();

  /**
   * @param {HTMLElement} element
   * @param {string} template The name of a row's template.
   * @param {(parts: Parts, item: Item, index: number) => void} fill
   * @param {(item: Item, index: number) => unknown} keyOf Identifies an item. By default, its position does.
   */
  constructor(element, template, fill, keyOf = (_, index) => index) {
    this.element = element;
    this.template = template;
    this.fill = fill;
    this.keyOf = keyOf;
  }

  /** @param {Item[]} items */
  update(items) {
    const keys = items.map(this.keyOf);
    const oldRows = this.rows;
    this.rows = new Map();
    for (const [key, row] of oldRows) {
      if (!keys.includes(key)) row.root.remove();
    }
    for (const [index, key] of keys.entries()) {
      const row = oldRows.get(key) ?? cloneTemplate(this.template).parts;
      this.rows.set(key, row);
      this.fill(row, items[index], index);
      const occupant = this.element.children[index] ?? null;
      if (occupant !== row.root) this.element.insertBefore(row.root, occupant);
    }
  }
}

/** @param {number} seconds */
function formatAge(seconds) {
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return `${Math.round(seconds / 3600)} h`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 2 ** 20) return `${Math.ceil(bytes / 2 ** 10)} KB`;
  return `${Math.round(bytes / 2 ** 20)} MB`;
}

/** @type {Record<string, string>} */
const STATE_LABELS = {
  asking: 'Needs a person',
  dialog: 'Dialog open',
  empty: 'No browser',
  idle: 'Idle',
  parked: 'Parked',
  person: 'Taken over',
  waiting: 'Waiting',
  working: 'Working',
};

/**
 * What stands in place of the picture, for each state that has none.
 * @type {Record<string, string>}
 */
export const NO_PICTURE_REASONS = {
  empty: 'The browser starts with the next call',
  parked: 'Parked, with its state kept',
  waiting: 'Waiting for a free browser',
};

/**
 * Fills in what both the overview and a session's own page say about a session.
 * @param {Parts} parts
 * @param {import('./api.js').Session} session
 */
export function fillSummary(parts, session) {
  const names = [session.client ?? 'Unnamed client', session.owner];
  setText(parts.client, names.filter(Boolean).join(' · '));

  const facts = [session.engine];
  if (session.pool) facts.push(session.pool);
  if (session.profile) facts.push(`profile ${session.profile}`);
  facts.push(formatAge(session.ageSeconds));
  if (session.memory) facts.push(formatSize(session.memory) + (session.sharesMemory ? ' shared' : ''));
  setText(parts.facts, facts.join(' · '));

  setText(parts.url, session.url);
  const state = session.state === 'idle' && session.dialog ? 'dialog' : session.state;
  setText(parts.state, STATE_LABELS[state]);
  parts.state.dataset.state = state;
  parts.state.title = session.tool ?? '';
}
