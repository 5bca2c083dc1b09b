// The composed tree, with shadow roots and slots resolved, and what of it is rendered.

import { emit, on } from '../channel.js';

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Node>} */
const listenedTo = new WeakSet();
const UNRENDERED = new Set([
  'datalist',
  'defs',
  'desc',
  'head',
  'link',
  'area',
  'meta',
  'noscript',
  'script',
  'style',
  'symbol',
  'template',
  'title',
]);

on('controls', (_, nodes) => {
  for (const node of nodes) {
    if (node instanceof ShadowRoot) closedRoots.set(node.host, node);
    else listenedTo.add(node);
  }
});

/** Fetches the listeners and closed roots that the probe has seen since the last time. */
export function learnControls() {
  emit('controls?');
}

/** @param {Element} element */
export function hasListener(element) {
  return listenedTo.has(element) || (element.hasAttributes() && element.matches(INLINE_HANDLERS));
}
const INLINE_HANDLERS =
  '[onclick],[ondblclick],[oncontextmenu],[onmousedown],[onmouseup],[onmouseover],[onmouseenter],[ondrop]';

/** @param {Element} element */
export function shadowOf(element) {
  return element.shadowRoot ?? closedRoots.get(element);
}

/** @param {Element} element */
export function isUnrendered(element) {
  return UNRENDERED.has(element.localName);
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(':scope > summary');
  return (shadowOf(element) ?? element).childNodes;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
export function ownerOf(node) {
  return node.parentNode instanceof ShadowRoot ? node.parentNode.host : node.parentElement;
}

/**
 * The node if it is an element, then its ancestors as they are rendered.
 * @param {Node | null} node
 * @returns {Generator<Element>}
 */
export function* lineage(node) {
  for (; node; node = /** @type {Element} */ (node).assignedSlot ?? ownerOf(node))
    if (node instanceof Element) yield node;
}

/**
 * @param {Node | null} node
 * @param {(element: Element) => unknown} wanted
 */
export function closest(node, wanted) {
  for (const element of lineage(node)) if (wanted(element)) return element;
  return undefined;
}

/**
 * @param {Element} ancestor
 * @param {Node | null} node
 */
export function encloses(ancestor, node) {
  return !!closest(node, (element) => element === ancestor);
}

/**
 * `querySelectorAll` that reaches into shadow roots.
 * @param {Element | Document | ShadowRoot} scope
 * @param {string} css
 * @returns {Element[]}
 */
export function queryDeep(scope, css) {
  let found = [...scope.querySelectorAll(css)];
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  for (let node = /** @type {Node | null} */ (scope); node; node = walker.nextNode()) {
    const root = node instanceof Element && shadowOf(node);
    if (root) found = found.concat(queryDeep(root, css));
  }
  return found;
}

/**
 * The innermost element at a point of the viewport.
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

export function focusedElement() {
  let focused = document.activeElement;
  for (let inner; focused && (inner = shadowOf(focused)?.activeElement);) focused = inner;
  return focused === document.body ? null : focused;
}

/**
 * The image that shows an area of an image map.
 * @param {Element} element
 */
export function imageOf(element) {
  const map = element.localName === 'area' && element.closest('map');
  return map ? [...document.images].find((image) => image.useMap === `#${map.name}`) : undefined;
}

/**
 * @param {HTMLAreaElement} area
 * @param {DOMRect} image
 */
function areaBox(area, image) {
  const numbers = (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  const [x, y, radius] = numbers;
  if (numbers.length < 3) return image;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/**
 * The boxes that an element takes up. One with no box of its own has those of its content.
 * @param {Element} element
 */
export function boxesOf(element) {
  const image = imageOf(element);
  if (image) return [areaBox(/** @type {HTMLAreaElement} */ (element), image.getBoundingClientRect())];
  if (element instanceof SVGGeometryElement) {
    // A straight line's box has no thickness.
    const { x, y, width, height } = element.getBoundingClientRect();
    return width || height ? [new DOMRect(x - 1, y - 1, width + 2, height + 2)] : [];
  }
  const solid = (/** @type {Element | Range} */ of) =>
    [...of.getClientRects()].filter((box) => box.width && box.height);
  const own = solid(element);
  if (own.length || !element.firstChild || getComputedStyle(element).overflowY !== 'visible') return own;
  const content = document.createRange();
  content.selectNodeContents(element);
  return solid(content);
}

/** @param {Element} element */
export function isVisible(element) {
  element = imageOf(element) ?? element;
  const style = getComputedStyle(element);
  if (style.visibility !== 'visible' || (style.display !== 'contents' && !element.checkVisibility())) return false;
  return boxesOf(element).length > 0;
}

/** @param {Element} element */
export function isFrame(element) {
  return element.localName === 'iframe' || element.localName === 'frame';
}

/**
 * The control that a label stands for, or the element itself.
 * @param {Element} element
 * @returns {Element}
 */
export function controlOf(element) {
  if (element.matches('input,select,textarea,button,a[href]')) return element;
  return element.closest('label')?.control ?? element;
}

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
export function labelsOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (element);
  return [...(labels ?? [])];
}

/**
 * The elements that an attribute such as aria-labelledby names.
 * @param {Element} element
 * @param {string} attribute
 */
export function referencedBy(element, attribute) {
  const ids = element.getAttribute(attribute)?.split(/\s+/) ?? [];
  const root = /** @type {Document} */ (element.getRootNode());
  return ids.flatMap((id) => root.getElementById?.(id) ?? []);
}

/**
 * Folded away, as in a closed accordion, or faded out for good.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isFolded(element, style) {
  if (style.opacity === '0' && style.pointerEvents === 'none') return true;
  if (
    style.overflowY === 'visible' ||
    /^(inline|contents)$/.test(style.display) ||
    (element.clientHeight && element.clientWidth)
  )
    return false;
  if (element === document.body || element === document.documentElement || element instanceof SVGElement) return false;
  return ![...element.children].some((child) => getComputedStyle(child).position === 'fixed');
}
