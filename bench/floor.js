// How far Troupe is from bare CDP. The two take turns at each step, so that a host whose speed drifts slows both alike.

import assert from 'node:assert/strict';

import { BareBrowser } from './lib/bare.js';
import { troupe } from './lib/contenders.js';
import { median, printTable, sample } from './lib/figures.js';
import { Server } from './lib/server.js';
import { LONG_PAGE } from './lib/site.js';
import { Visitor } from './lib/visitor.js';

/** @typedef {(run: number) => Promise<unknown>} Step */

const [FEW, MANY] = [15, 61];
/** A long page and a new browser go on working for a while, which would be charged to the other side. */
const LONG_REST_MS = 600;

/**
 * A row of the table: the median time of each side, and their ratio.
 * @param {string} name
 * @param {{ ours: Step, bare: Step, isSlow?: boolean, afterEach?: () => Promise<unknown> }} measure
 */
async function inTurns(name, { ours, bare, isSlow, afterEach }) {
  console.error(`Measuring ${name}`);
  /** @type {number[][]} */
  const times = [[], []];
  for (let run = 1; run <= (isSlow ? FEW : MANY); run++) {
    for (const [side, step] of [ours, bare].entries()) {
      times[side].push(...(await sample(1, () => step(run), isSlow ? LONG_REST_MS : undefined)));
      await afterEach?.();
    }
  }
  const [ourTime, bareTime] = times.map(median);
  return [name, ourTime, bareTime, (ourTime / bareTime).toFixed(2)];
}

/** @param {string} site */
function starts(site) {
  const contender = troupe('process');
  /** @type {() => Promise<unknown>} */
  let stop;
  return inTurns('Start to first page', {
    isSlow: true,
    afterEach: () => stop(),
    ours() {
      const server = new Server(contender.command);
      stop = () => server.stop();
      return Visitor.arrive(server, contender, site);
    },
    async bare() {
      const browser = await new BareBrowser().start();
      stop = () => browser.close();
      await browser.open(`${site}/counter`);
    },
  });
}

/** @param {string} site */
export async function floor(site) {
  const rows = [await starts(site)];
  const contender = troupe('process');
  const server = new Server(contender.command);
  const visitor = await Visitor.arrive(server, contender, site);
  const browser = await new BareBrowser().start();
  await browser.open(`${site}/counter`);
  const { x, y } = await browser.evaluate(`document.querySelector('button').getBoundingClientRect().toJSON()`);

  /** @type {Record<string, Parameters<typeof inTurns>[1]>} */
  const measures = {
    'Navigate and see': { ours: () => visitor.openCounter(), bare: () => browser.open(`${site}/counter`) },
    'Click and see': {
      ours: (run) => visitor.count(run),
      bare: async (run) => assert.ok((await browser.click({ x: x + 5, y: y + 5 })).includes(`count ${run}`)),
    },
    Evaluate: { ours: () => visitor.send(contender.says.evaluate), bare: () => browser.evaluate('6 * 7') },
    Screenshot: {
      ours: () => visitor.send(contender.says.screenshot),
      bare: () => browser.send('Page.captureScreenshot', { optimizeForSpeed: true }),
    },
    'Long page': {
      isSlow: true,
      ours: () => visitor.open(LONG_PAGE.path, LONG_PAGE.heading),
      bare: () => browser.open(site + LONG_PAGE.path),
    },
  };
  for (const [name, measure] of Object.entries(measures)) rows.push(await inTurns(name, measure));
  printTable(['Measure, ms', 'Troupe', 'Bare CDP', 'Troupe / bare CDP'], rows);
  await Promise.all([browser.close(), server.stop()]);
}
