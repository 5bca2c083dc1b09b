// Talks to the server, with whatever credentials this tab has.

/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} state
 * @property {string} engine
 * @property {number} ageSeconds
 * @property {?string} client
 * @property {?string} owner
 * @property {?string} pool
 * @property {?string} title
 * @property {?string} url
 * @property {?string} tool
 * @property {?string} reason
 * @property {string} [profile]
 * @property {?number} [memory]
 * @property {boolean} [sharesMemory]
 */

const RETRY_MS = 1500;
/** The server sends something at least once a second. */
const SILENCE_MS = 15_000;

/** What the address says after its `#`. */
export function place() {
  return new URLSearchParams(location.hash.slice(1));
}

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {RequestInit} [options]
 */
export async function request(path, query, options) {
  const [guest, node, token] = [place().get('guest'), place().get('node') ?? sessionStorage.node, sessionStorage.token];
  const headers = {
    'X-Console-Key': sessionStorage.consoleKey ?? '',
    ...(guest && { 'X-Console-Guest': guest }),
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  const response = await fetch(`api/${path}?${new URLSearchParams({ ...query, ...(node && { node }) })}`, {
    ...options,
    headers,
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new Refusal(response.status, body?.error?.message ?? `The server answered ${response.status}`);
}

/** @param {'Live' | 'Disconnected. Trying again…' | ''} state */
export function showConnection(state) {
  /** @type {HTMLElement} */ (document.getElementById('connection')).textContent = state;
  document.body.classList.toggle('disconnected', state.startsWith('Disconnected'));
}

/**
 * Reads one stream to its end.
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {AbortSignal} signal
 * @param {(message: any) => void} receive
 */
async function read(path, query, signal, receive) {
  const silence = new AbortController();
  const { body } = await request(path, query, { signal: AbortSignal.any([signal, silence.signal]) });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ''; reader;) {
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const { value } = await reader.read().finally(() => clearTimeout(timer));
    if (value === undefined) return;
    const lines = (rest + value).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines.filter((line) => line.startsWith('data: '))) {
      showConnection('Live');
      receive(JSON.parse(line.slice('data: '.length)));
    }
  }
}

/**
 * Reads a stream, and again whenever it breaks, until the signal or a refusal.
 * @param {string} path
 * @param {() => Record<string, string>} query
 * @param {AbortSignal} signal
 * @param {(message: any) => void} receive
 */
export async function persist(path, query, signal, receive) {
  while (!signal.aborted) {
    try {
      await read(path, query(), signal, receive);
    } catch (error) {
      if (error instanceof Refusal && error.status < 500 && error.status !== 429) throw error;
      if (signal.aborted) return;
      showConnection('Disconnected. Trying again…');
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/**
 * The same, but a hidden tab is no viewer, so it reads nothing.
 * @param {Parameters<typeof read>} parameters
 */
export async function follow(...[path, query, signal, receive]) {
  while (!signal.aborted) {
    const shown = new AbortController();
    const changed = new Promise((resolve) => shown.signal.addEventListener('abort', resolve));
    document.addEventListener('visibilitychange', () => shown.abort(), { signal: shown.signal });
    const until = AbortSignal.any([signal, shown.signal]);
    await (document.hidden ? changed : persist(path, () => query, until, receive)).finally(() => shown.abort());
  }
}
