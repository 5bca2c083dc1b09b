// The agent: the operations that the server calls in a document, in a world of their own where the engine has one.

import { takeCopy } from './clipboard.js';
import { announceChange, focusedElement, learnControls } from './dom.js';
import { dataTransferOf } from './drag.js';
import { isPassword } from './names.js';
import { OPERATIONS } from './operations.js';
import { Fault, continueRefs, elementOf, unusedRef } from './refs.js';
import { forgetChooser, lastChooserInput } from './settle.js';

const { stringify: toJson } = JSON;

/**
 * @param {keyof typeof OPERATIONS} operation
 * @param {never} request The server sends the type that it has declared for this operation.
 * @param {number} firstUnusedRef
 */
async function call(operation, request, firstUnusedRef) {
  continueRefs(firstUnusedRef);
  learnControls();
  try {
    const value = (await OPERATIONS[operation](request)) ?? null;
    return toJson({ value, unusedRef: unusedRef() });
  } catch (error) {
    const fault = error instanceof Fault ? error.report : { kind: 'script', message: String(error) };
    return toJson({ fault, unusedRef: unusedRef() });
  }
}

/** What `person.js` needs of the agent. None of it hands out a ref. */
export const forPerson = {
  announceChange,
  dataTransferOf,
  focusedElement,
  forgetChooser,
  isPassword,
  lastChooserInput,
  takeCopy,
  /**
   * The input for which the person is choosing a date or files.
   * @type {HTMLInputElement | undefined}
   */
  picking: undefined,
};

if (!Object.hasOwn(globalThis, 'troupeAgent'))
  Object.defineProperty(globalThis, 'troupeAgent', { value: { call, elementOf, forPerson } });
