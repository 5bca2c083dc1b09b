// Who is signed in. Credentials last only as long as a tab, so a new tab gets them from one that is already open.

import { hashParameters, request, sleep } from './api.js';
import { setText } from './dom.js';

/** @typedef {{ type: 'ask' | 'signOut' } | { type: 'offer', stored: Record<string, string> }} TabMessage */

/** The entries of `sessionStorage` that let a tab in. */
const STORED_NAMES = ['consoleKey', 'token', 'node'];
/** A tab without credentials waits this long for another tab's before it shows anything. */
const OFFER_WAIT_MS = 300;

const otherTabs = new BroadcastChannel(`troupe ${location.pathname}`);
const label = /** @type {HTMLElement} */ (document.getElementById('account'));
const signOutButton = /** @type {HTMLElement} */ (document.getElementById('sign-out'));

function hasCredentials() {
  return Boolean(sessionStorage.consoleKey || sessionStorage.token);
}

/**
 * Resolves to nothing if the server does not accept this tab's credentials.
 * @returns {Promise<{ name: ?string, isAdmin: boolean } | undefined>}
 */
async function fetchViewer() {
  try {
    const response = await request('viewer', {});
    return await response.json();
  } catch {
    return undefined;
  }
}

export function hideAccount() {
  setText(label, '');
  signOutButton.hidden = true;
}

/** @param {AbortSignal} signal */
export async function showAccount(signal) {
  const viewer = await fetchViewer();
  if (signal.aborted || !viewer) return;
  const role = viewer.isAdmin ? ' (admin)' : '';
  setText(label, viewer.name ? `Signed in as ${viewer.name}${role}` : "Signed in with the server's link");
  // A proxy's login is kept by the browser, and no page can end it.
  signOutButton.hidden = !hasCredentials();
}

/** A key from before the server's restart is not offered, since another tab may have the new one. */
async function offerCredentials() {
  if (!hasCredentials() || !(await fetchViewer())) return;
  const names = STORED_NAMES.filter((name) => name in sessionStorage);
  const stored = Object.fromEntries(names.map((name) => [name, sessionStorage[name]]));
  otherTabs.postMessage({ type: 'offer', stored });
}

/** Asks the console's other tabs for credentials, unless this tab has some. An offer that comes late still counts. */
export async function askOtherTabs() {
  if (hasCredentials()) return;
  otherTabs.postMessage({ type: 'ask' });
  await sleep(OFFER_WAIT_MS);
}

/**
 * Keeps this tab signed in and out together with the console's other tabs.
 * @param {() => void} leavePage Is called while the old credentials still hold.
 * @param {() => void} showPage Is called once the credentials have changed.
 */
export function followOtherTabs(leavePage, showPage) {
  function signOut() {
    leavePage();
    sessionStorage.removeItem('consoleKey');
    sessionStorage.removeItem('token');
    showPage();
  }

  signOutButton.onclick = () => {
    otherTabs.postMessage({ type: 'signOut' });
    signOut();
  };
  otherTabs.onmessage = (/** @type {MessageEvent<TabMessage>} */ { data }) => {
    // A guest's link is all that their tab needs.
    if (hashParameters().has('guest')) return;
    if (data.type === 'ask') offerCredentials();
    if (data.type === 'signOut' && hasCredentials()) signOut();
    if (data.type === 'offer' && !hasCredentials()) {
      Object.assign(sessionStorage, data.stored);
      showPage();
    }
  };
}
