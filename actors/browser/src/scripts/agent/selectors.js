// Applies one step of a selector, through shadow roots. The server parses a selector into its steps.

import { bestName } from './describe.js';
import { childrenOf, isUnrendered, isVisible, labelsOf, ownerOf, queryDeep, referencedBy } from './dom.js';
import { nameOf } from './names.js';
import { currentElementOf } from './refs.js';
import { checkedState, expandedState, isDisabled, isSelected, levelOf, roleOf } from './roles.js';
import { contentOf, squeeze } from './text.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {{ contains: string } | { exact: string } | { regex: { source: string, flags: string } }} Pattern */
/**
 * One part of a CSS selector, with the combinator before it and the pseudo-classes that browsers do not know.
 * @typedef {{ combinator: string, css: string, filters: Step[] }} Compound
 */
/** @typedef {{ role: string, name: Pattern | null, states: [string, string][] }} RoleQuery */
/**
 * One step of a selector, as the server's parser writes it.
 * @typedef {{ step: 'ref', value: number } | { step: 'nth', value: number } | { step: 'visible', value: boolean }
 *   | { step: 'css' | 'has' | 'not', value: Compound[][] } | { step: 'xpath', value: string }
 *   | { step: 'text' | 'ownText' | 'hasText' | 'hasNotText' | 'label', value: Pattern }
 *   | { step: 'attribute', value: { name: string, pattern: Pattern } }
 *   | { step: 'holds' | 'lacks' | 'and' | 'or', value: Step[] } | { step: 'enterFrame' }
 *   | { step: 'role', value: RoleQuery }} Step
 */
/** @typedef {Element | Document} Scope */
/** @typedef {(text: string | null) => boolean} TextMatcher */

/** @type {Record<string, (element: Element) => unknown>} */
const STATE_READERS = {
  checked: checkedState,
  disabled: isDisabled,
  expanded: expandedState,
  level: levelOf,
  pressed: (element) => dom(element).getAttribute('aria-pressed') ?? false,
  selected: isSelected,
};

/**
 * Some steps search inside the scopes, and the others filter the scopes themselves.
 * @param {Step} step
 * @param {Scope[]} scopes The results of the step before, or the document.
 * @returns {Element[]}
 */
export function applyStep(step, scopes) {
  const elements = scopes.filter((scope) => scope instanceof Element);
  switch (step.step) {
    case 'ref': {
      const element = currentElementOf(step.value);
      return element ? [element] : [];
    }
    case 'css':
      return searchEach(scopes, (scope) => findByCss(scope, step.value));
    case 'xpath':
      return searchEach(scopes, (scope) => findByXpath(scope, step.value));
    case 'text': {
      const isMatch = innermostHolderTest(step.value);
      return [...elements.filter(isMatch), ...descendantsWhere(scopes, isMatch)];
    }
    case 'label': {
      const matches = textMatcher(step.value);
      return descendantsWhere(scopes, (element) => hasMatchingLabel(element, matches));
    }
    case 'attribute': {
      const { name, pattern } = step.value;
      const matches = textMatcher(pattern);
      return descendantsWhere(scopes, (element) => hasMatchingAttribute(element, name, matches));
    }
    case 'role':
      return findByRole(scopes, step.value);
    case 'nth': {
      const element = elements.at(step.value);
      return element ? [element] : [];
    }
    case 'visible':
      return elements.filter((element) => isVisible(element) === step.value);
    case 'ownText':
      return elements.filter(innermostHolderTest(step.value));
    case 'hasText':
      return elements.filter(holderTest(step.value));
    case 'hasNotText':
      return elements.filter((element) => !holderTest(step.value)(element));
    case 'has':
      return elements.filter((element) => findByCss(element, step.value).length > 0);
    case 'not':
      return elements.filter((element) => !matchesAnySelector(element, step.value, document));
    default:
      // The others are only in a script's locator, which strict.js follows.
      return [];
  }
}

/**
 * Runs a search in each scope, and lists each result once.
 * @param {Scope[]} scopes
 * @param {(scope: Scope) => Element[]} search
 */
function searchEach(scopes, search) {
  return [...new Set(scopes.flatMap(search))];
}

/**
 * @param {Scope[]} scopes
 * @param {(element: Element) => boolean} isWanted
 */
function descendantsWhere(scopes, isWanted) {
  return searchEach(scopes, (scope) => queryDeep(scope, '*').filter(isWanted));
}

/**
 * Squeezes the text, and replaces curly quotes with the straight ones that a keyboard types.
 * @param {string | null} text
 */
