// The scripted stand-in for a model, for a peer whose replies do not show what an action changed.
//
// It gives the peer the benefit of each doubt. It looks again only after an action that may have replaced the page, or
// for something that its last snapshot lacks. If a page is not ready, it looks again at once, and only the look that shows
// what it needs is counted. It never searches or waits for words, since a model does not know them beforehand.

import { setTimeout as sleep } from 'node:timers/promises';

import { isLive, lineFrom, refIn } from '../lib/lines.js';

const LOOK_LIMIT_MS = 15_000;
const LOOK_AGAIN_MS = 50;
const MOST_TRIES = 3;

export class PeerAgent {
  calls = 0;
  actions = 0;
  bytes = 0;
  transcript = [];
  /** The last snapshot, for as long as it may still be true. */
  #page = '';
  #lastReplyTime = Date.now();

  /** @param peer One of drivers.js. */
  constructor(peer) {
    this.peer = peer;
  }

  #count(step, text) {
    this.calls++;
    this.bytes += Buffer.byteLength(text);
    this.transcript.push(`> ${step} (${Date.now() - this.#lastReplyTime} ms)\n${text.trimEnd()}`);
    this.#lastReplyTime = Date.now();
  }

  async #look(words, after, { needsText }) {
    const find = () => lineFrom(this.#page, words, after, needsText ? () => true : isLive);
    const deadline = Date.now() + LOOK_LIMIT_MS;
    for (let looks = 0; !find(); looks++) {
      if (looks) await sleep(LOOK_AGAIN_MS);
      const { text, page } = await this.peer.look({ needsText });
      this.#page = page;
      const isOverdue = Date.now() > deadline;
      if (find() || isOverdue) this.#count('snapshot', text);
      if (isOverdue) throw new Error(`no snapshot showed ${words}`);
    }
    return find();
  }

  /** `choose` gives the step's arguments. It is asked again if the step fails, as it does on a ref that is stale. */
  async #send(step, choose) {
    for (let tries = 1; ; tries++) {
      const given = await choose();
      const { text, failed } = await this.peer[step](...given);
      if (!failed) return this.#count(`${step} ${JSON.stringify(given)}`, text);
      if (tries === MOST_TRIES) throw new Error(`${step}: ${text.slice(0, 400)}`);
      this.#page = '';
    }
  }

  async #actOn(step, words, after, ...rest) {
    await this.#send(step, async () => [await this.ref(words, { after }), ...rest]);
  }

  #endAction({ mayChangePage }) {
    this.actions++;
    if (mayChangePage) this.#page = '';
  }

  see(words, { after } = {}) {
    return this.#look(words, after, { needsText: true });
  }

  waitFor(text) {
    return this.see(text);
  }

  async ref(words, { after } = {}) {
    return refIn(await this.#look(words, after, { needsText: false }));
  }

  async go(url) {
    await this.#send('go', () => [url]);
    this.#endAction({ mayChangePage: true });
  }

  async click(words, { after } = {}) {
    await this.#actOn('click', words, after);
    this.#endAction({ mayChangePage: !String(words).startsWith('checkbox') });
  }

  async hover(words, { after } = {}) {
    await this.#actOn('hover', words, after);
    this.#endAction({ mayChangePage: false });
  }

  async select(words, value, { after } = {}) {
    await this.#actOn('select', words, after, value);
    this.#endAction({ mayChangePage: false });
  }

  async type(words, text, { after, submit = false } = {}) {
    const submitsItself = submit && !this.peer.pressEnter;
    await this.#actOn('type', words, after, text, submitsItself);
    if (submit && !submitsItself) await this.#send('pressEnter', () => []);
    this.#endAction({ mayChangePage: submit });
  }

  /** Takes pairs of a field's words and its value. A peer that can fill in a form with one call does so. */
  async fill(...pairs) {
    const fieldOf = async ([words, value]) => {
      const type = String(words).includes('checkbox') ? 'checkbox' : 'textbox';
      return { target: await this.ref(words), name: String(words), type, value };
    };
    const fields = [];
    for (const pair of pairs) fields.push(await fieldOf(pair));
    if (this.peer.fillForm) {
      await this.#send('fillForm', () => [fields]);
    } else {
      for (const { target, type, value } of fields) {
        if (type === 'checkbox') await this.#send('check', () => [target]);
        else await this.#send('type', () => [target, value]);
      }
    }
    this.#endAction({ mayChangePage: false });
  }
}
