// The panel beside a session's picture, with its calls, console errors and downloads.

import { showAlert } from './alert.js';
import { HttpError, describeFailure, request } from './api.js';
import { KeyedList, formatSize, setText } from './dom.js';

/** @typedef {import('./api.js').Query} Query */
/** @typedef {import('./dom.js').Parts} Parts */
/**
 * @typedef {object} Call
 * @property {number} number
 * @property {string} name
 * @property {string} arguments As JSON, with passwords masked.
 * @property {string} ended
 * @property {number} ms
 * @property {boolean} failed
 * @property {string} reply
 * @property {boolean} isShortened The server has kept only the start of its arguments and reply.
 */
/** @typedef {{ name: string, uri: string, size: number, hasExpired: boolean }} Download */
/**
 * The part of a session's state that the panel shows. A guest is sent none of it.
 * @typedef {object} Activity
 * @property {Call[]} [calls] The calls since the last message, with the oldest first.
 * @property {boolean} [callsAnew] These calls replace the earlier ones.
 * @property {string[]} [errors]
 * @property {Download[]} [downloads]
 */

const NOT_FOUND = 404;
const MAX_CALLS = 200;
const DOWNLOAD_URL_LIFETIME_MS = 60_000;

/** @param {number} ms */
function formatDuration(ms) {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/**
 * @param {Parts} row
 * @param {Call} call
 */
function fillCall(row, call) {
  const { name, ended, ms, failed, reply } = call;
  setText(row.outcome, failed ? '✕' : '✓');
  row.outcome.ariaLabel = failed ? 'Failed' : 'Succeeded';
  setText(row.name, name);
  setText(row.took, `${formatDuration(ms)} · ${new Date(ended).toLocaleTimeString()}`);
  const [firstLine] = reply.split('\n', 1);
  setText(row.gist, firstLine);
  setText(row.arguments, call.arguments);
  setText(row.reply, reply);
  row.shortened.hidden = !call.isShortened;
}

/**
 * @param {Parts} row
 * @param {string} text
 */
function fillError(row, text) {
  setText(row.root, text);
}

/**
 * Fetches a download with this tab's credentials, which a plain link could not send, and saves it.
 * @param {Download} file
 * @param {Query} query
 */
async function save(file, query) {
  let bytes;
  try {
    const response = await request('download', { ...query, uri: file.uri });
    bytes = await response.arrayBuffer();
  } catch (error) {
    const isGone = error instanceof HttpError && error.status === NOT_FOUND;
    showAlert(`${file.name} was not saved. ${isGone ? 'It has expired' : describeFailure(error)}.`);
    return;
  }
  // The file loses its own type, so that it can never open as a page of this origin.
  const blob = new Blob([bytes], { type: 'application/octet-stream' });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(blob);
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_URL_LIFETIME_MS);
}

export class SidePanel {
  /**
   * The calls that are shown, with the newest first.
   * @type {Call[]}
   */
  #calls = [];
  #callList;
  #errorList;
  #downloadList;

  /**
   * @param {Parts} parts
   * @param {Query} query Names the session.
   */
  constructor(parts, query) {
    /**
     * @param {Parts} row
     * @param {Download} file
     */
    function fillDownload(row, file) {
      setText(row.name, file.name);
      setText(row.size, file.hasExpired ? 'Expired' : formatSize(file.size));
      row.name.toggleAttribute('disabled', file.hasExpired);
      row.name.onclick = () => save(file, query);
    }
    this.#callList = new KeyedList(parts.calls, 'call', fillCall, (call) => call.number);
    this.#errorList = new KeyedList(parts.errors, 'error', fillError);
    this.#downloadList = new KeyedList(parts.downloads, 'download', fillDownload);
  }

  /** @param {Activity} activity */
  update({ calls = [], callsAnew, errors = [], downloads = [] }) {
    if (callsAnew || calls.length > 0) {
      const earlier = callsAnew ? [] : this.#calls;
      this.#calls = [...calls.toReversed(), ...earlier].slice(0, MAX_CALLS);
      this.#callList.update(this.#calls);
    }
    this.#errorList.update(errors);
    this.#downloadList.update(downloads);
  }
}
