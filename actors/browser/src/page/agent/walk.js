// Turns the rendered tree into snapshot lines, lazily, so that a long page costs only what is read of it.

import { isRestless, watch } from './changes.js';
import { bestName, guessName, headOf, scrollMark } from './describe.js';
import { childrenOf, hasListener, imageOf, isFolded, isFrame, isUnrendered, isVisible, shadowOf } from './dom.js';
import { surroundings } from './inline.js';
import { indented, peek } from './lines.js';
import { nameOf, valueOf } from './names.js';
import { refOf } from './refs.js';
import { CELLS, CONTROLS, LANDMARKS, TABLES, isEditingHost, isLayoutTable, roleOf } from './roles.js';
import { rowLines } from './rows.js';
import { clip, disarm, inert, quoted, shownText } from './text.js';

/** @typedef {import('./lines.js').Line} Line */
/** @typedef {import('./lines.js').Lines} Lines */
/**
 * What an element inherits from those around it.
 * @typedef {{ nesting: number, pointer?: boolean, hidden?: boolean, mute?: boolean, pre?: boolean, table?: boolean, restless?: boolean, delegated?: boolean }} Around
 */
/**
 * Decides whether an element is shown, passed through on the way to a descendant, or left out.
 * @typedef {(element: Element) => 'show' | 'through' | 'skip'} Filter
 */

const GROUPS =
  /^(alert|alertdialog|article|dialog|group|listbox|log|menu|menubar|radiogroup|status|tablist|tabpanel|toolbar|tooltip|tree)$/;
const LEAVES = /^(audio|canvas|heading|img|meter|progressbar|video)$/;
const SEPARATORS = /^[\s~,.;:|·•»«/()[\]]*$/;
const DEEPEST = 400;
const LONGEST_NAME = 200;
const MOST_OPTIONS = 12;
const SMALLEST_PICTURE = 40;

export class Walk {
  /** Inline text that waits for the end of its block. */
  run = '';
  runIsRestless = false;
  /** Elements seen, for an estimate of what remains. */
  visited = 0;
  /**
   * For each column of a table's body, how many more rows a cell above takes up.
   * @type {WeakMap<Node, number[]>}
   */
  rowSpans = new WeakMap();

  /**
   * @param {import('./describe.js').Detail} detail
   * @param {Filter} filter
   */
  constructor(detail, filter) {
    this.detail = detail;
    this.filter = filter;
  }

  /**
   * @param {Element} root
   * @returns {Lines}
   */
  *lines(root) {
    yield* this.element(root, { nesting: 0, table: !!root.parentElement?.closest('table,[role=grid],[role=table]') });
    yield* this.flush();
  }

  /** @returns {Lines} */
  *flush() {
    if (!this.run) return;
    const plain = inert(this.run.replace(/\\n$/, ''));
    const restless = this.runIsRestless;
    this.run = '';
    this.runIsRestless = false;
    if (!SEPARATORS.test(plain)) yield { depth: 0, text: `text: ${plain}`, plain, restless };
  }

  /**
   * @param {Element} parent
   * @param {Around} around
   * @returns {Lines}
   */
  *children(parent, around) {
    const shadow = shadowOf(parent);
    if (shadow) watch(shadow);
    for (const child of childrenOf(parent)) {
      if (child instanceof Element) yield* this.element(child, around);
      else if (child instanceof Text && !around.hidden && !around.mute) {
        this.run += around.pre ? child.data.replaceAll('\n', '\\n') : child.data;
        this.runIsRestless ||= !!around.restless;
      }
    }
  }

  /**
   * An element that adds to the text around it.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Around} around
   * @returns {Lines}
   */
  *phrase(element, style, around) {
    const [before, after] = around.hidden || around.mute ? ['', ''] : surroundings(element, style);
    this.run += before;
    yield* this.children(element, around);
    this.run += after;
  }

  /**
   * The lines inside an element that has a line of its own.
   * @param {Element} parent
   * @param {Around} around
   * @returns {Lines}
   */
  *inside(parent, around) {
    yield* this.children(parent, around);
    yield* this.flush();
  }

  /**
   * @param {Element} element
   * @param {Around} outer
   * @returns {Lines}
   */
  *element(element, outer) {
    this.visited++;
    const verdict = isUnrendered(element) ? 'skip' : this.filter(element);
    if (verdict === 'skip') return;
    if (verdict === 'through')
      return yield* this.children(element, { ...outer, mute: true, table: true, nesting: outer.nesting + 1 });
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none' || isFolded(element, style) || style.contentVisibility === 'hidden') return;
    if (outer.nesting > DEEPEST) return void (this.run += ` ${element.textContent} `);

    /** @type {Around} */
    const around = {
      nesting: outer.nesting + 1,
      pointer: style.cursor === 'pointer',
      hidden: style.visibility !== 'visible',
      mute: outer.mute && this.filter(/** @type {Element} */ (element.parentElement ?? element)) !== 'through',
      pre: outer.pre || element.localName === 'pre',
      table: outer.table,
      restless: outer.restless || isRestless(element),
    };
    const role = around.hidden ? '' : roleOf(element);
    const scripted =
      !around.hidden &&
      !style.cursor.endsWith('-resize') &&
      (outer.delegated || hasListener(element) || element.getAttribute('tabindex') === '0');
    const inviting =
      !around.hidden && ((around.pointer && !outer.pointer) || element.getAttribute('draggable') === 'true');
    // A decoration such as an icon font's glyph.
    if (
      element.getAttribute('aria-hidden') === 'true' &&
      !scripted &&
      !inviting &&
      !CONTROLS.has(role) &&
      !element.firstElementChild &&
      shownText(element).length < 3
    )
      return;

    const own = this.ownLines(element, role, around, { scripted, inviting, mark: scrollMark(element, style) });
    const block = !/^(inline|contents|ruby)/.test(display) || element.localName === 'br';
    if (own || block) yield* this.flush();
    yield* own ?? this.phrase(element, style, around);
    if (block) yield* this.flush();
  }

