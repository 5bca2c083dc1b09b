// What a person at the console needs and cannot get from input alone: a paste event, a select's list, the pickers
// for dates and files, and what they have copied. It also finds their passwords, so that replies can mask them.

/** @typedef {{ name: string, mimeType: string, base64: string }} PickedFile */

const MOST_ROWS = 10;
/** A browser inserts text one line at a time, which takes minutes for a text that is much longer than this. */
const LONGEST_INSERTED = 50_000;
const TYPES_WITH_PICKER = /^(color|date|datetime-local|month|time|week)$/;

/**
 * Every function here but `paste` runs in the agent's world, after the agent has been installed.
 * @returns {typeof import('./agent/main.js').forPerson}
 */
function agent() {
  return /** @type {any} */ (globalThis).troupeAgent.forPerson;
}

/**
 * Puts a long text into a text area in one step, and says whether it did.
 * @param {Element} field
 * @param {string} text
 */
function insertAtOnce(field, text) {
  const takesAnyText = field instanceof HTMLTextAreaElement && !field.readOnly && field.maxLength < 0;
  if (!takesAnyText || text.length <= LONGEST_INSERTED) return false;
  field.setRangeText(text, field.selectionStart, field.selectionEnd, 'end');
  field.dispatchEvent(
    new InputEvent('input', { bubbles: true, composed: true, inputType: 'insertFromPaste', data: text }),
  );
  return true;
}

/**
 * Gives the page its paste event, and says whether the text has been dealt with.
 * @param {string} text
 */
function paste(text) {
  let target = document.activeElement;
  while (target?.shadowRoot?.activeElement) target = target.shadowRoot.activeElement;
  if (!target) return false;

  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const event = new ClipboardEvent('paste', { bubbles: true, cancelable: true, composed: true });
  Object.defineProperty(event, 'clipboardData', { value: clipboardData });
  const wasPrevented = target.dispatchEvent(event) === false;
  return wasPrevented || insertAtOnce(target, text);
}

/**
 * The innermost element at a point, inside any open shadow roots.
 * @param {number} x
 * @param {number} y
 */
function innermostElementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/**
 * Makes a list box with copies of a select's options, placed below the select or above it.
 * @param {HTMLSelectElement} select
 */
function createList(select) {
  const list = document.createElement('select');
  list.append(...[...select.children].map((child) => child.cloneNode(true)));
  list.size = Math.max(2, Math.min(MOST_ROWS, select.length));
  list.popover = 'manual';
  list.selectedIndex = select.selectedIndex;

  const { left, top, bottom, width } = select.getBoundingClientRect();
  const edge = bottom < innerHeight / 2 ? `top: ${bottom}px` : `bottom: ${innerHeight - top}px`;
  list.style.cssText = `all: revert; inset: auto; ${edge}; left: ${left}px; min-width: ${width}px; font-size: 16px`;
  return list;
}

/**
 * A browser draws a select's list outside the page, where no picture has it. This opens one inside the page, if the
 * element is such a select, and says whether it did.
 * @param {Element | null} select
 */
function openList(select) {
  if (!(select instanceof HTMLSelectElement) || select.multiple || select.size > 1 || select.disabled) return false;
  const list = createList(select);

  const close = () => {
    list.onblur = null;
    list.remove();
    select.focus();
  };
  const choose = () => {
    const hasChanged = list.selectedIndex !== select.selectedIndex;
    close();
    if (!hasChanged) return;
    select.selectedIndex = list.selectedIndex;
    agent().announceChange(select);
  };
  // A handler that returns false prevents the event's default action.
  list.onclick = ({ target }) => {
    if (!(target instanceof HTMLOptionElement)) return false;
    choose();
    return true;
  };
  list.onkeydown = ({ key }) => {
    if (key === 'Enter' || key === 'Tab') choose();
    if (key === 'Escape') close();
    // The rest of an Enter would go to the select, and open the browser's own list.
    return key !== 'Enter';
  };
  list.onblur = close;

  // The list's events do not bubble up to the page's listeners.
  for (const type of ['click', 'mousedown', 'pointerdown', 'keydown', 'input', 'change']) {
    list.addEventListener(type, (event) => event.stopPropagation());
  }
  const host = select.closest('dialog') ?? document.documentElement;
  host.append(list);
  list.showPopover();
  list.focus();
  return true;
}

/** Opens the list of the select that has the focus, and says whether there is one. */
function openFocusedList() {
  return openList(agent().focusedElement());
}

/**
 * Does what a press at the point would do outside the picture: it opens a select's list, or describes a picker.
 * Returns nothing if the press can go to the page.
 * @param {{ x: number, y: number }} point
 */
function interceptPress({ x, y }) {
  // The press may be on a "show" button. A field stays a password field only if it was seen to be one before that.
  document.querySelectorAll('input[type=password]').forEach(agent().isPassword);
  const element = innermostElementAt(x, y);
  if (openList(element)) return {};
  const hasPicker = element instanceof HTMLInputElement && TYPES_WITH_PICKER.test(element.type);
  if (!hasPicker || element.disabled || element.readOnly) return undefined;
  element.focus();
  agent().picking = element;
  const { type, value, min, max, step } = element;
  return { picker: { type, value, min, max, step } };
}

/** What a click or a key has brought about that the picture does not show: a copy, or a request for files. */
function takeEffects() {
  const copied = agent().takeCopy()?.text || undefined;
  const input = agent().lastChooserInput();
  if (!input) return { copied };
  agent().forgetChooser();
  agent().picking = input;
  return { copied, picker: { type: 'file', accept: input.accept, multiple: input.multiple } };
}

/**
 * Gives the input what the person chose in its picker, and says whether it took that. With neither, they cancelled.
 * @param {{ value: ?string, files: PickedFile[] }} choice
 */
function pick({ value, files }) {
  const input = agent().picking;
  agent().picking = undefined;
  if (value === null && files.length === 0) {
    if (input?.type === 'file') input.dispatchEvent(new Event('cancel', { bubbles: true }));
    return true;
  }
  if (!input) return false;
  if (value === null) {
    input.files = agent().dataTransferOf(files).files;
  } else {
    // Frameworks shadow `value` on the element, to tell their own writes from the user's.
    Reflect.set(HTMLInputElement.prototype, 'value', value, input);
  }
  agent().announceChange(input);
  return true;
}

/**
 * If the focus is in a password field, returns what that will hold once this has been typed.
 * @param {string} typed
 */
function passwordAfter(typed) {
  const field = agent().focusedElement();
  if (!(field instanceof HTMLInputElement) || !agent().isPassword(field)) return undefined;
  const { value, selectionStart, selectionEnd } = field;
  if (!typed) return value;
  return value.slice(0, selectionStart ?? value.length) + typed + value.slice(selectionEnd ?? value.length);
}

export const person = { interceptPress, openFocusedList, passwordAfter, paste, pick, takeEffects };
