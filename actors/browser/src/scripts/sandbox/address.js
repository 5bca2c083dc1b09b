// `URL` and `URLSearchParams`, as far as scripts use them.

/** @typedef {[name: string, value: string]} Pair */

const decodeField = (/** @type {string} */ text) => decodeURIComponent(text.replaceAll('+', ' '));
const encodeField = (/** @type {string} */ text) => encodeURIComponent(text).replaceAll('%20', '+');

/** @param {string} query @returns {Pair[]} */
function pairsIn(query) {
  const fields = query.replace(/^\?/, '').split('&').filter(Boolean);
  return fields
    .map((field) => field.split('='))
    .map(([name, ...value]) => [decodeField(name), decodeField(value.join('='))]);
}

/** The query of an address. */
export class Query {
  /** @type {Pair[]} */
  #pairs;
  #onChange;

  /** @param {string | Iterable<Pair> | Record<string, unknown>} given */
  constructor(given = '', onChange = () => {}) {
    if (typeof given === 'string') given = pairsIn(given);
    const pairs = Symbol.iterator in given ? [...given] : Object.entries(given);
    this.#pairs = pairs.map(([name, value]) => [name, String(value)]);
    this.#onChange = onChange;
  }

  /** @param {string} name */
  getAll(name) {
    return this.#pairs.filter(([known]) => known === name).map(([, value]) => value);
  }

  /** @param {string} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {string} name */
  has(name) {
    return this.get(name) !== null;
  }

  /** @param {string} name @param {unknown} value */
  append(name, value) {
    this.#pairs.push([name, String(value)]);
    this.#onChange();
  }

  /** @param {string} name */
  delete(name) {
    this.#pairs = this.#pairs.filter(([known]) => known !== name);
    this.#onChange();
  }

  /** @param {string} name @param {unknown} value */
  set(name, value) {
    const first = this.#pairs.findIndex(([known]) => known === name);
    this.delete(name);
    this.#pairs.splice(first < 0 ? this.#pairs.length : first, 0, [name, String(value)]);
    this.#onChange();
  }

  entries() {
    return this.#pairs.values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return this.#pairs.map((pair) => pair.map(encodeField).join('=')).join('&');
  }
}

/** The parts of an address. It is not normalised, as those that a browser gives already are. */
export class Address {
  #query;

  /**
   * @param {string} address
   * @param {string | Address} [base]
   */
  constructor(address, base) {
    const whole = base === undefined ? String(address) : Address.#join(String(address), new Address(String(base)));
    const parts = /^([a-z][\w+.-]*:)(?:\/\/([^/?#]*?)(?::(\d+))?(?=[/?#]|$))?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(whole);
    if (!parts) throw new TypeError(`Invalid URL: ${whole}`);
    const [, protocol, hostname = '', port = '', pathname, search = '', hash = ''] = parts;
    this.protocol = protocol;
    this.hostname = hostname;
    this.port = port;
    this.pathname = pathname || '/';
    this.#query = search;
    this.hash = hash;
  }

  get host() {
    return this.port ? `${this.hostname}:${this.port}` : this.hostname;
  }

  get origin() {
    return `${this.protocol}//${this.host}`;
  }

  get search() {
    return this.#query;
  }

  set search(query) {
    this.#query = String(query).replace(/^\??(?=.)/, '?');
  }

  get searchParams() {
    /** @type {Query} */
    const query = new Query(this.search, () => void (this.search = String(query)));
    return query;
  }

  get href() {
    const start = this.hostname || this.protocol === 'file:' ? this.origin : this.protocol;
    return start + this.pathname + this.search + this.hash.replace(/^#?(?=.)/, '#');
  }

  /**
   * @param {string} address
   * @param {Address} base
   */
  static #join(address, base) {
    if (/^[a-z][\w+.-]*:/i.test(address)) return address;
    if (address.startsWith('//')) return base.protocol + address;
    if (address.startsWith('/')) return base.origin + address;
    if (address.startsWith('?')) return base.origin + base.pathname + address;
    if (address === '' || address.startsWith('#')) return base.origin + base.pathname + base.search + address;
    const folders = base.pathname.split('/').slice(0, -1);
    const [, upward, rest] = /** @type {string[]} */ (/^((?:\.\.?\/)*)(.*)$/s.exec(address));
    const depth = Math.max(1, folders.length - (upward.split('../').length - 1));
    return `${base.origin}${folders.slice(0, depth).join('/')}/${rest}`;
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }
}
