// Shows all the sessions that the viewer may see, and the capacity that they use.

import { showAlert } from './alert.js';
import { describeFailure, followWhileVisible, request, sleep } from './api.js';
import { dialogText } from './dialog.js';
import { KeyedList, NO_PICTURE_REASONS, fillSummary, onPress, setText, showTemplate } from './dom.js';

/** @typedef {import('./dom.js').Parts} Parts */
/** @typedef {import('./api.js').Session} Session */
/** @typedef {{ name: ?string, size: number, leased: number, waiters: number }} Pool */

const THUMBNAIL_MAX_AGE_MS = 2000;
const THUMBNAIL_POLL_MS = 200;

/**
 * @param {Parts} parts
 * @param {Pool} pool
 */
function fillPool(parts, { name, size, leased, waiters }) {
  setText(parts.name, name ?? 'Browsers');
  const meter = /** @type {HTMLMeterElement} */ (parts.meter);
  meter.max = size;
  // The meter changes its colour only when the pool is full.
  meter.high = size - 0.5;
  meter.value = leased;
  meter.ariaLabel = 'Browsers in use';
  const waiting = waiters ? `, ${waiters} waiting` : '';
  setText(parts.figures, `${leased} of ${size}${waiting}`);
}

/**
 * @param {Parts} parts
 * @param {Session} session
 */
function fillCard(parts, session) {
  const hasPage = Boolean(session.url);
  const isRunning = hasPage && session.state !== 'parked';
  fillSummary(parts, session);
  setText(parts.title, session.title || (hasPage ? 'Untitled' : 'No page'));
  setText(parts.reason, session.reason);
  setText(parts.dialog, session.dialog && `Waiting on a dialog: ${dialogText(session.dialog)}`);
  setText(parts.blank, session.dialog ? 'A dialog blocks the page' : NO_PICTURE_REASONS[session.state]);
  parts.title.setAttribute('href', `#session=${session.id}`);
  parts.root.toggleAttribute('data-has-picture', isRunning && !session.dialog);
  if (!isRunning) parts.picture.hidden = true;
  parts.close.onblur = () => setText(parts.close, 'Close');
  onPress(parts.close, () => pressClose(parts.close, session.id));
}

/**
 * The first press only asks, since the agent would lose its page. The second closes the session.
 * @param {HTMLElement} button
 * @param {string} sessionId
 */
async function pressClose(button, sessionId) {
  if (button.textContent === 'Close') {
    setText(button, 'Really close?');
    return;
  }
  setText(button, 'Closing…');
  try {
    await request('close', { sessionId }, { method: 'POST' });
  } catch (error) {
    showAlert(`The session was not closed. ${describeFailure(error)}.`);
  } finally {
    setText(button, 'Close');
  }
}

/** @param {HTMLElement} element */
function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return !document.hidden && bottom > 0 && top <= innerHeight;
}

/**
 * Replaces a card's picture. If the server has none to give, the old one stays.
 * @param {Parts} card
 * @param {string} sessionId
 * @param {AbortSignal} signal
 */
async function loadThumbnail(card, sessionId, signal) {
  let picture;
  try {
    const response = await request('thumbnail', { sessionId }, { signal });
    picture = await response.blob();
  } catch {
    return;
  }
  if (picture.size === 0) return;
  const image = /** @type {HTMLImageElement} */ (card.picture);
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(picture);
  image.hidden = false;
}

/**
 * Keeps the thumbnails fresh. It loads one at a time, and only for cards that are in view.
 * @param {KeyedList<Session>} cards
 * @param {AbortSignal} signal
 */
async function refreshThumbnails(cards, signal) {
  /** @type {WeakMap<Parts, number>} */
  const loadedAt = new WeakMap();
  while (!signal.aborted) {
    for (const [sessionId, card] of cards.rows) {
      const isStale = Date.now() - (loadedAt.get(card) ?? 0) > THUMBNAIL_MAX_AGE_MS;
      if (isStale && card.root.hasAttribute('data-has-picture') && isInView(card.root)) {
        await loadThumbnail(card, String(sessionId), signal);
        loadedAt.set(card, Date.now());
      }
    }
    await sleep(THUMBNAIL_POLL_MS);
  }
}

/**
 * The JSON that connects an MCP client to this server.
 * @param {boolean} isStdio
 */
function clientConfiguration(isStdio) {
  /** @type {Record<string, unknown>} */
  let troupe = { command: 'troupe' };
  if (!isStdio) {
    troupe = { type: 'http', url: new URL('../mcp', location.href).href };
    if (sessionStorage.token) troupe.headers = { Authorization: 'Bearer YOUR_TOKEN' };
  }
  return JSON.stringify({ mcpServers: { troupe } }, null, 2);
}

/** @param {AbortSignal} signal */
export async function showOverview(signal) {
  const parts = showTemplate('overview');
  const poolList = new KeyedList(parts.pools, 'pool', fillPool, (pool) => pool.name);
  const cards = new KeyedList(parts.cards, 'card', fillCard, (session) => session.id);
  // A page that came over plain HTTP from another machine has no clipboard.
  parts.copy.hidden = !navigator.clipboard;
  parts.copy.onclick = async () => {
    await navigator.clipboard.writeText(parts.configuration.textContent ?? '');
    setText(parts.copy, 'Copied');
  };
  refreshThumbnails(cards, signal);
  await followWhileVisible('overview', {}, signal, ({ sessions, total, pools, isStdio }) => {
    cards.update(sessions);
    poolList.update(pools);
    setText(parts.total, String(total));
    const unlisted = total - sessions.length;
    setText(parts.more, unlisted > 0 ? `And ${unlisted} more.` : '');
    setText(parts.configuration, clientConfiguration(isStdio));
    parts.empty.hidden = total > 0;
  });
}
