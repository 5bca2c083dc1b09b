// Accessible names, by the W3C's "Accessible Name and Description Computation" and its HTML mapping.

import { childrenOf, isUnrendered, labelsOf, referencedBy } from './dom.js';
import { NAMED_BY_CONTENT, isSelected, roleOf } from './roles.js';
import { squeeze } from './text.js';

/**
 * @typedef {object} Naming
 * @property {Element} subject The element being named.
 * @property {Set<Element>} visited
 * @property {boolean} [referenced] Inside an aria-labelledby traversal.
 * @property {boolean} [includeHidden] The traversal began at a hidden element.
 */

const CAPTION_TAGS = new Map([
  ['fieldset', 'legend'],
  ['table', 'caption'],
  ['svg', 'title'],
]);
const DEFAULT_LABELS = new Map([
  ['submit', 'Submit'],
  ['reset', 'Reset'],
]);
// Their content says nothing about the control that holds them.
const SILENT_INSIDE_NAMES = /^(dialog|grid|group|iframe|menu|menubar|navigation|tree)$/;
/** @type {WeakSet<Element>} */
const passwordFields = new WeakSet();

/**
 * A field stays a password field after a "show" button changes its type.
 * @param {Element} element
 */
export function isPassword(element) {
  if (
    element instanceof HTMLInputElement &&
    (element.type === 'password' || element.autocomplete.endsWith('-password'))
  )
    passwordFields.add(element);
  return passwordFields.has(element);
}

/**
 * @param {Element} element
 * @param {string} [role]
 */
export function nameOf(element, role = roleOf(element)) {
  return squeeze(alternative(element, role, { subject: element, visited: new Set() }));
}

/**
 * What a field or range holds, as a person reads it.
 * @param {Element} element
 * @param {string} role
 * @returns {string | undefined}
 */
export function valueOf(element, role) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (/^(slider|spinbutton|progressbar|meter)$/.test(role)) {
    const native = 'value' in element && !element.matches(':indeterminate') ? String(element.value) : '';
    return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? native;
  }
  if (role === 'listbox')
    return [...element.querySelectorAll('[role=option]')]
      .filter(isSelected)
      .map((option) => nameOf(option))
      .join(' ');
  if (!/^(textbox|searchbox|combobox)$/.test(role)) return undefined;
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement))
    return /** @type {HTMLElement} */ (element).innerText;
  return isPassword(element) && element.value ? '••••••' : element.value;
}

/** @param {Element} element */
function isHiddenFromNames(element) {
  const { display, visibility } = getComputedStyle(element);
  return display === 'none' || visibility !== 'visible' || element.getAttribute('aria-hidden') === 'true';
}

/**
 * @param {Element[]} sources
 * @param {Naming} naming
 */
function fromElements(sources, naming) {
  const parts = sources.map((source) => {
    const includeHidden = naming.includeHidden || isHiddenFromNames(source) || !source.checkVisibility();
    return alternative(source, roleOf(source), { ...naming, includeHidden });
  });
  return squeeze(parts.join(' '));
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function fromHost(element, naming) {
  const labels = labelsOf(element).filter((label) => !naming.visited.has(label));
  const labelled = labels.length ? fromElements(labels, naming) : '';
  if (labelled) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'image') return element.alt || element.getAttribute('value') || element.title || 'Submit';
    if (/^(button|submit|reset)$/.test(element.type))
      return element.getAttribute('value') ?? DEFAULT_LABELS.get(element.type) ?? '';
  }
  if (element.localName === 'img' || element.localName === 'area') return element.getAttribute('alt') ?? '';
  if (element.localName === 'option' || element.localName === 'optgroup') return element.getAttribute('label') ?? '';
  const tag = CAPTION_TAGS.get(element.localName);
  const caption = tag && element.querySelector(`:scope > ${tag}`);
  if (!caption) return '';
  return tag === 'title' ? (caption.textContent ?? '') : fromContent(caption, naming);
}

/**
 * The text that CSS puts before or after an element.
 * @param {Element} element
 * @param {'::before' | '::after'} side
 */
export function generatedText(element, side) {
  const style = getComputedStyle(element, side);
  if (!style.content.includes('"') || style.display === 'none') return '';
  /** @type {string[]} */
  const tokens = style.content.match(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g) ?? [];
  const strings = tokens.slice(tokens.lastIndexOf('/') + 1).filter((token) => token.startsWith('"'));
  const text = strings
    .map((token) => token.slice(1, -1))
    .join('')
    .replace(/\\([0-9a-f]{1,6}) ?|\\(.)/g, (_, code, plain) => plain ?? String.fromCodePoint(parseInt(code, 16)));
  return style.display === 'inline' && !tokens.includes('/') ? text : ` ${text} `;
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function fromContent(element, naming) {
  let text = generatedText(element, '::before');
  for (const child of childrenOf(element)) {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || isUnrendered(child) || (!naming.includeHidden && isHiddenFromNames(child)))
      continue;
    const role = roleOf(child);
    if (!naming.referenced && SILENT_INSIDE_NAMES.test(role)) continue;
    const part = alternative(child, role, naming);
    const { display } = getComputedStyle(child);
    const apart =
      (display !== 'inline' && display !== 'contents') ||
      child.localName === 'br' ||
      (part && (role === 'img' || child.hasAttribute('aria-label')));
    text += apart ? ` ${part} ` : part;
  }
  return text + generatedText(element, '::after');
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {Naming} naming
 * @returns {string}
 */
function alternative(element, role, naming) {
  const isSubject = element === naming.subject;
  if (naming.visited.has(element) && !(isSubject && naming.referenced)) return '';
  naming.visited.add(element);
  if (!naming.referenced && element.hasAttribute('aria-labelledby')) {
    const referenced = fromElements(referencedBy(element, 'aria-labelledby'), {
      ...naming,
      visited: new Set(),
      referenced: true,
    });
    if (referenced) return referenced;
  }
  const embedded = isSubject ? undefined : valueOf(element, role);
  if (embedded !== undefined) return embedded;
  const stated = element.getAttribute('aria-label')?.trim() || fromHost(element, naming);
  if (stated) return stated;
  const readsContent = !isSubject || naming.referenced || NAMED_BY_CONTENT.has(role);
  const content = readsContent && !element.matches('input,select,textarea') ? fromContent(element, naming) : '';
  if (content.trim() || !(isSubject || role || naming.referenced)) return content;
  return (
    element.getAttribute('title') ||
    element.getAttribute('placeholder') ||
    element.getAttribute('aria-placeholder') ||
    content
  );
}
