// What a person sees around an element's text that is not in the text itself: generated words, marks and gaps.

import { generatedText } from './names.js';
import { dom } from './unshadowed.js';

/** A margin of this many pixels reads as a space. */
const SMALLEST_GAP = 4;

/**
 * The mark that goes on both sides of deleted or inserted text.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function revisionMark(element, style) {
  if (!dom(element).firstChild) return '';
  const kind = dom(element).getAttribute('role') ?? dom(element).localName;
  if (kind === 'del' || kind === 'deletion' || style.textDecorationLine.includes('line-through')) return '~~';
  if (kind !== 'ins' && kind !== 'insertion') return '';
  // Advertisements use an `ins` with no text for their frames.
  return dom(element).textContent?.trim() ? '++' : '';
}

/**
 * Generated text that says something: words, figures, or a sign that has an element to itself.
 * @param {Element} element
 * @param {'::before' | '::after'} side
 */
function generatedWords(element, side) {
  // Asking for pseudo-elements is slow, and those with words sit on leaves or just above an empty one.
  if (!dom(element).hasAttributes()) return '';
  const child = dom(element).firstElementChild;
  if (child && (dom(child).firstChild || dom(child).nextElementSibling)) return '';

  const text = generatedText(element, side);
  const isSign = !dom(element).firstChild && /^\s*[-+−✓✔✗✘]\s*$/.test(text);
  return isSign || /[\p{L}\p{N}$€£]/u.test(text) ? text : '';
}

/**
 * For each side of the element, a space if it stands apart from its neighbour there.
 * @param {CSSStyleDeclaration} style
 */
function gapsOf(style) {
  const { display } = style;
  // Margins are slow to read, so they are read only where they decide.
  if (display !== 'inline') return display.startsWith('inline-') ? [' ', ' '] : ['', ''];
  return [style.marginLeft, style.marginRight].map((margin) => (parseFloat(margin) >= SMALLEST_GAP ? ' ' : ''));
}

/**
 * What goes before and after an element's text, so that 10² is not 102 and a struck price is not the price.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {{ generated: boolean }} [wanted]
 * @returns {[string, string]}
 */
export function surroundings(element, style, { generated } = { generated: true }) {
  const mark = revisionMark(element, style);
  const isExponent = dom(element).localName === 'sup' && /^\s*\d/.test(dom(element).textContent ?? '');
  const caret = isExponent ? '^' : '';
  const before = generated ? generatedWords(element, '::before') : '';
  const after = generated ? generatedWords(element, '::after') : '';
  const [leftGap, rightGap] = gapsOf(style);
  return [leftGap + mark + caret + before, after + mark + rightGap];
}
