// A scripted stand-in for a model. It knows of a page only what replies have shown, and acts by the refs in them.

import { isLive, lineFrom, refIn } from './lines.js';

const MOST_LOOKS = 12;
const WHOLE_PAGE = /^(?!Now at |- ).* \(https?:\/\/\S+\)( HTTP \d+)?$/m;
/** Failures after which nothing was done, and a model would look again and go on. */
const RECOVERABLE = /is not on the page now|^The page is busy(?![^]*Part of the input)/;

export class Agent {
  calls = 0;
  /** The calls that a task did not plan: looks for what a reply should have shown, and second tries. */
  wasted = 0;
  /** The calls that did a step of the task, which leaves out looks, waits and failures. */
  actions = 0;
  bytes = 0;
  transcript = [];
  /** The replies that still describe the page, the newest first. */
  #replies = [];
  #cursor;

  /**
   * @param client An MCP client.
   * @param {() => Promise<void>} [afterEachAction]
   */
  constructor(client, afterEachAction) {
    this.client = client;
    this.afterEachAction = afterEachAction;
  }

  async #send(tool, given = {}) {
    const began = Date.now();
    const reply = await this.client.attempt(`browser_${tool}`, given);
    this.calls++;
    this.bytes += Buffer.byteLength(reply.text);
    this.transcript.push(`> ${tool} ${JSON.stringify(given)} (${Date.now() - began} ms)\n${reply.text.trimEnd()}`);
    this.#learn(tool, reply.text);
    return reply;
  }

  #learn(tool, text) {
    const isPage = tool !== 'read' && WHOLE_PAGE.test(text);
    const recalled = text.split('\n').flatMap((line) => (line.includes('[as before') ? this.#linesUnder(line) : []));
    const hasComeBack = /^ *- more: \d+ lines? as before/m.test(text);
    if (isPage && !hasComeBack) this.#replies = [recalled];
    const [present, removed = ''] = text.split(/^Removed:$/m);
    const outdated = new Set((present + removed).replace(/.*\[as before.*/g, '').match(/\[ref=\w+\]/g));
    const isCurrent = (line) => !outdated.has(`[ref=${refIn(line)}]`);
    this.#replies = [present.split('\n'), ...this.#replies.map((lines) => lines.filter(isCurrent))];
    this.#cursor = /^More: .*cursor="(\w+)"/m.exec(text)?.[1];
  }

  /** A landmark's line and those that earlier replies showed below it. */
  #linesUnder(landmark) {
    const depthOf = (line) => line.search(/\S/);
    for (const lines of this.#replies) {
      const start = lines.findIndex((line) => refIn(line) === refIn(landmark) && !line.includes('[as before'));
      if (start < 0) continue;
      const end = lines.findIndex((line, index) => index > start && depthOf(line) <= depthOf(lines[start]));
      return lines.slice(start, end < 0 ? undefined : end);
    }
    return [];
  }

  /** What follows the words, in the newest reply that has them. With `after`, the first such place after those words. */
  #known(words, after, isUsable) {
    for (const lines of this.#replies) {
      const found = lineFrom(lines.join('\n'), words, after, isUsable);
      if (found) return found;
    }
    return undefined;
  }

  async #look(words, after, isUsable) {
    for (let looks = 0; looks <= MOST_LOOKS; looks++) {
      const found = this.#known(words, after, isUsable);
      if (found) return found;
      this.wasted++;
      if (this.#cursor) await this.#send('snapshot', { cursor: this.#cursor });
      else if (looks % 2 === 0) await this.#send('snapshot');
      else await this.#send('wait_for', { time: Math.min(looks, 3) });
    }
    throw new Error(`no reply showed ${words}${after ? ` after ${after}` : ''}`);
  }

  /** The rest of the line that shows the words. It looks at the page only if no reply has shown them. */
  see(words, { after } = {}) {
    return this.#look(words, after, () => true);
  }

  /** All that is known of the page, with the rest of it if the last reply was cut. */
  async page() {
    if (!this.#replies.flat().some(refIn)) await this.#send('snapshot');
    while (this.#cursor) await this.#send('snapshot', { cursor: this.#cursor });
    return this.#replies.flat().join('\n');
  }

  async ref(words, { after } = {}) {
    return refIn(await this.#look(words, after, isLive));
  }

  /** Calls a tool with the arguments that `choose` gives, and returns the reply. */
  async act(tool, choose = () => ({})) {
    for (let tries = 1; ; tries++) {
      const { text, failed } = await this.#send(tool, await choose());
      if (!failed) {
        if (!/^(snapshot|find|wait_for)$/.test(tool)) this.actions++;
        await this.afterEachAction?.();
        return text;
      }
      if (tries === 5 || !RECOVERABLE.test(text)) throw new Error(`browser_${tool}: ${text.slice(0, 400)}`);
      this.wasted++;
      this.#replies = [];
    }
  }

  #actOn(tool, words, { after, ...rest } = {}) {
    return this.act(tool, async () => ({ target: await this.ref(words, { after }), ...rest }));
  }

  go(url) {
    return this.act('navigate', () => ({ url }));
  }

  click(words, options) {
    return this.#actOn('click', words, options);
  }

  hover(words, options) {
    return this.#actOn('hover', words, options);
  }

  type(words, text, options) {
    return this.#actOn('type', words, { text, ...options });
  }

  select(words, value, options) {
    return this.#actOn('select_option', words, { values: [value], ...options });
  }

  press(key) {
    return this.act('press_key', () => ({ key }));
  }

  /** Acts on words that a reply showed as plain text, which has no ref. */
  async onText(tool, words, rest) {
    await this.see(words);
    return this.act(tool, () => ({ target: `text=${words}`, ...rest }));
  }

  /** Takes pairs of a field's words and its value. */
  fill(...pairs) {
    return this.act('fill_form', async () => {
      const fields = [];
      for (const [words, value] of pairs) fields.push({ target: await this.ref(words), value });
      return { fields };
    });
  }

  drag(from, to) {
    return this.act('drag', async () => ({ startTarget: await this.ref(from), endTarget: await this.ref(to) }));
  }

  /** The rows of the list at those words, as objects, through all the parts of a long reply. */
  async extract(words, { next } = {}) {
    let text = await this.act('extract', async () => {
      return { target: await this.ref(words), next: next && (await this.ref(next)), format: 'json' };
    });
    while (this.#cursor) text += `\n${await this.act('extract', () => ({ cursor: this.#cursor }))}`;
    const rows = text.split('\n').filter((line) => /^[[{]/.test(line));
    return JSON.parse(rows.join(''));
  }

  /** Waits for words that come in their own time, unless a reply has shown them. */
  async waitFor(text) {
    if (!this.#known(text, undefined, () => true)) await this.act('wait_for', () => ({ text, time: 90 }));
  }
}
