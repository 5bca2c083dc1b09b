// Stands in for the pickers that a browser draws outside the page: those for files, dates, times and colours.

import { setText } from './dom.js';

/**
 * The attributes of the page's own input.
 * @typedef {object} Picker
 * @property {string} type
 * @property {string} value
 * @property {string} min
 * @property {string} max
 * @property {string} step
 * @property {string} accept
 * @property {boolean} multiple
 */

/** The server takes a request with this much in base64. */
const MOST_FILE_BYTES = 10 * 2 ** 20;

/** @type {Record<string, string>} */
const PROMPTS = {
  color: 'Choose a colour',
  date: 'Choose a date',
  'datetime-local': 'Choose a date and a time',
  file: 'Choose a file',
  month: 'Choose a month',
  time: 'Choose a time',
  week: 'Choose a week',
};

/** @param {File} file */
async function encodeFile(file) {
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
  const [, base64 = ''] = String(reader.result).split(';base64,');
  return { name: file.name, mimeType: file.type, base64 };
}

export class PickerBox {
  #parts;
  #field;
  #send;

  /**
   * @param {import('./dom.js').Parts} parts
   * @param {(gesture: import('./screen.js').Gesture) => void} send
   */
  constructor(parts, send) {
    this.#parts = parts;
    this.#field = /** @type {HTMLInputElement} */ (parts.choice);
    this.#send = send;
    parts.picker.onsubmit = (event) => {
      event.preventDefault();
      this.#choose();
    };
    parts.picker.onkeydown = (event) => {
      if (event.key === 'Escape') this.#answer({});
    };
    parts.cancelChoice.onclick = () => this.#answer({});
  }

  /** @param {Picker} picker */
  open({ type, value, min, max, step, accept, multiple }) {
    if (!Object.hasOwn(PROMPTS, type)) return;
    Object.assign(this.#field, { type, min, max, step, accept, multiple, value });
    setText(this.#parts.prompt, multiple ? 'Choose files' : PROMPTS[type]);
    setText(this.#parts.problem, '');
    this.#parts.picker.hidden = false;
    this.#field.focus();
  }

  close() {
    this.#parts.picker.hidden = true;
  }

  async #choose() {
    if (this.#field.type !== 'file') {
      this.#answer({ value: this.#field.value });
      return;
    }
    const files = [...(this.#field.files ?? [])];
    const size = files.reduce((sum, file) => sum + file.size, 0);
    if (size > MOST_FILE_BYTES) {
      setText(this.#parts.problem, 'That is over 10 MB, which is the most that can be sent at once.');
      return;
    }
    try {
      this.#answer({ files: await Promise.all(files.map(encodeFile)) });
    } catch {
      setText(this.#parts.problem, 'The file could not be read.');
    }
  }

  /** @param {{ value?: string, files?: object[] }} choice With neither, the person has cancelled. */
  #answer(choice) {
    if (this.#parts.picker.hidden) return;
    this.close();
    this.#send({ type: 'pick', ...choice });
    this.#parts.input.focus();
  }
}
