// Takes a search through the virtual lists of a document, one screenful at a time.

import { collectionAt } from './collections.js';
import { encloses, isVisible, queryDeep } from './dom.js';
import { describeList } from './records.js';
import { Fault, attached } from './refs.js';
import { VERTICAL, awaitDrawing, moveScroller, pageScroller, scrollersIn, scrollport } from './scrolling.js';
import { begin, endAction } from './settle.js';
import { isLongList } from './sieve.js';
import { Sweep } from './sweep.js';
import { shownText, squeeze } from './text.js';
import { doc, dom } from './unshadowed.js';
import { statedRendering, virtualCollectionIn } from './virtual.js';

const MOST_LISTS_SEARCHED = 10;

/** @type {{ sweep: Sweep, stops: AsyncGenerator<import('./sweep.js').Stop, void> } | undefined} */
let openSearch;

/**
 * What a snapshot would name a virtual list by: the list itself if it states its size, and otherwise its scroller.
 */
export function virtualLists() {
  if (!doc.documentElement) return [];
  const stating = queryDeep(document, '[aria-rowcount],[role=listbox],[role=list],[role=feed]');
  const lists = stating.filter((list) => statedRendering(list) && isVisible(dom(list).closest('canvas') ?? list));
  // Measuring each part of thousands of rows would take longer than the search, so a virtual list in one is left out.
  const mayEnter = (/** @type {Element} */ parent) => parent === doc.body || !isLongList(parent);
  // The inner scrollers come first, since the space in one of them is also space in those around it.
  for (const scroller of [...scrollersIn(doc.documentElement, VERTICAL, mayEnter)].reverse()) {
    const found = virtualCollectionIn(scroller);
    if (!found) continue;
    const { root } = found.collection;
    const isKnown = lists.some((list) => encloses(list, root) || encloses(root, list));
    if (!isKnown) lists.push(scroller === pageScroller() ? root : scroller);
  }
  return lists.slice(0, MOST_LISTS_SEARCHED).map((list) => describeList(list, 'region'));
}

/**
 * Begins a search of a list. Returns false if nothing would bring its other rows.
 * @param {{ list: number }} request
 */
export function openSearchOfList({ list }) {
  const collection = collectionAt(attached(list));
  const sweep = collection && new Sweep(collection);
  openSearch = sweep?.scroller && { sweep, stops: sweep.stops() };
  return !!openSearch;
}

/**
 * Goes to the next screenful, or returns null at the end of the list. The reply has the number of rows that this
 * completes, and the text of a row that shows the words, which may run through several of its elements.
 * @param {{ words: string | null }} request
 */
export async function searchOn({ words }) {
  if (!openSearch) throw new Fault('detached');
  const { done, value } = await openSearch.stops.next();
  if (done) return null;
  const showsWords = (/** @type {Element} */ part) =>
    !!words && shownText(part).toLowerCase().includes(squeeze(words).toLowerCase());
  const matching = value.rows.find((row) => row?.elements.some(showsWords));
  return { rows: value.isWhole ? value.rows.length : 0, matching: matching?.text ?? null };
}

/**
 * Ends the search. It leaves the row with the words that were found in view, or else scrolls back to where it began.
 * @param {{ found: string | null }} request
 */
export async function closeSearchOfList({ found }) {
  const sweep = openSearch?.sweep;
  openSearch = undefined;
  if (!sweep?.scroller) return;
  if (found === null) {
    await sweep.restore();
  } else {
    const row = sweep.rows().scrolling.find(({ text, box }) => box.height && text.includes(found));
    const view = scrollport(sweep.scroller);
    const isOutOfView = row && (row.box.top < view.top || row.box.bottom > view.bottom);
    begin();
    if (isOutOfView) moveScroller(sweep.scroller, row.box.top - sweep.middleOfView());
    await awaitDrawing(sweep.collection.root);
  }
  endAction();
}
