// Follows requests, sockets, workers, files and databases: the work that ends in a promise or an event.

import { Wrapper, addListener, construct, intercept, invoke, observe, sealed, then, toText } from './builtins.js';
import { AMBIENT, causeOfEvents, currentCause, enter, isCaused, startWork } from './causes.js';

// A socket or worker owes no answer, so one is awaited only this long.
const ANSWER_MS = 500;
const { setTimeout: nativeTimeout } = globalThis;

/**
 * What each request or response is for.
 * @type {WeakMap<object, string>}
 */
const addresses = sealed(new WeakMap());

/**
 * @param {object | undefined} owner
 * @param {string} name
 * @param {(self: any, args: any[]) => string} describe
 */
function followPromise(owner, name, describe) {
  intercept(owner, name, (original, self, args) => {
    const promise = invoke(original, self, args);
    const cause = currentCause();
    const label = describe(self, args);
    const finish = startWork(cause, 'request', label);
    const resume = () => {
      enter(cause);
      finish();
    };
    // The page gets the derived promise, so that a rejection that it ignores is still reported as unhandled.
    return invoke(then, promise, [
      (/** @type {unknown} */ value) => {
        if (value && name === 'fetch') addresses.set(value, label);
        resume();
        return value;
      },
      (/** @type {unknown} */ error) => {
        resume();
        throw error;
      },
    ]);
  });
}

/**
 * @param {EventTarget} source
 * @param {string[]} endings
 * @param {string} label
 */
function followEvents(source, endings, label) {
  const cause = currentCause();
  causeOfEvents.set(source, cause);
  if (!isCaused(cause)) return undefined;
  const finish = startWork(cause, 'request', label);
  for (let i = 0; i < endings.length; i++) invoke(addListener, source, [endings[i], finish, { once: true }]);
  return finish;
}

/** @param {EventTarget} peer */
function followAnswer(peer) {
  const finish = followEvents(peer, ['message', 'error'], 'an answer to a message');
  if (finish) invoke(nativeTimeout, window, [finish, ANSWER_MS]);
}

export function followRequests() {
  followPromise(window, 'fetch', (_, args) =>
    typeof args[0] === 'string' ? args[0] : toText(args[0]?.url ?? args[0]?.href),
  );
  for (const name of ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text']) {
    followPromise(Response.prototype, name, (response) => addresses.get(response) ?? 'a response');
    followPromise(Blob.prototype, name, () => 'a file being read');
  }
  observe(XMLHttpRequest.prototype, 'open', (request, args) => addresses.set(request, toText(args[1])));
  observe(XMLHttpRequest.prototype, 'send', (request) => {
    if (request.readyState !== 4) followEvents(request, ['loadend'], addresses.get(request) ?? '');
  });
  for (const name of ['readAsArrayBuffer', 'readAsDataURL', 'readAsText']) {
    observe(FileReader.prototype, name, (reader) => followEvents(reader, ['loadend'], 'a file being read'));
  }
  observe(IDBFactory.prototype, 'open', (_, __, request) =>
    followEvents(request, ['success', 'error', 'blocked'], 'IndexedDB'),
  );
  observe(IDBDatabase.prototype, 'transaction', (_, __, work) =>
    followEvents(work, ['complete', 'abort'], 'IndexedDB'),
  );
  observe(Document.prototype, 'startViewTransition', (_, __, transition) => {
    const finish = startWork(currentCause(), 'request', 'a view transition');
    invoke(then, transition.updateCallbackDone, [finish, finish]);
  });
  observe(WebSocket.prototype, 'send', followAnswer);
  observe(Worker.prototype, 'postMessage', followAnswer);
  // What an open stream delivers is no action's doing.
  for (const name of /** @type {const} */ (['WebSocket', 'EventSource'])) {
    /** @type {any} */ (window)[name] = new Wrapper(window[name], {
      construct(original, args, target) {
        const stream = construct(original, args, target);
        causeOfEvents.set(stream, AMBIENT);
        return stream;
      },
    });
  }
}
