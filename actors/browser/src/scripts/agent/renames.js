// Whether a control's new name still means what its old one did.

import { setOfWords } from './roles.js';

/** A name means the same with or without these. */
const FILLER_WORDS = setOfWords('a an the this my your please now here changes');
/** A name with one of these added does something else, or does it to more. */
const WEIGHTY_WORDS = setOfWords(
  'all and as cancel delete don every everything forever no not off only permanently remove undo without',
);

const FINAL_WORDS = setOfWords('approve archive buy cancel delete destroy discard pay reject remove revoke trash void');
/** A number in brackets, after a plural, or before one, is a count. Any other may be an id. */
const COUNT = /(?<=[([])\d+(?=[)\]])|(?<=\p{L}{3}s )\d+$|(?<![#\w.,-])\d+(?= (\p{L}{3,}s|left|more|new|unread)\b)/gu;

/** @param {string} name */
export function withoutNumbers(name) {
  return name.replace(/\d[\d.,:]*/g, '0');
}

/** Writes each count as `N`. @param {string} name */
export function withoutCounts(name) {
  return name.replace(COUNT, 'N');
}

/** Drops case, symbols, counts, plural endings and filler. @param {string} name */
function meaningfulWords(name) {
  const words =
    withoutCounts(name)
      .replace(/\bN\b/g, '')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLER_WORDS.has(word)).map((word) => word.replace(/(?<=...)s$/, ''));
}

/** @param {string} word */
const isWeighty = (word) => WEIGHTY_WORDS.has(word) || /\d/.test(word);

/** Whether pressing another control of this name could do lasting harm. @param {string} name */
export function soundsFinal(name) {
  return meaningfulWords(name).some((word) => FINAL_WORDS.has(word));
}

/**
 * @param {string} before
 * @param {string} after
 * @param {boolean} isVouchedFor The element has the same test id or field name, so it may also gain or lose a word.
 */
export function isSlightRename(before, after, isVouchedFor) {
  const [shorter, longer] = [meaningfulWords(before), meaningfulWords(after)].sort((a, b) => a.length - b.length);
  if (!shorter.length) return false;
  if (shorter.join('') === longer.join('')) return true;
  const added = longer.filter((word) => !shorter.includes(word));
  return isVouchedFor && shorter.every((word) => longer.includes(word)) && !added.some(isWeighty);
}
