// Talks to the server, with whatever credentials this tab has.

/** @typedef {{ id: number, kind: string, message: string, text: string }} Dialog */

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
 * @property {?Dialog} dialog
 * @property {string} [profile]
 * @property {?number} [memory]
 * @property {boolean} [sharesMemory]
 */

/** @typedef {Record<string, string>} Query */

const RETRY_MS = 1500;
/** The server sends something at least once a second, so a stream that is silent for this long is broken. */
const SILENCE_MS = 15_000;

/** The parameters after the `#` in this tab's address. */
export function hashParameters() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** The server answered with an error status. */
export class HttpError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get isRetryable() {
    return this.status >= 500 || this.status === 429;
  }
}

/**
 * Says why a request failed, in a sentence without its full stop.
 * @param {unknown} error
 */
export function describeFailure(error) {
  return error instanceof HttpError ? error.message.replace(/\.$/, '') : 'The server could not be reached';
}

function credentialHeaders() {
  /** @type {Record<string, string>} */
  const headers = { 'X-Console-Key': sessionStorage.consoleKey ?? '' };
  const guest = hashParameters().get('guest');
  if (guest) headers['X-Console-Guest'] = guest;
  if (sessionStorage.token) headers.Authorization = `Bearer ${sessionStorage.token}`;
  return headers;
}

/**
 * Calls the console's API, and throws an `HttpError` if the server refuses.
 * @param {string} path
 * @param {Query} query
 * @param {RequestInit} [options]
 */
export async function request(path, query, options) {
  const parameters = new URLSearchParams(query);
  // A proxy in front of several servers routes by this parameter.
  const node = hashParameters().get('node') ?? sessionStorage.node;
  if (node) parameters.set('node', node);
  const response = await fetch(`api/${path}?${parameters}`, { ...options, headers: credentialHeaders() });
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new HttpError(response.status, body?.error?.message ?? `The server answered ${response.status}`);
}

/** @param {'Live' | 'Disconnected. Trying again…' | ''} state */
export function showConnection(state) {
  const label = /** @type {HTMLElement} */ (document.getElementById('connection'));
  label.textContent = state;
  document.body.classList.toggle('disconnected', state.startsWith('Disconnected'));
}

/**
 * Reads one event stream to its end. `EventSource` would not do, since it cannot send headers.
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {(message: any) => void} receive
 */
async function readStream(path, query, signal, receive) {
  const silence = new AbortController();
  const { body } = await request(path, query, { signal: AbortSignal.any([signal, silence.signal]) });
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinishedLine = '';
  while (true) {
    const timer = setTimeout(() => silence.abort(), SILENCE_MS);
    const { value: chunk } = await reader.read().finally(() => clearTimeout(timer));
    if (chunk === undefined) return;
    const lines = (unfinishedLine + chunk).split('\n');
    unfinishedLine = lines.pop() ?? '';
    for (const line of lines) {
      if (!line.startsWith('data: ')) continue;
      showConnection('Live');
      receive(JSON.parse(line.slice('data: '.length)));
    }
  }
}

/**
 * Reads a stream, and connects again whenever it breaks, until the signal is aborted or the server refuses for good.
 * @param {string} path
 * @param {() => Query} getQuery Is called for each connection.
 * @param {AbortSignal} signal
 * @param {(message: any) => void} receive
 */
export async function follow(path, getQuery, signal, receive) {
  while (!signal.aborted) {
    try {
      await readStream(path, getQuery(), signal, receive);
    } catch (error) {
      if (error instanceof HttpError && !error.isRetryable) throw error;
      if (signal.aborted) return;
      showConnection('Disconnected. Trying again…');
      await sleep(RETRY_MS);
    }
  }
}

/**
 * Follows a stream only while this tab is visible, so that a hidden tab costs the server nothing.
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {(message: any) => void} receive
 */
export async function followWhileVisible(path, query, signal, receive) {
  while (!signal.aborted) {
    // Each round lasts until the tab is hidden or shown. Ending it also removes its listener.
    const round = new AbortController();
    document.addEventListener('visibilitychange', () => round.abort(), { signal: round.signal });
    try {
      if (document.hidden) {
        await new Promise((resolve) => round.signal.addEventListener('abort', resolve));
      } else {
        await follow(path, () => query, AbortSignal.any([signal, round.signal]), receive);
      }
    } finally {
      round.abort();
    }
  }
}
