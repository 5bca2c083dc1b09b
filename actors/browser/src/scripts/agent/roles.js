// ARIA roles and states, explicit or implied by HTML.

import { childrenOf, closest, hasListener } from './dom.js';
import { doc, dom } from './unshadowed.js';

/** @param {string} list */
export function setOfWords(list) {
  return new Set(list.split(' '));
}

export const CONTROLS = setOfWords(
  'button checkbox combobox link menuitem menuitemcheckbox menuitemradio option radio searchbox slider spinbutton switch tab textbox treeitem',
);
export const LANDMARKS = setOfWords('banner complementary contentinfo form main navigation region search');
export const NAMED_BY_CONTENT = setOfWords(
  'button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem',
);
export const TABLES = setOfWords('table grid treegrid');
export const CELLS = setOfWords('cell gridcell columnheader rowheader');
const OTHER_ROLES = setOfWords(
  'alert alertdialog application article blockquote caption code definition dialog document feed figure generic group img list listbox ' +
    'listitem log marquee math menu menubar meter none note paragraph progressbar radiogroup rowgroup separator status tablist tabpanel ' +
    'scrollbar term timer toolbar tree',
);
export const KNOWN_ROLES = new Set([...CONTROLS, ...LANDMARKS, ...NAMED_BY_CONTENT, ...TABLES, ...OTHER_ROLES]);
const ROLE_SYNONYMS = new Map([
  ['presentation', 'none'],
  ['image', 'img'],
  ['directory', 'list'],
]);

/** A header or footer inside one of these belongs to it, and not to the page. */
const SECTIONING = 'article,aside,main,nav,section,[role=main],[role=dialog],dialog';
const ROLES_BY_TAG = new Map(
  Object.entries({
    article: 'article',
    aside: 'complementary',
    blockquote: 'blockquote',
    button: 'button',
    dialog: 'dialog',
    fieldset: 'group',
    figure: 'figure',
    form: 'form',
    h1: 'heading',
    h2: 'heading',
    h3: 'heading',
    h4: 'heading',
    h5: 'heading',
    h6: 'heading',
    hr: 'separator',
    li: 'listitem',
    main: 'main',
    menu: 'list',
    meter: 'meter',
    nav: 'navigation',
    ol: 'list',
    option: 'option',
    output: 'status',
    p: 'paragraph',
    progress: 'progressbar',
    search: 'search',
    summary: 'button',
    table: 'table',
    td: 'cell',
    textarea: 'textbox',
    tr: 'row',
    ul: 'list',
    iframe: 'iframe',
    frame: 'iframe',
    canvas: 'canvas',
    video: 'video',
    audio: 'audio',
  }),
);
const ROLES_BY_INPUT_TYPE = new Map(
  Object.entries({
    button: 'button',
    checkbox: 'checkbox',
    file: 'button',
    image: 'button',
    number: 'spinbutton',
    radio: 'radio',
    range: 'slider',
    reset: 'button',
    search: 'searchbox',
    submit: 'button',
  }),
);

/**
 * Whether the element is the outermost one of an editable region.
 * @param {Element} element
 */
export function isEditingHost(element) {
  if (!(element instanceof HTMLElement) || !dom(element).isContentEditable) return false;
  if (element === doc.documentElement) return false;
  return element === doc.body || !dom(dom(element).parentElement)?.isContentEditable;
}

/** @param {Element} element */
function impliedRole(element) {
  const isLabelled = () => dom(element).matches('[aria-label],[aria-labelledby],[title]');
  switch (dom(element).localName) {
    case 'a':
    case 'area': {
      const hasAddress = dom(element).hasAttribute('href') || dom(element).hasAttribute('xlink:href');
      return hasAddress || hasListener(element) ? 'link' : '';
    }
    case 'input': {
      const { type, list } = /** @type {HTMLInputElement} */ (element);
      if (list && type !== 'range') return 'combobox';
      return ROLES_BY_INPUT_TYPE.get(type) ?? 'textbox';
    }
    case 'select': {
      const { multiple, size } = /** @type {HTMLSelectElement} */ (element);
      return multiple || size > 1 ? 'listbox' : 'combobox';
    }
    case 'img':
      return dom(element).getAttribute('alt') === '' && !isLabelled() ? 'none' : 'img';
    case 'svg':
      return isLabelled() || dom(element).querySelector(':scope > title') ? 'img' : '';
    case 'section':
      return isLabelled() ? 'region' : '';
    case 'header':
    case 'footer':
      if (dom(dom(element).parentElement)?.closest(SECTIONING)) return '';
      return dom(element).localName === 'header' ? 'banner' : 'contentinfo';
    case 'th':
      return dom(element).getAttribute('scope') === 'row' ? 'rowheader' : 'columnheader';
    default: {
      const mayBeEditor = dom(element).hasAttribute('contenteditable') || element === doc.body;
      if (mayBeEditor && isEditingHost(element)) return 'textbox';
      return ROLES_BY_TAG.get(dom(element).localName) ?? '';
    }
  }
}

