// The same work through Troupe and its peers.

import { setTimeout as sleep } from 'node:timers/promises';

import { OTHERS, troupe } from './lib/contenders.js';
import { median, printTable, sample, timed } from './lib/figures.js';
import { descendants, megabytes } from './lib/processes.js';
import { Server } from './lib/server.js';
import { LONG_PAGE } from './lib/site.js';
import { Visitor } from './lib/visitor.js';

/** @typedef {import('./lib/contenders.js').Contender} Contender */
/** @typedef {Partial<Record<keyof typeof MEASURES, number>>} Results */

const [FEW, MANY, CROWD, ERRANDS_EACH] = [5, 31, 16, 3];
const ARRIVAL_GAP_MS = 500;
const MEASURES = {
  start: ['Start to first page', 'ms'],
  arrival: ['New client to first page', 'ms'],
  navigate: ['Navigate and see', 'ms'],
  click: ['Click and see', 'ms'],
  evaluate: ['Evaluate', 'ms'],
  screenshot: ['Screenshot', 'ms'],
  errand: ['Errand: time', 'ms'],
  errandCalls: ['Errand: calls', 'calls'],
  errandText: ['Errand: text read', 'KB'],
  long: ['Long page: time', 'ms'],
  longText: ['Long page: text read', 'KB'],
  crowd: [`${CROWD} clients: time per errand`, 'ms'],
  server: [`${CROWD} clients: the server's memory`, 'MB'],
  memory: [`${CROWD} clients: all memory`, 'MB'],
};

/**
 * Starts a server on stdio, and gives the time to its first page.
 * @param {Contender} contender
 * @param {string} site
 * @param {(visitor: Visitor) => Promise<void>} [work]
 */
async function overStdio(contender, site, work) {
  const start = performance.now();
  const server = new Server(contender.command, contender);
  const visitor = await Visitor.arrive(server, contender, site);
  const took = performance.now() - start;
  try {
    await work?.(visitor);
  } finally {
    if (contender.says.close) await visitor.send(contender.says.close);
    await server.stop();
  }
  return took;
}

/**
 * @param {Contender} contender
 * @param {string} site
 */
async function alone(contender, site) {
  const starts = [];
  while (starts.length < FEW) starts.push(await overStdio(contender, site));
  /** @type {Results} */
  const results = { start: median(starts) };
  await overStdio(contender, site, async (visitor) => {
    /** The median time, and the mean calls and kilobytes. */
    const cost = async (/** @type {number} */ runs, /** @type {(run: number) => Promise<void>} */ work) => {
      visitor.calls = visitor.bytes = 0;
      return [median(await sample(runs, work)), visitor.calls / runs, visitor.bytes / runs / 1000];
    };
    [results.navigate] = await cost(MANY, () => visitor.openCounter());
    [results.click] = await cost(MANY, (run) => visitor.count(run));
    [results.evaluate] = await cost(MANY, () => visitor.send(contender.says.evaluate));
    [results.screenshot] = await cost(MANY, () => visitor.send(contender.says.screenshot));
    [results.errand, results.errandCalls, results.errandText] = await cost(FEW, () => visitor.errand());
    [results.long, , results.longText] = await cost(FEW, () => visitor.open(LONG_PAGE.path, LONG_PAGE.heading));
  });
  return results;
}

/**
 * @param {Contender} contender
 * @param {string} site
 * @returns {Promise<Results>}
 */
async function inACrowd(contender, site) {
  const server = await Server.overHttp(contender.command, contender);
  /** @type {Visitor[]} */
  const visitors = [];
  const arrive = async () => visitors.push(await Visitor.arrive(server, contender, site));
  const arrival = median(await sample(CROWD, arrive, ARRIVAL_GAP_MS));
  await sleep(2 * ARRIVAL_GAP_MS);
  const memory = megabytes([server.pid, ...descendants(server.pid)]);
  const work = (/** @type {Visitor} */ visitor, /** @type {number} */ index) =>
    sample(ERRANDS_EACH, () => visitor.errand(`user${index}x`), 0);
  const crowd = (await timed(() => Promise.all(visitors.map(work)))) / (CROWD * ERRANDS_EACH);
  const results = { arrival, memory, crowd, server: megabytes([server.pid]) };
  await server.stop();
  return results;
}

/**
 * Prints the table, and gives Troupe's and the best peer's figure for each measure.
 * @param {string} site
 */
export async function race(site) {
  const contenders = [troupe('process'), troupe('context'), ...OTHERS];
  /** @type {Results[]} */
  const columns = [];
  for (const contender of contenders) {
    console.error(`Measuring ${contender.name}`);
    columns.push({ ...(await alone(contender, site)), ...(contender.servesMany && (await inACrowd(contender, site))) });
  }
  const [own, shared, ...peers] = columns;
  const rows = /** @type {(keyof Results)[]} */ (Object.keys(MEASURES)).map((key) => {
    const [label, unit] = MEASURES[key];
    return { key, label, unit, ours: own[key] ?? NaN, best: Math.min(...peers.map((peer) => peer[key] ?? Infinity)) };
  });
  printTable(
    ['Measure', ...contenders.map(({ name }) => name), 'Troupe / best peer'],
    rows.map(({ key, label, unit, ours, best }) => [
      unit === 'calls' ? label : `${label}, ${unit}`,
      ...columns.map((column) => column[key]),
      (ours / best).toFixed(2),
    ]),
  );
  return rows.flatMap((row) =>
    row.key === 'memory' ? [row, { ...row, label: `${row.label}, context`, ours: shared.memory ?? NaN }] : row,
  );
}
