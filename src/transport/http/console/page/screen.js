// Turns what a person does on the picture into gestures for the page.

/** @typedef {{ type: string } & Record<string, unknown>} Gesture */

const BUTTONS = ['Left', 'Middle', 'Right'];
const PIXELS_PER_WHEEL_UNIT = [1, 40, 800];
const UNSENT_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|NumLock|Dead|Process|Unidentified)$/;

/**
 * Gives a function that delivers gestures in order, one request at a time. Of moves that wait, only the last counts.
 * @param {(gestures: Gesture[]) => Promise<unknown>} deliver
 */
export function queueOf(deliver) {
  /** @type {Gesture[]} */
  const waiting = [];
  /** @type {Promise<unknown>} */
  let sent = Promise.resolve();
  return (/** @type {Gesture | undefined} */ gesture) => {
    if (gesture?.type === 'move' && waiting.at(-1)?.type === 'move') waiting.pop();
    if (gesture) waiting.push(gesture);
    return (sent = sent.then(() => waiting.length && deliver(waiting.splice(0))).catch(() => {}));
  };
}

/**
 * The server's shortcuts go by Control, where a Mac's go by Command.
 * @param {KeyboardEvent | MouseEvent} event
 */
function modifiersOf({ shiftKey, ctrlKey, metaKey, altKey }) {
  return [shiftKey && 'Shift', (ctrlKey || metaKey) && 'Control', altKey && 'Alt'].filter(Boolean);
}

/**
 * @param {HTMLTextAreaElement} input Lies unseen over the picture, so that paste and input methods work.
 * @param {(gesture: Gesture) => void} send
 * @param {() => void} leave
 */
export function capture(input, send, leave) {
  const at = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const { left, top, width, height } = input.getBoundingClientRect();
    return { x: (clientX - left) / width, y: (clientY - top) / height };
  };
  const button = (/** @type {string} */ type) => (/** @type {MouseEvent} */ event) =>
    send({
      type,
      at: at(event),
      button: BUTTONS[event.button] ?? 'Left',
      clicks: Math.min(event.detail || 1, 3),
      modifiers: modifiersOf(event),
    });
  const sendText = () => {
    if (input.value) send({ type: 'text', text: input.value });
    input.value = '';
  };

  // A drag goes on outside the picture.
  input.addEventListener('pointerdown', (event) => input.setPointerCapture(event.pointerId));
  input.addEventListener('pointermove', (event) => send({ type: 'move', at: at(event) }));
  input.addEventListener('mousedown', button('press'));
  input.addEventListener('mouseup', button('release'));
  input.addEventListener('contextmenu', (event) => event.preventDefault());
  input.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      const unit = PIXELS_PER_WHEEL_UNIT[event.deltaMode];
      send({ type: 'wheel', at: at(event), by: { x: event.deltaX * unit, y: event.deltaY * unit } });
    },
    { passive: false },
  );
  input.addEventListener('keydown', (event) => {
    const { key, shiftKey, altKey } = event;
    const modifiers = modifiersOf(event);
    const isPaste = (modifiers.includes('Control') && key.toLowerCase() === 'v') || (shiftKey && key === 'Insert');
    const isComposed =
      [...key].length === 1 && (key > '~' || event.getModifierState('AltGraph') || (altKey && !/[a-z\d]/i.test(key)));
    if (event.isComposing || isPaste || isComposed || UNSENT_KEYS.test(key)) return;
    event.preventDefault();
    if (key === 'Escape' && shiftKey) return leave();
    send({ type: 'key', key, modifiers });
  });
  input.addEventListener('paste', (event) => {
    event.preventDefault();
    send({ type: 'paste', text: event.clipboardData?.getData('text/plain') ?? '' });
  });
  input.addEventListener('input', (event) => /** @type {InputEvent} */ (event).isComposing || sendText());
  input.addEventListener('compositionend', sendText);
}
