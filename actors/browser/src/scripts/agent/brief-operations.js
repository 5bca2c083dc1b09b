// Operations that only put a few steps of other modules together.

import { emit } from '../channel.js';
import { nextChange, watch } from './changes.js';
import { reachField } from './fields.js';
import { attached } from './refs.js';
import { begin, nextFrame } from './settle.js';

/**
 * Scrolls a field into view, and fails if it cannot be typed into.
 * @param {{ target: number }} request
 */
export function checkField(request) {
  reachField(request);
}

export function hasServiceWorker() {
  return Boolean(navigator.serviceWorker?.controller);
}

/**
 * Returns once the document's next change has been rendered, or after `ms` without one.
 * @param {{ ms: number }} request
 */
export async function awaitChange({ ms }) {
  watch(document);
  await nextChange(ms);
  await nextFrame();
}

/**
 * Hands the target to the page's world, where the client's script gets it as its argument.
 * @param {{ targets: number[] }} request
 */
export function beginScript({ targets }) {
  emit('argument', '', targets.map(attached));
  begin({ target: targets[0] });
}
