// Delivers a person's gestures in order, with one request at a time, and says when some were lost.

/** @typedef {import('./screen.js').Gesture} Gesture */

/** A request has at most this many gestures, so that it ends in good time even on a slow engine. */
const MOST_PER_REQUEST = 20;

/** @param {Gesture} gesture */
function onlyLooks({ type }) {
  return type === 'move' || type === 'wheel';
}

export class GestureQueue {
  /** @type {Gesture[]} */
  #waiting = [];
  /** Resolves when the last request that was queued has ended. */
  #delivered = Promise.resolve();
  #losses = 0;
  #deliver;
  #onLoss;

  /**
   * @param {(gestures: Gesture[]) => Promise<unknown>} deliver
   * @param {(error: unknown) => void} onLoss Is not called for a move or a scroll, which the picture shows to be lost.
   */
  constructor(deliver, onLoss) {
    this.#deliver = deliver;
    this.#onLoss = onLoss;
  }

  /** @param {Gesture} gesture */
  push(gesture) {
    const last = this.#waiting.at(-1);
    // Moves in a row that are still waiting become one, and so do turns of the wheel.
    if (last?.type === gesture.type && onlyLooks(gesture)) {
      this.#waiting.pop();
      if (last.by && gesture.by) gesture.by = { x: last.by.x + gesture.by.x, y: last.by.y + gesture.by.y };
    }
    this.#waiting.push(gesture);
    this.flush();
  }

  /** Waits for the gestures that are on their way, and says whether all of them arrived. */
  async flush() {
    const earlierLosses = this.#losses;
    this.#delivered = this.#delivered.then(() => this.#deliverWaiting());
    await this.#delivered;
    return this.#losses === earlierLosses;
  }

  async #deliverWaiting() {
    while (this.#waiting.length > 0) {
      const gestures = this.#waiting.splice(0, MOST_PER_REQUEST);
      try {
        await this.#deliver(gestures);
      } catch (error) {
        if (gestures.every(onlyLooks)) continue;
        // Nothing is sent again, since it could land on something else. What follows goes too, or an Enter would
        // submit half a password.
        this.#waiting = [];
        this.#losses += 1;
        this.#onLoss(error);
      }
    }
  }
}
