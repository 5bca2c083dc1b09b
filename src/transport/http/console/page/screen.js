// Turns what a person does on the picture into gestures for the page.

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ type: string, by?: Point, modifiers?: string[] } & Record<string, unknown>} Gesture */

/** The names of the mouse buttons, by `MouseEvent.button`. */
const BUTTONS = ['Left', 'Middle', 'Right'];
/** The size of a pixel, a line and a page, by `WheelEvent.deltaMode`. */
const PIXELS_PER_WHEEL_UNIT = [1, 40, 800];
/** Keys that mean nothing by themselves. */
const UNSENT_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified)$/;

/**
 * The server's shortcuts go by Control, so a Mac's Command key is sent as that.
 * @param {KeyboardEvent | MouseEvent} event
 */
function modifiersOf(event) {
  const modifiers = [];
  if (event.shiftKey) modifiers.push('Shift');
  if (event.ctrlKey || event.metaKey) modifiers.push('Control');
  if (event.altKey) modifiers.push('Alt');
  return modifiers;
}

/**
 * A position is sent as fractions of the picture, which may be shown at any size.
 * @param {HTMLElement} overlay
 * @param {MouseEvent} event
 */
export function positionOn(overlay, event) {
  const { left, top, width, height } = overlay.getBoundingClientRect();
  return { x: (event.clientX - left) / width, y: (event.clientY - top) / height };
}

/**
 * Sends what the mouse does.
 * @param {HTMLElement} overlay Lies unseen over the picture.
 * @param {(gesture: Gesture) => void} send
 */
export function captureMouse(overlay, send) {
  /**
   * @param {'press' | 'release'} type
   * @param {MouseEvent} event
   */
  function sendButton(type, event) {
    const button = BUTTONS[event.button] ?? 'Left';
    const clicks = Math.min(event.detail || 1, 3);
    send({ type, at: positionOn(overlay, event), button, clicks, modifiers: modifiersOf(event) });
  }

  /** @param {WheelEvent} event */
  function sendWheel(event) {
    event.preventDefault();
    const unit = PIXELS_PER_WHEEL_UNIT[event.deltaMode];
    send({ type: 'wheel', at: positionOn(overlay, event), by: { x: event.deltaX * unit, y: event.deltaY * unit } });
  }

  // Capturing the pointer lets a drag go on outside the picture.
  overlay.addEventListener('pointerdown', (event) => overlay.setPointerCapture(event.pointerId));
  overlay.addEventListener('pointermove', (event) => {
    if (event.pointerType !== 'touch') send({ type: 'move', at: positionOn(overlay, event) });
  });
  overlay.addEventListener('mousedown', (event) => sendButton('press', event));
  overlay.addEventListener('mouseup', (event) => sendButton('release', event));
  overlay.addEventListener('contextmenu', (event) => event.preventDefault());
  overlay.addEventListener('wheel', sendWheel, { passive: false });
}

/**
 * Whether the gesture is a key that cuts or copies.
 * @param {Gesture} gesture
 */
export function isCopy({ key, modifiers = [] }) {
  if (modifiers.includes('Control')) return /^(c|x|Insert)$/i.test(String(key));
  return modifiers.includes('Shift') && key === 'Delete';
}

/** @param {KeyboardEvent} event */
function isPaste(event) {
  const hasControl = event.ctrlKey || event.metaKey;
  return (hasControl && event.key.toLowerCase() === 'v') || (event.shiftKey && event.key === 'Insert');
}

/**
 * Whether the key's character depends on the person's keyboard layout. Such a character is sent as text.
 * @param {KeyboardEvent} event
 */
function isLayoutCharacter(event) {
  const { key } = event;
  if ([...key].length !== 1) return false;
  const isBeyondAscii = key > '~';
  const isAltSymbol = event.altKey && !/[a-z\d]/i.test(key);
  return isBeyondAscii || isAltSymbol || event.getModifierState('AltGraph');
}

/**
 * Sends what the keyboard does. Most keys are sent as keys. The rest are left to the text area, which turns them
 * into a paste or into text.
 * @param {HTMLTextAreaElement} overlay Lies unseen over the picture, so that pasting and input methods work.
 * @param {(gesture: Gesture) => void} send
 * @param {() => void} leave Is called for Shift+Escape.
 */
export function captureKeyboard(overlay, send, leave) {
  function sendText() {
    if (overlay.value) send({ type: 'text', text: overlay.value });
    overlay.value = '';
  }

  overlay.addEventListener('keydown', (event) => {
    if (event.isComposing || isPaste(event) || isLayoutCharacter(event) || UNSENT_KEYS.test(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape' && event.shiftKey) {
      leave();
    } else {
      send({ type: 'key', key: event.key, modifiers: modifiersOf(event) });
    }
  });
  overlay.addEventListener('paste', (event) => {
    event.preventDefault();
    send({ type: 'paste', text: event.clipboardData?.getData('text/plain') ?? '' });
  });
  overlay.addEventListener('input', (event) => {
    const { isComposing } = /** @type {InputEvent} */ (event);
    if (!isComposing) sendText();
  });
  overlay.addEventListener('compositionend', sendText);
}
