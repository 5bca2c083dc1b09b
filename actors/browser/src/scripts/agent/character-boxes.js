// Rows of inputs that take one character each, as for a one-time code.

import { closest } from './dom.js';
import { markAsPassword } from './names.js';
import { attached } from './refs.js';
import { nextTask } from './settle.js';
import { doc, dom } from './unshadowed.js';

/** An input for a one-time code that is no wider than this is for one of its characters. */
const WIDEST_CHARACTER_BOX = 72;
const WIDEST_GAP_BETWEEN_BOXES = 64;

/** @param {Element} field */
function isCharacterBox(field) {
  if (dom(field).matches('input[maxlength="1"]')) return true;
  const width = dom(field).matches('input[autocomplete=one-time-code]') ? dom(field).clientWidth : 0;
  return width > 0 && width <= WIDEST_CHARACTER_BOX;
}

/**
 * The field and those after it, if they take one character each.
 * @param {Element} field
 * @returns {HTMLInputElement[]}
 */
export function characterBoxesFrom(field) {
  if (!isCharacterBox(field)) return [];
  const boxesIn = (/** @type {Element} */ scope) => [...dom(scope).querySelectorAll('input')].filter(isCharacterBox);
  const row = closest(field, (ancestor) => boxesIn(ancestor).length > 1);
  if (!row) return [];
  const boxes = boxesIn(row);
  const onward = boxes.slice(boxes.findIndex((box) => box === field));
  const end = onward.findIndex((box, index) => index > 0 && !areSideBySide(onward[index - 1], box));
  return end < 0 ? onward : onward.slice(0, end);
}

/**
 * @param {Element} first
 * @param {Element} second
 */
function areSideBySide(first, second) {
  const [one, other] = [first, second].map((box) => dom(box).getBoundingClientRect());
  const gap = Math.max(other.left - one.right, one.left - other.right);
  return one.top < other.bottom && other.top < one.bottom && gap <= WIDEST_GAP_BETWEEN_BOXES;
}

/**
 * Focuses one of a row of one-character boxes, counted from the target, and says whether there is such a box.
 * @param {{ target: number, index: number, secret: boolean }} request A box for a part of a secret is masked from now on.
 */
export async function focusBox({ target, index, secret }) {
  // The page may still be moving the focus in answer to the last key.
  await nextTask();
  const box = characterBoxesFrom(attached(target))[index];
  if (!box) return false;
  if (secret) markAsPassword(box);
  dom(box).focus();
  box.select();
  return true;
}

/**
 * Edits a field as typing would, but without keys, which another frame could catch.
 * @param {{ target: number, text: string, boxIndex: number | null }} request `boxIndex` picks one of a row of boxes.
 */
export async function insertText({ target, text, boxIndex }) {
  if (boxIndex === null) dom(/** @type {HTMLElement} */ (attached(target))).focus();
  else if (!(await focusBox({ target, index: boxIndex, secret: true }))) return;
  doc.execCommand('insertText', false, text);
}
