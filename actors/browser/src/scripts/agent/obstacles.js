// Explains why an element cannot be seen or clicked. Nothing here scrolls or changes the page.

import { cutOffBy } from './clipping.js';
import { coverOver, modal } from './covers.js';
import { boxesOf, closest, elementAt, encloses, isVisible, labelsOf, lineage, shadowOf } from './dom.js';
import { boxesInView, freePointOn, pointsOn } from './points.js';
import { attached } from './refs.js';
import { isDisabled } from './roles.js';
import { HORIZONTAL, VERTICAL, canScrollAlong } from './scrolling.js';
import { tagged } from './tagged.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {NonNullable<Awaited<ReturnType<import('./operation-types.js').Operations['obstacleTo']>>>} Obstacle */
/**
 * Each check returns the element that is to blame, if its kind of obstacle is there.
 * @typedef {[Obstacle['kind'], (element: Element) => Element | null | undefined]} Check
 */

/**
 * The outermost element of the lineage that passes the test.
 * @param {Element} element
 * @param {(style: CSSStyleDeclaration) => boolean} test
 */
function outermostStyled(element, test) {
  return [...lineage(element)].findLast((ancestor) => test(getComputedStyle(ancestor)));
}

/**
 * For an inherited property, finds the ancestor from which the element has a value that passes the test.
 * @param {Element} element
 * @param {(style: CSSStyleDeclaration) => boolean} test
 */
function sourceOfInherited(element, test) {
  let source;
  for (const ancestor of lineage(element)) {
    if (!test(getComputedStyle(ancestor))) break;
    source = ancestor;
  }
  return source;
}

/** @param {Element} element */
function closedDetailsAround(element) {
  const isHiding = (/** @type {Element} */ ancestor) => {
    if (ancestor === element || !dom(ancestor).matches('details:not([open])')) return false;
    const summary = dom(ancestor).querySelector(':scope > summary');
    return !summary || !encloses(summary, element);
  };
  return closest(element, isHiding);
}

/** @param {Element} element */
function hostWithoutSlotFor(element) {
  const isLeftOut = (/** @type {Element} */ ancestor) => {
    const parent = dom(ancestor).parentElement;
    // An element that is outside the rendered tree has no computed style at all.
    return parent && shadowOf(parent) && !getComputedStyle(ancestor).display;
  };
  return dom(closest(element, isLeftOut))?.parentElement;
}

/** @param {Element} element */
function contentHiderAround(element) {
  return closest(
    element,
    (ancestor) => ancestor !== element && getComputedStyle(ancestor).contentVisibility === 'hidden',
  );
}

/** @param {Element} element */
function clipperThatCannotScroll(element) {
  const clipper = cutOffBy(element);
  if (!clipper) return undefined;
  const { overflowX, overflowY } = getComputedStyle(clipper);
  const isScroller = (/** @type {string} */ overflow) => overflow === 'auto' || overflow === 'scroll';
  const hasRoom = dom(clipper).clientHeight > 0 && dom(clipper).clientWidth > 0;
  const scrollsDown = isScroller(overflowY) && canScrollAlong(clipper, VERTICAL);
  const scrollsAcross = isScroller(overflowX) && canScrollAlong(clipper, HORIZONTAL);
  return hasRoom && (scrollsDown || scrollsAcross) ? undefined : clipper;
}

/** @param {Element} element */
function placerOffPage(element) {
  if (boxesInView(element).length || cutOffBy(element)) return undefined;
  const fixed = closest(element, (ancestor) => getComputedStyle(ancestor).position === 'fixed');
  if (fixed) return fixed;
  const { right, bottom } = dom(element).getBoundingClientRect();
  const isLeftToRight = getComputedStyle(doc.documentElement).direction === 'ltr';
  if (bottom + scrollY > 0 && (right + scrollX > 0 || !isLeftToRight)) return undefined;
  return closest(element, (ancestor) => getComputedStyle(ancestor).position !== 'static') ?? element;
}

/** @param {Element} element */
function modalOver(element) {
  const openModal = modal();
  return openModal && !encloses(openModal, element) && !encloses(element, openModal) ? openModal : undefined;
}

/**
 * A point at which the pointer reaches the element as the page is scrolled now.
 * @param {Element} element
 */
export function uncoveredPointOn(element) {
  const parts = [element, ...labelsOf(element)];
  const isFree = (/** @type {Element | null} */ hit) => parts.some((part) => encloses(part, hit));
  return pointsOn(element).find(({ x, y }) => isFree(elementAt(x, y))) ?? freePointOn(element, isFree, 2);
}

/** @param {Element} element */
function coverOf(element) {
  if (uncoveredPointOn(element)) return undefined;
  const [point] = pointsOn(element);
  const hit = point && elementAt(point.x, point.y);
  return hit && coverOver(hit, element).cover;
}

/** @param {Element} element */
function scrollerHiding(element) {
  return cutOffBy(element) ?? (boxesInView(element).length ? undefined : doc.documentElement);
}

/**
 * The checks in order. An earlier obstacle would also bring about some of the later ones.
 * @returns {Check[]}
 */
function obstacleChecks() {
  return [
    ['displayNone', (element) => outermostStyled(element, (style) => style.display === 'none')],
    ['closedDetails', closedDetailsAround],
    ['contentHidden', contentHiderAround],
    ['unslotted', hostWithoutSlotFor],
    ['invisible', (element) => sourceOfInherited(element, (style) => style.visibility !== 'visible')],
    ['transparent', (element) => outermostStyled(element, (style) => style.opacity === '0')],
    ['noSize', (element) => (boxesOf(element).length && isVisible(element) ? undefined : element)],
    ['clipped', clipperThatCannotScroll],
    ['offPage', placerOffPage],
    ['behindModal', modalOver],
    ['inert', (element) => closest(element, (ancestor) => dom(ancestor).hasAttribute('inert'))],
    ['disabled', (element) => (isDisabled(element) ? (dom(element).closest('fieldset[disabled]') ?? element) : null)],
    ['noPointerEvents', (element) => sourceOfInherited(element, (style) => style.pointerEvents === 'none')],
    ['scrolledAway', scrollerHiding],
    ['covered', coverOf],
  ];
}

/** @param {{ target: number }} request */
export function obstacleTo({ target }) {
  const element = attached(target);
  for (const [kind, findCulprit] of obstacleChecks()) {
    const culprit = findCulprit(element);
    if (culprit) return { kind, culprit: tagged(culprit) };
  }
  return undefined;
}
