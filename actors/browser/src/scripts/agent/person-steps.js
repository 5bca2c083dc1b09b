// Turns what a person does in this document into steps, for as long as the server keeps asking for them.

import { closest, controlOf } from './dom.js';
import { isPassword } from './names.js';
import { descriptionOf } from './recognize.js';
import { CONTROLS, isEditingHost, roleOf } from './roles.js';
import { dom } from './unshadowed.js';

/** @typedef {import('./recognize.js').Description} StepTarget */

const RECORDED_KEYS = /^(Enter|Escape)$/;
const TYPED_INTO =
  'textarea,input:not([type=checkbox],[type=radio],[type=button],[type=submit],[type=reset],[type=image],[type=file])';
const PICKED_TYPES = /^(color|date|datetime-local|month|time|week)$/;
/** If the server has not asked for this long, the recording has ended. */
const RECORDING_LAPSE_MS = 3000;

/** @type {object[]} */
let personSteps = [];
/** The field that is being typed into. Its text is a step once the person goes on. @type {{ element: Element, target: StepTarget } | undefined} */
let fieldInUse;
let recordingUntil = 0;
let recordedTestId = '';
let isListeningToPerson = false;
let announceStep = () => {};

/** @param {Element} element */
const takesText = (element) => dom(element).matches(TYPED_INTO) || isEditingHost(element);

/** @param {Event} event */
function controlAt(event) {
  const [innermost] = event.composedPath();
  // The console's own list for a select is no part of the page.
  if (!(innermost instanceof Element) || dom(innermost).closest('select[popover]')) return undefined;
  const isControl = (/** @type {Element} */ element) =>
    CONTROLS.has(roleOf(element)) || takesText(element) || element instanceof HTMLLabelElement;
  const found = closest(innermost, isControl) ?? innermost;
  return found instanceof HTMLLabelElement ? (controlOf(found) ?? found) : found;
}

function finishTyping() {
  if (!fieldInUse) return;
  const { element, target } = fieldInUse;
  const typed = 'value' in element ? String(element.value) : dom(/** @type {HTMLElement} */ (element)).innerText;
  // A password never leaves the page.
  personSteps.push({ tool: 'type', with: { target, text: target.password || isPassword(element) ? '' : typed } });
  fieldInUse = undefined;
}

/** @type {Record<string, (event: any, element: Element) => void>} */
const PERSON_LISTENERS = {
  input(_, element) {
    if (!takesText(element) || fieldInUse?.element === element) return;
    finishTyping();
    fieldInUse = { element, target: descriptionOf(element, recordedTestId) };
  },
  change(/** @type {Event} */ event, element) {
    if (!event.isTrusted && element instanceof HTMLInputElement && PICKED_TYPES.test(element.type)) {
      finishTyping();
      fieldInUse = { element, target: descriptionOf(element, recordedTestId) };
      finishTyping();
    }
    if (!(element instanceof HTMLSelectElement)) return;
    finishTyping();
    const values = [...element.selectedOptions].map((option) => option.label);
    personSteps.push({ tool: 'select_option', with: { target: descriptionOf(element, recordedTestId), values } });
  },
  focusout: finishTyping,
  // A menu may act, and be gone, before the click.
  pointerdown(/** @type {PointerEvent} */ event, element) {
    if (fieldInUse?.element !== element) finishTyping();
    const isPlainField = takesText(element) && roleOf(element) !== 'combobox';
    if (event.button !== 0 || isPlainField || dom(element).matches('html,body,select,option')) return;
    personSteps.push({ tool: 'click', with: { target: descriptionOf(element, recordedTestId) } });
  },
  keydown(/** @type {KeyboardEvent} */ { key }, element) {
    const isText = takesText(element) && (key === ' ' || (key === 'Enter' && dom(element).localName !== 'input'));
    if (isText || !(RECORDED_KEYS.test(key) || key === ' ')) return;
    finishTyping();
    const target = dom(element).matches('html,body') ? undefined : descriptionOf(element, recordedTestId);
    personSteps.push({ tool: 'press_key', with: { key: key === ' ' ? 'Space' : key, target } });
  },
};

function listenToPerson() {
  isListeningToPerson = true;
  for (const [type, listener] of Object.entries(PERSON_LISTENERS)) {
    const note = (/** @type {Event} */ event) => {
      // The console chooses from a list, and picks a date, by script.
      const isPersons = event.isTrusted || type === 'change';
      const element = isPersons && performance.now() < recordingUntil && controlAt(event);
      if (element) listener(event, element);
      if (personSteps.length) announceStep();
    };
    addEventListener(type, note, { capture: true, passive: true });
  }
}

/**
 * Returns the steps in JSON as soon as there is one, since a click may be about to end the document.
 * @param {{ ms: number, testIdAttribute: string, isLast: boolean }} request
 */
export async function awaitPersonSteps({ ms, testIdAttribute, isLast }) {
  if (!isListeningToPerson) listenToPerson();
  recordedTestId = testIdAttribute;
  recordingUntil = isLast ? 0 : performance.now() + RECORDING_LAPSE_MS;
  if (isLast) finishTyping();
  if (!personSteps.length && !isLast) {
    await new Promise((resolve) => {
      announceStep = () => resolve(undefined);
      setTimeout(resolve, ms);
    });
  }
  const steps = personSteps;
  personSteps = [];
  return JSON.stringify(steps);
}
