// One session's page, which alternates between watching the browser and controlling it.

import { hideAlert, showAlert } from './alert.js';
import { HttpError, describeFailure, follow, followWhileVisible, hashParameters, request } from './api.js';
import { SharedClipboard } from './clipboard.js';
import { onPress, showTemplate } from './dom.js';
import { GestureQueue } from './queue.js';
import { isCopy } from './screen.js';
import { SessionView } from './view.js';

/** @typedef {import('./api.js').Query} Query */
/** @typedef {import('./screen.js').Gesture} Gesture */

/** The server's status for a viewer who cannot have control. */
const CONFLICT = 409;
/** A request that has had no answer for this long has failed. A large one gets longer. */
const ANSWER_TIMEOUT_MS = 40_000;
const SLOWEST_UPLOAD_BYTES_PER_MS = 50;

class SessionPage {
  #signal;
  #clipboard;
  /** @type {GestureQueue} */
  #gestures;
  /** @type {SessionView} */
  #view;
  /**
   * Names the session. It is empty for a guest, whose link does that.
   * @type {Query}
   */
  #query = {};
  /** The key of this viewer's control. It is empty while they have none. */
  #key;
  /** What the button that takes over and hands back does now. */
  #pressControl = () => {};

  /**
   * @param {?string} sessionId
   * @param {AbortSignal} signal Is aborted when the viewer goes to another page.
   */
  constructor(sessionId, signal) {
    if (sessionId) this.#query.sessionId = sessionId;
    this.#signal = signal;
    const parts = showTemplate('session');
    parts.back.hidden = !sessionId;
    parts.side.hidden = !sessionId;
    onPress(parts.control, () => this.#pressControl());
    this.#clipboard = new SharedClipboard(signal);
    this.#gestures = new GestureQueue((gestures) => this.#deliver(gestures), reportLostInput);
    this.#view = new SessionView(parts, this.#query, (gesture) => this.#send(gesture));

    // The key is stored only across a reload, so that a duplicate of this tab cannot take control with it.
    const storedName = `control ${sessionId ?? hashParameters().get('guest')}`;
    this.#key = sessionStorage.getItem(storedName) ?? '';
    sessionStorage.removeItem(storedName);
    const leave = () => {
      sessionStorage.setItem(storedName, this.#key);
      this.#announce('leave');
    };
    addEventListener('pagehide', leave, { signal });
    signal.addEventListener('abort', () => this.#announce('release'));
  }

  /** Whether the viewer had control before they reloaded the page. */
  get canResume() {
    return this.#key !== '';
  }

  /** Shows the session until the viewer asks for control. */
  async watch() {
    const takeOver = new AbortController();
    this.#pressControl = () => {
      if (!this.#view.state?.control) takeOver.abort();
    };
    const until = AbortSignal.any([this.#signal, takeOver.signal]);
    await followWhileVisible('session', this.#query, until, (message) => this.#view.receive(message));
  }

  /** Takes control. Resolves to true when the viewer hands it back, and to false if it is refused or lost. */
  async control() {
    hideAlert();
    const ended = new AbortController();
    let handingBack = Promise.resolve(false);
    this.#pressControl = async () => {
      if (!this.#key || this.#view.isHandingBack) return;
      handingBack = this.#handBack();
      if (await handingBack) ended.abort();
    };
    const refusal = await this.#holdControl(ended);

    // A hand-back ends a guest's link, so the stream may end before the hand-back has been answered.
    const isHandedBack = await handingBack;
    const hadControl = this.#key !== '';
    this.#key = '';
    if (isHandedBack || this.#signal.aborted) return isHandedBack;
    if (refusal && refusal.status !== CONFLICT) throw refusal;
    if (!hadControl) {
      showAlert(`You did not get control. ${describeFailure(refusal)}.`);
    } else if (refusal) {
      showAlert('You no longer have control, since the connection was lost for too long.');
    } else {
      showAlert('Control has been taken from you.');
    }
    return false;
  }

  /**
   * Follows the stream that gives control, until control ends. Resolves to the server's refusal, if that ended it.
   * @param {AbortController} ended
   */
  async #holdControl(ended) {
    const overrides = this.#view.state?.state === 'person';
    // After a break, the server keeps control for a while for a stream that names its key. An empty key takes over.
    const getQuery = () => ({ ...this.#controlQuery(), ...(overrides && { override: 'true' }) });
    try {
      await follow('session', getQuery, AbortSignal.any([this.#signal, ended.signal]), (message) => {
        if (message.control) this.#key = message.control;
        if (message.control === null) ended.abort();
        this.#view.receive(message);
      });
      return undefined;
    } catch (error) {
      if (error instanceof HttpError) return error;
      throw error;
    }
  }

  /** Says whether the server has confirmed the hand-back. A person whose last input was lost keeps control. */
  async #handBack() {
    this.#view.isHandingBack = true;
    try {
      if (!(await this.#gestures.flush())) {
        showAlert('The browser was not handed back, since your last input may not have reached the page.');
        return false;
      }
      const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
      await request('done', this.#controlQuery(), { method: 'POST', keepalive: true, signal });
      hideAlert();
      return true;
    } catch (error) {
      showAlert(`The hand-back was not confirmed. ${describeFailure(error)}.`);
      return false;
    } finally {
      this.#view.isHandingBack = false;
    }
  }

  /** @param {Gesture} gesture */
  #send(gesture) {
    if (!this.#key) return;
    if (gesture.type === 'paste') gesture.prefersCopy = this.#clipboard.prefersPagesCopy;
    this.#gestures.push(gesture);
    if (isCopy(gesture)) this.#clipboard.expectCopy(this.#gestures.flush());
  }

  /** @param {Gesture[]} gestures */
  async #deliver(gestures) {
    const body = JSON.stringify({ control: this.#key, gestures });
    const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS + Math.ceil(body.length / SLOWEST_UPLOAD_BYTES_PER_MS));
    const response = await request('input', this.#query, { method: 'POST', body, signal });
    const feedback = await response.text();
    if (!feedback) return;
    const { copied, picker } = JSON.parse(feedback);
    if (copied) this.#clipboard.share(copied);
    if (picker) this.#view.picker.open(picker);
  }

  #controlQuery() {
    return { ...this.#query, control: this.#key };
  }

  /**
   * Tells the server that a viewer who has control is going.
   * @param {'leave' | 'release'} path `release` hands back at once, and `leave` allows time for a reload.
   */
  async #announce(path) {
    if (!this.#key) return;
    try {
      await request(path, this.#controlQuery(), { method: 'POST', keepalive: true });
    } catch {
      // The server takes control back by itself once the stream has been closed for a while.
    }
  }
}

/** @param {unknown} error */
function reportLostInput(error) {
  showAlert(`Your last input may not have reached the page. ${describeFailure(error)}. Check before you go on.`);
}

/**
 * Resolves to true when a guest has handed the browser back, and to false when the signal is aborted.
 * @param {?string} sessionId A guest has none.
 * @param {AbortSignal} signal
 */
export async function showSession(sessionId, signal) {
  const page = new SessionPage(sessionId, signal);
  while (true) {
    if (!page.canResume) await page.watch();
    if (signal.aborted) return false;
    const isHandedBack = await page.control();
    if (signal.aborted) return false;
    if (isHandedBack && !sessionId) return true;
  }
}
