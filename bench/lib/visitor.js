// A scripted stand-in for a model. It acts on what replies have shown, and asks for a snapshot only if they have not.

/** @typedef {import('./contenders.js').Call} Call */

const MOST_LOOKS = 200;

export class Visitor {
  calls = 0;
  bytes = 0;
  /**
   * The lines that it has read since the page was last replaced, newest reply first.
   * @type {string[]}
   */
  #lines = [];

  /**
   * @param {import('./server.js').Client} client
   * @param {import('./contenders.js').Vocabulary} says
   * @param {string} site
   */
  constructor(client, says, site) {
    this.client = client;
    this.says = says;
    this.site = site;
  }

  /** @param {Call} call */
  async send(call) {
    const reply = await this.client.call(...call);
    this.calls++;
    this.bytes += Buffer.byteLength(reply);
    this.#lines = reply.split('\n').concat(this.#lines);
  }

  /**
   * The part of the latest line with these words that matches `wanted`.
   * @param {string} words
   */
  async see(words, wanted = /.+/) {
    for (let looks = 0; looks < MOST_LOOKS; looks++) {
      const found = this.#lines.find((line) => line.includes(words) && wanted.test(line))?.match(wanted);
      if (found) return found[0];
      await this.send(this.says.snapshot);
    }
    throw new Error(`no reply showed ${words}`);
  }

  /** @param {string} control */
  #ref(control) {
    return this.see(control, /(?<=\b(?:ref|uid)=)\w+/);
  }

  /**
   * @param {string} path
   * @param {string} awaited
   */
  async open(path, awaited) {
    this.#lines = [];
    await this.send(this.says.open(this.site + path));
    await this.see(awaited);
  }

  /**
   * @param {string} control
   * @param {string} awaited
   */
  async click(control, awaited, { leaves = false } = {}) {
    const ref = await this.#ref(control);
    if (leaves) this.#lines = [];
    await this.send(this.says.click(ref));
    await this.see(awaited);
  }

  openCounter() {
    return this.open('/counter', 'button "Add"');
  }

  /** @param {number} expected */
  count(expected) {
    return this.click('button "Add"', `count ${expected}`);
  }

  /** Eleven actions: a sign-in, three pages of a table, and three presses of a counter. */
  async errand(user = 'ann') {
    await this.open('/login', 'textbox "User');
    await this.send(this.says.type(await this.#ref('textbox "User'), user));
    await this.send(this.says.type(await this.#ref('textbox "Password'), 'made-up'));
    await this.click('button "Sign in"', `Welcome ${user}`, { leaves: true });
    await this.click('link "Orders"', 'Customer 24', { leaves: true });
    await this.click('link "Next"', 'Customer 49', { leaves: true });
    await this.click('link "Next"', 'Customer 74', { leaves: true });
    await this.openCounter();
    for (const expected of [1, 2, 3]) await this.count(expected);
  }

  /**
   * @param {import('./server.js').Server} server
   * @param {import('./contenders.js').Contender} contender
   * @param {string} site
   */
  static async arrive(server, { says }, site) {
    const visitor = new Visitor(await (server.port ? server.httpClient() : server.stdioClient()), says, site);
    await visitor.openCounter();
    return visitor;
  }
}
