// What a script costs in Troupe's sandbox, and in Playwright itself.

import { createRequire } from 'node:module';

import { CHROMIUM, PEERS, troupe } from './lib/contenders.js';
import { median, printTable, sample } from './lib/figures.js';
import { Server } from './lib/server.js';

const RUNS = 7;

/** @type {Record<string, { path: string, body: string }>} */
const SCRIPTS = {
  'An empty script': { path: '/counter', body: '' },
  '100 clicks': { path: '/counter', body: "for (let n = 0; n < 100; n++) await page.getByRole('button').click();" },
  '50 fills, each read back': {
    path: '/login',
    body: `const user = page.getByLabel('User');
      for (let n = 0; n < 50; n++) { await user.fill('ann' + n); await user.inputValue(); }`,
  },
  '100 reads': {
    path: '/orders?rows=100',
    body: "for (let n = 0; n < 100; n++) await page.getByRole('link').nth(n).textContent();",
  },
};

/** @param {string} site */
export async function scripts(site) {
  const server = new Server(troupe('process').command);
  const client = await server.stdioClient();
  const { chromium } = createRequire(`${PEERS}/`)('playwright-core');
  const browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-background-networking'] });
  const page = await browser.newPage();

  const rows = [];
  for (const [name, { path, body }] of Object.entries(SCRIPTS)) {
    const code = `async (page) => { ${body} }`;
    await client.call('browser_navigate', { url: site + path });
    const ours = await sample(RUNS, () => client.call('browser_run_code', { code }));
    await page.goto(site + path);
    const theirs = await sample(RUNS, () => new Function(`return ${code}`)()(page));
    rows.push([name, median(ours), median(theirs)]);
  }
  // This is the least that a script would cost if it ran in a target of the browser.
  const ownTarget = await sample(RUNS, async () => (await browser.newPage()).close());
  rows.push(['A tab in a new context, opened and closed', undefined, median(ownTarget)]);
  printTable(['Script, ms', 'Troupe', 'Playwright'], rows);
  await Promise.all([browser.close(), server.stop()]);
}
