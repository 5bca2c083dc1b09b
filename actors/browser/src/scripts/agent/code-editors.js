// Recognises code editors, which keep their text in a model and draw only the lines that are in view.
//
// Most take their keys through a sink, which is a hidden text area or an element with an EditContext. The sink lies in
// a box that also holds the drawn lines. Others are one editable element, with an element for each line.

import { askForCopy } from './clipboard.js';
import { isKeySink } from './clipping.js';
import { childrenOf, closest, lineage } from './dom.js';
import { nameOf } from './names.js';
import { attached } from './refs.js';
import { CONTROLS, isEditingHost, roleOf } from './roles.js';
import { doc, dom } from './unshadowed.js';

const TERMINAL_NAME = /\b(terminal|shell|tty)\b/i;
const EDITOR_NAME = /\b(editor|code|source)\b/i;
const SMALLEST_BOX = { width: 40, height: 12 };
/** The box is one of this many ancestors of the sink. */
const NEAREST_ANCESTORS = 3;
/** What an editor opens over its text, such as a list of completions. */
const OVERLAY_ROLES = /^(alert|dialog|listbox|menu|status|tooltip)$/;

/**
 * A terminal has a sink too. It must not get an editor's shortcuts, which the program in it would act on.
 * @param {Element} sink
 */
function isTerminal(sink) {
  if (dom(/** @type {any} */ (sink)).editContext) return false;
  return dom(sink).getAttribute('aria-multiline') === 'false' || TERMINAL_NAME.test(nameOf(sink));
}

/**
 * Whether a person could put a caret in the element's own text. A gutter's numbers have an arrow over them.
 * @param {CSSStyleDeclaration} style
 */
function isCodeStyle(style) {
  const keepsSpaces = /^(pre|pre-wrap|break-spaces)$/.test(style.whiteSpace);
  return style.cursor === 'text' || (keepsSpaces && style.cursor === 'auto' && style.userSelect !== 'none');
}

/**
 * The element in which a sink's editor draws its text.
 * @param {Element} sink
 */
export function editorBoxOf(sink) {
  if (!isKeySink(sink) || !dom(sink).checkVisibility({ visibilityProperty: true })) return undefined;
  if (dom(sink).matches('[aria-hidden=true],[tabindex="-1"][readonly]') || isTerminal(sink)) return undefined;
  const isRoomy = (/** @type {Element} */ element) =>
    dom(element).clientWidth >= SMALLEST_BOX.width && dom(element).clientHeight >= SMALLEST_BOX.height;
  const showsOwnText = !(sink instanceof HTMLTextAreaElement) && dom(sink).firstChild && isRoomy(sink);
  if (showsOwnText) return undefined;

  const box = [...lineage(sink)].slice(1, NEAREST_ANCESTORS + 1).find(isRoomy);
  if (!box || box === doc.body || getComputedStyle(box).position === 'static') return undefined;
  const isSurface = (/** @type {Element} */ element) =>
    dom(element).clientWidth * 2 >= dom(box).clientWidth && isCodeStyle(getComputedStyle(element));
  return [...dom(box).querySelectorAll('div,pre')].some(isSurface) ? box : undefined;
}

/**
 * The editors of a document or shadow root, each as its box and its sink.
 * @param {Node} root
 * @returns {Map<Element, HTMLElement>}
 */
export function editorsIn(root) {
  const editors = new Map();
  for (const sink of dom(/** @type {Document} */ (root)).querySelectorAll('textarea,[role=textbox]')) {
    const box = editorBoxOf(sink);
    if (box) editors.set(box, sink);
  }
  return editors;
}

/**
 * The sink of the editor that a node lies in.
 * @param {Node} node
 */
export function sinkAround(node) {
  const editors = editorsIn(dom(node).getRootNode());
  const box = editors.size ? closest(node, (ancestor) => editors.has(ancestor)) : undefined;
  return box && editors.get(box);
}

/**
 * Whether a field belongs to an editor with a model of its own. The field must have the focus, because the last test
 * is whether it answers a request to copy with plain text, as such an editor does for the caret's line.
 * @param {Element} field
 */
export function isCodeEditor(field) {
  if (isKeySink(field)) {
    if (isTerminal(field)) return false;
    if (!(field instanceof HTMLTextAreaElement)) return true;
    if (dom(field).getAttribute('aria-multiline') === 'true' || EDITOR_NAME.test(nameOf(field))) return true;
    return field.value !== '' || askForCopy(field) !== undefined || field.value !== '';
  }
  if (!mayBeCodeEditor(field)) return false;
  return askForCopy(field)?.html === '';
}

