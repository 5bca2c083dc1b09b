// Built-ins as they were before the page's scripts ran, and a way to watch calls to them.

export const { apply: invoke, construct, defineProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
export const { Proxy: Wrapper, String: toText, queueMicrotask: microtask } = globalThis;
export const { stringify } = JSON;
export const { then } = Promise.prototype;
export const { addEventListener: addListener } = EventTarget.prototype;

/**
 * Gives a collection its own copy of its methods, out of reach of changes to the prototype.
 * @template {object} T
 * @param {T} collection
 * @returns {T}
 */
export function sealed(collection) {
  const prototype = /** @type {object} */ (getPrototypeOf(collection));
  for (const key of ownKeys(prototype)) defineProperty(collection, key, getOwnPropertyDescriptor(prototype, key) ?? {});
  return collection;
}

/**
 * Routes calls of a method or setter through `around`. A proxy keeps its name, length and native look.
 * @param {object | undefined} owner
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => unknown} around
 */
export function intercept(owner, name, around) {
  const property = owner && getOwnPropertyDescriptor(owner, name);
  if (!property) return;
  const slot = property.set ? 'set' : 'value';
  defineProperty(owner, name, { ...property, [slot]: new Wrapper(property[slot], { apply: around }) });
}

/**
 * Calls `seen` after each call of a method or setter that did not throw.
 * @param {object | undefined} owner
 * @param {string} name
 * @param {(self: any, args: any[], result: any) => void} seen
 */
export function observe(owner, name, seen) {
  intercept(owner, name, (original, self, args) => {
    const result = invoke(original, self, args);
    seen(self, args, result);
    return result;
  });
}
