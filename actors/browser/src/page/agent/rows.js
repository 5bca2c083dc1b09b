// A table's row as one line, with each cell under its header.

import { headOf } from './describe.js';
import { childrenOf } from './dom.js';
import { indented } from './lines.js';
import { CELLS, isSelected, roleOf } from './roles.js';

const WIDEST_PADDING = 30;

/**
 * @param {import('./walk.js').Walk} walk
 * @param {Element} row
 * @param {import('./walk.js').Around} around
 * @param {boolean} operable
 * @returns {import('./lines.js').Lines}
 */
export function* rowLines(walk, row, around, operable) {
  const cells = [];
  const frames = [];
  let { restless } = around;
  const above = walk.rowSpans.get(row.parentNode ?? row) ?? [];
  const spans = above.map((rows) => rows - 1);
  walk.rowSpans.set(row.parentNode ?? row, spans);
  for (const cell of childrenOf(row)) {
    if (!(cell instanceof Element)) continue;
    const lines = [...walk.element(cell, around), ...walk.flush()];
    if (!lines.length && !(CELLS.has(roleOf(cell)) && cell.checkVisibility())) continue;
    frames.push(...lines.filter((line) => line.frame));
    restless ||= lines.some((line) => line.restless);
    const parts = lines.filter((line) => !line.frame && line.text !== 'listitem:');
    // Empty cells keep the rest under their headers.
    while (above[cells.length] > 0) cells.push('');
    const { colSpan = 1, rowSpan = 1 } = /** @type {HTMLTableCellElement} */ (cell);
    const width = Math.min(colSpan, WIDEST_PADDING);
    for (let column = 0; column < width; column++) spans[cells.length + column] = rowSpan - 1;
    cells.push(parts.map((line) => (line.plain ?? line.text).replaceAll('|', '\\|')).join(' '));
    if (cell.nextElementSibling) cells.push(...Array(width - 1).fill(''));
  }
  const head = operable || isSelected(row) ? headOf(row, 'row', '', walk.detail) : 'row';
  if (cells.some(Boolean)) yield { depth: 0, text: `${head}: ${cells.join(' | ').trim()}`, restless };
  yield* indented(frames);
}