/**
 * Whether a field looks like a code editor's, as far as that can be told without the focus.
 * @param {Element} field
 */
export function mayBeCodeEditor(field) {
  if (isKeySink(field)) return !isTerminal(field);
  const isMadeOfLines = isEditingHost(field) && dom(field).firstElementChild instanceof HTMLDivElement;
  return isMadeOfLines && dom(field).getAttribute('spellcheck') === 'false' && isCodeStyle(getComputedStyle(field));
}

/**
 * Whether an element that is hidden from screen readers is the column of line numbers beside an editable element.
 * @param {Element} element
 */
export function isGutter(element) {
  const next = dom(element).nextElementSibling;
  if (!next || !isEditingHost(next)) return false;
  return mayBeCodeEditor(next) || /^[\d\s]+$/.test(dom(element).textContent ?? '');
}

/**
 * Whether an editable element has an empty block in place of the lines that it has not drawn.
 * @param {Element} host
 */
export function leavesOutLines(host) {
  const isSpacer = (/** @type {Element} */ block) => !dom(block).firstChild && dom(block).clientHeight > 0;
  return mayBeCodeEditor(host) && [...dom(host).children].some(isSpacer);
}

/**
 * The text that is selected in an editor's model, or null if the editor does not tell.
 * @param {{ target: number }} request
 */
export function editorSelection({ target }) {
  const field = attached(target);
  const selected = askForCopy(field)?.text ?? selectionInSink(field);
  return selected?.replaceAll('\r\n', '\n') ?? null;
}

/** @param {Element} sink */
function selectionInSink(sink) {
  const context = dom(/** @type {any} */ (sink)).editContext;
  if (context) return /** @type {string} */ (context.text).substring(context.selectionStart, context.selectionEnd);
  if (!(sink instanceof HTMLTextAreaElement) || !sink.value) return undefined;
  return sink.value.slice(sink.selectionStart, sink.selectionEnd);
}

/**
 * Collects the text of each block that holds code.
 * @param {Element} parent
 * @param {Element} block The nearest block around `parent`, or `parent` itself.
 * @param {Map<Element, string>} lines
 */
function collectLines(parent, block, lines) {
  const style = getComputedStyle(parent);
  const isCode = style.visibility === 'visible' && isCodeStyle(style);
  for (const child of childrenOf(parent)) {
    if (child instanceof Text && isCode) lines.set(block, (lines.get(block) ?? '') + child.data);
    if (!(child instanceof HTMLElement) || CONTROLS.has(roleOf(child)) || OVERLAY_ROLES.test(roleOf(child))) continue;
    const { display } = getComputedStyle(child);
    if (display !== 'none') collectLines(child, display.startsWith('inline') ? block : child, lines);
  }
}

/**
 * The lines that an editor has drawn, from the top down, and whether it seems to have more than it shows.
 * @param {Element} box
 */
export function drawnCode(box) {
  /** @type {Map<Element, string>} */
  const blocks = new Map();
  collectLines(box, box, blocks);
  // An editor reuses the elements of lines that have left its view, so their order in the document says nothing.
  const written = [...blocks].filter(([, text]) => /[^\s\u200b]/.test(text));
  const lines = written.map(([block, text]) => ({ text, place: dom(block).getBoundingClientRect() }));
  lines.sort((a, b) => a.place.top - b.place.top);

  const lineHeight = Math.max(1, Math.min(...lines.map(({ place }) => place.height)));
  let text = '';
  lines.forEach((line, index) => {
    const gap = index ? line.place.top - lines[index - 1].place.bottom : -lineHeight;
    const emptyLines = Math.min(Math.round(gap / lineHeight), lines.length);
    text += '\n'.repeat(Math.max(0, emptyLines + 1)) + line.text;
  });

  const view = dom(box).getBoundingClientRect();
  const isPartial = lines.some(({ place }) => place.top < view.top - 1 || place.bottom > view.bottom + 1);
  return { text: text.replaceAll('\u00a0', ' ').replace(/[\u200b\u200c]/g, ''), isPartial };
}

/**
 * The text that an editor has drawn.
 * @param {{ target: number }} request
 */
export function editorView({ target }) {
  const box = editorBoxOf(attached(target));
  return box ? drawnCode(box).text : '';
}