function asTyped(text) {
  return squeeze(text).replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/**
 * @param {Pattern} pattern
 * @returns {TextMatcher}
 */
export function textMatcher(pattern) {
  if ('exact' in pattern) return (text) => asTyped(text) === asTyped(pattern.exact);
  if ('contains' in pattern) {
    const { contains: part } = pattern;
    const wanted = asTyped(part).toLowerCase();
    return (text) => asTyped(text).toLowerCase().includes(wanted);
  }
  // The flags g and y would make each test start where the last one ended.
  const regex = new RegExp(pattern.regex.source, pattern.regex.flags.replace(/[gy]/g, ''));
  return (text) => regex.test(squeeze(text));
}

/**
 * Makes a test for the elements that hold the text.
 * @param {Pattern} pattern
 * @returns {(element: Element) => boolean}
 */
function holderTest(pattern) {
  const matches = textMatcher(pattern);
  const textCache = new Map();
  return (element) => !isUnrendered(element) && matches(contentOf(element, textCache));
}

/**
 * Makes a test for the smallest elements that hold the text.
 * @param {Pattern} pattern
 * @returns {(element: Element) => boolean}
 */
function innermostHolderTest(pattern) {
  const holdsText = holderTest(pattern);
  return (element) => {
    if (!holdsText(element)) return false;
    return ![...childrenOf(element)].some((child) => child instanceof Element && holdsText(child));
  };
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {TextMatcher} matches
 */
function hasMatchingAttribute(element, name, matches) {
  return dom(element).hasAttribute(name) && matches(dom(element).getAttribute(name));
}

/**
 * @param {Element} element
 * @param {TextMatcher} matches
 */
function hasMatchingLabel(element, matches) {
  const labels = [...labelsOf(element), ...referencedBy(element, 'aria-labelledby')];
  return labels.some((label) => matches(contentOf(label))) || hasMatchingAttribute(element, 'aria-label', matches);
}

/**
 * @param {Element} element
 * @param {RoleQuery['states']} states
 */
export function hasRoleStates(element, states) {
  return states.every(([state, value]) => String(STATE_READERS[state](element)) === value);
}

/**
 * @param {Scope[]} scopes
 * @param {RoleQuery} query
 */
function findByRole(scopes, { role, name, states }) {
  const matches = name ? textMatcher(name) : undefined;
  let found = descendantsWhere(scopes, (element) => roleOf(element) === role && hasRoleStates(element, states));
  if (matches) {
    const named = found.filter((element) => matches(nameOf(element, role)));
    // A snapshot also gives names to controls that have none.
    found = named.length ? named : found.filter((element) => matches(bestName(element, role)));
  }
  // Roles describe what is shown. Hidden elements count only to explain why nothing can be done.
  const visible = found.filter(isVisible);
  return visible.length ? visible : found;
}

/**
 * @param {Scope} scope
 * @param {string} path
 */
function findByXpath(scope, path) {
  const relativePath = scope !== document && path.startsWith('/') ? `.${path}` : path;
  const result = doc.evaluate(relativePath, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const elements = [];
  for (let index = 0; index < result.snapshotLength; index++) {
    const node = result.snapshotItem(index);
    const element = node instanceof Element ? node : dom(node)?.parentElement;
    if (element) elements.push(element);
  }
  return elements;
}

/**
 * The browser finds the candidates by the last compound of each selector. The rest is checked here, because the
 * browser's own combinators stop at shadow roots.
 * @param {Scope} scope
 * @param {Compound[][]} selectors
 */
function findByCss(scope, selectors) {
  const lastCompounds = selectors.map((compounds) => compounds[compounds.length - 1].css);
  const candidates = queryDeep(scope, lastCompounds.join(','));
  return candidates.filter((element) => matchesAnySelector(element, selectors, scope));
}

/**
 * @param {Element} element
 * @param {Compound[][]} selectors
 * @param {Scope} scope
 */
function matchesAnySelector(element, selectors, scope) {
  return selectors.some((compounds) => matchesCompounds(element, compounds, compounds.length - 1, scope));
}

/**
 * Whether `element` is what compounds 0 to `index` describe, read from right to left.
 * @param {Element} element
 * @param {Compound[]} compounds
 * @param {number} index
 * @param {Scope} scope
 * @returns {boolean}
 */
function matchesCompounds(element, compounds, index, scope) {
  const { combinator, css, filters } = compounds[index];
  const matchesCss = css === ':scope' ? element === scope : dom(element).matches(css);
  if (!matchesCss || !filters.every((filter) => applyStep(filter, [element]).length > 0)) return false;
  if (index === 0) return combinator !== '>' || ownerOf(element) === scope;

  const goesToSibling = combinator === '+' || combinator === '~';
  const takesOneStep = combinator === '>' || combinator === '+';
  const stepFrom = (/** @type {Element} */ from) => (goesToSibling ? dom(from).previousElementSibling : ownerOf(from));
  for (let other = stepFrom(element); other; other = stepFrom(other)) {
    if (matchesCompounds(other, compounds, index - 1, scope)) return true;
    if (takesOneStep) break;
  }
  return false;
}
