// The snapshot nodes of controls: those with a role, and those that exist only through a listener or a cursor.

import { cutOffBy, isConcealed, isFaded, isFolded } from './clipping.js';
import { drawnCode, editorBoxOf, leavesOutLines } from './code-editors.js';
import { bestName, elementNode } from './describe.js';
import { closest, imageOf, isVisible, shadowOf } from './dom.js';
import { editorText, selectionIn } from './editors.js';
import { guessName } from './guess.js';
import { nameOf, valueOf } from './names.js';
import { createNode, hasRefs, indented, plainTextOf, takeNodes } from './nodes.js';
import { centreOf } from './reach.js';
import { elementOf } from './refs.js';
import { isEditingHost, roleOf } from './roles.js';
import { clip, disarm, inert, shownText } from './text.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {import('./nodes.js').SnapshotNode} SnapshotNode */
/** @typedef {import('./nodes.js').Nodes} Nodes */
/** @typedef {import('./walk.js').Walk} Walk */
/** @typedef {import('./walk.js').Context} Context */

export const LONGEST_NAME = 200;
const MOST_OPTIONS = 12;
/** A clickable element with more nodes inside it than this is a container, and not one control. */
const MOST_NODES_IN_CLICKABLE = 3;
const POPUPS = '[role=listbox],[role=menu]';
const EDITOR_WIDGETS = `${POPUPS},[role=dialog],[role=alert],[role=tooltip],[role=button],button,input,select,textarea`;
const MENU_SEPARATORS = 'hr,li[role=separator],li[role=presentation],li[role=none]';

/**
 * A label's words are its control's name, so they are left out wherever the control's node has them. The label also
 * stands in for a checkbox, radio button or file input that is styled out of sight.
 * @param {Walk} walk
 * @param {Element} label
 * @param {Element} control
 * @param {Context} context
 * @returns {Nodes}
 */
export function* labelNodes(walk, label, control, context) {
  const style = getComputedStyle(control);
  const isRendered = dom(control).checkVisibility() && style.visibility === 'visible';
  const isUnseen = !isRendered || isFaded(style) || isFolded(control, style);

  let muted = true;
  if (isUnseen && dom(control).matches('[type=checkbox],[type=radio],[type=file]')) {
    yield* controlNodes(walk, control, roleOf(control), context);
  } else if (isUnseen) {
    muted = !!context.muted;
  } else if (dom(control).matches('[aria-label],[aria-labelledby]')) {
    muted = context.muted || nameOf(control).includes(shownText(label));
  }
  yield* walk.inside(label, { ...context, muted });
}

/**
 * Yields a control that has a role, and below it whatever it holds that its name and value do not say.
 * @param {Walk} walk
 * @param {Element} element
 * @param {string} role
 * @param {Context} context
 * @returns {Nodes}
 */
export function* controlNodes(walk, element, role, context) {
  // A widget keeps such a field for its form, and no person or screen reader reaches it.
  if (context.ariaHidden && isConcealed(element)) return;
  const name = bestName(element, role);
  const hasLongName = name.length > LONGEST_NAME;
  const value = inertValue(shownValue(element, role, name));

  /** @type {import('./nodes.js').State[]} */
  const states = [];
  const selection = role === 'textbox' ? selectionIn(element).trim() : '';
  if (selection) states.push({ selection: inert(clip(selection, 60)) });
  if (role === 'textbox' && leavesOutLines(element)) states.push('partlyShown');
  if (context.inert) states.push('inert');
  const node = elementNode(element, role, hasLongName ? clip(name, 60) : name, walk.detail, states);

  // A canvas may hold a table or controls for screen readers. Words alone are for browsers that have no canvas.
  const hasFallback = role === 'canvas' && !!dom(element).querySelector('table,ul,ol,a,button,input,[role]');
  const hasContent =
    role === 'canvas' ? hasFallback : hasLongName || dom(element).firstElementChild || shadowOf(element);
  /** @type {SnapshotNode[]} */
  let children = [];
  if (hasContent && !isOpaque(element, role)) {
    const muted = !hasLongName && !hasFallback;
    const inControl = role !== 'canvas' && role !== 'heading';
    const inside = [...walk.inside(element, { ...context, muted, inControl })];
    children = inside.filter((child) => !repeatsControl(child, element, role, name));
    if (role === 'button' && isButtonItself(children, element)) children = [];
  }

  if (value) node.text = value;
  else node.parent = children.length > 0;
  node.restless = context.restless;
  yield node;

  if (element instanceof HTMLSelectElement) yield* optionsNodes(element);
  if (element instanceof HTMLImageElement && element.useMap) yield* indented(areaNodes(element, walk.detail));
  yield* indented(children);
}

