// The texts around an element, and whether a text belongs with it or with another item of the same list.

import { childrenOf, isUnrendered, lineage, ownerOf } from './dom.js';
import { nameOf } from './names.js';
import { CELLS, HEADINGS, LANDMARKS, roleOf } from './roles.js';
import { clip, inert, squeeze } from './text.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {{ text: string, node: Node }} TextPiece */

const LONGEST_PIECE = 80;
const MOST_PIECES = 40;
export const ITEM_LIKE = 'tr,li,article,[role=row],[role=listitem],[role=article]';
const UNIT_LIKE = `${ITEM_LIKE},form,fieldset,section`;
/** The words of these are a control's name or its value, and say nothing of the item that the control is in. */
const OWN_WORDS = 'button,select,textarea,[role=button],[role=menu],[contenteditable]:not([contenteditable=false])';
const NAMED_PLACES = /^(alertdialog|dialog|form|group|menu|region|tabpanel|toolbar)$/;

/**
 * Yields each run of shown text in document order.
 * @param {Node} root
 * @param {Node} [except]
 * @returns {Generator<TextPiece>}
 */
function* piecesIn(root, except) {
  if (root instanceof Text) {
    const text = squeeze(root.wholeText);
    const continuesEarlier = root.previousSibling instanceof Text;
    if (!continuesEarlier && /[\p{L}\p{N}]/u.test(text)) yield { text: clip(inert(text), LONGEST_PIECE), node: root };
    return;
  }
  if (!(root instanceof Element) || root === except || isUnrendered(root) || dom(root).matches(OWN_WORDS)) return;
  if (!dom(root).checkVisibility() && getComputedStyle(root).display !== 'contents') return;
  for (const child of childrenOf(root)) yield* piecesIn(child, except);
}

/**
 * @param {Node} root
 * @param {Node} [except]
 */
export function firstPieces(root, except) {
  const pieces = [];
  for (const piece of piecesIn(root, except)) {
    if (pieces.push(piece) === MOST_PIECES) break;
  }
  return pieces;
}

/**
 * The ancestors of a node, the nearest first.
 * @param {Node} node
 */
export function ancestorsOf(node) {
  const parent = ownerOf(node);
  return parent ? [...lineage(parent)].filter((ancestor) => ancestor instanceof Element) : [];
}

/**
 * The first text of the smallest part of the page that holds the element and any other text.
 * @param {Element} element
 */
export function nearestText(element) {
  for (const ancestor of ancestorsOf(element)) {
    for (const { text } of piecesIn(ancestor, element)) return text;
  }
  return undefined;
}

/**
 * Looks through the elements that do nothing but wrap one other.
 * @param {Element} element
 * @returns {Element}
 */
function unwrapped(element) {
  const children = [...childrenOf(element)].filter(
    (child) => child instanceof Element || dom(child).textContent?.trim(),
  );
  const [only] = children;
  const isWrapper = children.length === 1 && only instanceof Element && !dom(element).matches(UNIT_LIKE);
  return isWrapper ? unwrapped(only) : element;
}

/**
 * Whether two siblings are items of one kind, such as two rows or two cards, and not two parts of one item.
 * @param {Node} first
 * @param {Node} second
 */
function areLikeItems(first, second) {
  if (!(first instanceof Element && second instanceof Element)) return false;
  const [a, b] = [unwrapped(first), unwrapped(second)];
  if (dom(a).localName !== dom(b).localName || CELLS.has(roleOf(first)) || dom(first).matches('td,th')) return false;
  if (dom(a).matches(UNIT_LIKE)) return true;
  const [piecesOfA, piecesOfB] = [firstPieces(a), firstPieces(b)];
  if (!piecesOfA.length || !piecesOfB.length) return false;
  const className = dom(a).getAttribute('class');
  if (className && className === dom(b).getAttribute('class')) return true;
  const firstTag = (/** @type {TextPiece[]} */ [{ node }]) => dom(dom(node).parentElement)?.localName;
  return firstTag(piecesOfA) === firstTag(piecesOfB) && Math.abs(piecesOfA.length - piecesOfB.length) <= 1;
}

/** Knows where each text of the document is. It reads the document when it is first asked. */
export class TextIndex {
  /** @type {TextPiece[] | undefined} */
  #pieces;

  /**
   * Makes a test of how closely a text goes with an element: 0 if they have the same parent, 1 if the same grandparent,
   * and so on. It is `rival` if the text belongs to another item, and `absent` if the page does not show it.
   * @param {string} text
   * @returns {(element: Element) => number | 'rival' | 'absent'}
   */
  closenessTo(text) {
    this.#pieces ??= [...piecesIn(doc.documentElement)];
    /** For each ancestor of the text, its children that lead there. @type {Map<Node, Node[]>} */
    const branches = new Map();
    for (const { node } of this.#pieces.filter((piece) => piece.text === text)) {
      let branch = node;
      for (const ancestor of ancestorsOf(node)) {
        if (!branches.has(ancestor)) branches.set(ancestor, []);
        branches.get(ancestor)?.push(branch);
        branch = ancestor;
      }
    }
    return (element) => {
      let own = element;
      for (const [distance, ancestor] of ancestorsOf(element).entries()) {
        const others = branches.get(ancestor)?.filter((branch) => branch !== own);
        if (others?.length) return others.every((other) => areLikeItems(own, other)) ? 'rival' : distance;
        own = ancestor;
      }
      return 'absent';
    };
  }
}

/**
 * Names the part of the page that an element is in: a dialog or another named container, or else the heading before it.
 * @param {Element} element
 */
export function sectionOf(element) {
  let own = element;
  for (const ancestor of ancestorsOf(element)) {
    for (let before = dom(own).previousElementSibling; before; before = dom(before).previousElementSibling) {
      if (dom(before).matches(HEADINGS)) return clip(inert(nameOf(before, 'heading')), LONGEST_PIECE);
    }
    const role = roleOf(ancestor);
    const name = NAMED_PLACES.test(role) || LANDMARKS.has(role) ? nameOf(ancestor, role) : '';
    if (name || LANDMARKS.has(role) || role.endsWith('dialog')) return clip(inert(name || role), LONGEST_PIECE);
    own = ancestor;
  }
  return undefined;
}
