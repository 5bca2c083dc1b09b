// Readies a field for typing, sets the values that cannot be typed, and reads back what a field holds.

import { reach, surfaceOf } from './aim.js';
import { describe } from './describe.js';
import { closest, controlOf, encloses, focusedElement, isVisible, queryDeep } from './dom.js';
import { FORMATS } from './formats.js';
import { isPassword, valueOf } from './names.js';
import { Fault, attached, elementOf } from './refs.js';
import { checkedState, isDisabled, isEditingHost, roleOf } from './roles.js';
import { begin, nextTask, openChooser } from './settle.js';
import { shownText } from './text.js';

const TEXT_FIELDS =
  'textarea,input:not([type=button],[type=checkbox],[type=file],[type=hidden],[type=image],[type=radio],[type=reset],[type=submit])';

/**
 * The field that the element is, labels, lies in or wraps.
 * @param {Element} element
 * @returns {HTMLElement | undefined}
 */
export function fieldOf(element) {
  const control = controlOf(element);
  const own = control.matches(TEXT_FIELDS) ? control : closest(control, isEditingHost);
  const inner = own
    ? [own]
    : queryDeep(control, `${TEXT_FIELDS},[contenteditable]:not([contenteditable=false])`).filter(isVisible);
  return inner.length === 1 ? /** @type {HTMLElement} */ (inner[0]) : undefined;
}

