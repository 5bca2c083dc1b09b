// Names an element as its author would look for it in the source.

import { describe } from './describe.js';
import { clip, inert } from './text.js';
import { dom } from './unshadowed.js';

const MOST_CLASSES_NAMED = 3;

/**
 * Describes an element, together with its tag, id and classes, as in `div#cart.card.wide`.
 * @param {Element} element
 */
export function tagged(element) {
  const id = dom(element).getAttribute('id');
  const classes = [...dom(element).classList].slice(0, MOST_CLASSES_NAMED).map((name) => `.${name}`);
  const tag = `${dom(element).localName}${id ? `#${id}` : ''}${classes.join('')}`;
  return { element: describe(element), tag: clip(inert(tag), 60) };
}
