// Views of the document: which nodes a snapshot has, in what order, and where its next batch begins.
//
// A view is a walk that is kept open between requests. The server reads it in batches, and only as far as it needs.

import { mutated, watch } from './changes.js';
import { modal } from './covers.js';
import { bestName, describe } from './describe.js';
import { encloses, isVisible, mainLandmarks } from './dom.js';
import { inViewFilter, rangeFilter, sectionContainer, sectionFilter, viewportFilter } from './filters.js';
import { createNode, estimatedSize, toWire } from './nodes.js';
import { takePassingNotices } from './notices.js';
import { Fault, attached, refOf } from './refs.js';
import { HEADINGS, levelOf, roleOf } from './roles.js';
import { endAction } from './settle.js';
import { sieveFilter } from './sieve.js';
import { clip, inert } from './text.js';
import { doc, dom } from './unshadowed.js';
import { Walk } from './walk.js';

/** @typedef {import('./nodes.js').Nodes} Nodes */
/**
 * @typedef {object} ViewOptions
 * @property {number | null} [root] Shows this element alone or, if it is a heading, its section.
 * @property {boolean} [fromAnchor] On a long page, begins where the address points.
 * @property {boolean} [mainFirst] Puts the main content before the rest of the page.
 * @property {'before' | 'after' | null} [nearby] On a large page, keeps to what is near the viewport or has changed.
 * @property {string | null} [known] The document that the server has seen. `nearby` applies to no other.
 * @property {boolean} [inView] Keeps to what can be seen without scrolling.
 * @property {string | null} [sieve] Of a very long list, the view may leave out rows that lack these words.
 * @property {boolean} [quiet] Does not count as the client's look at the page.
 * @property {boolean} [urls]
 * @property {boolean} [boxes]
 * @property {boolean} [nested]
 */
/**
 * @typedef {object} Batch
 * @property {number} index
 * @property {ReturnType<typeof toWire>[]} lines The nodes, each of which becomes one line.
 * @property {string | null} view The id by which to ask for the next batch, or null after the last one.
 * @property {number} progress The share of the elements that the walk has seen.
 */
/** @typedef {{ walk: Walk, nodes: Nodes, elementCount: number, latestBatch?: Batch }} OpenView */

/** Above this many elements, comparing the whole page after each action would be too slow. */
const LARGE_PAGE = 6000;
/** Above this many elements, a snapshot may begin where the address points. */
const LONG_PAGE = 1500;
const MOST_OPEN_VIEWS = 16;
const MOST_HEADINGS = 2000;
/** Tells this document from the next one at the same address. */
const DOCUMENT_ID = crypto.getRandomValues(new Uint32Array(2)).join('-');

/** @type {Map<string, OpenView>} */
const openViews = new Map();
let viewsOpened = 0;

/**
 * Opens a view, and returns its first batch with the facts about the document.
 * @param {ViewOptions & { chars: number }} options
 */
export function openView(options) {
  watch(document);
  const root = options.root ? attached(options.root) : undefined;
  const isForComparison = options.nearby === 'before' || options.known === DOCUMENT_ID;
  const anchor = options.fromAnchor && !isForComparison ? anchorTarget() : undefined;
  const partial = isForComparison && pageElementCount() > LARGE_PAGE;

  const walk = new Walk(options, () => 'show');
  if (partial && options.nearby) walk.filter = viewportFilter(options.nearby);
  if (options.sieve) walk.filter = sieveFilter(options.sieve);
  if (options.inView) walk.filter = inViewFilter(root);
  let scope = root ?? doc.documentElement;
  if (root && roleOf(root) === 'heading') {
    walk.filter = sectionFilter(root);
    scope = sectionContainer(root);
  } else if (anchor) {
    walk.filter = rangeFilter(anchor, undefined);
  }

  let nodes;
  // A script can remove the root element. An empty element then stands in for it.
  if (!scope) nodes = walk.nodes(doc.createElement('p'));
  else if (root || anchor) nodes = walk.nodes(scope);
  else nodes = wholePage(walk, options.mainFirst);
  const view = keepView({ walk, nodes, elementCount: dom(scope)?.getElementsByTagName('*').length ?? 0 });
  const batch = continueView({ view, index: 0, chars: options.chars });

  // Once the client has seen the page, the action is over, and later changes are measured from here.
  const isClientsLook = !root && !options.quiet && options.nearby !== 'before';
  if (isClientsLook) {
    mutated.clear();
    endAction();
  }
  const passing = isClientsLook ? takePassingNotices() : [];
  return {
    ...batch,
    document: DOCUMENT_ID,
    title: inert(doc.title),
    url: location.href,
    partial,
    anchored: !!anchor,
    hasMain: !!batch.view && !walk.covered && mainLandmarks().length > 0,
    passing,
  };
}

