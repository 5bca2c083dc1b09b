// Scripts for tests/pages/workshop.html. This runs each in real Playwright, and prints its source with its result.

/* global document, expect, innerWidth, location, log, secretOfThePage */

import { expect as playwrightExpect } from '@playwright/test';

import { launch } from './chromium.js';

const SCRIPTS = {
  title: (page) => page.title(),
  addresses: () => {
    const url = new URL('../b?page=1&q=a%20b&page=3#top', 'http://shop.test:81/x/y/');
    const untouched = url.href;
    url.searchParams.set('page', 2);
    url.searchParams.append('tag', 'a&b');
    url.pathname += '/c';
    const queries = [new URLSearchParams({ q: 'a b' }), new URLSearchParams('?a=1&a=2')];
    return [untouched, `${url}`, url.host, queries.map(String), queries[1].getAll('a'), new URL('about:blank').href];
  },
  optionsByValue: async (page) => {
    await page.setContent('<select><option value=2>1<option value=1>2</select><button disabled>Off</button>');
    const tried = page.click('button', { trial: true, timeout: 300 }).catch(() => 'refused');
    return [await tried, await page.selectOption('select', { value: '1' })];
  },
  text: async (page) => [await page.textContent('h1'), await page.innerText('h1'), await page.innerHTML('h1')],
  attributes: async (page) => [await page.getAttribute('h1', 'title'), await page.getAttribute('h1', 'absent')],
  finders: async (page) => {
    const locators = [page.getByTitle('heading'), page.getByAltText('flag'), page.getByPlaceholder('its name')];
    locators.push(
      page.getByTestId('boat'),
      page.getByLabel('Boat'),
      page.getByText(/twin$/),
      page.getByText('twin', { exact: true }),
    );
    return Promise.all(locators.map((locator) => locator.count()));
  },
  roles: async (page) => [
    await page.getByRole('button', { name: 'book' }).allTextContents(),
    await page.getByRole('button', { name: 'Book', exact: true }).count(),
    await page.getByRole('radio', { checked: true }).getAttribute('value'),
    await page.getByRole('row').count(),
    await page.getByRole('option').count(),
    await page.getByRole('heading', { level: 1 }).count(),
  ],
  strictness: (page) =>
    page
      .locator('.twin')
      .click()
      .then(
        () => 'clicked',
        () => 'refused',
      ),
  pageMethodsTakeTheFirst: async (page) => {
    await page.click('text=Remove');
    return page.locator('td:first-child').allTextContents();
  },
  framesAreNotSearched: (page) => page.getByText('Framed').count(),
  filters: async (page) => {
    const rows = page.locator('tr');
    const filtered = [rows.filter({ hasText: 'otter' }), rows.filter({ hasNotText: /Otter|Seal/ })];
    filtered.push(rows.filter({ has: page.getByText('Seal') }), rows.filter({ hasNot: page.getByRole('button') }));
    filtered.push(rows.and(page.locator('.late')), page.locator('th').first().or(page.locator('h1')));
    return Promise.all(filtered.map((locator) => locator.allTextContents()));
  },
  positions: async (page) => {
    const cells = page.locator('td:first-child');
    return [await cells.first().innerText(), await cells.nth(1).innerText(), await cells.last().innerText()];
  },
  engines: async (page) => {
    const selectors = [
      '//td[2]',
      'tr:has-text("Seal") >> td >> nth=1',
      'text="Otter"',
      '.twin:visible',
      'role=link[name="Apart"]',
    ];
    return Promise.all(selectors.map((selector) => page.locator(selector).allInnerTexts()));
  },
  loop: async (page) => {
    const berths = [];
    for (const row of await page.locator('tr:has(td)').all()) berths.push(await row.locator('td').nth(1).textContent());
    return berths;
  },
  states: async (page) => [
    await page.isVisible('.twin'),
    await page.locator('.twin').last().isVisible(),
    await page.locator('#absent').isHidden(),
    await page.getByText('Cancel booking').isDisabled(),
    await page.getByLabel('Fixed').isEditable(),
    await page.getByLabel('Port').isChecked(),
  ],
  form: async (page) => {
    await page.getByLabel('Boat').fill('Heron & co');
    await page.getByLabel('Notes').clear();
    await page.getByLabel('Shore power').check();
    await page.getByLabel('Starboard').check();
    await page.getByRole('button', { name: 'Book', exact: true }).click();
    return page.locator('#log').textContent();
  },
  checking: async (page) => {
    const box = page.getByRole('checkbox');
    await box.check();
    await box.check();
    const before = await box.isChecked();
    await box.uncheck();
    return [before, await box.isChecked()];
  },
  selecting: async (page) => [
    await page.getByLabel('Size').selectOption('Large'),
    await page.selectOption('[name=size]', { index: 0 }),
    await page.getByLabel('Extras').selectOption([{ label: 'Water' }, { value: 'Ice' }]),
  ],
  typing: async (page) => {
    const boat = page.getByLabel('Boat');
    await boat.pressSequentially('Tern');
    await page.keyboard.press('Backspace');
    await page.keyboard.type('ra');
    await boat.press('Enter');
    return [await boat.inputValue(), await page.textContent('#log')];
  },
  heldKeys: async (page) => {
    await page.keyboard.down('Shift');
    await page.click('text=Mouse');
    await page.keyboard.up('Shift');
    return page.textContent('#log');
  },
  focus: async (page) => {
    await page.getByLabel('Boat').focus();
    await page.keyboard.press('Tab');
    return page.evaluate(() => document.activeElement.name);
  },
  clicks: async (page) => {
    const seen = [];
    for (const options of [{ clickCount: 2 }, { modifiers: ['Shift'] }, { force: true }]) {
      await page.getByText('Mouse').click(options);
      seen.push(await page.textContent('#log'));
    }
    return seen;
  },
  hover: async (page) => {
    await page.getByText('Mouse').hover();
    return page.getByText('Mouse').getAttribute('title');
  },
  mouse: async (page) => {
    const box = await page.locator('#box').boundingBox();
    await page.mouse.click(box.x + 7, box.y + 7);
    return [box, await page.textContent('#log'), await page.locator('.twin').last().boundingBox()];
  },
  drag: async (page) => {
    await page.locator('#from').dragTo(page.locator('#to'));
    return page.textContent('#log');
  },
  dispatch: async (page) => {
    await page.getByText('Mouse').dispatchEvent('dblclick');
    return page.textContent('#log');
  },
  shadow: async (page) => {
    await page.getByRole('button', { name: 'In shadow' }).click();
    return page.locator('#host button').textContent();
  },
  frameLocator: async (page) => {
    const frame = page.frameLocator('iframe');
    await frame.getByLabel('Inside').fill('deep');
    await frame.getByRole('button').click();
    const { x, y } = await frame.locator('input').boundingBox();
    return [await frame.locator('input').inputValue(), await frame.locator('button').textContent(), x, y];
  },
  frames: async (page) => [
    page.frames().map((frame) => frame.name()),
    page.frames()[1].url(),
    await page.frame('inner').evaluate(() => document.body.innerText),
  ],
  evaluate: async (page) => [
    await page.evaluate(({ a, b }) => a + b.length, { a: 1, b: ['"`${', '\n'] }),
    await page.evaluate('1 + 2'),
    await page.evaluate(() => secretOfThePage),
    (await page.evaluate(() => {})) === undefined,
    await page.evaluate(() => log.absent.field).catch(() => 'threw'),
  ],
  evaluateOnElements: async (page) => [
    await page.$eval('td', (cell, suffix) => cell.textContent + suffix, '!'),
    await page.$$eval('td:first-child', (cells) => cells.map((cell) => cell.textContent)),
    await page.$$eval('#absent', (cells) => cells.length),
    await page.locator('h1').evaluate((heading) => heading.tagName),
  ],
  handles: async (page) => {
    const [, second] = await page.$$('tr:has(td)');
    await page.click('text=Remove');
    const name = await (await second.$('td')).textContent();
    return [name, await page.$('#absent'), await page.evaluate((row) => row.rowIndex, second)];
  },
  content: async (page) => {
    await page.setContent('<!doctype html><p>New</p>');
    return [await page.content(), await page.getByText('New').count()];
  },
  waits: async (page) => {
    await page.click('text=Later');
    await page.waitForSelector('b');
    await page.waitForFunction((text) => log.textContent === text, 'Arrived');
    await page.locator('#absent').waitFor({ state: 'detached' });
    await page.waitForTimeout(10);
    return page.textContent('b');
  },
  timeouts: (page) =>
    Promise.all(
      [page.click('#absent', { timeout: 100 }), page.waitForSelector('#absent', { timeout: 100 })].map((wait) =>
        wait.catch((error) => error.name),
      ),
    ),
  navigation: async (page) => {
    await Promise.all([page.waitForNavigation(), page.click('text=Sign in')]);
    await page.waitForURL('**/login');
    await page.waitForLoadState('networkidle');
    const there = new URL(page.url()).pathname;
    await page.goBack();
    return [there, await page.locator('h1').count()];
  },
  'network: status': async (page) => {
    const response = await page.goto(new URL('/login?status=404', page.url()).href);
    return [response.status(), response.ok(), response.request().method()];
  },
  'network: response': async (page) => {
    const [response] = await Promise.all([page.waitForResponse(/from=button/), page.click('text=Fetch')]);
    const sent = response.request().postData();
    return [response.status(), response.headers()['content-type'], /host/i.test(await response.text()), sent];
  },
  'network: console': async (page) => {
    const message = page.waitForEvent('console', (entry) => entry.type() === 'warning');
    await page.click('text=Fetch');
    const error = page.waitForEvent('pageerror');
    await page.click('text=Throw');
    return [(await message).text(), (await error).message];
  },
  dialogsAreDismissed: async (page) => {
    await page.click('text=Confirm');
    return page.textContent('#log');
  },
  dialogHandlers: async (page) => {
    let seen;
    page.once('dialog', (dialog) => {
      seen = [dialog.type(), dialog.message(), dialog.defaultValue()];
      return dialog.accept('Ann');
    });
    await page.click('text=Prompt');
    return [seen[1], await page.textContent('#log')];
  },
  popup: async (page) => {
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('text=Apart')]);
    await popup.getByLabel('User').fill('ann');
    const seen = [await popup.evaluate(() => location.pathname), await page.title(), page.context().pages().length];
    await popup.close();
    return [...seen, popup.isClosed(), page.context().pages().length];
  },
  newPage: async (page) => {
    const other = await page.context().newPage();
    await other.goto(new URL('/login', page.url()).href);
    const counts = [await other.locator('input').count(), await page.locator('h1').count()];
    await other.close();
    return counts;
  },
  download: async (page) => {
    const started = page.waitForEvent('download');
    await page.click('text=Report');
    const download = await started;
    return [download.suggestedFilename(), await download.failure()];
  },
  upload: async (page) => {
    const file = (name) => ({ name, mimeType: 'text/plain', buffer: Buffer.from('añb') });
    await page.getByLabel('Photo').setInputFiles(file('a.txt'));
    const first = await page.textContent('#log');
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByLabel('Photo').click()]);
    await chooser.setFiles(file('b.txt'));
    return [first, await page.textContent('#log')];
  },
  cookies: async (page) => {
    await page.context().addCookies([{ name: 'kind', value: 'oat', url: new URL(page.url()).origin }]);
    const listed = (await page.context().cookies()).map(({ name, value }) => name + value);
    await page.context().clearCookies();
    return [listed, await page.evaluate(() => document.cookie)];
  },
  viewport: async (page) => {
    await page.setViewportSize({ width: 1280, height: 600 });
    return [
      page.viewportSize(),
      await page.evaluate(() => innerWidth),
      (await page.screenshot()).toString('base64').slice(0, 8),
    ];
  },
  expectations: async (page) => {
    await page.click('text=Later');
    await expect(page.locator('#log')).toHaveText('Arrived');
    await expect(page.locator('td:first-child')).toHaveText(['Marten', /Ott/, 'Seal']);
    await expect(page.locator('h1')).toContainText('OF BOATS', { ignoreCase: true });
    await expect(page.locator('#absent')).not.toBeVisible();
    await expect(page.locator('.late')).toHaveClass(/paid/);
    await expect(page.getByLabel('Notes')).toHaveValue('old');
    await expect(page.getByRole('row')).toHaveCount(4);
    await expect(page).toHaveURL(/page/);
    await expect.poll(() => page.title()).toBe('Test');
    expect({ a: [1] }).toEqual({ a: [1] });
    const quickly = { timeout: 100 };
    const failing = [
      () => expect(page.locator('h1')).toHaveText('Workshop', quickly),
      () => expect(page.locator('#absent')).not.toHaveText('x', quickly),
      () => expect(page.locator('.twin')).toBeVisible(quickly),
      async () => expect([1]).toContain(2),
    ];
    return Promise.all(
      failing.map((check) =>
        check().then(
          () => 'held',
          () => 'failed',
        ),
      ),
    );
  },
};

globalThis.expect = playwrightExpect;
const browser = await launch();
const context = await browser.newContext({ viewport: { width: 1280, height: 720 } });
const page = await context.newPage();
const results = {};
for (const [name, script] of Object.entries(SCRIPTS)) {
  await page.goto(process.argv[2]);
  results[name] = { code: String(script), result: await script(page) };
}
await browser.close();
console.log(JSON.stringify(results));
