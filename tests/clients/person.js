// A person at the console. Each line of input is a JSON list of statements, and gets one line of output.
// A story begins with `arrive(device)` and ends with `depart()`, so that one process can play many people in turn.

import { createInterface } from 'node:readline';

import { launch } from './chromium.js';

const AGENTS_WIDTH = 1280;
const SWIPE_STEPS = 5;
const DEVICES = {
  desktop: { viewport: { width: 1366, height: 768 } },
  phone: { viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true },
};

const browser = await launch();
let context;
/** The tab that the person is looking at. */
let page;
let problems = [];

async function arrive(device) {
  problems = [];
  context = await browser.newContext({ ...DEVICES[device], permissions: ['clipboard-read', 'clipboard-write'] });
  context.on('weberror', (error) => problems.push(error.error().message));
  context.on('console', (message) => {
    if (/Content Security Policy|Trusted/.test(message.text())) problems.push(message.text());
  });
  page = await context.newPage();
}

const button = (name) => page.getByRole('button', { name, exact: true });

/** Finds the place on the screen at which the picture shows this point of the agent's page. */
async function placeOf(x, y) {
  const picture = page.locator('.frame img');
  await picture.waitFor();
  const box = await picture.boundingBox();
  return { x: box.x + (x * box.width) / AGENTS_WIDTH, y: box.y + (y * box.width) / AGENTS_WIDTH };
}

/** Moves fingers over the picture. Each finger is a pair of points of the agent's page: its start and its end. */
async function moveFingers(...fingers) {
  const paths = await Promise.all(fingers.map((ends) => Promise.all(ends.map((end) => placeOf(...end)))));
  const touchesAt = (share) =>
    paths.map(([from, to], id) => ({ id, x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }));
  const session = await context.newCDPSession(page);
  await session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: touchesAt(0) });
  for (let step = 1; step <= SWIPE_STEPS; step++) {
    await session.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints: touchesAt(step / SWIPE_STEPS) });
  }
  await session.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
}

/** From here on, neither input nor a hand-back reaches the server. */
async function loseInput() {
  await page.route('**/api/{input,done}?*', (route) => route.abort());
  // A busy page learns of a new route late, and may handle a key first. So a request is sent until one is stopped.
  await page.evaluate(async () => {
    while (await fetch('api/input?trial').catch(() => null));
  });
}

const means = {
  arrive,
  depart: () => context.close(),
  loseInput,
  moveFingers,
  see: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
  press: (name) => button(name).click(),
  /** The second click comes only once the first has had its effect, which is to show this text. */
  pressTwice: async (name, text) => {
    await button(name).click();
    await means.see(text);
    await page.waitForFunction(() => !globalThis.document.querySelector('[aria-disabled]'));
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  },
  /** Clicks the picture where the agent's page has this point. */
  point: async (x, y) => {
    const place = await placeOf(x, y);
    await page.mouse.click(place.x, place.y);
  },
  tap: async (x, y) => {
    const place = await placeOf(x, y);
    await page.touchscreen.tap(place.x, place.y);
  },
  paste: async (text) => {
    await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await page.keyboard.press('Control+v');
  },
  /** Turns to a new tab, which is blank unless the action opens it. */
  newTab: async (action = () => context.newPage()) => {
    [page] = await Promise.all([context.waitForEvent('page'), action()]);
  },
  turnTo: (index) => {
    page = context.pages()[index];
    return page.bringToFront();
  },
};

async function evaluate(statement) {
  const scope = { context, page, ...means };
  return new Function(...Object.keys(scope), `return ${statement}`)(...Object.values(scope));
}

for await (const line of createInterface({ input: process.stdin })) {
  let statement;
  try {
    let value;
    for (statement of JSON.parse(line)) value = await evaluate(statement);
    console.log(problems.length ? JSON.stringify(problems) : `ok ${JSON.stringify(value ?? null)}`);
  } catch (error) {
    console.log(JSON.stringify([statement, error.message, problems, await page.locator('body').innerText()]));
  }
}
await browser.close();
