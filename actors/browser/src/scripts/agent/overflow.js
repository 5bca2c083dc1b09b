// Finds what makes a page wider than its viewport.

import { clippersOf } from './clipping.js';
import { childrenOf } from './dom.js';
import { tagged } from './tagged.js';
import { doc, dom } from './unshadowed.js';

const MOST_OVERFLOWING_NAMED = 3;
const MOST_MEASURED = 20_000;

/**
 * Searches from the root down, and stops at each element that sticks out, since its content only goes along with it.
 * @param {(box: DOMRect) => number} excessOf By how many pixels a box passes the viewport's edge.
 */
function stickingOut(excessOf) {
  const found = [];
  const queue = [doc.documentElement];
  for (let index = 0; index < queue.length && index < MOST_MEASURED; index++) {
    const element = /** @type {Element} */ (queue[index]);
    const style = getComputedStyle(element);
    // What is fixed makes no page scroll.
    if (style.display === 'none' || style.position === 'fixed') continue;
    const box = dom(element).getBoundingClientRect();
    const excess = Math.max(excessOf(box), style.overflowX === 'visible' ? excessOfOwnText(element, excessOf) : 0);
    if (excess >= 1 && !clippersOf(element).length) {
      found.push({ element, width: Math.round(box.width), excess: Math.round(excess) });
      continue;
    }
    for (const child of childrenOf(element)) {
      if (child instanceof Element) queue.push(/** @type {HTMLElement} */ (child));
    }
  }
  return found;
}

/**
 * A long word sticks out of a box that itself fits.
 * @param {Element} element
 * @param {(box: DOMRect) => number} excessOf
 */
function excessOfOwnText(element, excessOf) {
  if (dom(element).scrollWidth <= dom(element).clientWidth) return 0;
  const range = doc.createRange();
  let excess = 0;
  for (const child of childrenOf(element)) {
    if (!(child instanceof Text)) continue;
    range.selectNodeContents(child);
    excess = Math.max(excess, excessOf(dom(range).getBoundingClientRect()));
  }
  return excess;
}

export function sidewaysOverflow() {
  const root = doc.scrollingElement ?? doc.documentElement;
  const layoutWidth = dom(root)?.clientWidth ?? 0;
  const pageWidth = dom(root)?.scrollWidth ?? 0;
  const hasViewportTag = !!doc.querySelector('meta[name=viewport i]') || doc.URL === 'about:blank';
  if (pageWidth <= layoutWidth) return { layoutWidth, pageWidth, hasViewportTag, culprits: [] };

  const isRightToLeft = getComputedStyle(doc.body ?? root).direction === 'rtl';
  const found = stickingOut((box) => (isRightToLeft ? -(box.left + scrollX) : box.right + scrollX - layoutWidth));
  found.sort((a, b) => b.excess - a.excess);
  const culprits = found
    .slice(0, MOST_OVERFLOWING_NAMED)
    .map(({ element, width, excess }) => ({ culprit: tagged(element), width, excess }));
  return { layoutWidth, pageWidth, hasViewportTag, culprits };
}
