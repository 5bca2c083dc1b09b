// Shows the dialog that a page has opened, and sends the person's answer.

import { onPress, setText } from './dom.js';

/** @typedef {import('./api.js').Dialog} Dialog */

/**
 * A browser supplies the words of a leave-page dialog itself, so the page's message is empty.
 * @param {Dialog} dialog
 */
export function dialogText({ kind, message }) {
  if (kind === 'beforeunload') return 'Leave this page? Changes that you made may not be saved.';
  if (kind === 'authentication') return `The site asks for a user name and a password. ${message}`;
  return message;
}

/**
 * The labels of the buttons that accept and dismiss, for the kinds that have their own.
 * @type {Record<string, string[]>}
 */
const BUTTON_LABELS = { authentication: ['Sign in', 'Cancel'], beforeunload: ['Leave', 'Stay'] };

export class DialogBox {
  /** @type {?Dialog} */
  #dialog = null;
  #parts;
  #fields;
  #send;

  /**
   * @param {import('./dom.js').Parts} parts
   * @param {(gesture: import('./screen.js').Gesture) => void} send
   */
  constructor(parts, send) {
    this.#parts = parts;
    this.#send = send;
    const { answer, user, password } = /** @type {Record<string, HTMLInputElement>} */ (parts);
    this.#fields = { answer, user, password };
    onPress(parts.accept, () => this.#accept());
    onPress(parts.dismiss, () => send({ type: 'dialog', accept: false }));
    for (const field of Object.values(this.#fields)) {
      field.addEventListener('keydown', (event) => {
        if (event.key === 'Enter' && !event.isComposing) parts.accept.click();
      });
    }
  }

  /**
   * @param {?Dialog} dialog
   * @param {boolean} hasControl
   */
  update(dialog, hasControl) {
    const parts = this.#parts;
    const isAnother = dialog?.id !== this.#dialog?.id;
    this.#dialog = dialog;
    parts.dialog.hidden = !dialog;
    for (const control of [parts.accept, parts.dismiss, ...Object.values(this.#fields)]) {
      control.toggleAttribute('disabled', !hasControl);
    }
    if (!isAnother) return;

    this.#clearFields();
    if (!dialog) return;
    const [accept, dismiss] = BUTTON_LABELS[dialog.kind] ?? ['OK', 'Cancel'];
    setText(parts.message, dialogText(dialog));
    setText(parts.accept, accept);
    setText(parts.dismiss, dismiss);
    parts.credentials.hidden = dialog.kind !== 'authentication';
    // WebKit does not say which kind a dialog is, so any of its dialogs may be a prompt.
    parts.answer.hidden = dialog.kind !== 'prompt' && dialog.kind !== '';
    this.#fields.answer.value = dialog.text;
  }

  /** The element that the person's keys should go to while the dialog is open. */
  get focusTarget() {
    const { accept, answer, credentials, user } = this.#parts;
    if (!credentials.hidden) return user;
    return answer.hidden ? accept : answer;
  }

  #accept() {
    this.#send({ type: 'dialog', accept: true, text: this.#answerText() });
    this.#clearFields();
  }

  #answerText() {
    const { answer, user, password } = this.#fields;
    if (this.#dialog?.kind === 'authentication') return `${user.value}:${password.value}`;
    const hasAnswer = this.#dialog?.kind === 'prompt' || answer.value !== '';
    return hasAnswer ? answer.value : null;
  }

  #clearFields() {
    for (const field of Object.values(this.#fields)) field.value = '';
  }
}
