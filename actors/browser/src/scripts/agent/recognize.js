// Describes an element so that it can be found on another day, and finds it again. Where there is doubt, it finds nothing.

import { editorBoxOf } from './code-editors.js';
import { bestName, describe } from './describe.js';
import { encloses, isVisible, queryDeep } from './dom.js';
import { describeInPlace, preferring, withoutUnusableTwins } from './locate.js';
import { isPassword, nameOf } from './names.js';
import { ITEM_LIKE, TextIndex, ancestorsOf, firstPieces, nearestText, sectionOf } from './neighbours.js';
import { attached } from './refs.js';
import { isSlightRename, soundsFinal, withoutCounts, withoutNumbers } from './renames.js';
import { checkedState, isEditingHost, roleOf } from './roles.js';
import { clip, inert, shownText } from './text.js';
import { dom } from './unshadowed.js';

/**
 * The server's `Description` says what each field means.
 * @typedef {object} Description
 * @property {string} role
 * @property {string} [name]
 * @property {string | null} [within]
 * @property {string[]} [keys]
 * @property {string | null} [under]
 * @property {string | null} [holds]
 * @property {string | null} [near]
 * @property {string | null} [section]
 * @property {string | null} [testId]
 * @property {string | null} [field]
 * @property {boolean} [exact]
 * @property {boolean} [hidden]
 * @property {boolean} [password]
 * @property {boolean | null} [wasOn]
 */
/** @typedef {{ element: Element, name: string }} Named */

const LONGEST_DESCRIBED_NAME = 100;
const MOST_KEYS_TRIED = 12;
const MOST_DOUBTFUL = 5;
/** Without a name of their own, these go by their text. Any other goes without, since its text is its changing content. */
const KNOWN_BY_TEXT = /^(|blockquote|caption|clickable|code|generic|listitem|paragraph|term)$/;
/** In a row, these do something to that row, so which row it is matters even if it is the only one. */
const ACTS_ON_ITS_ITEM = /^(|button|checkbox|clickable|combobox|link|menu|radio|spinbutton|switch|textbox)$/;
const FIELD_ROLES = /^(combobox|listbox|searchbox|slider|spinbutton|textbox)$/;
const LIKE_ROLES = [/^(button|clickable|link)$/, /^(combobox|searchbox|textbox)$/, /^(checkbox|switch)$/];
/** Such a text will be another by the time of a replay. */
const SAYS_AN_AGE = /\b(ago|just now|yesterday)\b|^(now|today)$/i;
const SAYS_A_TIME = /\b(now|today)\b|\d[:/-]\d\d|\b(19|20)\d\d\b/i;

/** @param {Element} element */
const kindOf = (element) => roleOf(element) || dom(element).localName;

/** @param {Element} element */
function lastingName(element) {
  const role = roleOf(element);
  const name =
    bestName(element, role) || (KNOWN_BY_TEXT.test(role) ? shownText(element) || describe(element).name : '');
  // A code editor may name its hidden field after the line that the caret is on.
  const followsCaret = role === 'textbox' && !!editorBoxOf(element);
  return clip(inert(followsCaret ? name.replace(/\d+/g, 'N') : name), LONGEST_DESCRIBED_NAME);
}

/** The start of an editor's text. Any other element has none. @param {Element} element */
function heldText(element) {
  return isEditingHost(element) ? clip(inert(shownText(element)), LONGEST_DESCRIBED_NAME) : '';
}

/**
 * @param {(kind: string) => boolean} isWanted
 * @param {boolean} [includesHidden]
 * @returns {Named[]}
 */
function namedElements(isWanted, includesHidden) {
  const ofKind = queryDeep(document, '*').filter((element) => isWanted(kindOf(element)));
  return ofKind
    .filter((element) => includesHidden || isVisible(element))
    .map((element) => ({ element, name: lastingName(element) }));
}

/**
 * Leaves out what only wraps another of the elements, and all links but the first to one address.
 * @param {Element[]} elements
 */
function distinctControls(elements) {
  const isExposed = (/** @type {Element} */ element) => !dom(element).closest('[aria-hidden=true]');
  const usable = preferring(withoutUnusableTwins(elements), isExposed);
  const wrappers = new Set(usable.flatMap(ancestorsOf));
  const innermost = usable.filter((element) => !wrappers.has(element));
  const addresses = new Set(innermost.map(plainLinkAddress));
  return addresses.size === 1 && !addresses.has(undefined) ? innermost.slice(0, 1) : innermost;
}

