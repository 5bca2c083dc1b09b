// Writes rendered content as Markdown blocks.
//
// The writer walks the tree depth first. Inline content collects in `inline`, and becomes a block at the edge of each
// block element. The server joins the blocks, and pages through them.

import { isFaded, isFolded, survivorsOf } from './clipping.js';
import { childrenOf, isFrame, isUnrendered } from './dom.js';
import { longestBacktickRun, writeInline } from './markdown-inline.js';
import { writeTable } from './markdown-table.js';
import { refOf } from './refs.js';
import { TABLES, isLayoutTable, levelOf, roleOf } from './roles.js';
import { KEPT_BREAK, keepIndent, keepSpacing, preservesSpaces, trimKept } from './spacing.js';
import { squeeze } from './text.js';
import { dom } from './unshadowed.js';

/**
 * @typedef {object} Block
 * @property {string} text
 * @property {number} [level] A heading's level, or `TERM_LEVEL`.
 * @property {'table' | 'row' | 'item' | 'line'} [kind] 'table' is a table's header. A block of the other kinds follows
 *   one of its own kind with no blank line.
 * @property {number} [frame] The ref of a frame whose content belongs here.
 */
/**
 * @typedef {object} WriterOptions
 * @property {boolean} plain Leaves out Markdown's marks.
 * @property {boolean} [bareLinks] Writes a link as its text alone.
 * @property {boolean} [editing] The content is an editor's value: all formatting counts, and a placeholder does not.
 * @property {import('./walk.js').Filter} filter
 */

/** Anything deeper is read as plain text, so that the stack cannot overflow. */
const DEEPEST_BLOCK = 300;
const PHRASE_TAGS = /^(a|abbr|b|button|code|del|em|i|img|ins|kbd|mark|s|small|span|strong|svg|time|u)$/;
/** A defined term heads its definition, as a heading below all six levels would. */
const TERM_LEVEL = 7;

/**
 * The number of each item of an ordered list that has been written.
 * @type {WeakMap<Element, number>}
 */
const itemNumbers = new WeakMap();

export class MarkdownWriter {
  /** @type {Block[]} */
  blocks = [];
  /** The inline text that waits for the end of its block. */
  inline = '';
  /** What begins the next block, such as a list item's bullet. */
  marker = '';
  /** What begins every other line, such as a list item's indentation. */
  margin = '';
  nesting = 0;
  /** The current block is a line of code, which the next one follows with no blank line. */
  inCode = false;

  /** @param {WriterOptions} options */
  constructor(options) {
    this.options = options;
  }

  /**
   * Writes an element. One that cannot be read costs its own text, and not the whole page's.
   * @param {Element} element
   */
  write(element) {
    const { nesting } = this;
    try {
      const verdict = isUnrendered(element) ? 'skip' : this.options.filter(element);
      if (verdict === 'show') this.writeShown(element);
      else if (verdict === 'through') this.writeChildren(element, { withText: false });
    } catch {
      this.nesting = nesting;
      this.inline += ' [unreadable] ';
    }
  }

