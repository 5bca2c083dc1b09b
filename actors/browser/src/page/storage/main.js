// Reads and writes an origin's localStorage and IndexedDB, and a tab's sessionStorage.

import { decode, encode } from './codec.js';

/** @typedef {{ name: string, value: string }} Item */
/** @typedef {{ keyPath?: string, keyPathArray?: string[] }} Keyed */
/** @typedef {Keyed & { name: string, unique: boolean, multiEntry: boolean }} Index */
/** @typedef {{ key?: any, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown }} Row */
/** @typedef {Keyed & { name: string, autoIncrement: boolean, indexes: Index[], records: Row[] }} Store */
/** @typedef {{ name: string, version: number, stores: Store[] }} Database */

const LARGEST_DATABASES = 32 << 20;
const MOST_RECORDS = 200_000;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function answer(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {IDBObjectStore | IDBIndex} keyed
 * @returns {Keyed}
 */
function keyPathOf({ keyPath }) {
  return keyPath === null ? {} : typeof keyPath === 'string' ? { keyPath } : { keyPathArray: [...keyPath] };
}

/**
 * @param {string} name
 * @param {{ incomplete: boolean, room: number }} budget
 * @returns {Promise<Database>}
 */
async function readDatabase(name, budget) {
  const opening = indexedDB.open(name);
  // It was deleted since it was listed, and must not come back empty.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await answer(opening);
  const names = [...database.objectStoreNames];
  const transaction = names.length ? database.transaction(names) : undefined;
  // One transaction gives a consistent picture, and the page may upgrade the database as soon as it is over.
  const reads = names.map(async (storeName) => {
    const store = /** @type {IDBTransaction} */ (transaction).objectStore(storeName);
    const indexes = [...store.indexNames].map((indexName) => store.index(indexName));
    const described = indexes.map((index) => ({
      name: index.name,
      ...keyPathOf(index),
      unique: index.unique,
      multiEntry: index.multiEntry,
    }));
    const [keys, values] = await Promise.all([
      answer(store.getAllKeys(null, MOST_RECORDS)),
      answer(store.getAll(null, MOST_RECORDS)),
    ]);
    return { store, described, keys, values };
  });
  database.close();
  const stores = [];
  for (const { store, described, keys, values } of await Promise.all(reads)) {
    budget.incomplete ||= keys.length === MOST_RECORDS;
    const records = [];
    for (let at = 0; at < keys.length && budget.room > 0; at++) {
      try {
        const record = {
          keyEncoded: store.keyPath === null ? await encode(keys[at]) : undefined,
          valueEncoded: await encode(values[at]),
        };
        budget.room -= JSON.stringify(record).length;
        records.push(record);
      } catch {
        budget.incomplete = true;
      }
    }
    stores.push({
      name: store.name,
      autoIncrement: store.autoIncrement,
      ...keyPathOf(store),
      indexes: described,
      records,
    });
  }
  return { name, version: database.version, stores };
}

/** @param {Database} saved */
async function writeDatabase({ name, version, stores }) {
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name: storeName, autoIncrement, keyPath, keyPathArray, indexes, records } of stores) {
      const store = opening.result.createObjectStore(storeName, { autoIncrement, keyPath: keyPathArray ?? keyPath });
      for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
      for (const row of records)
        store.put('value' in row ? row.value : decode(row.valueEncoded), row.key ?? decode(row.keyEncoded));
    }
  };
  (await answer(opening)).close();
}

/**
 * @param {Storage} storage
 * @returns {Item[]}
 */
function itemsOf(storage) {
  const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  return names.sort().map((name) => ({ name, value: storage.getItem(name) ?? '' }));
}

/** @param {{ databases: boolean }} request */
async function capture({ databases }) {
  const state = {
    origin: location.origin,
    localStorage: itemsOf(localStorage),
    sessionStorage: itemsOf(sessionStorage),
  };
  if (!databases) return state;
  let [room, incomplete] = [LARGEST_DATABASES, false];
  const saved = [];
  for (const { name = '' } of await indexedDB.databases()) {
    const budget = { incomplete: false, room };
    const database = await readDatabase(name, budget);
    incomplete ||= budget.incomplete || budget.room <= 0;
    // Half a database would be worse than none, and a smaller one may still fit.
    if (budget.room <= 0) continue;
    saved.push(database);
    room = budget.room;
  }
  return { ...state, indexedDB: saved.length ? saved : undefined, incomplete };
}

/** @param {{ origin: string, localStorage?: Item[], sessionStorage?: Item[], indexedDB?: Database[] }} saved */
async function restore(saved) {
  if (saved.origin !== location.origin) return false;
  for (const { name, value } of saved.localStorage ?? []) localStorage.setItem(name, value);
  for (const { name, value } of saved.sessionStorage ?? []) sessionStorage.setItem(name, value);
  for (const database of saved.indexedDB ?? []) await writeDatabase(database);
  return true;
}

/**
 * @param {'capture' | 'restore'} operation
 * @param {any} request
 */
export async function storage(operation, request) {
  return JSON.stringify(await { capture, restore }[operation](request));
}
