// What a person sees around an element's text and the text does not hold: generated words, marks and gaps.

import { generatedText } from './names.js';

/**
 * What goes before and after an element's text, so that 10² is not 102 and a struck price is not the price.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @returns {[string, string]}
 */
export function surroundings(element, style) {
  const isSpaced = (/** @type {string} */ margin) => style.display === 'inline' && parseFloat(margin) >= 4;
  const gap = (/** @type {string} */ margin) => (isSpaced(margin) || /^inline-/.test(style.display) ? ' ' : '');
  const struck = style.textDecorationLine.includes('line-through') && element.firstChild ? '~~' : '';
  const raised = element.localName === 'sup' && /^\s*\d/.test(element.textContent ?? '') ? '^' : '';
  // Asking for pseudo-elements is slow, and those with words sit on leaves.
  const words = (/** @type {'::before' | '::after'} */ side) => {
    const text = !element.firstElementChild && element.hasAttributes() ? generatedText(element, side) : '';
    return /[\p{L}\p{N}$€£]/u.test(text) ? text : '';
  };
  return [
    gap(style.marginLeft) + struck + raised + words('::before'),
    words('::after') + struck + gap(style.marginRight),
  ];
}