  /**
   * @param {Element} element
   * @param {{ withText: boolean }} [wanted] Without text, only the child elements are written.
   */
  writeChildren(element, { withText } = { withText: true }) {
    if (this.nesting > DEEPEST_BLOCK) {
      this.inline += squeeze(dom(element).textContent);
      return;
    }
    this.nesting++;
    let whiteSpace;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) {
        this.write(child);
      } else if (child instanceof Text && withText) {
        whiteSpace ??= getComputedStyle(element).whiteSpace;
        // No-break spaces stay for now, since some editors indent with them.
        this.inline += keepSpacing(child.data, whiteSpace).replace(/[^\S\u00a0]+/g, ' ');
      }
    }
    this.nesting--;
  }

  /** @param {Element} element */
  writeShown(element) {
    const style = getComputedStyle(element);
    if (style.display === 'none' || isFaded(style)) return;
    if (style.visibility !== 'visible') {
      // Visibility can be switched on again further in.
      this.writeChildren(element, { withText: false });
      return;
    }
    if (isFolded(element, style)) {
      for (const survivor of survivorsOf(element)) this.write(survivor);
      return;
    }
    const role = roleOf(element);
    if (role === 'canvas') {
      // Words alone in a canvas are for browsers that have no canvas.
      this.writeChildren(element, { withText: false });
      return;
    }

    const isInline = /^(inline|contents|ruby)/.test(style.display);
    const isAlwaysBlock =
      isFrame(element) || dom(element).localName === 'pre' || role === 'heading' || TABLES.has(role);
    if (isInline && !isAlwaysBlock) {
      writeInline(this, element, role, style);
      return;
    }
    if (!isAlwaysBlock && isPhraseInRow(element, role)) {
      this.inline += ' ';
      writeInline(this, element, role, style);
      this.inline += ' ';
      return;
    }
    const wasInCode = this.inCode;
    this.endBlock();
    this.inCode = role !== 'paragraph' && preservesSpaces(style.whiteSpace);
    this.writeBlock(element, role, style);
    this.endBlock();
    this.inCode = wasInCode;
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {CSSStyleDeclaration} style
   */
  writeBlock(element, role, style) {
    const { plain } = this.options;
    const tag = dom(element).localName;
    if (isFrame(element)) {
      this.blocks.push({ text: '', frame: refOf(element) });
    } else if (role === 'heading') {
      const level = levelOf(element);
      const prefix = plain ? '' : `${'#'.repeat(Math.min(6, level))} `;
      this.addBlock(prefix + this.lineOf(element), { level });
    } else if (tag === 'dt') {
      this.addBlock(this.lineOf(element), { level: TERM_LEVEL });
    } else if (tag === 'pre') {
      this.writeCodeBlock(/** @type {HTMLElement} */ (element));
    } else if (TABLES.has(role) && !isLayoutTable(element)) {
      writeTable(this, element);
    } else if (role === 'listitem') {
      const bullet = bulletOf(element);
      this.writeNested(element, bullet, ' '.repeat(bullet.length));
    } else if (role === 'blockquote' && !plain) {
      this.writeNested(element, '> ', '> ');
    } else if (role === 'separator') {
      if (!plain) this.addBlock('---');
    } else {
      writeInline(this, element, role, style);
    }
  }

  /**
   * Writes the content of a list item or a quotation.
   * @param {Element} element
   * @param {string} marker What begins its first line.
   * @param {string} margin What begins its other lines.
   */
  writeNested(element, marker, margin) {
    const outerMargin = this.margin;
    this.marker = (this.marker || outerMargin) + marker;
    this.margin = outerMargin + margin;
    this.writeChildren(element);
    this.endBlock();
    this.margin = outerMargin;
    this.marker = '';
  }

  /** @param {HTMLElement} pre */
  writeCodeBlock(pre) {
    const text = (pre.innerText ?? pre.textContent).trimEnd();
    if (!text) return;
    const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
    this.addBlock(this.options.plain ? text : `${fence}\n${text}\n${fence}`);
  }

  /**
   * Returns an element's content as one line, and writes nothing.
   * @param {Element} element
   */
  lineOf(element) {
    const inner = new MarkdownWriter(this.options);
    inner.nesting = this.nesting;
    inner.writeChildren(element);
    inner.endBlock();
    return squeeze(inner.blocks.map(({ text }) => text).join(' '));
  }

  /** Turns the inline text so far into a block. */
  endBlock() {
    const lines = this.inline.split('\n').map((line) => trimKept(squeeze(keepIndent(line))));
    const text = lines.filter(Boolean).join('\n').replaceAll(KEPT_BREAK, '\n');
    const isBlankLineOfCode = this.inCode && !text && lines.length > 1;
    const isCode = this.inCode || this.inline.startsWith('\u00a0\u00a0');
    this.inline = '';
    if (isBlankLineOfCode) this.blocks.push({ text: '', kind: 'line' });
    else if (isCode && !this.marker) this.addBlock(text, { kind: 'line' });
    else this.addBlock(text);
  }

  /**
   * Adds a block behind the current marker and margin, unless its text is empty.
   * @param {string} text
   * @param {Partial<Block>} [fields]
   */
  addBlock(text, fields) {
    if (!text) return;
    const kind = this.marker ? 'item' : undefined;
    const prefix = this.marker || this.margin;
    this.blocks.push({ kind, ...fields, text: prefix + text.replaceAll('\n', `\n${this.margin}`) });
    this.marker = '';
  }
}

/**
 * Whether the element is a phrase that counts as a block only because its parent lays out a row.
 * @param {Element} element
 * @param {string} role
 */
function isPhraseInRow(element, role) {
  const { localName, parentElement } = dom(element);
  const isPhrase = PHRASE_TAGS.test(localName) || localName.includes('-');
  if (!isPhrase || !parentElement || /^(blockquote|listitem|paragraph|separator)$/.test(role)) return false;
  const { display, flexDirection } = getComputedStyle(parentElement);
  return display.endsWith('flex') && flexDirection.startsWith('row');
}

/** @param {Element} item */
function bulletOf(item) {
  const list = dom(item).parentElement;
  if (!(list instanceof HTMLOListElement)) return '- ';
  const previousItem = dom(item).previousElementSibling;
  const previousNumber = previousItem ? itemNumbers.get(previousItem) : undefined;
  const followingNumber = previousNumber === undefined ? list.start : previousNumber + 1;
  const number = /** @type {HTMLLIElement} */ (item).value || followingNumber;
  itemNumbers.set(item, number);
  return `${number}. `;
}
