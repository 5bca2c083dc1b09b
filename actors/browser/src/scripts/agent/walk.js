// Turns the rendered tree into snapshot nodes.
//
// The walk is depth first, and each step of it is a generator, so a long page costs only as much as is read of it.
// Most elements are wrappers, which get no node. Their text collects in a buffer, which is flushed as one text node
// at the edge of a block, or before an element that has a node of its own. classify.js decides which elements have
// one, and hands them to controls.js, groups.js or rows.js. Those call back into the walk for an element's content.

import { isRestless, watch } from './changes.js';
import { affordancesOf, isDecoration, ownNodes } from './classify.js';
import { isFaded, isFolded, isKeySink, survivorsOf } from './clipping.js';
import { editorsIn } from './code-editors.js';
import { childrenOf, closest, isInert, isUnrendered, shadowOf } from './dom.js';
import { surroundings } from './inline.js';
import { createNode } from './nodes.js';
import { TABLES, roleOf } from './roles.js';
import { keepIndent, keepSpacing, preservesSpaces, restoreSpacing, trimKept } from './spacing.js';
import { clip, inert } from './text.js';
import { dom } from './unshadowed.js';

/** @typedef {import('./nodes.js').Nodes} Nodes */
/**
 * What the walk knows of an element and its ancestors, and passes down to its children.
 * @typedef {object} Context
 * @property {number} nesting The number of elements between this one and the start of the walk.
 * @property {number} enclosingRows The number of rows whose cells hold the element.
 * @property {boolean} [pointerCursor]
 * @property {boolean} [hidden] The element's own text is invisible.
 * @property {boolean} [muted] The element's text is left out, usually because a control's name already has it.
 * @property {boolean} [inTable] The element is in a table of data, where each row is one node.
 * @property {boolean} [restless] The element keeps changing by itself.
 * @property {boolean} [delegated] The element listens for events on behalf of its children.
 * @property {boolean} [inControl]
 * @property {boolean} [ariaHidden]
 * @property {boolean} [inert]
 */
/**
 * Decides whether an element is shown, passed through on the way to a descendant, or left out.
 * @typedef {(element: Element) => 'show' | 'through' | 'skip'} Filter
 */

const ONLY_SEPARATORS = /^[\s\p{Cf}~,.;:|·•»«/()[\]]*$/u;
/** Anything deeper is read as plain text, so that the stack cannot overflow. */
const DEEPEST_ELEMENT = 400;

export class Walk {
  /** The inline text that waits for the end of its block. */
  pendingText = '';
  pendingIsRestless = false;
  /** In code, a bracket on a line of its own is content and not a separator. */
  pendingIsCode = false;
  /** All that follows is behind a modal. One node has said so, and no element needs to be marked as inert. */
  covered = false;
  /** The number of elements seen so far, from which the server estimates what remains. */
  visited = 0;
  /**
   * For each column of a table's body, how many more rows a cell above takes up.
   * @type {WeakMap<Node, number[]>}
   */
  rowSpans = new WeakMap();
  /**
   * The sink of each code editor that the walk may meet, by the editor's box.
   * @type {Map<Element, Element>}
   */
  editors = new Map();

  /**
   * @param {import('./describe.js').Detail} detail
   * @param {Filter} filter
   */
  constructor(detail, filter) {
    this.detail = detail;
    this.filter = filter;
  }

  /**
   * Yields all the nodes of a subtree.
   * @param {Element} root
   * @returns {Nodes}
   */
  *nodes(root) {
    this.editors = editorsIn(dom(root).getRootNode());
    const inTable = !!closest(dom(root).parentElement, (ancestor) => TABLES.has(roleOf(ancestor)));
    yield* this.element(root, { nesting: 0, enclosingRows: 0, inTable, inert: !this.covered && isInert(root) });
    yield* this.flush();
  }

  /**
   * Yields the pending text as a node, unless it is only punctuation.
   * @returns {Nodes}
   */
  *flush() {
    if (!this.pendingText) return;
    const squeezed = trimKept(inert(keepIndent(this.pendingText)));
    const text = restoreSpacing(squeezed, '\\n');
    const isContent = this.pendingIsCode ? text !== '' : !ONLY_SEPARATORS.test(text);
    const restless = this.pendingIsRestless;

    this.pendingText = '';
    this.pendingIsRestless = false;
    this.pendingIsCode = false;
    if (isContent) yield createNode('text', { text, plain: true, restless });
  }

