// Finds what scrolls an element, moves it, and waits until the page has drawn what came into view.

import { childrenOf, closest, isVisible, lineage } from './dom.js';
import { pendingWork } from './pending.js';
import { nextFrame } from './settle.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {typeof VERTICAL | typeof HORIZONTAL} Axis */

export const VERTICAL = /** @type {const} */ ({
  offset: 'scrollTop',
  size: 'clientHeight',
  extent: 'scrollHeight',
  overflow: 'overflowY',
  start: 'top',
  end: 'bottom',
});
export const HORIZONTAL = /** @type {const} */ ({
  offset: 'scrollLeft',
  size: 'clientWidth',
  extent: 'scrollWidth',
  overflow: 'overflowX',
  start: 'left',
  end: 'right',
});

/** A screenful is this share of the view, so that some of what was in view stays there. */
const SCREENFUL = 0.9;
/** Rounding can leave this many pixels of overflow in an element that hides nothing. */
const OVERFLOW_SLACK = 4;
/** A scroller inside or over an element is that element's own if it covers this share of it. */
const LEAST_SHARE_COVERED = 0.3;
const MOST_OVERLAY_LEVELS = 4;
const LONGEST_DRAWING_MS = 5000;
/** Content that is expected gets this long to appear, even if the page seems to have no work left. */
const UNSEEN_WORK_MS = 400;
/** Content that changes in more frames than this is live, and will not come to rest. */
const MOST_BUSY_FRAMES = 12;

export function pageScroller() {
  return doc.scrollingElement ?? doc.documentElement;
}

/**
 * How many pixels the scroller can move in all.
 * @param {Element} scroller
 * @param {Axis} axis
 */
export function scrollRange(scroller, axis) {
  return dom(scroller)[axis.extent] - dom(scroller)[axis.size];
}

/**
 * How far the scroller is from its top or its left. The browser counts from the other end in right-to-left text and in
 * a reversed column.
 * @param {Element} scroller
 * @param {Axis} axis
 */
export function scrollOffset(scroller, axis) {
  const style = getComputedStyle(scroller === pageScroller() ? (doc.body ?? scroller) : scroller);
  const isReversedColumn = scroller !== pageScroller() && style.flexDirection === 'column-reverse';
  const isReversed = axis === VERTICAL ? isReversedColumn : style.direction === 'rtl';
  return dom(scroller)[axis.offset] + (isReversed ? scrollRange(scroller, axis) : 0);
}

/**
 * The box through which the scroller's content is seen.
 * @param {Element} scroller
 */
export function scrollport(scroller) {
  return scroller === pageScroller()
    ? new DOMRect(0, 0, innerWidth, innerHeight)
    : dom(scroller).getBoundingClientRect();
}

/**
 * @param {Element} scroller
 * @param {Axis} axis
 */
export function screenful(scroller, axis = VERTICAL) {
  return dom(scroller)[axis.size] * SCREENFUL;
}

/**
 * Whether a person could scroll the element. A widget that draws its own scroll bar hides its overflow, and is told
 * from a box that only cuts off some text by the height that its script gives the content.
 * @param {Element} element
 * @param {Axis} axis
 */
export function canScrollAlong(element, axis) {
  if (!dom(element)[axis.size] || scrollRange(element, axis) <= OVERFLOW_SLACK) return false;
  const overflow = getComputedStyle(element)[axis.overflow];
  if (element === pageScroller()) {
    const stated = overflow === 'visible' && doc.body ? getComputedStyle(doc.body)[axis.overflow] : overflow;
    return stated !== 'hidden' && stated !== 'clip';
  }
  // The body's overflow belongs to the page, unless the root has one of its own.
  if (element === doc.body && getComputedStyle(doc.documentElement)[axis.overflow] === 'visible') return false;
  if (overflow === 'auto' || overflow === 'scroll') return true;
  return overflow === 'hidden' && axis === VERTICAL && hasSizedTrack(element);
}

/**
 * Whether a script has given the element's content a height, as a virtual list does to stand for all of its rows.
 * @param {Element} element
 */
function hasSizedTrack(element) {
  return [...dom(element).children].some((child) => {
    const height = dom(/** @type {HTMLElement} */ (child)).style?.height ?? '';
    return height.endsWith('px') && parseFloat(height) > dom(element).clientHeight + OVERFLOW_SLACK;
  });
}

/**
 * The area that two boxes share.
 * @param {DOMRect} first
 * @param {DOMRect} second
 */
export function sharedArea(first, second) {
  const width = Math.min(first.right, second.right) - Math.max(first.left, second.left);
  const height = Math.min(first.bottom, second.bottom) - Math.max(first.top, second.top);
  return Math.max(width, 0) * Math.max(height, 0);
}

/**
 * Yields the element and its descendants that can be scrolled, the outer ones first.
 * @param {Element} element
 * @param {Axis} axis
 * @param {(parent: Element) => boolean} [mayEnter]
 * @returns {Generator<Element>}
 */