  /**
   * The lines of an element that is more than a wrapper.
   * @param {Element} element
   * @param {string} role
   * @param {Around} around
   * @param {{ scripted: boolean, inviting: boolean, mark: string | undefined }} signs
   * @returns {Lines | undefined}
   */
  ownLines(element, role, around, { scripted, inviting, mark }) {
    if (element instanceof HTMLLabelElement && element.control && !around.hidden)
      return this.label(element, element.control, around);
    if (isFrame(element)) return this.frame(element);
    if (CONTROLS.has(role) || element.localName === 'select') return this.control(element, role, around);
    if (LEAVES.test(role))
      return role === 'img' && !scripted && !inviting && isOrnament(element)
        ? undefined
        : this.control(element, role, around);
    if (TABLES.has(role)) {
      around.table = !isLayoutTable(element);
      if (around.table) return this.group(element, role, around, mark);
    }
    if (this.detail.nested && !scripted && !inviting && isStructure(element, role))
      return this.structure(element, role, around);
    if (role === 'row' && around.table) return rowLines(this, element, around, scripted || inviting);
    if (LANDMARKS.has(role) || GROUPS.test(role) || mark) return this.group(element, role || 'region', around, mark);
    if ((scripted || inviting) && element !== document.body && element !== document.documentElement)
      return this.clickable(element, around, inviting);
    return role === 'listitem' ? this.item(element, around) : undefined;
  }

  /**
   * A label's words are its control's name. It stands in for a control that is styled out of sight.
   * @param {Element} label
   * @param {Element} control
   * @param {Around} around
   * @returns {Lines}
   */
  *label(label, control, around) {
    const style = getComputedStyle(control);
    const unseen = !control.checkVisibility() || style.visibility !== 'visible' || isFolded(control, style);
    if (unseen && control.matches('[type=checkbox],[type=radio],[type=file]'))
      yield* this.control(control, roleOf(control), around);
    else if (unseen || control.matches('[aria-label],[aria-labelledby]'))
      return yield* this.inside(label, {
        ...around,
        mute: around.mute || (!unseen && nameOf(control).includes(shownText(label))),
      });
    yield* this.inside(label, { ...around, mute: true });
  }

