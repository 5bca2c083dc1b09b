// The servers under test: how each is started, with telemetry off, and how it is asked for each step.

import { join } from 'node:path';

import { TROUPE } from './server.js';

export const CHROMIUM = process.env.CHROMIUM ?? '/usr/bin/chromium-headless-shell';
export const PEERS = join(import.meta.dirname, '../peers/node_modules');
const PRODUCT = '6 * 7';

/** @typedef {[tool: string, given?: object]} Call */
/**
 * @typedef {object} Vocabulary
 * @property {(url: string) => Call} open
 * @property {(ref: string) => Call} click
 * @property {(ref: string, text: string) => Call} type
 * @property {Call} snapshot
 * @property {Call} evaluate
 * @property {Call} screenshot
 * @property {Call} [close] For a browser that outlives its server.
 */
/**
 * @typedef {object} Contender
 * @property {string} name
 * @property {string[]} command
 * @property {Vocabulary} says
 * @property {Record<string, string>} [env]
 * @property {boolean} [servesMany] It takes `--port`, and gives each client its own state.
 */

/** @type {Vocabulary} */
const BROWSER_TOOLS = {
  open: (url) => ['browser_navigate', { url }],
  click: (target) => ['browser_click', { target }],
  type: (target, text) => ['browser_type', { target, text }],
  snapshot: ['browser_snapshot'],
  evaluate: ['browser_evaluate', { function: `() => ${PRODUCT}` }],
  screenshot: ['browser_take_screenshot', { type: 'png' }],
};

/**
 * @param {'process' | 'context'} isolation
 * @returns {Contender}
 */
export function troupe(isolation) {
  return {
    name: isolation === 'process' ? 'Troupe' : 'Troupe, context',
    command: [TROUPE, '--executable-path', CHROMIUM, '--isolation', isolation],
    says: BROWSER_TOOLS,
    servesMany: true,
  };
}

/**
 * @param {string} name
 * @param {string[]} flags
 * @returns {Contender}
 */
export function playwright(name, ...flags) {
  const browser = ['--headless', '--isolated', '--no-sandbox', '--executable-path', CHROMIUM];
  const command = [process.execPath, join(PEERS, '@playwright/mcp/cli.js'), '--host', '127.0.0.1', ...browser];
  return { name, command: [...command, ...flags], says: BROWSER_TOOLS, servesMany: true };
}

/** @type {Contender} */
export const DEVTOOLS = {
  name: 'Chrome DevTools MCP',
  command: [
    ...[process.execPath, join(PEERS, '.bin/chrome-devtools-mcp'), '--no-usage-statistics', '--no-performance-crux'],
    ...['--headless', '--isolated', '--executablePath', CHROMIUM, '--chromeArg=--no-sandbox', '--viewport=1280x720'],
  ],
  env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1', CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1' },
  says: {
    open: (url) => ['navigate_page', { pageId: 1, url }],
    click: (uid) => ['click', { pageId: 1, uid }],
    type: (uid, value) => ['fill', { pageId: 1, uid, value }],
    snapshot: ['take_snapshot', { pageId: 1 }],
    evaluate: ['evaluate_script', { pageId: 1, function: `() => ${PRODUCT}` }],
    screenshot: ['take_screenshot', { pageId: 1 }],
  },
};

/** @type {Contender} */
export const AGENT_BROWSER = {
  name: 'agent-browser',
  command: [join(PEERS, `agent-browser/bin/agent-browser-linux-${process.arch}`), 'mcp'],
  env: {
    AGENT_BROWSER_EXECUTABLE_PATH: CHROMIUM,
    AGENT_BROWSER_ARGS: '--no-sandbox,--disable-background-networking',
    AGENT_BROWSER_IDLE_TIMEOUT_MS: '30000',
  },
  says: {
    open: (url) => ['agent_browser_open', { url }],
    click: (ref) => ['agent_browser_click', { selector: `@${ref}` }],
    type: (ref, text) => ['agent_browser_fill', { selector: `@${ref}`, text }],
    snapshot: ['agent_browser_snapshot', { interactive: false }],
    evaluate: ['agent_browser_eval', { script: PRODUCT }],
    screenshot: ['agent_browser_screenshot'],
    close: ['agent_browser_close'],
  },
};

/** @type {Contender[]} */
export const OTHERS = [
  playwright('Playwright MCP'),
  playwright('Playwright MCP, no wait', '--timeout-settle', '0'),
  DEVTOOLS,
  AGENT_BROWSER,
];
