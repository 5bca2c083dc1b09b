// Reads and writes an origin's localStorage and IndexedDB, and a tab's sessionStorage.

import { readDatabases, writeDatabase } from './databases.js';
import { readWebStorage } from './web-storage.js';

/** @typedef {import('./web-storage.js').Item} Item */
/** @typedef {import('./databases.js').Database} Database */

async function capture() {
  const webStorage = readWebStorage();
  const { databases, incomplete } = await readDatabases();
  return { ...webStorage, indexedDB: databases.length ? databases : undefined, incomplete };
}

/**
 * @param {{ origin: string, localStorage?: Item[], sessionStorage?: Item[], indexedDB?: Database[] }} saved
 * @returns {Promise<boolean | 'incomplete'>} False for another origin, and 'incomplete' if any record was lost.
 */
async function restore(saved) {
  if (saved.origin !== location.origin) return false;
  for (const { name, value } of saved.localStorage ?? []) localStorage.setItem(name, value);
  for (const { name, value } of saved.sessionStorage ?? []) sessionStorage.setItem(name, value);
  let incomplete = false;
  const onLoss = () => {
    incomplete = true;
  };
  for (const database of saved.indexedDB ?? []) await writeDatabase(database, onLoss);
  return incomplete ? 'incomplete' : true;
}

/**
 * @param {'capture' | 'restore'} operation
 * @param {any} request
 */
export async function storage(operation, request) {
  const result = operation === 'capture' ? await capture() : await restore(request);
  return JSON.stringify(result);
}