/** Where a link leads, unless a script decides that. @param {Element} element */
function plainLinkAddress(element) {
  const isPlainLink =
    element instanceof HTMLAnchorElement && !/^(#|javascript:|$)/.test(dom(element).getAttribute('href') ?? '');
  return isPlainLink ? element.href : undefined;
}

/**
 * Those of the elements that the text goes with most closely.
 * @param {Element[]} elements
 * @param {string} text
 * @param {TextIndex} texts
 */
function withText(elements, text, texts) {
  const closeness = elements.map(texts.closenessTo(text));
  const least = Math.min(...new Set(closeness.filter((distance) => typeof distance === 'number')));
  return elements.filter((_, index) => closeness[index] === least);
}

/**
 * Finds the texts that go with this element and with none of its twins. The first is most often the item's id or title,
 * so they keep their order, except that times come last.
 * @param {Element} element
 * @param {Element[]} others
 * @param {Element} [outermost] The search ends with this ancestor, or before the first that holds a twin.
 */
function keyTexts(element, others, outermost) {
  const shared = new Set(others.flatMap(ancestorsOf));
  const own = outermost ?? ancestorsOf(element).findLast((ancestor) => !shared.has(ancestor));
  if (!own) return [];
  const candidates = firstPieces(own, element).flatMap(({ text }) => (SAYS_AN_AGE.test(text) ? [] : [text]));
  candidates.sort((a, b) => Number(SAYS_A_TIME.test(a)) - Number(SAYS_A_TIME.test(b)));
  const texts = new TextIndex();
  const picksElement = (/** @type {string} */ text) => {
    const closest = withText([element, ...others], text, texts);
    return closest.length === 1 && closest[0] === element;
  };
  const suitsNoTwin = (/** @type {string} */ text) =>
    others.map(texts.closenessTo(text)).every((distance) => typeof distance !== 'number');
  const keys = candidates.slice(0, MOST_KEYS_TRIED).filter(picksElement);
  const certain = keys.filter(suitsNoTwin);
  return certain.length ? certain : keys;
}

/** Whether a toggle is on. Any other element has no such state. @param {Element} element */
function toggleState(element) {
  if (/^(checkbox|menuitemcheckbox|switch)$/.test(roleOf(element))) return checkedState(element) === true;
  const pressed = dom(element).getAttribute('aria-pressed');
  return pressed ? pressed === 'true' : undefined;
}

/**
 * The row or item that an element acts on, unless the element is that item's title.
 * @param {Element} element
 * @param {string} name
 */
function itemActedOn(element, name) {
  if (!ACTS_ON_ITS_ITEM.test(roleOf(element))) return undefined;
  const item = ancestorsOf(element).find((ancestor) => dom(ancestor).matches(ITEM_LIKE));
  const texts = item ? firstPieces(item).map(({ text }) => text) : [];
  const isLongestLink =
    roleOf(element) === 'link' && name.split(' ').length > 2 && texts.every((text) => text.length <= name.length);
  const isTitle = name && (texts[0] === name || texts.every((text) => name.includes(text)) || isLongestLink);
  const isLabelledField = FIELD_ROLES.test(roleOf(element)) && nameOf(element);
  return isTitle || isLabelledField ? undefined : item;
}

/**
 * @param {Element} element
 * @param {string} testIdAttribute
 * @returns {Description}
 */
export function descriptionOf(element, testIdAttribute) {
  const role = kindOf(element);
  const name = lastingName(element);
  const hidden = !isVisible(element);
  const unrelated = namedElements((kind) => kind === role, hidden).filter(
    (other) => !encloses(other.element, element) && !encloses(element, other.element),
  );
  const namesakes = unrelated.filter((other) => other.name === name).map((other) => other.element);
  const controls = distinctControls([element, ...namesakes]);
  const twins = controls.filter((other) => other !== element);

  const item = twins.length ? undefined : itemActedOn(element, name);
  const keys = twins.length || item ? keyTexts(element, twins, item) : [];
  const [within] = keys;
  const section = sectionOf(element);
  const isToldBySection = twins.length > 0 && !within && twins.every((twin) => sectionOf(twin) !== section);
  const text = twins.length > 0 && !within && !isToldBySection ? heldText(element) : '';
  const isToldByText = text !== '' && twins.every((twin) => heldText(twin) !== text);
  const differsByCount = (/** @type {Named} */ other) =>
    other.name !== name && withoutCounts(other.name) === withoutCounts(name);
  const isAlike = (/** @type {Named} */ other) => isSlightRename(name, other.name, true);
  return {
    role,
    name: unrelated.some(differsByCount) ? name : withoutCounts(name),
    keys,
    within,
    under: isToldBySection ? section : undefined,
    holds: isToldByText ? text : undefined,
    near: within || isToldByText ? undefined : nearestText(element),
    section: within || isToldBySection ? undefined : section,
    testId: dom(element).getAttribute(testIdAttribute),
    field: dom(element).matches('input,select,textarea') ? dom(element).getAttribute('name') : undefined,
    exact:
      (twins.length > 0 && !within && !isToldBySection) ||
      unrelated.some((other) => other.name !== name && isAlike(other)),
    hidden,
    password: isPassword(element),
    wasOn: toggleState(element),
  };
}

/** @param {{ target: number, testIdAttribute: string }} request */
export function describeForFlow({ target, testIdAttribute }) {
  return JSON.stringify(descriptionOf(attached(target), testIdAttribute));
}

/**
 * Looks for the name as it is, then in a like role, and then slightly changed. The first of those that any element
 * in the right place has decides, so a changed name is never preferred to an unchanged one.
 * @param {{ description: Description, testIdAttribute: string }} request
 */
export function recognize({ description, testIdAttribute }) {
  const { role, name = '', testId, field, exact, hidden } = description;
  const texts = new TextIndex();
  const likeRoles = LIKE_ROLES.find((roles) => roles.test(role));
  const all = namedElements((kind) => kind === role || !!likeRoles?.test(kind), hidden);
  const sameRole = all.filter(({ element }) => kindOf(element) === role);
  const hasMark = (/** @type {Element} */ element) =>
    (!!testId && dom(element).getAttribute(testIdAttribute) === testId) ||
    (!!field && dom(element).getAttribute('name') === field);
  const isRenamed = (/** @type {Named} */ { element, name: now }) =>
    isSlightRename(name, now, hasMark(element)) || (FIELD_ROLES.test(role) && hasMark(element));

  const hasName = (/** @type {Named} */ each) => each.name === name || withoutCounts(each.name) === name;

  /** @type {{ isRepair: boolean, find: () => Named[] }[]} */
  const searches = [{ isRepair: false, find: () => sameRole.filter(hasName) }];
  if (!exact) {
    searches.push(
      { isRepair: true, find: () => all.filter((each) => !!name && hasName(each)) },
      { isRepair: true, find: () => sameRole.filter(isRenamed) },
    );
  }
  for (const { isRepair, find } of searches) {
    const placed = inItsPlace(distinctControls(find().map(({ element }) => element)), description, texts);
    if (!placed.length) continue;
    const chosen = placed.length === 1 ? placed : tellApart(placed, description, hasMark);
    const isMarkElsewhere = chosen.length === 1 && !hasMark(chosen[0]) && all.some(({ element }) => hasMark(element));
    if (chosen.length !== 1 || isMarkElsewhere)
      return { doubtful: placed.slice(0, MOST_DOUBTFUL).map(describeInPlace) };
    const hasMoved =
      !!description.section && withoutNumbers(sectionOf(chosen[0]) ?? '') !== withoutNumbers(description.section);
    const isSwitched = typeof description.wasOn === 'boolean' && toggleState(chosen[0]) === !description.wasOn;
    return { found: describe(chosen[0]), isRenamed: isRepair, hasMoved, isSwitched, doubtful: [] };
  }
  const namesakes = sameRole
    .filter((each) => withoutNumbers(each.name) === withoutNumbers(name))
    .slice(0, MOST_DOUBTFUL);
  return { doubtful: namesakes.map(({ element }) => describeInPlace(element)) };
}

/**
 * Drops the elements that belong to another item or section than the described one did.
 * @param {Element[]} elements
 * @param {Description} description
 * @param {TextIndex} texts
 */
function inItsPlace(elements, { name = '', within, under, holds, near, section }, texts) {
  if (!elements.length) return elements;
  if (within) return withText(elements, within, texts);
  if (under) return elements.filter((element) => sectionOf(element) === under);
  if (holds) return elements.filter((element) => heldText(element) === holds);
  if (!near) return elements;
  const isUnmoved = (/** @type {Element} */ element) =>
    withoutCounts(nearestText(element) ?? '') === withoutCounts(near);
  if (elements.every(isUnmoved)) return elements;
  const closeness = texts.closenessTo(near);
  // With its neighbour gone from the page, this may be the same control of another item.
  const isInStrangePlace = (/** @type {Element} */ element) =>
    closeness(element) === 'absent' &&
    !FIELD_ROLES.test(roleOf(element)) &&
    (soundsFinal(name) || (!!section && sectionOf(element) !== section));
  return elements.filter(
    (element) => isUnmoved(element) || (closeness(element) !== 'rival' && !isInStrangePlace(element)),
  );
}

/**
 * Of several elements with the same name, keeps those that have what the described one had.
 * @param {Element[]} elements
 * @param {Description} description
 * @param {(element: Element) => boolean} hasMark
 */
function tellApart(elements, { section, near, within }, hasMark) {
  const marked = elements.filter(hasMark);
  if (marked.length || within) return marked.length === 1 ? marked : elements;
  const isUnmoved = (/** @type {Element} */ element) =>
    sectionOf(element) === (section ?? undefined) && nearestText(element) === (near ?? undefined);
  const unmoved = elements.filter(isUnmoved);
  return unmoved.length === 1 ? unmoved : elements;
}