export function* scrollersIn(element, axis, mayEnter = () => true) {
  const queue = [element];
  for (const next of queue) {
    if (canScrollAlong(next, axis) && isVisible(next)) yield next;
    if (!mayEnter(next)) continue;
    for (const child of childrenOf(next)) {
      if (child instanceof Element && dom(child).firstChild) queue.push(child);
    }
  }
}

/**
 * The scroller in `scope` that covers most of a box, if one covers enough of it.
 * @param {Element} scope
 * @param {DOMRect} box
 * @param {Axis} axis
 */
export function scrollerCovering(scope, box, axis, leastShare = LEAST_SHARE_COVERED) {
  let best;
  let bestArea = box.width * box.height * leastShare;
  for (const scroller of scrollersIn(scope, axis)) {
    const area = sharedArea(scrollport(scroller), box);
    if (area <= bestArea) continue;
    best = scroller;
    bestArea = area;
  }
  return best;
}

/**
 * The element if it scrolls, or else a scroller that makes up much of it, such as a grid's body. A canvas is scrolled
 * by an empty element that lies over it.
 * @param {Element} element
 * @param {Axis} axis
 */
export function ownScroller(element, axis = VERTICAL) {
  if (canScrollAlong(element, axis)) return element;
  const canvas = dom(element).closest('canvas');
  if (!canvas) return scrollerCovering(element, dom(element).getBoundingClientRect(), axis);

  const box = dom(canvas).getBoundingClientRect();
  for (const ancestor of [...lineage(canvas)].slice(1, MOST_OVERLAY_LEVELS + 1)) {
    const overlay = scrollerCovering(ancestor, box, axis);
    if (overlay && !dom(overlay).textContent?.trim()) return overlay;
  }
  return undefined;
}

/**
 * The nearest scroller around the element, which may be the page's.
 * @param {Element} element
 * @param {Axis} axis
 */
export function scrollerAround(element, axis = VERTICAL) {
  return closest(element, (ancestor) => ancestor !== element && canScrollAlong(ancestor, axis));
}

/**
 * What scrolls the element's content: its own scroller, or else the nearest one around it.
 * @param {Element} element
 * @param {Axis} axis
 */
export function scrollerOf(element, axis = VERTICAL) {
  return ownScroller(element, axis) ?? scrollerAround(element, axis);
}

/**
 * Scrolls by so many pixels, or to an end for an infinite number, and says whether the scroller moved.
 * @param {Element} scroller
 * @param {number} pixels
 * @param {Axis} axis
 */
export function moveScroller(scroller, pixels, axis = VERTICAL) {
  const before = dom(scroller)[axis.offset];
  const farthest = dom(scroller)[axis.extent];
  const distance = Math.max(-farthest, Math.min(pixels, farthest));
  dom(scroller).scrollBy({ [axis.start]: distance, behavior: 'instant' });
  return Math.abs(dom(scroller)[axis.offset] - before) >= 1;
}

/**
 * Waits until the page has answered a scroll: `content` has stayed the same for a frame, and the work that the scroll
 * started has ended. That work is known only after `begin`.
 *
 * Lists set timers to notice the end of scrolling, which makes waiting for all work slow. A caller that can tell when
 * its content is there passes `isReady`, and then only requests are waited for.
 * @param {Element} content
 * @param {() => boolean} [isReady]
 * @param {number} [deadline] In the time of `performance.now`.
 */
export async function awaitDrawing(content, isReady, deadline = performance.now() + LONGEST_DRAWING_MS) {
  const startTime = performance.now();
  const olderAnimations = new WeakSet(doc.getAnimations());
  let changes = 0;
  let busyFrames = 0;
  const observer = new MutationObserver(() => {
    changes++;
  });
  observer.observe(content, { subtree: true, childList: true, characterData: true });

  // The scroll event comes with this frame.
  await nextFrame();
  while (performance.now() < deadline) {
    const changesBefore = changes;
    await nextFrame();
    if (changes > changesBefore && busyFrames++ < MOST_BUSY_FRAMES) continue;

    const pending = pendingWork({ startTime, olderAnimations });
    const awaitsRequest = pending.some((work) => work !== 'a timer' && work !== 'an animation');
    if (!awaitsRequest && isReady?.()) break;
    if (!pending.length && (!isReady || performance.now() - startTime > UNSEEN_WORK_MS)) break;
  }
  observer.disconnect();
}

/**
 * Scrolls, and waits for what that brings. Returns false if the scroller was at that end already.
 * @param {Element} scroller
 * @param {number} pixels
 * @param {Axis} axis
 */
export async function stepScroller(scroller, pixels, axis = VERTICAL) {
  if (!moveScroller(scroller, pixels, axis)) return false;
  await awaitDrawing(scroller);
  return true;
}
