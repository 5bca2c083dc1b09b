// One session: its live picture, its calls, and taking it over.

import { follow, persist, request } from './api.js';
import { WHY_BLANK, describe, keyedList, show, size, write } from './dom.js';
import { capture, queueOf } from './screen.js';

/** @typedef {import('./dom.js').Parts} Parts */
/** @typedef {{ number: number, name: string, ended: string, ms: number, failed: boolean, reply: string }} Call */
/** @typedef {{ name: string, uri: string, size: number }} Download */
/**
 * @typedef {import('./api.js').Session & {
 *   control: ?string, dialog: ?{ kind: string, message: string, text: string }, tabs: { title: string, url: string, current: boolean }[],
 *   calls?: Call[], callsAnew?: boolean, errors?: string[], downloads?: Download[] }} State
 */

const MOST_CALLS = 200;

/**
 * @param {Parts} parts
 * @param {Call} call
 */
function fillCall(parts, { name, ended, ms, failed, reply }) {
  write(parts.outcome, failed ? '✕' : '✓');
  parts.outcome.ariaLabel = failed ? 'Failed' : 'Succeeded';
  write(parts.name, name);
  write(
    parts.took,
    `${ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`} · ${new Date(ended).toLocaleTimeString()}`,
  );
  write(parts.gist, reply.split('\n', 1)[0]);
  write(parts.reply, reply);
}

/**
 * Gives a function that shows the calls, errors and downloads of a state.
 * @param {Parts} parts
 * @param {Record<string, string>} query
 */
function sidePanel(parts, query) {
  const showCalls = keyedList(parts.calls, 'call', (call) => call.number, fillCall);
  const showErrors = keyedList(
    parts.errors,
    'error',
    (_, index) => index,
    (row, /** @type {string} */ text) => write(row.root, text),
  );
  const showDownloads = keyedList(
    parts.downloads,
    'download',
    (_, index) => index,
    (row, /** @type {Download} */ file) => {
      write(row.name, file.name);
      write(row.size, size(file.size));
      row.name.onclick = async () => {
        const content = await (await request('download', { ...query, uri: file.uri })).arrayBuffer();
        // Untyped, so that it can never open as a page of this origin.
        const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
        Object.assign(document.createElement('a'), { href, download: file.name }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60_000);
      };
    },
  );
  /** @type {Call[]} */
  let calls = [];
  return (/** @type {State} */ state) => {
    if (state.callsAnew || state.calls?.length) {
      calls = [...(state.calls ?? []).toReversed(), ...(state.callsAnew ? [] : calls)].slice(0, MOST_CALLS);
      showCalls(calls);
    }
    showErrors(state.errors ?? []);
    showDownloads(state.downloads ?? []);
  };
}

/** @param {State} state */
function bannerOf({ control, state, reason }) {
  const asked = reason ? `The agent asks: ${reason}` : '';
  if (control)
    return `You have control, and the agent waits. What you type is not recorded. Shift+Escape leaves the page. ${asked}`;
  return state === 'person' ? 'Someone else has control.' : asked;
}

/**
 * Resolves to true when a guest has handed the browser back.
 * @param {?string} id None for a guest.
 * @param {AbortSignal} signal
 */
export async function showSession(id, signal) {
  const parts = show('session');
  const query = id ? { sessionId: id } : /** @type {Record<string, string>} */ ({});
  parts.back.hidden = parts.side.hidden = !id;
  /** @type {State | undefined} */
  let last;
  let news = '';
  const send = queueOf((gestures) =>
    request('input', query, { method: 'POST', body: JSON.stringify({ control: last?.control, gestures }) }),
  );
  const showSide = sidePanel(parts, query);
  const showTabs = keyedList(
    parts.tabs,
    'tab',
    (_, index) => index,
    ({ root }, /** @type {State['tabs'][0]} */ tab, index) => {
      write(root, tab.title || tab.url);
      Object.assign(root, {
        ariaCurrent: String(tab.current),
        disabled: !last?.control,
        onclick: () => send({ type: 'tab', index }),
      });
    },
  );
  const answer = /** @type {HTMLInputElement} */ (parts.answer);
  capture(/** @type {HTMLTextAreaElement} */ (parts.input), send, () => parts.control.focus());
  parts.previous.onclick = () => send({ type: 'back' });
  parts.reload.onclick = () => send({ type: 'reload' });
  parts.dismiss.onclick = () => send({ type: 'dialog', accept: false });
  parts.accept.onclick = () => {
    send({ type: 'dialog', accept: true, text: answer.value || (last?.dialog?.kind === 'prompt' ? '' : null) });
    answer.value = '';
  };
  answer.onkeydown = ({ key }) => void (key === 'Enter' && parts.accept.click());

  const receive = (/** @type {State | { picture: string }} */ state) => {
    if ('picture' in state) {
      const type = state.picture.startsWith('/9j/') ? 'jpeg' : 'png';
      if (state.picture)
        Object.assign(parts.picture, { src: `data:image/${type};base64,${state.picture}`, hidden: false });
      return;
    }
    const [before, has] = [last, !!state.control];
    last = state;
    document.title = `${state.title || 'Session'} · Troupe`;
    describe(parts, state);
    showSide(state);
    showTabs(state.tabs);
    write(parts.banner, news + bannerOf(state));
    write(parts.control, has ? 'Hand back' : 'Take over');
    write(parts.message, state.dialog?.message);
    parts.picture.hidden ||= !state.tabs.length;
    write(parts.blank, parts.picture.hidden ? (WHY_BLANK[state.state] ?? 'Waiting for a picture…') : '');
    parts.browser.classList.toggle('controlled', has);
    parts.control.toggleAttribute('disabled', !has && /^(person|empty)$/.test(state.state));
    for (const name of ['previous', 'reload', 'accept', 'dismiss', 'answer'])
      parts[name].toggleAttribute('disabled', !has);
    parts.input.hidden = !has;
    parts.dialog.hidden = !state.dialog;
    // WebKit does not say which kind a dialog is.
    answer.hidden = !state.dialog || !/^(prompt|)$/.test(state.dialog.kind);
    if (!before?.dialog) answer.value = state.dialog?.text ?? '';
    if (has && (!before?.control || !before.dialog !== !state.dialog))
      (state.dialog ? (answer.hidden ? parts.accept : answer) : parts.input).focus();
    // A sign-in often goes on in a popup.
    if (has && before && state.tabs.length > before.tabs.length) send({ type: 'tab', index: state.tabs.length - 1 });
  };

  const release = (/** @type {'done' | 'release'} */ path) =>
    request(path, { ...query, control: last?.control ?? '' }, { method: 'POST', keepalive: true }).catch(() => {});
  const leave = () => last?.control && release('release');
  addEventListener('pagehide', leave, { signal });
  signal.addEventListener('abort', leave);

  for (;;) {
    const [watching, controlling] = [new AbortController(), new AbortController()];
    parts.control.onclick = () => watching.abort();
    await follow('session', query, AbortSignal.any([signal, watching.signal]), receive);
    let isDone = false;
    parts.control.onclick = async () => {
      isDone = true;
      await send(undefined);
      await release('done');
      controlling.abort();
    };
    news = '';
    // The server keeps control for a while after a break, for a stream that names it.
    const resuming = () => ({ ...query, control: last?.control ?? '' });
    await persist('session', resuming, AbortSignal.any([signal, controlling.signal]), receive).catch((error) => {
      if (isDone) return;
      if (error.status !== 409) throw error;
      if (last?.control) news = 'The connection was lost for too long, and the agent has the browser again. ';
    });
    if (signal.aborted || (isDone && !id)) return !signal.aborted;
  }
}