  /**
   * Yields the nodes inside an element that has a node of its own.
   * @param {Element} parent
   * @param {Context} context
   * @returns {Nodes}
   */
  *inside(parent, context) {
    yield* this.children(parent, context);
    yield* this.flush();
  }

  /**
   * @param {Element} parent
   * @param {Context} context
   * @returns {Nodes}
   */
  *children(parent, context) {
    const shadow = shadowOf(parent);
    if (shadow) {
      watch(shadow);
      editorsIn(shadow).forEach((sink, box) => this.editors.set(box, sink));
    }
    let whiteSpace;
    for (const child of childrenOf(parent)) {
      if (child instanceof Element) {
        yield* this.element(child, context);
      } else if (child instanceof Text && !context.hidden && !context.muted) {
        whiteSpace ??= getComputedStyle(parent).whiteSpace;
        this.pendingText += keepSpacing(child.data, whiteSpace);
        if (preservesSpaces(whiteSpace)) this.pendingIsCode = true;
        if (context.restless) this.pendingIsRestless = true;
      }
    }
  }

  /**
   * Applies the filter to an element. An element that cannot be read costs one node, and not the whole page.
   * @param {Element} element
   * @param {Context} parentContext
   * @returns {Nodes}
   */
  *element(element, parentContext) {
    this.visited++;
    try {
      const verdict = isUnrendered(element) ? 'skip' : this.filter(element);
      if (verdict === 'show') {
        yield* this.shownElement(element, parentContext);
      } else if (verdict === 'through') {
        const nesting = parentContext.nesting + 1;
        yield* this.children(element, { ...parentContext, muted: true, inTable: true, nesting });
      }
    } catch (error) {
      yield createNode('unreadable', { text: clip(inert(String(error)), 100) });
    }
  }

  /**
   * @param {Element} element
   * @param {Context} parentContext
   * @returns {Nodes}
   */
  *shownElement(element, parentContext) {
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none' || isFaded(style) || style.contentVisibility === 'hidden') return;
    if (parentContext.nesting > DEEPEST_ELEMENT) {
      this.pendingText += ` ${dom(element).textContent} `;
      return;
    }

    const context = this.contextOf(element, style, parentContext);
    if (isFolded(element, style) && !isKeySink(element)) {
      for (const survivor of survivorsOf(element)) yield* this.element(survivor, context);
      return;
    }

    const role = context.hidden ? '' : roleOf(element);
    const affordances = affordancesOf(element, style, context, parentContext);
    const startsAriaHidden = context.ariaHidden && !parentContext.ariaHidden;
    if (startsAriaHidden && isDecoration(element, role, affordances)) return;

    const nodes = ownNodes(this, element, role, context, affordances);
    const isBlock = !/^(inline|contents|ruby)/.test(display) || dom(element).localName === 'br';
    if (nodes || isBlock) yield* this.flush();
    yield* nodes ?? this.wrapper(element, style, context);
    if (isBlock) yield* this.flush();
  }

  /**
   * Adds the content of an element that has no node of its own to the text around it.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Context} context
   * @returns {Nodes}
   */
  *wrapper(element, style, context) {
    const [before, after] = context.hidden || context.muted ? ['', ''] : surroundings(element, style);
    this.pendingText += before;
    yield* this.children(element, context);
    this.pendingText += after;
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Context} parent
   * @returns {Context}
   */
  contextOf(element, style, parent) {
    const hasAttributes = dom(element).hasAttributes();
    return {
      nesting: parent.nesting + 1,
      enclosingRows: parent.enclosingRows,
      pointerCursor: style.cursor === 'pointer',
      hidden: style.visibility !== 'visible',
      // An ancestor that is only passed through mutes its own text, but not the elements that are shown inside it.
      muted: parent.muted && this.filter(dom(element).parentElement ?? element) !== 'through',
      inTable: parent.inTable,
      restless: parent.restless || isRestless(element),
      inControl: parent.inControl,
      ariaHidden: parent.ariaHidden || (hasAttributes && dom(element).getAttribute('aria-hidden') === 'true'),
      inert: parent.inert || (hasAttributes && !this.covered && dom(element).hasAttribute('inert')),
    };
  }
}
