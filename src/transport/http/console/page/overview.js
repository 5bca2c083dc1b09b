// All the sessions that the viewer may see, with the capacity that they use.

import { follow, request } from './api.js';
import { WHY_BLANK, describe, keyedList, show, write } from './dom.js';

/** @typedef {import('./dom.js').Parts} Parts */
/** @typedef {import('./api.js').Session} Session */
/** @typedef {{ name: ?string, size: number, leased: number, waiters: number }} Pool */

const BETWEEN_THUMBNAILS_MS = 2000;

/**
 * @param {Parts} parts
 * @param {Pool} pool
 */
function fillPool(parts, { name, size, leased, waiters }) {
  write(parts.name, name ?? 'Browsers');
  Object.assign(parts.meter, { max: size, high: size - 0.5, value: leased, ariaLabel: 'Browsers in use' });
  write(parts.figures, `${leased} of ${size}${waiters ? `, ${waiters} waiting` : ''}`);
}

/**
 * @param {Parts} parts
 * @param {Session} session
 */
function fillCard(parts, session) {
  describe(parts, session);
  write(parts.title, session.title || (session.url ? 'Untitled' : 'No page'));
  write(parts.reason, session.reason);
  write(parts.blank, WHY_BLANK[session.state]);
  parts.title.setAttribute('href', `#session=${session.id}`);
  parts.root.toggleAttribute('data-running', !!session.url);
  parts.picture.hidden ||= !session.url;
  // A first press only asks, since the agent loses its page.
  parts.close.onblur = () => write(parts.close, 'Close');
  parts.close.onclick = () => {
    if (parts.close.textContent === 'Close') return write(parts.close, 'Really close?');
    write(parts.close, 'Closing…');
    request('close', { sessionId: session.id }, { method: 'POST' }).finally(() => write(parts.close, 'Close'));
  };
}

/**
 * One at a time, and only for cards that are in view.
 * @param {() => Map<unknown, Parts>} cards
 * @param {AbortSignal} signal
 */
async function keepThumbnails(cards, signal) {
  /** @type {WeakMap<Parts, number>} */
  const taken = new WeakMap();
  while (!signal.aborted) {
    for (const [id, parts] of cards()) {
      const { top, bottom } = parts.root.getBoundingClientRect();
      const isDue = Date.now() - (taken.get(parts) ?? 0) > BETWEEN_THUMBNAILS_MS;
      if (document.hidden || !isDue || bottom <= 0 || top > innerHeight || !parts.root.hasAttribute('data-running'))
        continue;
      const picture = await request('thumbnail', { sessionId: String(id) }, { signal })
        .then((response) => response.blob())
        .catch(() => undefined);
      taken.set(parts, Date.now());
      if (!picture?.size) continue;
      URL.revokeObjectURL(parts.picture.getAttribute('src') ?? '');
      Object.assign(parts.picture, { src: URL.createObjectURL(picture), hidden: false });
    }
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
}

/** @param {boolean} isStdio */
function configuration(isStdio) {
  const headers = sessionStorage.token && { Authorization: 'Bearer YOUR_TOKEN' };
  const troupe = isStdio
    ? { command: 'troupe' }
    : { type: 'http', url: new URL('../mcp', location.href).href, headers };
  return JSON.stringify({ mcpServers: { troupe } }, null, 2);
}

/** @param {AbortSignal} signal */
export async function showOverview(signal) {
  const parts = show('overview');
  const showPools = keyedList(parts.pools, 'pool', (pool) => pool.name, fillPool);
  const showCards = keyedList(parts.cards, 'card', (session) => session.id, fillCard);
  let cards = showCards([]);
  parts.copy.hidden = !navigator.clipboard;
  parts.copy.onclick = () =>
    navigator.clipboard.writeText(parts.configuration.textContent ?? '').then(() => write(parts.copy, 'Copied'));
  keepThumbnails(() => cards, signal);
  await follow('overview', {}, signal, ({ sessions, total, pools, isStdio }) => {
    cards = showCards(sessions);
    showPools(pools);
    write(parts.total, String(total));
    write(parts.more, total > sessions.length ? `And ${total - sessions.length} more.` : '');
    write(parts.configuration, configuration(isStdio));
    parts.empty.hidden = total > 0;
  });
}
