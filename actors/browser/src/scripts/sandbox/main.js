// Runs the client's script once the server has sent it, and tells the server how it ended.

import { Context } from './context.js';
import { expect } from './expect.js';
import { installGlobals, toJson } from './globals.js';
import { callsDone, compileScript, receive, session, tell } from './host.js';
import { lineOf } from './surface.js';

const LAST_SEMICOLON = /;\s*(\/\/.*\s*)*$/;
const DECLARED_FUNCTION = /^\s*(?:const|let|var) (\w+) = async (?:function ?)?\(?[{ ]*page\b/;
const FOREIGN_GLOBALS = /^(require|process|fetch|document|window|localStorage|chromium|browser) is not defined/;
const FOREIGN_ADVICE =
  '. A script has only page, context and expect. What is to run in the page goes into page.evaluate(() => …)';

/**
 * The script is a function, an expression, or a function's body. Nothing is put on a line before it, so that its own
 * line numbers hold.
 * @param {string} code
 * @returns {() => Promise<unknown>}
 */
function compileAnyForm(code) {
  const bare = code.replace(/^(\s*)(export default|module\.exports =)/, '$1').replace(LAST_SEMICOLON, '');
  try {
    return compileScript(`(async () => (${bare}\n))`);
  } catch {
    // A body that only declares a function of the page means it to be called.
    const [, declared] = DECLARED_FUNCTION.exec(code) ?? [];
    const isUnused = declared && code.split(new RegExp(`\\b${declared}\\s*[(,)]`)).length === 1;
    return compileScript(`(async () => {${code}\n${isUnused ? `return ${declared};` : ''}})`);
  }
}

/** @param {unknown} error */
function reportFailure(error) {
  let message = error instanceof Error ? error.message : (toJson(error) ?? 'undefined');
  // The interpreter throws null if it has no memory left even for an error.
  if (error === null || message === 'out of memory') message = 'The script ran out of memory.';
  else if (error instanceof Error && !/^(Timeout)?Error$/.test(error.name)) message = `${error.name}: ${message}`;
  if (error instanceof ReferenceError && FOREIGN_GLOBALS.test(error.message)) message += FOREIGN_ADVICE;
  tell({ threw: { message, line: lineOf(error) ?? session.line } });
}

/** @param {import('./host.js').Options} start */
async function runClientScript({ start: code, tab, timeouts, events }) {
  Object.assign(Error, { stackTraceLimit: 50 });
  installGlobals();
  const context = new Context(tab);
  const page = context._first;
  Object.assign(session, { timeouts, fail: reportFailure, onEvent: context._handle.bind(context) });
  Object.assign(globalThis, { context, expect, page });
  receive({ events });
  try {
    let value = await compileAnyForm(code)();
    if (typeof value === 'function') {
      // As in a test, the function may take `{ page }`.
      const takesFixtures = /^[^(]*\(\s*\{/.test(String(value));
      value = await value(takesFixtures ? { context, page } : page);
    }
    // A call that the script did not await is still carried out.
    await callsDone();
    tell({ returned: { json: toJson(value) } });
  } catch (error) {
    reportFailure(error);
  }
}

/** The interpreter calls this with each line from the server. @param {string} line */
export function deliver(line) {
  const message = JSON.parse(line);
  if ('start' in message) runClientScript(message);
  else receive(message);
}
