// Builds the page from its templates. Whatever comes from the server goes in as text.

/** @typedef {Record<string, HTMLElement>} Parts */

/**
 * A copy of a template, and its elements by their `data-part`. `root` is the first.
 * @param {string} name
 * @returns {{ content: DocumentFragment, parts: Parts }}
 */
export function copyOf(name) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(name));
  const content = /** @type {DocumentFragment} */ (template.content.cloneNode(true));
  const named = [...content.querySelectorAll('[data-part]')].map((part) => [part.getAttribute('data-part'), part]);
  return { content, parts: { root: content.firstElementChild, ...Object.fromEntries(named) } };
}

/**
 * Makes a template the page's content.
 * @param {string} name
 */
export function show(name) {
  const { content, parts } = copyOf(name);
  document.querySelector('main')?.replaceChildren(content);
  return parts;
}

/**
 * Leaves text that is the same alone, so that it can be selected.
 * @param {HTMLElement} element
 * @param {string | null | undefined} text
 */
export function write(element, text) {
  if (element.textContent !== (text ?? '')) element.textContent = text ?? '';
}

/**
 * Gives a function that keeps a list's children in step with some items, and leaves the focus where it is.
 * @template Item
 * @param {HTMLElement} list
 * @param {string} template
 * @param {(item: Item, index: number) => unknown} keyOf
 * @param {(parts: Parts, item: Item, index: number) => void} fill
 */
export function keyedList(list, template, keyOf, fill) {
  /** @type {Map<unknown, Parts>} */
  let rows = new Map();
  return (/** @type {Item[]} */ items) => {
    const next = new Map(items.map(keyOf).map((key) => [key, rows.get(key) ?? copyOf(template).parts]));
    for (const [key, { root }] of rows) if (!next.has(key)) root.remove();
    [...next.values()].forEach((parts, index) => {
      fill(parts, items[index], index);
      if (list.children[index] !== parts.root) list.insertBefore(parts.root, list.children[index] ?? null);
    });
    return (rows = next);
  };
}

/** @param {number} seconds */
export function age(seconds) {
  if (seconds < 60) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {number} bytes */
export function size(bytes) {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KB` : `${Math.round(bytes / 2 ** 20)} MB`;
}

/** @type {Record<string, string>} */
const STATES = {
  asking: 'Needs a person',
  empty: 'No browser',
  idle: 'Idle',
  parked: 'Parked',
  person: 'Taken over',
  waiting: 'Waiting',
  working: 'Working',
};

/** @type {Record<string, string>} */
export const WHY_BLANK = {
  empty: 'The browser starts with the next call',
  parked: 'Parked while idle, with its state kept',
  waiting: 'Waiting for a free browser',
};

/**
 * What the overview and a session's page both say of it.
 * @param {Parts} parts
 * @param {import('./api.js').Session} session
 */
export function describe(parts, session) {
  const { client, owner, profile, engine, pool, ageSeconds, memory, sharesMemory, state } = session;
  write(parts.client, [client ?? 'Unnamed client', owner].filter(Boolean).join(' · '));
  const used = memory && size(memory) + (sharesMemory ? ' shared' : '');
  write(
    parts.facts,
    [engine, pool, profile && `profile ${profile}`, age(ageSeconds), used].filter(Boolean).join(' · '),
  );
  write(parts.state, STATES[state]);
  write(parts.url, session.url);
  parts.state.dataset.state = state;
  parts.state.title = session.tool ?? '';
}
