// Reads an origin's localStorage and a tab's sessionStorage. An idle session runs this alone, every few seconds.

/** @typedef {{ name: string, value: string }} Item */

/**
 * @param {Storage} storage
 * @returns {Item[]}
 */
function itemsOf(storage) {
  const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  return names.sort().map((name) => ({ name, value: storage.getItem(name) ?? '' }));
}

export function readWebStorage() {
  return { origin: location.origin, localStorage: itemsOf(localStorage), sessionStorage: itemsOf(sessionStorage) };
}
