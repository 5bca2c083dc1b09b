// Decides which of two clipboards a paste takes: the person's own, or what they last cut or copied in the page.
//
// What they copy in the page is put on their own clipboard too. Until that has happened, or where the browser does not
// allow it, a paste asks the server for the page's copy.

export class SharedClipboard {
  /** How many presses of a key that copies have yet to be answered. */
  #unansweredCopies = 0;
  /** The page's latest copy is not on the person's own clipboard. */
  #isUnshared = false;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    // After any of these, the person's own clipboard may hold something newer.
    for (const type of ['blur', 'copy', 'cut']) {
      addEventListener(type, () => (this.#isUnshared = false), { signal });
    }
  }

  get prefersPagesCopy() {
    return this.#unansweredCopies > 0 || this.#isUnshared;
  }

  /** @param {Promise<unknown>} answered Resolves when the server has answered a key that copies. */
  async expectCopy(answered) {
    this.#unansweredCopies += 1;
    await answered;
    this.#unansweredCopies -= 1;
  }

  /** @param {string} text What was copied in the page. */
  async share(text) {
    this.#isUnshared = true;
    try {
      await navigator.clipboard.writeText(text);
      this.#isUnshared = false;
    } catch {
      // A page that came over plain HTTP has no clipboard, and a browser may refuse one that has.
    }
  }
}
