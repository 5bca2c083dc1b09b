// Reports a page's requests for passkeys, and declines them where the browser's prompt would wait for ever.

import { emit, on } from '../channel.js';
import { NativePromise, intercept, invoke, nativeThen } from './builtins.js';
import { currentCause, enterCause, startWork } from './causes.js';

const NativeDomException = DOMException;

let declinesPasskeys = true;

/**
 * Fails as a request does whose prompt a person has closed.
 * @returns {Promise<never>}
 */
function declined() {
  const message = 'The operation either timed out or was not allowed.';
  return new NativePromise((_, reject) => reject(new NativeDomException(message, 'NotAllowedError')));
}

/**
 * @param {'create' | 'get'} method
 * @param {string} success What the agent is told if the request succeeds.
 */
function trackPasskeyRequests(method, success) {
  intercept(window.CredentialsContainer?.prototype, method, (original, container, args) => {
    // A conditional request only offers passkeys in a field's suggestions, and shows no prompt.
    if (!args[0]?.publicKey || args[0].mediation === 'conditional') return invoke(original, container, args);
    emit('passkey', 'asked');
    if (declinesPasskeys) return declined();

    const request = invoke(original, container, args);
    const cause = currentCause();
    const finish = startWork(cause, 'request', 'a passkey');
    const end = (/** @type {string} */ outcome) => {
      emit('passkey', outcome);
      enterCause(cause);
      finish();
    };
    const onFulfilled = (/** @type {unknown} */ credential) => {
      end(success);
      return credential;
    };
    const onRejected = (/** @type {unknown} */ error) => {
      end('failed');
      throw error;
    };
    return invoke(nativeThen, request, [onFulfilled, onRejected]);
  });
}

export function trackPasskeys() {
  on('allow-passkeys', () => {
    declinesPasskeys = false;
  });
  trackPasskeyRequests('create', 'made');
  trackPasskeyRequests('get', 'used');
}