/**
 * Yields a code editor as one textbox, and then the controls and popups that it has open.
 * @param {Walk} walk
 * @param {Element} box
 * @param {Element} sink
 * @param {Context} context
 * @returns {Nodes}
 */
export function* codeEditorNodes(walk, box, sink, context) {
  const { text, isPartial } = drawnCode(box);
  const states = [...(isPartial ? ['partlyShown'] : []), ...(context.inert ? ['inert'] : [])];
  const node = elementNode(sink, 'textbox', bestName(sink, 'textbox'), walk.detail, states);
  if (text) node.text = inertValue(text);
  yield node;

  const isWidget = (/** @type {Element} */ element) => element !== sink && dom(element).matches(EDITOR_WIDGETS);
  for (const widget of dom(box).querySelectorAll(EDITOR_WIDGETS)) {
    const around = closest(dom(widget).parentElement, (ancestor) => ancestor === box || isWidget(ancestor));
    const isHidden = !isVisible(widget) || dom(widget).closest('[aria-hidden=true]') || cutOffBy(widget);
    if (isWidget(widget) && around === box && !isHidden) yield* walk.element(widget, context);
  }
}

/**
 * Whether a node inside a control adds nothing to it, as with a button's own icon or a tab's own link.
 * @param {SnapshotNode} child
 * @param {Element} control
 * @param {string} role
 * @param {string} name
 */
function repeatsControl(child, control, role, name) {
  if (child.role === 'img') return !isEditingHost(control);
  if (role === 'heading' || (child.role !== 'link' && child.role !== 'clickable')) return false;
  return child.name !== '' && child.name === inert(name);
}

/**
 * Whether all that is left inside a button is one clickable part, which is the button over again.
 * @param {SnapshotNode[]} children
 * @param {Element} button
 */
function isButtonItself([first, ...others], button) {
  return first?.role === 'clickable' && !others.length && isClickedWithControl(elementOf(first.ref ?? 0), button);
}

/**
 * Whether a click on the control is a click on this part of it. A chip's cross is not, since the chip's words lie
 * outside it.
 * @param {Element | undefined} part
 * @param {Element} control
 */
function isClickedWithControl(part, control) {
  if (!part || dom(control).textContent?.trim() !== dom(part).textContent?.trim()) return false;
  if (dom(part).parentElement === control && dom(control).childElementCount === 1) return true;
  if (dom(part).matches('[title],[aria-label],[aria-labelledby]')) return false;
  const { x, y } = centreOf(control);
  const { left, right, top, bottom } = dom(part).getBoundingClientRect();
  return left < x && x < right && top < y && y < bottom;
}

/**
 * The control's value, or words that its label hides, such as the count on a cart button.
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 */
function shownValue(element, role, name) {
  if (element instanceof HTMLInputElement && element.files) {
    return [...element.files].map((file) => file.name).join(', ');
  }
  if (role === 'textbox' && isEditingHost(element)) return editorText(element);
  const editorBox = role === 'textbox' ? editorBoxOf(element) : undefined;
  if (editorBox) return drawnCode(editorBox).text;

  const value = valueOf(element, role);
  if (value !== undefined) {
    // The options of a popup inside a combobox have nodes of their own.
    const popup = value && role === 'combobox' ? dom(element).querySelector(POPUPS) : null;
    if (popup instanceof HTMLElement && isVisible(popup)) return value.replace(dom(popup).innerText, '').trim();
    return value.trim();
  }

  if (role === 'treeitem' || isOpaque(element, role)) return '';
  if (!dom(element).matches('[aria-label],[aria-labelledby]')) return '';
  const shown = shownText(element);
  const isWorthSaying = shown.length > 1 || /\d/.test(shown);
  return isWorthSaying && !name.toLowerCase().includes(shown.toLowerCase()) ? shown : '';
}

