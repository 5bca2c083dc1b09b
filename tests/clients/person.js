// A person at the console. Each line of input is a JSON list of statements, and gets one line of output.

import { createInterface } from 'node:readline';

import { launch } from './chromium.js';

const AGENTS_WIDTH = 1280;
const browser = await launch();
const context = await browser.newContext({
  viewport: { width: 1366, height: 768 },
  permissions: ['clipboard-read', 'clipboard-write'],
});
const page = await context.newPage();
const problems = [];
page.on('pageerror', (error) => problems.push(error.message));
page.on(
  'console',
  (message) => /Content Security Policy|Trusted/.test(message.text()) && problems.push(message.text()),
);

const means = {
  page,
  see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
  press: (name) => page.getByRole('button', { name, exact: true }).click(),
  /** Clicks the picture where the agent's page has this point. */
  point: async (x, y) => {
    await page
      .locator('.frame img')
      .evaluate((picture) => picture.checkVisibility() || new Promise((done) => (picture.onload = done)));
    const box = await page.locator('.frame img').boundingBox();
    await page.mouse.click(box.x + (x * box.width) / AGENTS_WIDTH, box.y + (y * box.width) / AGENTS_WIDTH);
  },
  paste: async (text) => {
    await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await page.keyboard.press('Control+v');
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  try {
    let value;
    for (const statement of JSON.parse(line))
      value = await new Function(...Object.keys(means), `return ${statement}`)(...Object.values(means));
    console.log(problems.length ? JSON.stringify(problems) : `ok ${JSON.stringify(value ?? null)}`);
  } catch (error) {
    console.log(JSON.stringify([error.message, problems, await page.locator('body').innerText()]));
  }
}
await browser.close();
