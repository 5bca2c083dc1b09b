// The composed tree, with shadow roots and slots resolved, and what of it is rendered.

import { emit, on } from '../channel.js';
import { doc, dom } from './unshadowed.js';

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @type {WeakSet<Node>} */
const listenedTo = new WeakSet();
const INLINE_HANDLERS =
  '[onclick],[ondblclick],[oncontextmenu],[onmousedown],[onmouseup],[onmouseover],[onmouseenter],[ondrop]';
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

/**
 * Whether the element itself listens for the pointer.
 * @param {Element} element
 */
export function hasListener(element) {
  return listenedTo.has(element) || (dom(element).hasAttributes() && dom(element).matches(INLINE_HANDLERS));
}

/** @param {Element} element */
export function shadowOf(element) {
  return dom(element).shadowRoot ?? closedRoots.get(element);
}

/** @param {Element} element */
export function isUnrendered(element) {
  return UNRENDERED.has(dom(element).localName);
}

/**
 * The element's children as they are rendered.
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
export function childrenOf(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return dom(element).querySelectorAll(':scope > summary');
  return dom(shadowOf(element) ?? element).childNodes;
}

/**
 * The node's parent element or, at the top of a shadow root, the root's host.
 * @param {Node} node
 * @returns {Element | null}
 */
export function ownerOf(node) {
  const { parentNode, parentElement } = dom(node);
  return parentNode instanceof ShadowRoot ? parentNode.host : parentElement;
}

/**
 * The node if it is an element, then its ancestors as they are rendered.
 * @param {Node | null} node
 * @returns {Generator<Element>}
 */
export function* lineage(node) {
  while (node) {
    if (node instanceof Element) yield node;
    node = dom(/** @type {Element} */ (node)).assignedSlot ?? ownerOf(node);
  }
}

/**
 * The first wanted element in the node's lineage.
 * @param {Node | null} node
 * @param {(element: Element) => unknown} isWanted
 */
export function closest(node, isWanted) {
  for (const element of lineage(node)) {
    if (isWanted(element)) return element;
  }
  return undefined;
}

/**
 * `contains` for the tree as it is rendered.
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
  let found = [...dom(scope).querySelectorAll(css)];
  const walker = doc.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  for (let node = /** @type {Node | null} */ (scope); node; node = walker.nextNode()) {
    const root = node instanceof Element ? shadowOf(node) : undefined;
    if (root) found = found.concat(queryDeep(root, css));
  }
  return found;
}

/** The elements that the page marks as its main content, and shows. */
export function mainLandmarks() {
  return [...doc.querySelectorAll('main,[role=main]')].filter(isVisible);
}

/**
 * The innermost element at a point of the viewport.
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let hit = doc.elementFromPoint(x, y);
  while (hit) {
    const inner = shadowOf(hit)?.elementFromPoint(x, y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return hit;
}

/** The innermost element that has the focus, or null if only the body has it. */
export function focusedElement() {
  let element = doc.activeElement;
  while (element) {
    const inner = shadowOf(element)?.activeElement;
    if (!inner) break;
    element = inner;
  }
  return element === doc.body ? null : element;
}

/**
 * The image that shows an area of an image map.
 * @param {Element} element
 */
export function imageOf(element) {
  if (dom(element).localName !== 'area') return undefined;
  const map = dom(element).closest('map');
  if (!map) return undefined;
  return [...doc.images].find((image) => image.useMap === `#${map.name}`);
}

/**
 * The box around an area of an image map.
 * @param {HTMLAreaElement} area
 * @param {DOMRect} image
 */
function areaBox(area, image) {
  const numbers = (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);
  if (numbers.length < 3) return image;
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const xs = corners.filter((_, index) => index % 2 === 0);
  const ys = corners.filter((_, index) => index % 2 === 1);
  const left = Math.min(...xs);
  const top = Math.min(...ys);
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
    const { x, y, width, height } = dom(element).getBoundingClientRect();
    if (!width && !height) return [];
    return [new DOMRect(x - 1, y - 1, width + 2, height + 2)];
  }
  const own = nonEmptyBoxes(element);
  if (own.length || !dom(element).firstChild || getComputedStyle(element).overflowY !== 'visible') return own;
  const content = doc.createRange();
  content.selectNodeContents(element);
  return nonEmptyBoxes(content);
}

/** @param {Element | Range} source */
function nonEmptyBoxes(source) {
  return [...dom(source).getClientRects()].filter((box) => box.width && box.height);
}

/** @param {Element} element */
export function isVisible(element) {
  const drawn = imageOf(element) ?? element;
  const style = getComputedStyle(drawn);
  if (style.visibility !== 'visible') return false;
  // `checkVisibility` is false for `display: contents`, whose children still show.
  if (style.display !== 'contents' && !dom(drawn).checkVisibility()) return false;
  return boxesOf(drawn).length > 0;
}

/** @param {Element} element */
export function isFrame(element) {
  return dom(element).localName === 'iframe' || dom(element).localName === 'frame';
}

/**
 * The control that a label stands for, or the element itself.
 * @param {Element} element
 * @returns {Element}
 */
export function controlOf(element) {
  if (dom(element).matches('input,select,textarea,button,a[href]')) return element;
  return dom(element).closest('label')?.control ?? element;
}

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
export function labelsOf(element) {
  const { labels } = /** @type {HTMLInputElement} */ (dom(element));
  // A custom element may have a property of this name for its own ends.
  return labels instanceof NodeList ? [...labels] : [];
}

/**
 * The elements that an attribute such as aria-labelledby names.
 * @param {Element} element
 * @param {string} attribute
 */
export function referencedBy(element, attribute) {
  const ids = dom(element).getAttribute(attribute)?.split(/\s+/) ?? [];
  const root = /** @type {Document} */ (dom(element).getRootNode());
  return ids.flatMap((id) => dom(root).getElementById?.(id) ?? []);
}

/**
 * Whether the page has switched off the part that holds the element.
 * @param {Element} element
 */
export function isInert(element) {
  return !!closest(element, (ancestor) => dom(ancestor).hasAttribute('inert'));
}

/**
 * Fires the events that follow a person's change to a field.
 * @param {Element} element
 */
export function announceChange(element) {
  dom(element).dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  dom(element).dispatchEvent(new Event('change', { bubbles: true }));
}
