// Tells what kind of DOM object a value is, where `instanceof` cannot.

// The page may have replaced `Object`, so these are reached through a literal.
export const { constructor: NativeObject, toString: objectToString } = {};
const { getPrototypeOf: parentPrototype } = /** @type {ObjectConstructor} */ (NativeObject);

/**
 * Whether the value implements the interface with this name, no matter which window it comes from.
 * @param {unknown} value
 * @param {string} name
 */
export function implementsInterface(value, name) {
  for (let object = value; object && typeof object === 'object'; object = parentPrototype(object)) {
    if (objectToString.call(object) === `[object ${name}]`) return true;
  }
  return false;
}
