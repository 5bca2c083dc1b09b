// How Troupe's cost grows: with sessions, with idle connections, and beside a busy neighbour.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

import { troupe } from './lib/contenders.js';
import { percentile, printTable, sample, timed } from './lib/figures.js';
import { descendants, megabytes, processorSeconds } from './lib/processes.js';
import { Server } from './lib/server.js';
import { LONG_PAGE, ORDINARY_PAGE } from './lib/site.js';
import { Visitor } from './lib/visitor.js';

const MODES = /** @type {const} */ (['process', 'context']);
const SESSIONS = [1, 16, 128];
const MEGABYTES_TO_ALLOW = 120;
const STREAMS = 5000;
const CLICKS = 300;
const IDLE_MS = 10_000;
/** V8 collects a new page's garbage once, some 10 to 20 s after the page has gone quiet. */
const CLEAN_UP_MS = 25_000;

function availableMegabytes() {
  return Number(/^MemAvailable:\s+(\d+)/m.exec(readFileSync('/proc/meminfo', 'utf8'))?.[1]) / 1024;
}

/**
 * The share of one core, in percent, that these processes take while nothing is asked of them.
 * @param {number[]} pids
 */
async function idleLoad(pids, ms = IDLE_MS) {
  const before = processorSeconds(pids);
  await sleep(ms);
  return ((processorSeconds(pids) - before) / (ms / 1000)) * 100;
}

/**
 * The p50 and p99 of a click and its result.
 * @param {Visitor} visitor
 */
async function clickLatency(visitor) {
  await visitor.openCounter();
  const times = await sample(CLICKS, (run) => visitor.count(run));
  return [percentile(times, 0.5), percentile(times, 0.99)];
}

/** @param {string} site */
export async function sessions(site) {
  const rows = [];
  for (const [mode, count] of MODES.flatMap((mode) => SESSIONS.map((count) => /** @type {const} */ ([mode, count])))) {
    if (count * MEGABYTES_TO_ALLOW > availableMegabytes()) {
      rows.push([mode, count, 'Too little memory here']);
      continue;
    }
    console.error(`Measuring ${count} sessions, isolated by ${mode}`);
    const contender = troupe(mode);
    // With every session at work at once on few cores, a page can wait long for its turn.
    const patience = ['--timeout-action', '60000', '--timeout-navigation', '120000'];
    const server = await Server.overHttp([...contender.command, '--max-browsers', String(count), ...patience]);
    const everything = () => [server.pid, ...descendants(server.pid)];
    /** @type {Visitor[]} */
    const visitors = [];
    while (visitors.length < count) visitors.push(await Visitor.arrive(server, contender, site));
    const small = megabytes(everything());
    const took = await timed(() => Promise.all(visitors.map((visitor, index) => visitor.errand(`user${index}x`))));
    const calls = visitors.reduce((sum, visitor) => sum + visitor.calls - 1, 0);
    for (const visitor of visitors) await visitor.open(ORDINARY_PAGE.path, ORDINARY_PAGE.heading);
    const loads = [await idleLoad(everything(), CLEAN_UP_MS), await idleLoad(everything())];
    rows.push([mode, count, small, megabytes(everything()), megabytes([server.pid]), calls / (took / 1000), ...loads]);
    await server.stop();
  }
  const memory = ['On a small page, MB', 'On a manual page, MB', 'Of that, the server, MB'];
  printTable(
    ['Isolation', 'Sessions', ...memory, 'Calls a second', 'Idle, first 25 s, % of a core', 'Idle, later'],
    rows,
  );
}

/** @param {string} site */
export async function streams(site) {
  const contender = troupe('process');
  const server = await Server.overHttp(contender.command);
  const visitor = await Visitor.arrive(server, contender, site);
  /** @type {import('node:http').IncomingMessage[]} */
  const open = [];
  const rows = [];
  for (const count of [0, STREAMS]) {
    while (open.length < count) {
      const [stream] = await once(get({ host: '127.0.0.1', port: server.port, path: '/sse' }), 'response');
      if (stream.statusCode !== 200) throw new Error(`stream ${open.length + 1} got ${stream.statusCode}`);
      open.push(stream.resume());
    }
    const [load, latency] = [await idleLoad([server.pid]), await clickLatency(visitor)];
    rows.push([open.filter((stream) => !stream.closed).length, megabytes([server.pid]), load, ...latency]);
  }
  open.forEach((stream) => stream.destroy());
  await server.stop();
  printTable(['Idle SSE connections', 'Server, MB', 'Server, % of a core', 'Click p50, ms', 'Click p99, ms'], rows);
}

/** @type {Record<string, (neighbour: Visitor) => Promise<unknown>>} */
const NEIGHBOURS = {
  Idle: () => sleep(100),
  'In an endless script': ({ client }) =>
    client.attempt('browser_evaluate', { function: '() => { for (;;); }', timeout: 5000 }),
  'Loading the long page again and again': (neighbour) => neighbour.open(LONG_PAGE.path, LONG_PAGE.heading),
};

/** @param {string} site */
export async function neighbours(site) {
  /** @type {(string | number)[][]} */
  const rows = Object.keys(NEIGHBOURS).map((name) => [name]);
  for (const contender of MODES.map(troupe)) {
    const server = await Server.overHttp(contender.command);
    const [visitor, neighbour] = await Promise.all([0, 1].map(() => Visitor.arrive(server, contender, site)));
    for (const [index, bother] of Object.values(NEIGHBOURS).entries()) {
      let measuring = true;
      const keepBusy = async () => {
        while (measuring) await bother(neighbour);
      };
      const [latency] = await Promise.all([clickLatency(visitor).finally(() => (measuring = false)), keepBusy()]);
      rows[index].push(...latency);
    }
    await server.stop();
  }
  printTable(['The neighbour', ...MODES.flatMap((mode) => [`${mode}: p50, ms`, 'p99, ms'])], rows);
}
