// How each peer is started, and asked for each step of a task.
//
// A step gives the peer's own reply, and whether it failed. A look also gives the page, with its refs and values written
// as Troupe writes them, which is what the tasks' words are matched against.

import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { AGENT_BROWSER, CHROMIUM, DEVTOOLS, PEERS, playwright } from '../../../bench/lib/contenders.js';
import { Server, newHome } from '../../../bench/lib/server.js';

const COMMAND_LIMIT_MS = 60_000;

async function connectTo(contender) {
  const server = new Server(contender.command, contender);
  const client = await server.stdioClient();
  return { call: (tool, given) => client.attempt(tool, given), close: () => server.stop() };
}

/** Gives a function that runs one command of a program, always in the same folder. */
function commandsOf([program, ...leading], extraEnv) {
  const home = newHome();
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: join(home, 'tmp'), ...extraEnv };
  return (...words) =>
    promisify(execFile)(program, [...leading, ...words], { cwd: home, env, timeout: COMMAND_LIMIT_MS }).then(
      ({ stdout }) => ({ text: stdout, failed: false }),
      ({ stdout, stderr }) => ({ text: stdout + stderr, failed: true }),
    );
}

async function playwrightMcp(...flags) {
  const { call, close } = await connectTo(playwright('', ...flags));
  return {
    close,
    go: (url) => call('browser_navigate', { url }),
    click: (target) => call('browser_click', { target }),
    hover: (target) => call('browser_hover', { target }),
    select: (target, value) => call('browser_select_option', { target, values: [value] }),
    type: (target, text, submit) => call('browser_type', { target, text, submit }),
    fillForm: (fields) => call('browser_fill_form', { fields }),
    async look() {
      const { text } = await call('browser_snapshot');
      return { text, page: text };
    },
  };
}

function playwrightCli() {
  const run = commandsOf([process.execPath, join(PEERS, '@playwright/cli/playwright-cli.js')], {
    NO_UPDATE_NOTIFIER: '1',
    PLAYWRIGHT_MCP_BROWSER: 'chromium',
    PLAYWRIGHT_MCP_EXECUTABLE_PATH: CHROMIUM,
    PLAYWRIGHT_MCP_SANDBOX: 'false',
  });
  let isOpen = false;
  return {
    close: () => run('close'),
    go(url) {
      const command = isOpen ? 'goto' : 'open';
      isOpen = true;
      return run(command, url);
    },
    click: (ref) => run('click', ref),
    hover: (ref) => run('hover', ref),
    check: (ref) => run('check', ref),
    select: (ref, value) => run('select', ref, value),
    type: (ref, text, submit) => run('fill', ref, text, ...(submit ? ['--submit'] : [])),
    async look() {
      const { text } = await run('snapshot');
      return { text, page: text };
    },
  };
}

async function devToolsMcp() {
  const connection = await connectTo(DEVTOOLS);
  const call = (tool, given) => connection.call(tool, { pageId: 1, ...given });
  const withRefLast = (_, uid, rest) => `${rest} [ref=${uid}]: ${/ value="([^"]*)/.exec(rest)?.[1] ?? ''}`;
  return {
    close: connection.close,
    go: (url) => call('navigate_page', { url }),
    click: (uid) => call('click', { uid }),
    hover: (uid) => call('hover', { uid }),
    select: (uid, value) => call('fill', { uid, value }),
    type: (uid, value) => call('fill', { uid, value }),
    pressEnter: () => call('press_key', { key: 'Enter' }),
    fillForm: (fields) => call('fill_form', { elements: fields.map(({ target, value }) => ({ uid: target, value })) }),
    async look() {
      const { text } = await call('take_snapshot');
      return { text, page: text.replace(/uid=(\w+) (.*)/g, withRefLast) };
    },
  };
}

/** Its shell commands, since its MCP server wraps each `--delta` reply in much JSON. */
function agentBrowser() {
  const run = commandsOf([AGENT_BROWSER.command[0]], AGENT_BROWSER.env);
  /** The lines of the latest snapshot of each kind, to which the next one's changes apply. */
  const baselines = new Map();
  return {
    close: () => run('close'),
    go: (url) => run('open', url),
    click: (ref) => run('click', `@${ref}`),
    hover: (ref) => run('hover', `@${ref}`),
    check: (ref) => run('check', `@${ref}`),
    select: (ref, value) => run('select', `@${ref}`, value),
    type: (ref, text) => run('fill', `@${ref}`, text),
    pressEnter: () => run('press', 'Enter'),
    async look({ needsText }) {
      const { text, failed } = await run('snapshot', '--delta', ...(needsText ? [] : ['--interactive', '--compact']));
      if (failed) return { text, page: '' };
      if (text.startsWith('{')) {
        const { startLine, deleteCount, lines } = JSON.parse(text).treeChange;
        baselines.get(needsText).splice(startLine, deleteCount, ...lines);
      } else if (!text.startsWith('unchanged')) {
        baselines.set(needsText, text.split('\n'));
      }
      return { text, page: baselines.get(needsText).join('\n').replaceAll(', ref=', '] [ref=') };
    },
  };
}

export const DRIVERS = {
  'Playwright MCP': () => playwrightMcp(),
  'Playwright MCP, no wait or code': () => playwrightMcp('--timeout-settle', '0', '--codegen', 'none'),
  'Playwright CLI': playwrightCli,
  'Chrome DevTools MCP': devToolsMcp,
  'agent-browser, --delta': agentBrowser,
};
