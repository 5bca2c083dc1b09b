// Finds the elements that a selector means in this document, and suggests others when there are none.

import { isPutAway } from './clipping.js';
import { modal } from './covers.js';
import { describe } from './describe.js';
import { encloses, isFrame, isInert, isVisible, queryDeep } from './dom.js';
import { nameOf } from './names.js';
import { Fault, refOf } from './refs.js';
import { roleOf } from './roles.js';
import { applyStep } from './selectors.js';
import { clip, inert, shownText } from './text.js';
import { dom } from './unshadowed.js';

/** @typedef {import('./selectors.js').Scope} Scope */
/** @typedef {import('./selectors.js').Step} Step */

const MOST_LISTED = 8;
const MOST_SUGGESTED = 5;
const MOST_CANDIDATES = 3000;
const SUGGESTIBLE = 'a,button,input,select,textarea,summary,h1,h2,h3,img,[role],[onclick],[tabindex]';

/**
 * Returns the matches in this document, or else the frames in which to go on with the steps from `resume`.
 * @param {{ steps: Step[], first?: boolean }} request With `first`, several matches count as the first of them.
 */
export function locate({ steps, first }) {
  /** @type {Element[]} */
  let found = [];
  for (const [index, step] of steps.entries()) {
    // These two steps choose among frames, where any other looks inside them.
    const onlyChooses = step.step === 'nth' || step.step === 'visible';
    if (found.length && found.every(isFrame) && !onlyChooses) return { frames: found.map(refOf), resume: index };
    found = applyStepOrFault(step, index === 0 ? [document] : found);
  }
  if (!found.length) return { frames: visibleFrames(), resume: 0 };

  let matches = withoutUnusableTwins(found);
  if (first) matches = matches.slice(0, 1);
  const listed = matches.slice(0, MOST_LISTED);
  return { matches: listed.map(matches.length > 1 ? describeInPlace : describe), count: matches.length };
}

/**
 * Turns the browser's complaint about a selector's syntax into a Fault.
 * @param {Step} step
 * @param {Scope[]} scopes
 */
export function applyStepOrFault(step, scopes) {
  try {
    return applyStep(step, scopes);
  } catch (error) {
    const isBadSyntax = error instanceof DOMException || error instanceof SyntaxError;
    // An XPath that yields a number or a string throws a TypeError.
    const isBadXpath = step.step === 'xpath' && error instanceof TypeError;
    if (!isBadSyntax && !isBadXpath) throw error;
    const { message } = /** @type {Error} */ (error);
    throw new Fault('badSelector', { reason: message.replace(/^Failed to execute '\w+' on '\w+': /, '') });
  }
}

/**
 * A hidden twin, such as the mobile copy of a menu, makes nothing ambiguous. Nor does a twin behind a modal.
 * @param {Element[]} elements
 */
export function withoutUnusableTwins(elements) {
  let kept = preferring(elements, isVisible);
  kept = preferring(kept, (element) => !isInert(element));
  kept = preferring(kept, (element) => !isPutAway(element));
  const openModal = kept.length > 1 ? modal() : undefined;
  return openModal ? preferring(kept, (element) => encloses(openModal, element)) : kept;
}

/**
 * The preferred elements, or all of them if none is preferred.
 * @param {Element[]} elements
 * @param {(element: Element) => boolean} isPreferred
 */
export function preferring(elements, isPreferred) {
  if (elements.length <= 1) return elements;
  const preferred = elements.filter(isPreferred);
  return preferred.length ? preferred : elements;
}

/**
 * Describes an element with the words of its row or item, which tell it from its twins.
 * @param {Element} element
 */
export function describeInPlace(element) {
  const item = dom(dom(element).parentElement)?.closest('tr,li,article,[role=row],[role=listitem]');
  return { ...describe(element), within: item ? clip(inert(shownText(item)), 60) : undefined };
}

/**
 * Finds the visible elements that most resemble one that is gone or was never found, by the words that they share.
 * @param {{ role: string, name: string }} wanted
 */
export function similar({ role, name }) {
  const wantedWords = name.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const scored = [];
  for (const element of queryDeep(document, SUGGESTIBLE).slice(0, MOST_CANDIDATES)) {
    const hasSameRole = roleOf(element) === role;
    if (role && !hasSameRole) continue;
    const nameAndId = `${nameOf(element, role || 'button')} ${dom(element).getAttribute('id') ?? ''}`.toLowerCase();
    const score = wantedWords.filter((word) => nameAndId.includes(word)).length;
    // A button or link with another name would do something else.
    const isAlike = score > 0 || (hasSameRole && !/^(button|link|menuitem)$/.test(role));
    if (isAlike && isVisible(element)) scored.push({ element, score });
  }

  const bestScore = Math.max(0, ...scored.map(({ score }) => score));
  const best = scored.filter(({ score }) => score === bestScore).map(({ element }) => element);
  const innermost = best.filter((element) => !best.some((other) => other !== element && encloses(element, other)));
  return innermost.slice(0, MOST_SUGGESTED).map(describeInPlace);
}

export function visibleFrames() {
  return queryDeep(document, 'iframe,frame').filter(isVisible).map(refOf);
}