/**
 * Keeps a view open, in place of the oldest if there are too many, and returns its id.
 * @param {OpenView} view
 */
function keepView(view) {
  viewsOpened++;
  const id = `${DOCUMENT_ID}/${viewsOpened}`;
  openViews.set(id, view);
  if (openViews.size > MOST_OPEN_VIEWS) {
    const [oldest] = openViews.keys();
    openViews.delete(oldest);
  }
  return id;
}

/**
 * Returns a view's next batch. Asking for the latest batch again repeats it, so that a cancelled call loses no nodes.
 * @param {{ view: string, index: number, chars: number }} request
 * @returns {Batch}
 */
export function continueView({ view, index, chars }) {
  const open = openViews.get(view);
  if (!open) throw new Fault('detached');
  if (open.latestBatch?.index === index) return open.latestBatch;

  const lines = [];
  let size = 0;
  while (size < chars) {
    const next = open.nodes.next();
    if (next.done) break;
    lines.push(toWire(next.value));
    size += estimatedSize(next.value);
  }

  const isLast = size < chars;
  // A view that fits in its first batch is never asked for again.
  if (isLast && index === 0) openViews.delete(view);
  const progress = open.walk.visited / (open.elementCount + 1);
  open.latestBatch = { index, lines, view: isLast ? null : view, progress };
  return open.latestBatch;
}

/**
 * Yields the page. A modal comes first, followed by a node that says that it covers the rest.
 * @param {Walk} walk
 * @param {boolean} [mainFirst]
 * @returns {Nodes}
 */
function* wholePage(walk, mainFirst) {
  const openModal = modal();
  const first = openModal ?? (mainFirst ? mainLandmarks()[0] : undefined);
  if (first) {
    yield* walk.nodes(first);
    const { filter } = walk;
    walk.filter = (element) => (element === first ? 'skip' : filter(element));
  }
  if (openModal) {
    const { role, name } = describe(openModal);
    yield createNode('covered', { cover: { role, name: inert(clip(name, 30)) } });
    walk.covered = true;
  }
  yield* walk.nodes(doc.documentElement);
}

function pageElementCount() {
  return doc.getElementsByTagName('*').length;
}

/** The element that the address points to, if a snapshot should begin there. */
function anchorTarget() {
  const target = location.hash ? doc.querySelector(':target') : null;
  if (!target || pageElementCount() <= LONG_PAGE) return undefined;
  return dom(target).checkVisibility() && !modal() ? target : undefined;
}

/** The headings of the main content, from which the model can jump to a section. */
export function outline() {
  const [main] = mainLandmarks();
  return [...doc.querySelectorAll(HEADINGS)]
    .slice(0, MOST_HEADINGS)
    .filter((heading) => (!main || encloses(main, heading)) && isVisible(heading))
    .map((heading) => ({
      level: levelOf(heading),
      name: clip(inert(bestName(heading, 'heading')), 70),
      ref: refOf(heading),
    }));
}
