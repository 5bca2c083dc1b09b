// Opens a trace in the viewer that playwright-core ships, and prints what its panes show.
// Usage: node trace-viewer.js TRACE [SCREENSHOT]

import { spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

import { launch } from './chromium.js';

const [trace, screenshot] = process.argv.slice(2);
const cli = join(dirname(createRequire(import.meta.url).resolve('playwright-core/package.json')), 'cli.js');
// Under test, it opens no browser of its own.
const viewer = spawn(process.execPath, [cli, 'show-trace', '--host', '127.0.0.1', '--port', '0', trace], {
  env: { ...process.env, PWTEST_UNDER_TEST: '1' },
});
const browser = await launch();
try {
  const url = await new Promise((resolve) =>
    viewer.stdout.on('data', (text) => /http\S+/.test(text) && resolve(/http\S+/.exec(text)[0])),
  );
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  await page.goto(url);
  await page.getByText('Clicked button').first().click();
  const picture = page.frameLocator('iframe.snapshot-visible').locator('img');
  console.log(
    'picture',
    await picture.evaluate((image) => image.decode().then(() => `${image.naturalWidth}x${image.naturalHeight}`)),
  );
  await page.locator('.film-strip-frame').first().waitFor();
  console.log('film strip');
  for (const [pane, entry] of [
    ['Errors', '.error-message'],
    ['Console', '.console-line'],
    ['Network', '.grid-view-cell'],
  ]) {
    await page.getByRole('tab', { name: pane }).click();
    await page.locator(entry).first().waitFor();
    console.log(await page.locator('body').innerText());
  }
  if (screenshot) await page.screenshot({ path: screenshot });
} finally {
  await browser.close();
  viewer.kill();
}
