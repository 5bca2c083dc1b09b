// Draws a session's page from the server's messages, and turns the use of its controls into gestures.

import { showAlert } from './alert.js';
import { DialogBox } from './dialog.js';
import { KeyedList, NO_PICTURE_REASONS, fillSummary, setText } from './dom.js';
import { SidePanel } from './panel.js';
import { PickerBox } from './picker.js';
import { captureKeyboard, captureMouse } from './screen.js';
import { captureSwipes } from './touch.js';

/** @typedef {import('./dom.js').Parts} Parts */
/** @typedef {import('./screen.js').Gesture} Gesture */
/** @typedef {{ title: string, url: string, current: boolean }} Tab */
/**
 * @typedef {object} BrowserState
 * @property {?string} control The key of this viewer's control, if they have taken over.
 * @property {boolean} mayOverride This viewer may take control from someone else.
 * @property {number} crashes How many of the session's browsers have crashed.
 * @property {boolean} hasPageCrashed
 * @property {Tab[]} tabs
 */
/** @typedef {import('./api.js').Session & import('./panel.js').Activity & BrowserState} State */

/** Every JPEG begins with these characters in base64. */
const JPEG_PREFIX = '/9j/';

/** @param {State} state */
function bannerText({ control, state, reason }) {
  const request = reason ? `The agent asks: ${reason}` : '';
  if (control) {
    const help = 'You have control, and the agent waits. What you type is not recorded. Shift+Escape leaves the page.';
    return `${help} ${request}`;
  }
  return state === 'person' ? 'Someone else has control.' : request;
}

/**
 * What stands in place of a picture that is missing.
 * @param {State} state
 */
function placeholderText({ state, tabs, dialog, hasPageCrashed }) {
  if (hasPageCrashed) return 'The page has crashed';
  if (dialog) return '';
  if (state === 'person' && tabs.length === 0) return 'Starting the browser…';
  return NO_PICTURE_REASONS[state] ?? 'Waiting for a picture…';
}

export class SessionView {
  /**
   * The latest state that the server has sent.
   * @type {State | undefined}
   */
  state;
  isHandingBack = false;
  picker;
  /** A page that keeps crashing is opened again only once without the person's asking. */
  #hasReopenedPage = false;
  #parts;
  #send;
  #dialog;
  #panel;
  #tabList;

  /**
   * @param {Parts} parts
   * @param {import('./api.js').Query} query Names the session.
   * @param {(gesture: Gesture) => void} send
   */
  constructor(parts, query, send) {
    this.#parts = parts;
    this.#send = send;
    this.picker = new PickerBox(parts, send);
    this.#dialog = new DialogBox(parts, send);
    this.#panel = new SidePanel(parts, query);
    this.#tabList = new KeyedList(parts.tabs, 'tab', this.#fillTab.bind(this));

    const overlay = /** @type {HTMLTextAreaElement} */ (parts.input);
    captureMouse(overlay, send);
    captureSwipes(overlay, /** @type {HTMLImageElement} */ (parts.picture), send);
    captureKeyboard(overlay, send, () => parts.control.focus());
    parts.previous.onclick = () => send({ type: 'back' });
    parts.reload.onclick = () => send({ type: 'reload' });
  }

  /** @param {State | { picture: string }} message */
  receive(message) {
    if ('picture' in message) {
      this.#showPicture(message.picture);
    } else {
      this.#showState(message);
    }
  }

  /** @param {string} base64 */
  #showPicture(base64) {
    if (!base64) return;
    const image = /** @type {HTMLImageElement} */ (this.#parts.picture);
    const format = base64.startsWith(JPEG_PREFIX) ? 'jpeg' : 'png';
    image.src = `data:image/${format};base64,${base64}`;
    image.hidden = false;
  }

  /** @param {State} state */
  #showState(state) {
    const parts = this.#parts;
    const previous = this.state;
    this.state = state;
    document.title = `${state.title || 'Session'} · Troupe`;
    fillSummary(parts, state);
    this.#panel.update(state);
    this.#tabList.update(state.tabs);
    setText(parts.banner, bannerText(state));
    if (state.tabs.length === 0) parts.picture.hidden = true;
    const lacksPicture = parts.picture.hidden || state.hasPageCrashed;
    parts.frame.hidden = state.hasPageCrashed;
    setText(parts.blank, lacksPicture ? placeholderText(state) : '');
    this.#showControls(state);
    this.#dialog.update(state.dialog, Boolean(state.control));
    if (previous && state.crashes > previous.crashes) {
      const recovery = state.control ? 'It starts again with its tabs and logins' : 'The next call starts it again';
      showAlert(`The browser crashed. ${recovery}, but what was typed into its pages is lost.`);
    }
    if (state.control) {
      this.#assistPerson(state, previous?.control ? previous : undefined);
    } else {
      this.picker.close();
    }
  }

  /**
   * Does for a person who has control what their own browser would do.
   * @param {State} state
   * @param {State} [previous] The state before, if they had control then too.
   */
  #assistPerson(state, previous) {
    if (state.hasPageCrashed && !previous?.hasPageCrashed) this.#reopenCrashedPage();
    if (!previous || previous.dialog?.id !== state.dialog?.id) {
      const target = state.dialog ? this.#dialog.focusTarget : this.#parts.input;
      target.focus();
    }
    // A sign-in often goes on in a popup, so a new tab is brought to the front.
    const earlierTabs = previous?.tabs.length ?? 0;
    if (earlierTabs > 0 && state.tabs.length > earlierTabs) {
      this.#send({ type: 'tab', index: state.tabs.length - 1 });
    }
  }

  #reopenCrashedPage() {
    if (this.#hasReopenedPage) {
      showAlert('The page crashed again. Reload opens it once more.');
      return;
    }
    this.#hasReopenedPage = true;
    showAlert('The page crashed. It opens again, but what was typed into it is lost.');
    this.#send({ type: 'reload' });
  }

  /** @param {State} state */
  #showControls(state) {
    const parts = this.#parts;
    const hasControl = Boolean(state.control);
    const isTaken = state.state === 'person';
    const canTakeOver = isTaken ? state.mayOverride : state.state !== 'empty';
    if (hasControl) {
      setText(parts.control, this.isHandingBack ? 'Handing back…' : 'Hand back');
    } else {
      setText(parts.control, isTaken && canTakeOver ? 'Take control from them' : 'Take over');
    }
    parts.control.toggleAttribute('disabled', !hasControl && !canTakeOver);
    parts.browser.classList.toggle('controlled', hasControl);
    parts.input.hidden = !hasControl;
    parts.previous.toggleAttribute('disabled', !hasControl);
    parts.reload.toggleAttribute('disabled', !hasControl);
  }

  /**
   * @param {Parts} row
   * @param {Tab} tab
   * @param {number} index
   */
  #fillTab(row, tab, index) {
    const button = /** @type {HTMLButtonElement} */ (row.root);
    setText(button, tab.title || tab.url);
    button.ariaCurrent = String(tab.current);
    button.disabled = !this.state?.control;
    button.onclick = () => this.#send({ type: 'tab', index });
  }
}
