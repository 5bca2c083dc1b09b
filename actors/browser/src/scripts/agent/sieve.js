// Lets a search pass over the rows of a very long list whose markup lacks the words that it looks for.
//
// Making a row's node costs far more than reading its markup. A row can still show words that its markup lacks, such as
// those that a style sheet adds. So if the sifted view has no match, the server searches the whole one.

import { shadowOf } from './dom.js';
import { KNOWN_ROLES } from './roles.js';
import { squeeze } from './text.js';
import { doc, dom } from './unshadowed.js';

const FEWEST_ROWS_SIFTED = 1000;
/** A heading is what a match is shown under. The others have content that is not in the row's markup. */
const NEEDS_WALKING = /<(h[1-6]|iframe|slot|\w+-)|role="heading|aria-labelledby/;
/** The words of a line that are Troupe's own. `State` in snapshot/node.rs lists the states. */
const WORDS_OF_LINES =
  `${[...KNOWN_ROLES].join(' ')} audio canvas clickable iframe options text video checked mixed pressed expanded ` +
  'collapsed selected selection current disabled readonly required invalid placeholder draggable sorted inert ' +
  'scrollable type range';

/** @param {Element} element */
export function isLongList(element) {
  return dom(element).childElementCount >= FEWEST_ROWS_SIFTED;
}

export function hasLongList() {
  return !!doc.querySelector(`:nth-child(${FEWEST_ROWS_SIFTED})`);
}

/**
 * @param {string} wanted
 * @returns {import('./walk.js').Filter}
 */
export function sieveFilter(wanted) {
  const allWords = wanted.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const pageWords = allWords.filter((word) => !WORDS_OF_LINES.includes(word));
  /** @type {Map<Element, boolean>} */
  const siftable = new Map();
  return (element) => {
    const list = dom(element).parentElement;
    if (!list) return 'show';
    if (!siftable.has(list)) siftable.set(list, isSiftable(list));
    return siftable.get(list) && !mayShow(element, pageWords) ? 'skip' : 'show';
  };
}

/**
 * Whether each child is a row that reads the same without its neighbours. That is not so for inline children, which
 * share a line of text, for a text whose buttons follow it, or below a cell that spans rows.
 * @param {Element} list
 */
function isSiftable(list) {
  const first = dom(list).firstElementChild;
  if (!first || !isLongList(list)) return false;
  if (/^(inline|contents)/.test(getComputedStyle(first).display)) return false;
  const otherKinds = `:scope > :not(${CSS.escape(dom(first).localName)})`;
  return !dom(list).querySelector(`${otherKinds}, :scope > tr > [rowspan]`);
}

/**
 * @param {Element} row
 * @param {string[]} words
 */
function mayShow(row, words) {
  const markup = dom(row).outerHTML;
  if (NEEDS_WALKING.test(markup) || shadowOf(row)) return true;
  // A tag can stand in the middle of a word, and a field's value is not in its tag.
  const fields = /<(input|textarea)/.test(markup) ? [row, ...dom(row).querySelectorAll('input,textarea')] : [];
  const values = fields.map((field) => ('value' in field ? field.value : ''));
  const source = squeeze([markup, dom(row).textContent, ...values].join(' ')).toLowerCase();
  return words.every((word) => source.includes(word));
}
