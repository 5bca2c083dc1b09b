// Makes `instanceof` accept nodes that have come from another window.
//
// A page may build elements in its own document, and then put them in a popup or a frame. Such an element can keep the
// first window's classes, and would then be no `Element` to this agent.

import { implementsInterface } from '../interfaces.js';

const ordinaryHasInstance = Function.prototype[Symbol.hasInstance];
const OwnNode = Node;

/**
 * @this {Function} `Node`, or a class that extends it.
 * @param {unknown} value
 */
function hasInstanceOfAnyWindow(value) {
  if (ordinaryHasInstance.call(this, value)) return true;
  const isOwnNode = ordinaryHasInstance.call(OwnNode, value);
  return !isOwnNode && implementsInterface(value, this.name);
}

// In the page's own world, natives.js has put stand-ins for the classes in scope, and the real ones must not change.
// Anywhere else, the page does not see this property.
const hasStandIns = Element !== globalThis.Element;
if (!hasStandIns) {
  Object.defineProperty(Node, Symbol.hasInstance, { value: hasInstanceOfAnyWindow, configurable: true });
}