/** @param {Element} element */
export function announceChange(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Checks that a person could operate the field now. A floating label or placeholder over it is no obstacle.
 * @param {Element} field
 */
export function ensureOperable(field) {
  surfaceOf(field);
  if (isDisabled(field)) throw new Fault('disabled', { target: describe(field) });
  try {
    return reach(field).scrolled;
  } catch (fault) {
    const cover = fault instanceof Fault && elementOf(/** @type {any} */ (fault.report).cover?.ref);
    const near = field.parentElement?.parentElement ?? field;
    const decoration =
      cover &&
      encloses(near, cover) &&
      getComputedStyle(cover).position !== 'fixed' &&
      cover.getBoundingClientRect().height <= field.getBoundingClientRect().height * 2;
    if (decoration || (fault instanceof Fault && !cover && isPinhole(field))) return true;
    throw fault;
  }
}

/**
 * Code editors and tag pickers type into a field that is barely there.
 * @param {Element} field
 */
function isPinhole(field) {
  return field.clientWidth < 8 || field.clientHeight < 8;
}

/**
 * @param {HTMLInputElement} input
 * @param {string} text
 */
function setWhole(input, text) {
  const format = FORMATS.get(input.type);
  if (!format) return undefined;
  const value = text.trim() || input.type === 'range' || input.type === 'color' ? format.read(text.trim()) : '';
  const trial = Object.assign(document.createElement('input'), {
    type: input.type,
    min: input.min,
    max: input.max,
    step: input.step,
    value: value ?? '',
  });
  if (value === undefined || (value && !trial.value))
    throw new Fault('badFormat', { target: describe(input), wanted: format.wanted });
  if (input.type === 'range' && +trial.value !== +value) {
    throw new Fault('badFormat', {
      target: describe(input),
      wanted: `a number from ${input.min || 0} to ${input.max || 100} in steps of ${input.step || 1}`,
    });
  }
  // Frameworks shadow `value` on the element, to tell their own writes from the user's.
  Reflect.set(HTMLInputElement.prototype, 'value', trial.value, input);
  announceChange(input);
  return trial.value;
}

/**
 * Brings the field into view, if it can be typed into.
 * @param {{ target: number }} request
 */
export function reachField({ target }) {
  const element = attached(target);
  const field = fieldOf(element);
  if (!field) throw new Fault('notEditable', { target: describe(element) });
  return { field, scrolled: ensureOperable(field) };
}

/**
 * Focuses a field with its content selected, so that typing replaces it, or with the caret at its end.
 * @param {{ target: number, text: string, appends: boolean }} request
 */
export function prepareField({ target, text, appends }) {
  const { field, scrolled } = reachField({ target });
  if (field.matches('[readonly],[aria-readonly=true]')) throw new Fault('readOnly', { target: describe(field) });
  const input = field instanceof HTMLInputElement ? field : undefined;
  if (input?.type === 'number' && !Number.isFinite(+text))
    throw new Fault('badFormat', { target: describe(field), wanted: 'a number such as 1234.5' });
  const described = describe(field);
  begin({ target: described.ref, scrolled });
  if (field === document.body) window.focus();
  field.focus({ preventScroll: true });
  const set = input && setWhole(input, text);
  if (set === undefined) {
    if (!encloses(field, focusedElement()) && field !== document.body)
      throw new Fault('unfocusable', { target: described });
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
    else getSelection()?.selectAllChildren(field);
    if (appends) getSelection()?.modify('move', 'forward', 'documentboundary');
    if (appends && 'selectionStart' in field && field.selectionStart !== null)
      field.selectionStart = /** @type {HTMLInputElement} */ (field).value.length;
  }
  return {
    field: described,
    set,
    password: isPassword(field),
    multiline: !input,
    empty: !contentOfField(field),
    kept: appends ? contentOfField(field) : '',
    boxed: boxesFrom(field).length > 1,
  };
}

/**
 * The field and those after it, if they take one character each.
 * @param {Element} field
 */
function boxesFrom(field) {
  const BOX = 'input[maxlength="1"]';
  const row = field.matches(BOX) ? closest(field, (above) => above.querySelectorAll(BOX).length > 1) : undefined;
  const boxes = /** @type {HTMLInputElement[]} */ ([...(row?.querySelectorAll(BOX) ?? [])]);
  return boxes.slice(boxes.findIndex((box) => box === field));
}

/** @param {{ target: number, index: number }} request */
export async function focusBox({ target, index }) {
  // The page moves the focus too, after the last key.
  await nextTask();
  const box = boxesFrom(attached(target))[index];
  box?.focus();
  box?.select();
  return !!box;
}

/** @param {Element} field */
function contentOfField(field) {
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement
    ? field.value
    : /** @type {HTMLElement} */ (field).innerText;
}

/** @param {{ target: number, boxes: boolean }} request */
export async function readField({ target, boxes }) {
  await nextTask();
  const field = attached(target);
  if (boxes) return { value: boxesFrom(field).map(contentOfField).join(''), maxLength: boxesFrom(field).length };
  const limit = /** @type {HTMLInputElement} */ (field).maxLength;
  return { value: contentOfField(field), maxLength: limit >= 0 ? limit : null };
}

/**
 * What kind of control the element is or labels, and how it stands.
 * @param {{ target: number }} request
 */
export function inspect({ target }) {
  const control = controlOf(attached(target));
  const role = roleOf(control);
  const toggles =
    /^(checkbox|radio|switch|menuitemcheckbox|menuitemradio)$/.test(role) || control.hasAttribute('aria-pressed');
  const checked = checkedState(control) === true || control.getAttribute('aria-pressed') === 'true';
  const slider = role === 'slider' && control.localName !== 'input';
  return {
    control: describe(control),
    picks:
      /^(listbox|radiogroup)$/.test(role) ||
      control.localName === 'select' ||
      (role === 'combobox' && !control.hasAttribute('list')),
    typable: !!fieldOf(control),
    checked: toggles ? checked : null,
    sliderValue: slider ? parseFloat(control.getAttribute('aria-valuenow') ?? valueOf(control, role) ?? '') : null,
  };
}

/**
 * What a control holds, in each way that a person might give it, and whether that is a password.
 * @param {{ target: number }} request
 */
export function valuesOf({ target }) {
  return [heldValues(target), isPassword(controlOf(attached(target)))];
}

/** @param {number} target */
function heldValues(target) {
  const control = controlOf(attached(target));
  const { checked } = inspect({ target });
  if (checked !== null) return [String(checked)];
  if (control instanceof HTMLSelectElement)
    return [...control.selectedOptions].flatMap(({ label, value }) => [label, value]);
  const field = fieldOf(control);
  return [field ? contentOfField(field) : (valueOf(control, roleOf(control)) ?? shownText(control))];
}

/** @param {{ target: number }} request */
export function focusOn({ target }) {
  const element = /** @type {HTMLElement} */ (attached(target));
  begin({ target, scrolled: ensureOperable(element) });
  element.focus({ preventScroll: true });
}

export function focused() {
  const element = focusedElement();
  return element && describe(element);
}

/**
 * The file input that the element is, labels or wraps; without an element, the one whose chooser is open.
 * @param {{ target?: number }} request
 */
export function fileInput({ target }) {
  const control = target ? controlOf(attached(target)) : openChooser();
  const inputs = control?.matches('input[type=file]') ? [control] : queryDeep(control ?? document, 'input[type=file]');
  const input = inputs.length === 1 ? /** @type {HTMLInputElement} */ (inputs[0]) : undefined;
  if (input && isDisabled(input)) throw new Fault('disabled', { target: describe(input) });
  return input && { input: describe(input), multiple: input.multiple };
}
