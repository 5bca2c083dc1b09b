// Writes a Playwright locator that means one element and no other.

import { labelsOf, ownerOf } from './dom.js';
import { nameOf } from './names.js';
import { attached } from './refs.js';
import { roleOf } from './roles.js';
import { applyStep } from './selectors.js';
import { contentOf, squeeze } from './text.js';
import { doc, dom } from './unshadowed.js';

/**
 * A locator's source code, and the step by which to check what it would match.
 * @typedef {{ code: string, step: import('./selectors.js').Step }} Candidate
 */

const LONGEST_IN_LOCATOR = 80;
const ROLELESS_IN_PLAYWRIGHT = 'iframe,input[type=password],input[type=file],summary';

/** @param {{ target: number, testIdAttribute: string }} request */
export function locatorOf({ target, testIdAttribute }) {
  const element = attached(target);
  for (const { code, step } of candidateLocators(element, testIdAttribute)) {
    const found = applyStep(step, [document]);
    if (found.length === 1 && found[0] === element) return code;
  }
  return `locator(${stringLiteral(cssPath(element))})`;
}

/**
 * Yields the candidates in order of preference: a test id, then the words that a person would go by.
 * @param {Element} element
 * @param {string} testIdAttribute
 * @returns {Generator<Candidate>}
 */
function* candidateLocators(element, testIdAttribute) {
  const testId = dom(element).getAttribute(testIdAttribute);
  if (testId) {
    yield {
      code: `getByTestId(${stringLiteral(testId)})`,
      step: { step: 'attribute', value: { name: testIdAttribute, pattern: { exact: testId } } },
    };
  }
  yield* locatorsByWords(element, { exact: false });
  yield* locatorsByWords(element, { exact: true });
}

/**
 * @param {Element} element
 * @param {{ exact: boolean }} matching
 * @returns {Generator<Candidate>}
 */
function* locatorsByWords(element, { exact }) {
  const role = roleOf(element);
  const patternFor = (/** @type {string} */ words) => (exact ? { exact: words } : { contains: words });
  const options = exact ? ', { exact: true }' : '';

  const name = role && !dom(element).matches(ROLELESS_IN_PLAYWRIGHT) ? locatorWords(nameOf(element, role)) : '';
  if (name) {
    yield {
      code: `getByRole('${role}', { name: ${stringLiteral(name)}${exact ? ', exact: true' : ''} })`,
      step: { step: 'role', value: { role, name: patternFor(name), states: [] } },
    };
  }
  for (const label of labelsOf(element)) {
    const words = locatorWords(contentOf(label));
    if (!words) continue;
    yield { code: `getByLabel(${stringLiteral(words)}${options})`, step: { step: 'label', value: patternFor(words) } };
  }
  const placeholder = locatorWords(dom(element).getAttribute('placeholder'));
  if (placeholder) {
    yield {
      code: `getByPlaceholder(${stringLiteral(placeholder)}${options})`,
      step: { step: 'attribute', value: { name: 'placeholder', pattern: patternFor(placeholder) } },
    };
  }
  const text = !role || role === 'paragraph' ? locatorWords(contentOf(element)) : '';
  if (text) {
    yield { code: `getByText(${stringLiteral(text)}${options})`, step: { step: 'text', value: patternFor(text) } };
  }
}

/**
 * The squeezed text, or "" if it is too long for a locator.
 * @param {string | null} text
 */
function locatorWords(text) {
  const words = squeeze(text);
  return words.length <= LONGEST_IN_LOCATOR ? words : '';
}

/** @param {string} text */
function stringLiteral(text) {
  const escaped = text.replace(/[\\']/g, '\\$&').replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
  return `'${escaped}'`;
}

/**
 * A CSS path to the element, which starts at the nearest ancestor that has a unique id.
 * @param {Element} element
 * @returns {string}
 */
function cssPath(element) {
  const id = dom(element).getAttribute('id');
  const root = /** @type {Document} */ (dom(element).getRootNode());
  if (id && root === document) {
    const byId = `#${CSS.escape(id)}`;
    if (dom(root).querySelectorAll(byId).length === 1) return byId;
  }

  const tag = dom(element).localName;
  const siblings = [...(dom(dom(element).parentNode)?.children ?? [])];
  const sameTag = siblings.filter((sibling) => dom(sibling).localName === tag);
  let selector = CSS.escape(tag);
  if (sameTag.length > 1) selector += `:nth-of-type(${sameTag.indexOf(element) + 1})`;

  const parent = root instanceof ShadowRoot ? ownerOf(element) : dom(element).parentElement;
  return parent instanceof Element && element !== doc.body ? `${cssPath(parent)} > ${selector}` : selector;
}
