// Matches a script's locator as Playwright would, and reads the properties that a script can ask of an element.

import { isFrame, isVisible, lineage, queryDeep } from './dom.js';
import { describe } from './describe.js';
import { applyStepOrFault, describeInPlace } from './locate.js';
import { nameOf } from './names.js';
import { attached, refOf } from './refs.js';
import { checkedState, isDisabled, roleOf } from './roles.js';
import { hasRoleStates, textMatcher } from './selectors.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {import('./selectors.js').Scope} StrictScope */
/** @typedef {import('./selectors.js').Step} StrictStep */

const MOST_DESCRIBED = 8;

/** @param {{ steps: StrictStep[] }} request */
export function matchStrictly({ steps }) {
  const found = followStrictly(steps, document);
  const described = found.slice(0, MOST_DESCRIBED).map(found.length > 1 ? describeInPlace : describe);
  return { refs: found.map(refOf), described };
}

/**
 * @param {StrictStep[]} steps
 * @param {StrictScope} root
 * @returns {Element[]}
 */
function followStrictly(steps, root) {
  /** @type {Element[]} */
  let found = [];
  for (const [index, step] of steps.entries()) {
    const scopes = index === 0 ? [root] : found;
    if (step.step === 'holds' || step.step === 'lacks') {
      const wantsAny = step.step === 'holds';
      found = found.filter((element) => followStrictly(step.value, element).length > 0 === wantsAny);
    } else if (step.step === 'and') {
      const others = new Set(followStrictly(step.value, root));
      found = found.filter((element) => others.has(element));
    } else if (step.step === 'or') {
      found = inDocumentOrder([...new Set([...found, ...followStrictly(step.value, root)])]);
    } else if (step.step === 'role') {
      // Before `nth(3)`, the first four matches are enough.
      const next = steps[index + 1];
      const most = next?.step === 'nth' && next.value >= 0 ? next.value + 1 : Infinity;
      found = [...new Set(scopes.flatMap((scope) => exposedWithRole(scope, step.value, most)))];
    } else {
      found = applyStepOrFault(step, scopes);
    }
  }
  return found;
}

/** @param {Element[]} elements */
function inDocumentOrder(elements) {
  const precedes = (/** @type {Element} */ a, /** @type {Element} */ b) =>
    dom(a).compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING;
  return elements.sort((a, b) => (precedes(a, b) ? -1 : 1));
}

/**
 * The elements with this role that a screen reader would meet.
 * @param {StrictScope} scope
 * @param {import('./selectors.js').RoleQuery} query
 * @param {number} most
 */
function exposedWithRole(scope, { role, name, states }, most) {
  const matchesName = name ? textMatcher(name) : undefined;
  const found = [];
  for (const element of queryDeep(scope, '*')) {
    if (found.length === most) break;
    if (roleOf(element) !== role || !hasRoleStates(element, states) || !isExposed(element)) continue;
    if (!matchesName || matchesName(nameOf(element, role))) found.push(element);
  }
  return found;
}

/** @param {Element} element */
function isExposed(element) {
  // The options of a closed list have no box, and count all the same.
  const rendered = dom(element).closest('select') ?? element;
  const isShown = dom(rendered).checkVisibility({ visibilityProperty: true });
  if (!isShown && getComputedStyle(rendered).display !== 'contents') return false;
  for (const node of lineage(element)) {
    if (node instanceof Element && dom(node).getAttribute('aria-hidden') === 'true') return false;
  }
  return true;
}

/**
 * A label stands for its field.
 * @param {Element} element
 */
function fieldFor(element) {
  const field = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  return /** @type {HTMLInputElement} */ (field);
}

/** @param {Element} element */
function hasVisibleBox(element) {
  if (getComputedStyle(element).display === 'contents') return isVisible(element);
  const { width, height } = dom(element).getBoundingClientRect();
  return width > 0 && height > 0 && dom(element).checkVisibility({ visibilityProperty: true });
}

/** @type {Record<string, (element: Element, name: string) => unknown>} */
const PROPERTY_READERS = {
  attribute: (element, name) => dom(element).getAttribute(name),
  box(element) {
    const { x, y, width, height } = dom(element).getBoundingClientRect();
    return dom(element).getClientRects().length ? { x, y, width, height } : null;
  },
  checked: (element) => checkedState(fieldFor(element)) === true,
  editable: (element) => !isDisabled(fieldFor(element)) && !fieldFor(element).readOnly,
  enabled: (element) => !isDisabled(fieldFor(element)),
  focused: (element) => dom(element).matches(':focus'),
  innerHTML: (element) => dom(element).innerHTML,
  innerText: (element) => dom(/** @type {HTMLElement} */ (element)).innerText,
  inViewport(element) {
    const { left, top, right, bottom } = dom(element).getBoundingClientRect();
    return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
  },
  /** Where the viewport of the frame inside it begins. */
  inset(element) {
    const { x, y } = dom(element).getBoundingClientRect();
    const { paddingLeft, paddingTop } = getComputedStyle(element);
    const { clientLeft, clientTop } = dom(element);
    return { x: x + clientLeft + parseFloat(paddingLeft), y: y + clientTop + parseFloat(paddingTop) };
  },
  name: (element) => nameOf(element),
  ref: (element) =>
    isFrame(element) ? { ref: refOf(element), name: dom(element).getAttribute('name') } : { ref: refOf(element) },
  role: (element) => roleOf(element),
  selected: (element) =>
    [...dom(fieldFor(element)).querySelectorAll('option')]
      .filter((option) => option.selected)
      .map((option) => option.value),
  style: (element, name) => getComputedStyle(element).getPropertyValue(name),
  textContent: (element) => dom(element).textContent,
  document: () => ({
    title: doc.title,
    url: location.href,
    readyState: doc.readyState,
    width: innerWidth,
    height: innerHeight,
  }),
  value: (element) => (dom(fieldFor(element)).matches('input,textarea,select') ? fieldFor(element).value : null),
  visible: hasVisibleBox,
};

/**
 * Returns a list in JSON, with the property's value for each target.
 * @param {{ targets: number[], property: string, name: string }} request
 */
export function readProperty({ targets, property, name }) {
  return JSON.stringify(targets.map((target) => PROPERTY_READERS[property](attached(target), name) ?? null));
}
