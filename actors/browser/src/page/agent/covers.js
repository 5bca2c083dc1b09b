// What lies over the page, and the control that would take it away.

import { closest, elementAt, encloses, isVisible, lineage, queryDeep } from './dom.js';
import { nameOf } from './names.js';

const DIALOGS = 'dialog[open],[role=dialog],[role=alertdialog]';
const DISMISSING = [
  /^(close|dismiss|[x×✕✖]$)/i,
  /\b(close|dismiss|no thanks|not now|skip|later|got it|ok(ay)?)\b/i,
  /\b(accept|agree|allow|reject|decline|continue|cancel)\b/i,
];
const MOST_SAMPLES = 30;

/** @param {Element} element */
function centreHit(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return width && height ? elementAt(x + width / 2, y + height / 2) : null;
}

/** @param {Element} element */
function fillsViewport(element) {
  const { width, height } = element.getBoundingClientRect();
  return width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
}

/** @param {Element} element */
function floats(element) {
  return /^(fixed|absolute|sticky)$/.test(getComputedStyle(element).position);
}

/** The dialog that can be operated, if there is one. */
function topDialog() {
  const centre = closest(elementAt(innerWidth / 2, innerHeight / 2), (element) => element.matches(DIALOGS));
  return centre ?? [...document.querySelectorAll(DIALOGS)].findLast((dialog) => encloses(dialog, centreHit(dialog)));
}

/**
 * A layer that fills the viewport and has other content beneath it, which sets it apart from an app's fixed shell.
 */
function backdrop() {
  const layer = closest(
    elementAt(2, innerHeight - 2),
    (element) => getComputedStyle(element).position === 'fixed' && fillsViewport(element),
  );
  if (!layer) return undefined;
  let samples = 0;
  for (const element of document.querySelectorAll('a,button,input,h1,h2,p')) {
    if (encloses(layer, element) || !element.checkVisibility({ visibilityProperty: true })) continue;
    if (encloses(layer, centreHit(element))) return layer;
    if (++samples > MOST_SAMPLES) break;
  }
  return undefined;
}

/** The element that holds the page's attention while the rest cannot be operated. */
export function modal() {
  const dialog = topDialog();
  if (dialog?.matches(':modal,[aria-modal=true]')) return dialog;
  const layer = backdrop();
  return layer && (dialog ?? layer);
}

/**
 * The whole thing that `hit` is part of, and its most likely way out.
 * @param {Element} hit What is on top at the target's place.
 * @param {Element} target
 */
export function coverOver(hit, target) {
  const layers = [...lineage(hit)].filter((element) => !encloses(element, target));
  const layer = layers.findLast(floats) ?? hit;
  const blocking = modal();
  const cover = blocking && !encloses(blocking, target) ? blocking : (layer.querySelector(DIALOGS) ?? layer);
  const controls = queryDeep(
    cover,
    'button,[role=button],a,input[type=button],input[type=submit],[onclick],[class*=close i]',
  ).filter(isVisible);
  const named = (/** @type {RegExp} */ words) =>
    controls.find((control) => words.test(nameOf(control, 'button') || control.getAttribute('class') || ''));
  return {
    cover,
    dismiss: DISMISSING.map(named).find(Boolean) ?? controls.find((control) => control.localName !== 'a'),
  };
}
