// Turns a swipe on the picture into scrolling. A tap arrives as a click, and the browser keeps a pinch for zooming.

import { positionOn } from './screen.js';

/** A finger that has moved by fewer pixels than this is still tapping. */
const TAP_SLOP = 8;

/**
 * @param {HTMLElement} overlay Lies unseen over the picture.
 * @param {HTMLImageElement} picture
 * @param {(gesture: import('./screen.js').Gesture) => void} send
 */
export function captureSwipes(overlay, picture, send) {
  /**
   * Where the one finger on the picture came down, and where it last scrolled from.
   * @type {{ start: PointerEvent, last: PointerEvent } | undefined}
   */
  let swipe;

  overlay.addEventListener('pointerdown', (event) => {
    const isOneFinger = event.pointerType === 'touch' && event.isPrimary;
    swipe = isOneFinger ? { start: event, last: event } : undefined;
  });
  overlay.addEventListener('pointermove', (event) => {
    if (event.pointerId !== swipe?.start.pointerId) return;
    const x = swipe.last.clientX - event.clientX;
    const y = swipe.last.clientY - event.clientY;
    if (swipe.last === swipe.start && Math.hypot(x, y) < TAP_SLOP) return;
    swipe.last = event;
    // The page keeps up with the finger, however small its picture is.
    const scale = picture.naturalWidth / overlay.clientWidth;
    send({ type: 'wheel', at: positionOn(overlay, swipe.start), by: { x: x * scale, y: y * scale } });
  });
}
