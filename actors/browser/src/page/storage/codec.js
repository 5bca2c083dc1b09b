// Writes the values of IndexedDB as JSON and reads them back, in Playwright's encoding. Maps, sets and blobs,
// which that lacks, have tags of their own.

/** @type {Record<string, any>} */
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};
/** @type {Record<string, unknown>} */
const SPECIAL_VALUES = { undefined, null: null, NaN, Infinity, '-Infinity': -Infinity, '-0': -0 };

/** @param {BlobPart} bytes */
function toBase64(bytes) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = reject;
    reader.readAsDataURL(new Blob([bytes]));
  });
}

/** @param {string} text */
function fromBase64(text) {
  return Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)).buffer;
}

/**
 * Throws for what no script can write down, such as a key that cannot be extracted.
 * @param {any} value
 * @param {Map<object, number>} [seen]
 * @returns {Promise<unknown>}
 */
export async function encode(value, seen = new Map()) {
  const special = Object.keys(SPECIAL_VALUES).find((name) => Object.is(SPECIAL_VALUES[name], value));
  if (special) return { v: special };
  if (typeof value === 'bigint') return { bi: String(value) };
  if (typeof value !== 'object') return value;
  if (seen.has(value)) return { ref: seen.get(value) };
  // Tags, and not instanceof, since the value comes from the page's world.
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  const kind = Object.keys(TYPED_ARRAYS).find((short) => TYPED_ARRAYS[short].name === tag);
  if (kind) return { ta: { b: await toBase64(value), k: kind } };
  if (tag === 'ArrayBuffer') return { ab: { b: await toBase64(value) } };
  if (tag === 'Date') return { d: value.toJSON() };
  if (tag === 'RegExp') return { r: { p: value.source, f: value.flags } };
  if (tag === 'Blob' || tag === 'File')
    return { blob: { b: await toBase64(value), type: value.type, name: value.name } };
  if (tag === 'Map' || tag === 'Set') {
    // Firefox hands another world no working iterator.
    /** @type {unknown[]} */
    const items = [];
    value.forEach((/** @type {unknown} */ item, /** @type {unknown} */ key) =>
      items.push(tag === 'Map' ? [key, item] : item),
    );
    return { [tag.toLowerCase()]: await encode(items, seen) };
  }
  if (tag !== 'Array' && tag !== 'Object') throw new TypeError(tag);
  const id = seen.size + 1;
  seen.set(value, id);
  const entries = [];
  for (const k of tag === 'Array' ? Array.from(value, (_, index) => index) : Object.keys(value))
    entries.push({ k, v: await encode(value[k], seen) });
  return tag === 'Array' ? { a: entries.map(({ v }) => v), id } : { o: entries, id };
}

/**
 * @param {any} encoded
 * @param {Map<number, object>} [seen]
 * @returns {any}
 */
export function decode(encoded, seen = new Map()) {
  if (typeof encoded !== 'object') return encoded;
  if (Array.isArray(encoded)) {
    // Later versions of Playwright write arrays, sets, objects and maps as a tag and their parts, and count from 0.
    const [tag, ...rest] = encoded;
    const pairs = (/** @type {any[]} */ parts) =>
      parts.flatMap((k, index) => (index % 2 ? [] : { k, v: parts[index + 1] }));
    if (tag === 'o') return decode({ o: pairs(rest), id: seen.size }, seen);
    const items = decode({ a: rest, id: seen.size }, seen);
    return tag === 'a' ? items : tag === 's' ? new Set(items) : new Map(pairs(items).map(({ k, v }) => [k, v]));
  }
  const { v, bi, ref, ta, ab, d, r, blob, map, set, a, o, id } = encoded;
  if (v) return SPECIAL_VALUES[v];
  if (bi) return BigInt(bi);
  if (ref !== undefined) return seen.get(ref);
  if (ta) return new TYPED_ARRAYS[ta.k](fromBase64(ta.b));
  if (ab) return fromBase64(ab.b);
  if (d !== undefined) return new Date(d ?? NaN);
  if (r) return new RegExp(r.p, r.f);
  if (blob)
    return blob.name === undefined
      ? new Blob([fromBase64(blob.b)], blob)
      : new File([fromBase64(blob.b)], blob.name, blob);
  if (map || set) return map ? new Map(decode(map, seen)) : new Set(decode(set, seen));
  /** @type {any} */
  const value = a ? [] : {};
  seen.set(id, value);
  for (const item of a ?? []) value.push(decode(item, seen));
  for (const entry of o ?? [])
    Object.defineProperty(value, entry.k, {
      value: decode(entry.v, seen),
      enumerable: true,
      writable: true,
      configurable: true,
    });
  return value;
}
