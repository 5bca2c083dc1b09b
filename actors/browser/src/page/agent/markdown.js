// Writes rendered content as Markdown blocks.

import { childrenOf, isFolded, isFrame, isUnrendered } from './dom.js';
import { surroundings } from './inline.js';
import { nameOf, valueOf } from './names.js';
import { refOf } from './refs.js';
import { CELLS, TABLES, isLayoutTable, levelOf, roleOf } from './roles.js';
import { contentOf, squeeze } from './text.js';

/**
 * @typedef {object} Block
 * @property {string} text
 * @property {number} [level] A heading's level; 7 for a defined term, which heads its definition.
 * @property {'table' | 'row' | 'item'} [kind] A table's header, or a block that follows its like with no gap.
 * @property {number} [frame] The ref of a frame whose content belongs here.
 */

const DEEPEST_BLOCK = 300;
const WIDEST_SPAN = 50;
const MARKS = new Map([
  ['b', '**'],
  ['strong', '**'],
  ['i', '*'],
  ['em', '*'],
]);

export class Writer {
  /** @type {Block[]} */
  blocks = [];
  inline = '';
  /** What begins the next block, and what begins those after it. */
  marker = '';
  margin = '';
  nesting = 0;

  /**
   * @param {boolean} plain Leaves out Markdown's marks.
   * @param {(element: Element) => 'show' | 'through' | 'skip'} filter
   */
  constructor(plain, filter) {
    this.plain = plain;
    this.filter = filter;
  }

  /**
   * @param {string} text
   * @param {Partial<Block>} [rest]
   */
  push(text, rest) {
    const kind = this.marker ? 'item' : undefined;
    if (text)
      this.blocks.push({
        kind,
        ...rest,
        text: (this.marker || this.margin) + text.replaceAll('\n', `\n${this.margin}`),
      });
    if (text) this.marker = '';
  }

  endBlock() {
    const text = this.inline.split('\n').map(squeeze).filter(Boolean).join('\n');
    this.inline = '';
    this.push(text);
  }

  /**
   * An element's content on one line.
   * @param {Element} element
   */
  lineOf(element) {
    const inner = new Writer(this.plain, this.filter);
    inner.nesting = this.nesting;
    inner.content(element);
    inner.endBlock();
    return squeeze(inner.blocks.map(({ text }) => text).join(' '));
  }

  /**
   * @param {Element} element
   * @param {boolean} [withText]
   */
  content(element, withText = true) {
    if (++this.nesting > DEEPEST_BLOCK) this.inline += squeeze(element.textContent);
    else {
      for (const child of childrenOf(element)) {
        if (child instanceof Element) this.write(child);
        else if (child instanceof Text && withText) this.inline += child.data.replace(/\s+/g, ' ');
      }
    }
    this.nesting--;
  }

