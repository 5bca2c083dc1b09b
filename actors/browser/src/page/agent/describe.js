// One element in words: its role, the best name to hand, its state and its ref.

import { isFrame } from './dom.js';
import { isPassword, nameOf, valueOf } from './names.js';
import { refOf } from './refs.js';
import { CONTROLS, checkedState, expandedState, isDisabled, isSelected, levelOf, roleOf } from './roles.js';
import { clip, inert, quoted, shownText, squeeze } from './text.js';

/** @typedef {{ role: string, name: string, ref: number }} Described */
/** @typedef {{ urls?: boolean, boxes?: boolean, nested?: boolean }} Detail */

const TYPES_WITH_FORMAT = /^(color|date|datetime-local|file|month|password|time|week)$/;
const STYLING_CLASS =
  /^(btn|button|icon|fa[bsrl]?|bi|ui|glyphicon|material-icons|active|[a-z]{1,2}-\d.*|.*\d{3}.*|(css|sc|ng|jsx)-.*)$/;
const ICON_GLYPHS = /\p{Co}/gu;

/** @param {string | null | undefined} address */
function fileName(address) {
  return address && !address.startsWith('data:') ? (/([^/#?]+)\/?(?:\?.*)?$/.exec(address)?.[1] ?? '') : '';
}

/**
 * A name for a control that has none: whatever its markup gives away.
 * @param {Element} element
 */
export function guessName(element) {
  const parts = [element, ...[...element.querySelectorAll('img,svg,use,i,span')].slice(0, 4)];
  /** @type {((part: Element) => string | null | undefined)[]} */
  const clues = [
    (part) =>
      part.getAttribute('aria-label') ||
      part.getAttribute('title') ||
      part.getAttribute('alt') ||
      part.getAttribute('data-tooltip'),
    (part) => part.getAttribute('data-placeholder') || part.getAttribute('name'),
    (part) =>
      fileName(
        part.getAttribute('src') ?? (part.localName === 'use' ? /** @type {SVGUseElement} */ (part).href.baseVal : ''),
      ),
    (part) =>
      [...part.classList]
        .filter((name) => !STYLING_CLASS.test(name))
        .slice(-2)
        .join(' '),
    (part) => part.getAttribute('data-testid') || part.getAttribute('id'),
    (part) => fileName(/url\("([^"]+)"/.exec(getComputedStyle(part).backgroundImage)?.[1] ?? part.getAttribute('href')),
  ];
  for (const clue of clues) for (const part of parts) if (clue(part)) return clip(squeeze(clue(part)), 40);
  return '';
}

/**
 * @param {Element} element
 * @param {string} role
 */
export function bestName(element, role) {
  const name = nameOf(element, role).replace(ICON_GLYPHS, '').trim();
  return name || (CONTROLS.has(role) || role === 'img' ? guessName(element) : '');
}

/**
 * @param {Element} element
 * @returns {Described}
 */
export function describe(element) {
  const role = roleOf(element);
  const words = () => (isFrame(element) || element.matches('select,textarea') ? '' : shownText(element));
  const name = nameOf(element, role).replace(ICON_GLYPHS, '').trim() || words() || guessName(element);
  return { role: role || element.localName, name: clip(inert(name), 60), ref: refOf(element) };
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {(string | false | undefined)[]}
 */
function controlStates(element, role) {
  const stated = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  const field = /** @type {HTMLInputElement} */ (element);
  const checked = checkedState(element);
  const expanded = expandedState(element);
  // An untouched required field is not worth calling invalid.
  const failing =
    field.willValidate && !field.validity.valid && (!field.validity.valueMissing || element.matches(':user-invalid'));
  return [
    element.localName === 'input' && TYPES_WITH_FORMAT.test(field.type) && `type=${field.type}`,
    role === 'slider' &&
      `range=${inert(field.min || stated('valuemin')) || 0}..${inert(field.max || stated('valuemax')) || 100}`,
    checked && (checked === 'mixed' ? 'checked=mixed' : 'checked'),
    stated('pressed') === 'true' && 'pressed',
    expanded !== undefined && (expanded ? 'expanded' : 'collapsed'),
    isSelected(element) && 'selected',
    !!stated('current') && stated('current') !== 'false' && 'current',
    isDisabled(element) && 'disabled',
    (field.readOnly || stated('readonly') === 'true') && 'readonly',
    (field.required || stated('required') === 'true') && 'required',
    failing
      ? isPassword(element)
        ? 'invalid'
        : `invalid=${quoted(field.validationMessage)}`
      : stated('invalid') === 'true' && 'invalid',
  ];
}

/**
 * `role "name" [state] [ref=ID]`
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 * @param {Detail} detail
 * @param {string} [mark] A state that only the caller can see.
 */
export function headOf(element, role, name, detail, mark) {
  const states =
    CONTROLS.has(role) || role === 'listbox' || role === 'clickable' || role === 'row'
      ? controlStates(element, role)
      : [];
  const placeholder = element.getAttribute('placeholder');
  if (placeholder && squeeze(placeholder) !== name && !valueOf(element, role))
    states.push(`placeholder=${quoted(clip(placeholder, 60))}`);
  if (role === 'heading') states.push(`level=${levelOf(element)}`);
  if (element.getAttribute('draggable') === 'true') states.push('draggable');
  if (element.getAttribute('aria-sort')?.endsWith('ending'))
    states.push(`sorted=${inert(element.getAttribute('aria-sort'))}`);
  states.push(mark, `ref=e${refOf(element)}`);
  if (detail.urls && element instanceof HTMLAnchorElement && element.href)
    states.push(`url=${clip(inert(element.href), 500)}`);
  if (detail.boxes) {
    const { x, y, width, height } = element.getBoundingClientRect();
    states.push(`box=${[x, y, width, height].map(Math.round)}`);
  }
  return [role, name && quoted(name), ...states.map((state) => state && `[${state}]`)].filter(Boolean).join(' ');
}

/**
 * "scrollable" with where the rest lies, if the element hides content that scrolling would show.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function scrollMark(element, style) {
  if (element === document.documentElement || element === document.body) return undefined;
  const scrolls = (/** @type {string} */ overflow) => overflow === 'auto' || overflow === 'scroll';
  if (scrolls(style.overflowY) && element.scrollHeight > element.clientHeight + 4) {
    const atEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 2;
    return atEnd ? 'scrollable, at end' : 'scrollable';
  }
  return scrolls(style.overflowX) && element.scrollWidth > element.clientWidth + 4 && element.localName !== 'pre'
    ? 'scrollable'
    : undefined;
}