/**
 * Makes a value inert. Unlike other text, a value keeps its spaces and tabs, and shows its line breaks as `\n`.
 * @param {string} value
 */
function inertValue(value) {
  const oneLine = value.replace(/\r?\n/g, '\\n').replace(/(?!\t)[\p{Cc}\p{Zl}\p{Zp}]/gu, ' ');
  return disarm(oneLine);
}

/**
 * Whether nothing inside the element is worth a node.
 * @param {Element} element
 * @param {string} role
 */
function isOpaque(element, role) {
  return role === 'img' || dom(element).matches('input,textarea,select,video,audio,progress,meter');
}

/**
 * Yields the line that lists a select's options, unless it has none with a label.
 * @param {HTMLSelectElement} select
 * @returns {Nodes}
 */
function* optionsNodes(select) {
  const options = [...select.options].filter((option) => !option.hidden);
  if (!options.some((option) => option.label.trim())) return;
  const shown = options.slice(0, MOST_OPTIONS).map((option) => clip(inert(option.label), 60));
  yield createNode('options', { depth: 1, options: { shown, more: options.length - shown.length } });
}

/**
 * The links of an image map.
 * @param {HTMLImageElement} image
 * @param {import('./describe.js').Detail} detail
 */
function areaNodes(image, detail) {
  const areas = [...doc.querySelectorAll('area[href]')].filter((area) => imageOf(area) === image);
  return areas.map((area) => elementNode(area, 'link', bestName(area, 'link'), detail));
}

/**
 * Yields a control that exists only through a listener or a pointer cursor. A listener alone on an element that holds
 * other controls, or much text, is event delegation, so such an element gets no node.
 * @param {Walk} walk
 * @param {Element} element
 * @param {Context} context
 * @param {boolean} looksClickable
 * @returns {Nodes}
 */
export function* clickableNodes(walk, element, context, looksClickable) {
  // One listener for a list of plain items serves each of them.
  if (dom(element).querySelector(':scope > li') && !dom(element).querySelector('a,button,input,select,[role]')) {
    yield* walk.inside(element, { ...context, delegated: true });
    return;
  }

  const rest = walk.inside(element, context);
  const first = takeNodes(rest, MOST_NODES_IN_CLICKABLE + 1);
  // The rule between a menu's items inherits their listener or cursor, and does nothing.
  if (!first.length && dom(element).matches(MENU_SEPARATORS)) return;

  const states = context.inert ? ['inert'] : [];
  const texts = first.map((node) => plainTextOf(node) ?? '');
  const words = texts.join(' ').trim();
  const holdsOnlyTextAndPictures = first.every((node) => node.plain || node.role === 'img');
  const isLeaf = first.length <= MOST_NODES_IN_CLICKABLE && holdsOnlyTextAndPictures && words.length <= LONGEST_NAME;
  if (isLeaf && (words || isVisible(element))) {
    // In a row's line, a grid's cell is its words and its ref. An empty one has no name to guess.
    const isCell = context.enclosingRows > 0 && dom(element).getAttribute('role') === 'gridcell';
    const isEmptyCell = isCell && !first.length && !dom(element).matches('[aria-label],[aria-labelledby],:has(svg,i)');
    const name = isEmptyCell ? '' : clickableName(element, words, context);
    const node = elementNode(element, isCell ? 'gridcell' : 'clickable', name, walk.detail, states);
    if (!name.includes(words)) node.text = words;
    node.restless = context.restless;
    yield node;
    return;
  }

  const onlyWraps = first.length === 1 && hasRefs(first[0]);
  if (looksClickable && first.length && !onlyWraps) {
    yield { ...elementNode(element, 'clickable', nameOf(element), walk.detail, states), parent: true };
    yield* indented(first, rest);
  } else {
    yield* first;
    yield* rest;
  }
}

/**
 * @param {Element} element
 * @param {string} words The text that the walk found inside the element.
 * @param {Context} context
 */
function clickableName(element, words, context) {
  // A label comes before the words: a calendar's day shows a number, and its label says which month.
  const label = dom(element).matches('[aria-label],[aria-labelledby]') ? clip(nameOf(element), LONGEST_NAME) : '';
  if (label || words) return label || words;
  const mutedWords = context.muted ? shownText(element) : '';
  return mutedWords || guessName(element);
}