  /** @param {Element} element */
  write(element) {
    const verdict = isUnrendered(element) ? 'skip' : this.filter(element);
    if (verdict !== 'show') return verdict === 'through' ? this.content(element, false) : undefined;
    const style = getComputedStyle(element);
    if (style.display === 'none' || style.visibility !== 'visible' || isFolded(element, style)) return;
    const role = roleOf(element);
    if (
      !isFrame(element) &&
      element.localName !== 'pre' &&
      role !== 'heading' &&
      /^(inline|contents|ruby)/.test(style.display) &&
      !TABLES.has(role)
    )
      return this.phrase(element, role, style);
    this.endBlock();
    if (isFrame(element)) this.blocks.push({ text: '', frame: refOf(element) });
    else if (role === 'heading')
      this.push(`${this.plain ? '' : `${'#'.repeat(Math.min(6, levelOf(element)))} `}${this.lineOf(element)}`, {
        level: levelOf(element),
      });
    else if (element.localName === 'dt') this.push(this.lineOf(element), { level: 7 });
    else if (element.localName === 'pre') this.code(/** @type {HTMLElement} */ (element));
    else if (TABLES.has(role) && !isLayoutTable(element)) this.table(element);
    else if (role === 'listitem') this.nested(element, bulletOf(element));
    else if (role === 'blockquote' && !this.plain) this.nested(element, '> ', '> ');
    else if (role === 'separator') this.push(this.plain ? '' : '---');
    else this.phrase(element, role, style);
    this.endBlock();
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {CSSStyleDeclaration} style
   */
  phrase(element, role, style) {
    const tag = element.localName;
    const wrap = (/** @type {(text: string) => string} */ marked) => {
      const text = this.lineOf(element);
      const raw = element.textContent ?? '';
      if (text) this.inline += `${/^\s/.test(raw) ? ' ' : ''}${marked(text)}${/\s$/.test(raw) ? ' ' : ''}`;
    };
    const [before, after] = surroundings(element, style);
    this.inline += before;
    if (tag === 'svg' && role === 'img') this.inline += nameOf(element, role);
    else if (tag === 'br') this.inline += '\n';
    else if (element.matches('input,select,textarea'))
      this.inline += ` ${fieldText(/** @type {HTMLInputElement} */ (element), role)} `;
    else if (tag === 'img')
      this.inline += element.getAttribute('alt') && !this.plain ? `![${squeeze(element.getAttribute('alt'))}]` : '';
    else if (this.plain) this.content(element);
    else if (tag === 'code' || tag === 'kbd') this.inline += codeSpan(squeeze(contentOf(element)));
    else if (MARKS.has(tag)) wrap((text) => `${MARKS.get(tag)}${text}${MARKS.get(tag)}`);
    else if (element instanceof HTMLAnchorElement && leadsAway(element) && !element.querySelector('h1,h2,h3,h4,table'))
      wrap((text) => `[${text}](${addressOf(element)})`);
    else this.content(element);
    this.inline += after;
  }

  /**
   * @param {Element} element
   * @param {string} marker
   * @param {string} [margin]
   */
  nested(element, marker, margin = ' '.repeat(marker.length)) {
    const outer = this.margin;
    this.marker = (this.marker || outer) + marker;
    this.margin = outer + margin;
    this.content(element);
    this.endBlock();
    this.margin = outer;
    this.marker = '';
  }

  /** @param {HTMLElement} pre */
  code(pre) {
    const text = pre.innerText.replace(/\n+$/, '');
    const fence = '`'.repeat(Math.max(2, longestBackticks(text)) + 1);
    if (text) this.push(this.plain ? text : `${fence}\n${text}\n${fence}`);
  }

  /** @param {Element} table */
  table(table) {
    if (table instanceof HTMLTableElement && table.caption) this.push(this.lineOf(table.caption));
    const rows = [...(table instanceof HTMLTableElement ? table.rows : table.querySelectorAll('[role=row],tr'))].filter(
      (row) => row.checkVisibility() || getComputedStyle(row).display === 'contents',
    );
    /** @type {string[][]} */
    const grid = rows.map(() => []);
    rows.forEach((row, y) => {
      let x = 0;
      for (const cell of row.children) {
        if (!CELLS.has(roleOf(cell)) || !cell.checkVisibility()) continue;
        while (grid[y][x] !== undefined) x++;
        const { colSpan = 1, rowSpan = 1 } = /** @type {HTMLTableCellElement} */ (cell);
        const text = this.lineOf(cell).replaceAll('|', '\\|');
        // A cell that spans rows is repeated, so that each row reads alone.
        for (const spanned of grid.slice(y, y + (rowSpan || 1)))
          for (let n = 0; n < Math.min(colSpan, WIDEST_SPAN); n++) spanned[x + n] = n ? '' : text;
      }
    });
    const width = grid.reduce((widest, cells) => Math.max(widest, cells.length), 0);
    grid.forEach((cells, y) => {
      const line = Array.from({ length: width }, (_, x) => cells[x] ?? '').join(this.plain ? '\t' : ' | ');
      const rule = y || this.plain ? '' : `\n|${' --- |'.repeat(width)}`;
      if (width) this.push(this.plain ? line : `| ${line} |${rule}`, { kind: y ? 'row' : 'table' });
    });
  }
}

/** @param {string} text */
function longestBackticks(text) {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** @param {string} text */
function codeSpan(text) {
  const ticks = '`'.repeat(longestBackticks(text) + 1);
  return text && (ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``);
}

/** @param {Element} item */
function bulletOf(item) {
  const list = item.parentElement;
  if (!(list instanceof HTMLOListElement)) return '- ';
  const number =
    /** @type {HTMLLIElement} */ (item).value ||
    (itemNumbers.get(item.previousElementSibling ?? list) ?? list.start - 1) + 1;
  itemNumbers.set(item, number);
  return `${number}. `;
}
/** @type {WeakMap<Element, number>} */
const itemNumbers = new WeakMap();

/**
 * @param {HTMLInputElement} field
 * @param {string} role
 */
function fieldText(field, role) {
  if (role === 'checkbox' || role === 'radio') return field.checked ? '[x]' : '[ ]';
  return squeeze(valueOf(field, role) ?? (field.type === 'file' ? '' : field.value));
}

/** @param {HTMLAnchorElement} link */
function leadsAway(link) {
  return /^(https?|mailto|tel):/.test(link.href) && link.href.split('#')[0] !== location.href.split('#')[0];
}

/** @param {HTMLAnchorElement} link */
function addressOf(link) {
  return (link.origin === location.origin ? link.href.slice(link.origin.length) : link.href).replaceAll(')', '%29');
}