  /**
   * @param {Element} frame
   * @returns {Lines}
   */
  *frame(frame) {
    if (frame.clientWidth < 2 || frame.clientHeight < 2 || !isVisible(frame)) return;
    yield { depth: 0, text: `${headOf(frame, 'iframe', nameOf(frame), this.detail)}:`, frame: refOf(frame) };
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Around} around
   * @returns {Lines}
   */
  *control(element, role, around) {
    const name = bestName(element, role);
    const long = name.length > LONGEST_NAME;
    let value = valueOf(element, role);
    if (element instanceof HTMLInputElement && element.files)
      value = [...element.files].map((file) => file.name).join(', ');
    const opaque =
      element.matches('input,textarea,select,video,audio,progress,meter') || isEditingHost(element) || role === 'img';
    // Words that a label hides, such as the count on a cart button.
    if (value === undefined && !opaque && element.matches('[aria-label],[aria-labelledby]') && role !== 'treeitem') {
      const shown = shownText(element);
      if (shown.length > 1 || /\d/.test(shown)) value = name.toLowerCase().includes(shown.toLowerCase()) ? '' : shown;
    }
    const said = disarm(
      (value ?? '')
        .trim()
        .replace(/\r?\n/g, '\\n')
        .replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, ' '),
    );
    const head = headOf(element, role, long ? clip(name, 60) : name, this.detail);
    const rest = this.inside(element, { ...around, mute: !long });
    // A tab's own link, or a button's own icon, adds nothing.
    const repeats = (/** @type {Line} */ { text }) =>
      text.startsWith('img ') || (role !== 'heading' && text.startsWith(`link ${quoted(name)} `));
    const below =
      opaque || !(long || element.firstElementChild || shadowOf(element))
        ? []
        : [...rest].filter((line) => !repeats(line));
    yield { depth: 0, text: head + (said ? `: ${said}` : below.length ? ':' : ''), restless: around.restless };
    if (element instanceof HTMLSelectElement) yield { depth: 1, text: optionsOf(element) };
    if (element instanceof HTMLImageElement && element.useMap) {
      const areas = [...document.querySelectorAll('area[href]')].filter((area) => imageOf(area) === element);
      yield* areas.map((area) => ({ depth: 1, text: headOf(area, 'link', bestName(area, 'link'), this.detail) }));
    }
    yield* indented(below);
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Around} around
   * @param {string | undefined} mark
   * @returns {Lines}
   */
  *group(element, role, around, mark) {
    const rest = this.inside(element, around);
    const name = clip(nameOf(element, role), LONGEST_NAME);
    const first = peek(rest, 2);
    if (!first.length) return;
    const anonymous = !name && !mark;
    if (anonymous && /^(article|form|group)$/.test(role) && (first.length === 1 || role !== 'article')) {
      yield* first;
      return yield* rest;
    }
    const head =
      anonymous && /^(alert|article|log|status|tooltip)$/.test(role)
        ? role
        : headOf(element, role, name, this.detail, mark);
    if (first.length === 1 && first[0].plain)
      return yield { depth: 0, text: `${head}: ${first[0].plain}`, restless: first[0].restless };
    yield { depth: 0, text: `${head}:` };
    yield* indented(first[0].plain === name ? first.slice(1) : first, rest);
  }

  /**
   * What a model's snapshot folds away, and a program wants to find.
   * @param {Element} element
   * @param {string} role
   * @param {Around} around
   * @returns {Lines}
   */
  *structure(element, role, around) {
    const rest = this.inside(element, around);
    const first = peek(rest, 2);
    if (first.length === 1 && first[0].plain)
      return yield { depth: 0, text: `${role || 'generic'}: ${first[0].plain}` };
    if (!first.length && !CELLS.has(role)) return;
    const name = role === 'row' || CELLS.has(role) ? clip(shownText(element), LONGEST_NAME) : '';
    yield { depth: 0, text: `${role || 'generic'}${name && ` ${quoted(name)}`}:` };
    yield* indented(first, rest);
  }

  /**
   * @param {Element} element
   * @param {Around} around
   * @returns {Lines}
   */
  *item(element, around) {
    const rest = this.inside(element, around);
    const first = peek(rest, 2);
    if (first.length < 2)
      return yield* first.map((line) => (line.plain ? { ...line, text: `listitem: ${line.plain}` } : line));
    // A link above a nested list heads its own entries.
    const heads =
      !first[0].plain && !first[1].plain && first[1].depth === 0 && !!element.querySelector(':scope > ul,:scope > ol');
    yield heads ? first[0] : { depth: 0, text: 'listitem:' };
    yield* indented(heads ? first.slice(1) : first, rest);
  }

  /**
   * A control that exists only through a listener or a pointer cursor. A listener alone on an element that holds
   * other controls, or much text, is delegation.
   * @param {Element} element
   * @param {Around} around
   * @param {boolean} inviting
   * @returns {Lines}
   */
  *clickable(element, around, inviting) {
    // One listener for a list of plain items serves each of them.
    if (element.querySelector(':scope > li + li') && !element.querySelector('a,button,input,select,[role]'))
      return yield* this.inside(element, { ...around, delegated: true });
    const rest = this.inside(element, around);
    const first = peek(rest, 4);
    const words = first
      .map((line) => line.plain ?? '')
      .join(' ')
      .trim();
    const leaf =
      first.length < 4 &&
      first.every((line) => line.plain || line.text.startsWith('img ')) &&
      words.length <= LONGEST_NAME;
    if (leaf && (words || isVisible(element))) {
      const name = words || (around.mute && shownText(element)) || guessName(element);
      return yield { depth: 0, text: headOf(element, 'clickable', name, this.detail), restless: around.restless };
    }
    if (inviting && first.length) {
      yield { depth: 0, text: `${headOf(element, 'clickable', nameOf(element), this.detail)}:` };
      return yield* indented(first, rest);
    }
    yield* first;
    yield* rest;
  }
}

/**
 * @param {Element} element
 * @param {string} role
 */
function isStructure(element, role) {
  const holdsText = () => [...element.childNodes].some((child) => child instanceof Text && child.data.trim());
  return (
    CELLS.has(role) ||
    /^(list|listitem|paragraph|row)$/.test(role) ||
    (element.matches('div,pre,dt,dd') && !role && holdsText())
  );
}

/**
 * A small picture with no name.
 * @param {Element} picture
 */
function isOrnament(picture) {
  return (
    !picture.hasAttribute('usemap') &&
    !nameOf(picture, 'img') &&
    (picture.clientWidth < SMALLEST_PICTURE || picture.clientHeight < SMALLEST_PICTURE)
  );
}

/** @param {HTMLSelectElement} select */
function optionsOf(select) {
  const labels = [...select.options].filter((option) => !option.hidden).map((option) => option.label);
  const shown = labels.slice(0, MOST_OPTIONS).map((label) => clip(inert(label), 60));
  return `options: ${shown.join(' | ')}${labels.length > shown.length ? ` | and ${labels.length - shown.length} more` : ''}`;
}
