// Shows the page that the address names, or why it cannot be shown.

import { askOtherTabs, followOtherTabs, hideAccount, showAccount } from './account.js';
import { hideAlert } from './alert.js';
import { HttpError, hashParameters, showConnection } from './api.js';
import { setText, showTemplate } from './dom.js';
import { showOverview } from './overview.js';
import { showSession } from './session.js';

/** Aborting this stops the page that is being shown. */
let currentPage = new AbortController();

/**
 * @param {string} title
 * @param {string} text
 */
function showNotice(title, text) {
  const parts = showTemplate('notice');
  setText(parts.title, title);
  setText(parts.text, text);
  showConnection('');
  hideAlert();
  return parts;
}

function showSignIn() {
  const text = sessionStorage.token ? 'That token was not accepted.' : 'Use the token that your agents use.';
  const parts = showNotice('Sign in', text);
  const field = /** @type {HTMLInputElement} */ (parts.token);
  parts.form.hidden = false;
  field.focus();
  parts.form.addEventListener('submit', (event) => {
    event.preventDefault();
    // A pasted token may bring "Bearer " along, or characters that a header cannot hold.
    sessionStorage.token = field.value.replace(/^\s*Bearer |[^!-~]/gi, '');
    route();
  });
}

/** @param {HttpError} error */
function showError({ status, message }) {
  if (status === 401 || status === 403) hideAccount();
  if (status === 401) {
    showSignIn();
  } else if (status === 403) {
    showNotice('This console is locked', `${message}, after "Console:". It changes at each start.`);
  } else if (hashParameters().has('guest')) {
    const text = 'It has expired, the agent has its browser again, or the session has ended. Ask for another link.';
    showNotice('This link no longer works', text);
  } else {
    const parts = showNotice('Nothing to show', `${message}.`);
    parts.back.hidden = false;
  }
}

/**
 * Keeps the key and the node for this tab, and takes the key out of the address bar.
 * @param {URLSearchParams} parameters
 */
function rememberParameters(parameters) {
  if (parameters.has('key')) {
    sessionStorage.consoleKey = parameters.get('key');
    parameters.delete('key');
    history.replaceState(null, '', `#${parameters}`);
  }
  if (parameters.has('node')) sessionStorage.node = parameters.get('node');
}

async function route() {
  currentPage.abort();
  currentPage = new AbortController();
  const { signal } = currentPage;
  const parameters = hashParameters();
  rememberParameters(parameters);
  const isGuest = parameters.has('guest');
  document.title = 'Troupe';
  // The brand links to the overview, which a guest may not see.
  document.querySelector('.brand')?.toggleAttribute('inert', isGuest);
  hideAlert();
  if (isGuest) {
    hideAccount();
  } else {
    showAccount(signal);
  }
  try {
    if (isGuest || parameters.has('session')) {
      const isHandedBack = await showSession(parameters.get('session'), signal);
      if (isHandedBack) showNotice('Handed back', 'The agent has its browser again. You can close this tab.');
    } else {
      await showOverview(signal);
    }
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    if (!signal.aborted) showError(error);
  }
}

async function start() {
  const firstPage = currentPage;
  addEventListener('hashchange', route);
  const parameters = hashParameters();
  rememberParameters(parameters);
  followOtherTabs(() => currentPage.abort(), route);
  if (!parameters.has('guest')) await askOtherTabs();
  // Another tab's offer has shown the page already.
  if (!firstPage.signal.aborted) route();
}

start();