/**
 * The element's role, or "" if it has none worth naming.
 * @param {Element} element
 */
export function roleOf(element) {
  const stated = dom(element)
    .getAttribute('role')
    ?.toLowerCase()
    .split(/\s+/)
    .map((role) => ROLE_SYNONYMS.get(role) ?? role)
    .find((role) => KNOWN_ROLES.has(role));
  // Block editors call each paragraph a document, and what matters is that it takes text.
  if (stated && !CONTROLS.has(stated) && dom(element).hasAttribute('contenteditable') && isEditingHost(element)) {
    return 'textbox';
  }
  if (stated && stated !== 'none' && stated !== 'generic') return stated;
  const implied = impliedRole(element);
  // A control keeps its role even if it is marked as presentation.
  if (stated && !CONTROLS.has(implied)) return '';
  return implied === 'none' ? '' : implied;
}

/** @param {Element} element */
export function isDisabled(element) {
  return (
    dom(element).matches(':disabled') ||
    !!closest(element, (ancestor) => dom(ancestor).getAttribute('aria-disabled') === 'true')
  );
}

/**
 * @param {Element} element
 * @returns {boolean | 'mixed'}
 */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type)) {
    return element.indeterminate ? 'mixed' : element.checked;
  }
  const stated = dom(element).getAttribute('aria-checked');
  return stated === 'mixed' ? stated : stated === 'true';
}

/** @param {Element} element */
export function isSelected(element) {
  if (element instanceof HTMLOptionElement) return element.selected;
  return dom(element).getAttribute('aria-selected') === 'true';
}

/**
 * @param {Element} element
 * @returns {boolean | undefined}
 */
export function expandedState(element) {
  if (dom(element).localName === 'summary') return !!dom(dom(element).parentElement)?.hasAttribute('open');
  const stated = dom(element).getAttribute('aria-expanded');
  return stated === null ? undefined : stated === 'true';
}

/** @param {Element} heading */
export function levelOf(heading) {
  const stated = /^\s*([1-9]\d?)\s*$/.exec(dom(heading).getAttribute('aria-level') ?? '');
  if (stated) return Number(stated[1]);
  const fromTag = /^h([1-9])$/.exec(dom(heading).localName);
  return fromTag ? Number(fromTag[1]) : 2;
}

export const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]';

/**
 * A table that only arranges other things, such as tables or headings, is not read by row.
 * @param {Element} table
 */
export function isLayoutTable(table) {
  if (!(table instanceof HTMLTableElement) || dom(table).hasAttribute('role')) return false;
  const hasHeader = table.tHead || table.caption || dom(table.rows[0])?.querySelector(':scope > th');
  if (hasHeader) return false;
  const hasOneCell = table.rows.length === 1 && table.rows[0].cells.length === 1;
  return hasOneCell || !!dom(table).querySelector('table,h1,h2,h3');
}

/**
 * The row's children, with the cells of a wrapper in its place. Grids wrap cells to pin or scroll them.
 * @param {Element} row
 * @returns {Element[]}
 */
export function cellsOf(row) {
  return [...childrenOf(row)].flatMap((child) => {
    if (!(child instanceof Element)) return [];
    const isWrapper = !roleOf(child) && dom(child).querySelector('[role$=cell],[role$=header]');
    return isWrapper && getComputedStyle(child).display !== 'none' ? cellsOf(child) : [child];
  });
}
