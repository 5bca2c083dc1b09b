// Shows the page that the address names, or why it cannot.

import { Refusal, place, showConnection } from './api.js';
import { show, write } from './dom.js';
import { showOverview } from './overview.js';
import { showSession } from './session.js';

let current = new AbortController();

/**
 * @param {string} title
 * @param {string} text
 */
function notice(title, text) {
  const parts = show('notice');
  write(parts.title, title);
  write(parts.text, text);
  showConnection('');
  return parts;
}

/** @param {Refusal} refusal */
function explain({ status, message }) {
  if (status === 401) {
    const { form, token } = notice(
      'Sign in',
      sessionStorage.token ? 'That token was not accepted.' : 'Use the token that your agents use.',
    );
    form.hidden = false;
    token.focus();
    form.addEventListener('submit', (event) => {
      event.preventDefault();
      sessionStorage.token = /** @type {HTMLInputElement} */ (token).value.replace(/^\s*Bearer |[^!-~]/gi, '');
      route();
    });
  } else if (status === 403)
    notice('This console is locked', `${message}, after "Console:". It changes at each start.`);
  else if (place().has('guest'))
    notice(
      'This link no longer works',
      'It has expired or been used, or its session has ended. Ask the agent for another.',
    );
  else notice('Nothing to show', `${message}.`).back.hidden = false;
}

async function route() {
  current.abort();
  const { signal } = (current = new AbortController());
  const given = place();
  // The key stays with this tab, and out of the address bar.
  if (given.has('key')) {
    sessionStorage.consoleKey = given.get('key');
    given.delete('key');
    history.replaceState(null, '', `#${given}`);
  }
  if (given.has('node')) sessionStorage.node = given.get('node');
  document.title = 'Troupe';
  document.querySelector('.brand')?.toggleAttribute('inert', given.has('guest'));
  try {
    if (!given.has('session') && !given.has('guest')) await showOverview(signal);
    else if (await showSession(given.get('session'), signal))
      notice('Handed back', 'The agent has its browser again. You can close this tab.');
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!signal.aborted) explain(error);
  }
}

addEventListener('hashchange', route);
route();
