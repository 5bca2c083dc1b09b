// Drag and drop by script, for engines whose input does not start a native drag.

import { closest } from './dom.js';
import { announceChange } from './fields.js';
import { attached, elementOf } from './refs.js';
import { nextFrame } from './settle.js';

/**
 * @param {Element} element
 * @param {string} type
 * @param {DataTransfer} dataTransfer
 * @returns {boolean} False if a listener prevented the default.
 */
function fireDrag(element, type, dataTransfer) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const place = { clientX: x + width / 2, clientY: y + height / 2 };
  return element.dispatchEvent(
    new DragEvent(type, { dataTransfer, ...place, bubbles: true, cancelable: true, composed: true }),
  );
}

/**
 * As in a real drag, an element that does not accept it gets no drop.
 * @param {Element} element
 * @param {DataTransfer} dataTransfer
 */
function deliver(element, dataTransfer) {
  fireDrag(element, 'dragenter', dataTransfer);
  fireDrag(element, fireDrag(element, 'dragover', dataTransfer) ? 'dragleave' : 'drop', dataTransfer);
}

/** @param {number} target */
function draggableAt(target) {
  return closest(attached(target), (element) => element instanceof HTMLElement && element.draggable);
}

/** @param {{ target: number }} request */
export function isDraggable({ target }) {
  return !!draggableAt(target);
}

/** @param {{ from: number, to: number }} request */
export async function dragByScript({ from, to }) {
  const [source, dataTransfer] = [draggableAt(from), new DataTransfer()];
  if (!source || !fireDrag(source, 'dragstart', dataTransfer)) return;
  await nextFrame();
  deliver(attached(to), dataTransfer);
  fireDrag(source, 'dragend', dataTransfer);
}

/** @typedef {{ name: string, mimeType: string, base64: string }} Carried */

/** @param {Carried[]} files */
function transferOf(files) {
  const dataTransfer = new DataTransfer();
  for (const { name, mimeType, base64 } of files) {
    dataTransfer.items.add(
      new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type: mimeType }),
    );
  }
  return dataTransfer;
}

/** @param {{ target: number, files: Carried[], data: [string, string][] }} request */
export function dropOn({ target, files, data }) {
  const dataTransfer = transferOf(files);
  for (const [type, value] of data) dataTransfer.setData(type, value);
  deliver(attached(target), dataTransfer);
}

/**
 * For a browser on another machine, to which a path means nothing.
 * @param {{ target: number, files: Carried[] }} request
 */
export function giveFiles({ target, files }) {
  const input = /** @type {HTMLInputElement} */ (elementOf(target));
  input.files = transferOf(files).files;
  announceChange(input);
}
