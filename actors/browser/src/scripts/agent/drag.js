// Follows how far a drag gets, and drags by script for engines whose input does not start a native drag.

import { emit, on } from '../channel.js';
import { swallowClick } from './click-guard.js';
import { closest, elementAt, hasListener } from './dom.js';
import { centreOf } from './reach.js';
import { attached, elementOf } from './refs.js';
import { hasReacted } from './settle.js';
import { doc, dom } from './unshadowed.js';

/** @typedef {import('./reach.js').Point} Point */

/**
 * The latest event of each type since the drag was about to begin.
 * @type {Map<string, Event>}
 */
const dragEvents = new Map();
let isWatchingDrag = false;
let pageTracksPointer = false;
/**
 * The drag that this script is making, with the element that it is over and whether that would take a drop.
 * @type {{ source: Element, dataTransfer: DataTransfer, point: Point, over?: Element, accepts?: boolean } | undefined}
 */
let scriptedDrag;

on('tracking', () => {
  pageTracksPointer = true;
});

/** @param {Event} event */
function noteDragEvent(event) {
  dragEvents.set(event.type, event);
}

export function watchDrag() {
  isWatchingDrag = true;
  dragEvents.clear();
  for (const type of ['mousedown', 'dragstart', 'drop']) addEventListener(type, noteDragEvent, true);
}

/**
 * Says how far the drag has got. Returns undefined if this document was loaded after the drag began.
 * @param {{ source: number | null }} request
 */
export function dragProgress({ source }) {
  if (!isWatchingDrag) return undefined;
  const start = dragEvents.get('dragstart');
  emit('tracking?');
  const sourceElement = source ? elementOf(source) : undefined;
  const listens = pageTracksPointer || closest(sourceElement ?? null, hasListener);
  return {
    native: !!start && !start.defaultPrevented,
    dropped: dragEvents.has('drop'),
    reacted: hasReacted(),
    listens: !!listens,
  };
}

/**
 * @param {Element} element
 * @param {string} type
 * @param {{ dataTransfer: DataTransfer, point: Point }} drag
 * @returns {boolean} False if a listener prevented the default.
 */
function fireDragEvent(element, type, { dataTransfer, point }) {
  const place = { clientX: point.x, clientY: point.y, view: doc.defaultView };
  const init = { dataTransfer, ...place, bubbles: true, cancelable: true, composed: true };
  return dom(element).dispatchEvent(new DragEvent(type, init));
}

/** @param {Element | null} element */
function draggableAround(element) {
  return closest(element, (ancestor) => ancestor instanceof HTMLElement && dom(ancestor).draggable);
}

/** @param {{ target: number }} request */
export function isDraggable({ target }) {
  return !!draggableAround(attached(target));
}

/**
 * Starts a native drag from the press that has just been made, if a browser would. Some lists make an item draggable
 * only when it is pressed. As in a real drag, the page does not hear of the button's release.
 */
export function startScriptedDrag() {
  const press = dragEvents.get('mousedown');
  if (!(press instanceof MouseEvent) || press.defaultPrevented) return false;
  const point = { x: press.clientX, y: press.clientY };
  const source = draggableAround(elementAt(point.x, point.y));
  if (!source) return false;

  scriptedDrag = { source, dataTransfer: new DataTransfer(), point };
  const hasStarted = fireDragEvent(source, 'dragstart', scriptedDrag);
  if (hasStarted) swallowClick();
  return hasStarted;
}

/** @param {{ point: Point }} request */
export function moveScriptedDrag({ point }) {
  const drag = scriptedDrag;
  const hit = elementAt(point.x, point.y);
  if (!drag || !hit) return;
  drag.point = point;
  fireDragEvent(drag.source, 'drag', drag);
  if (hit !== drag.over) {
    fireDragEvent(hit, 'dragenter', drag);
    if (drag.over) fireDragEvent(drag.over, 'dragleave', drag);
    drag.over = hit;
  }
  // An element accepts a drop by preventing the default of `dragover`.
  drag.accepts = !fireDragEvent(hit, 'dragover', drag);
}

export function endScriptedDrag() {
  const drag = scriptedDrag;
  scriptedDrag = undefined;
  if (!drag) return;
  if (drag.over) fireDragEvent(drag.over, drag.accepts ? 'drop' : 'dragleave', drag);
  fireDragEvent(drag.source, 'dragend', drag);
}

/** @typedef {{ name: string, mimeType: string, base64: string }} FileData */

/** @param {FileData[]} files */
export function dataTransferOf(files) {
  const dataTransfer = new DataTransfer();
  for (const { name, mimeType, base64 } of files) {
    const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    dataTransfer.items.add(new File([bytes], name, { type: mimeType }));
  }
  return dataTransfer;
}

/** @param {{ target: number, files: FileData[], data: [string, string][] }} request */
export function dropOn({ target, files, data }) {
  const dataTransfer = dataTransferOf(files);
  for (const [type, value] of data) dataTransfer.setData(type, value);
  const element = attached(target);
  const drag = { dataTransfer, point: centreOf(element) };
  fireDragEvent(element, 'dragenter', drag);
  const accepts = !fireDragEvent(element, 'dragover', drag);
  fireDragEvent(element, accepts ? 'drop' : 'dragleave', drag);
}
