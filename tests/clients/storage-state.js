// Has Playwright load ours.json, print what a page then sees, and write its own state to theirs.json.

import { launch } from './chromium.js';

const [url, readDatabase] = process.argv.slice(2);
const browser = await launch();
const context = await browser.newContext({ storageState: 'ours.json' });
const page = await context.newPage();
await page.goto(url);
console.log(
  JSON.stringify([
    await page.innerText('p'),
    await page.evaluate('localStorage.theme'),
    await page.evaluate(readDatabase),
  ]),
);
await context.storageState({ path: 'theirs.json', indexedDB: true });
await browser.close();
