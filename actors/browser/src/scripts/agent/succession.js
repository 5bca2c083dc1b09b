// Lets the controls that recur take over the refs that the client holds from the last page.

import { elementOf, passRef } from './refs.js';
import { soundsFinal } from './renames.js';
import { dom } from './unshadowed.js';

/** @typedef {{ element: number, held: number, name: string }} Succession */

/**
 * A ref for one record's Delete must never come to mean another record's. Nor may a ref that is in use here change hands.
 * @param {Succession} succession
 */
function maySucceed({ element, held, name }) {
  const heir = elementOf(element);
  const holder = elementOf(held);
  if (!heir || holder === heir) return !!heir;
  return !soundsFinal(name) && !(holder && dom(holder).isConnected);
}

/**
 * A group, such as a landmark, inherits all of its refs, or none.
 * @param {{ groups: Succession[][] }} request
 */
export function inheritRefs({ groups }) {
  return groups.map((successions) => {
    if (!successions.every(maySucceed)) return false;
    for (const { element, held } of successions) passRef(held, /** @type {Element} */ (elementOf(element)));
    return true;
  });
}
