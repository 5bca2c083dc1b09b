// The benchmark. Tables go to stdout as Markdown, and progress to stderr.
// Usage: bench/run [--chart FILE] [race] [floor] [tasks] [sessions] [streams] [neighbours] [inputs] [scripts]

import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { floor } from './floor.js';
import { neighbours, sessions, streams } from './growth.js';
import { inputs } from './inputs.js';
import { chart } from './lib/chart.js';
import { CHROMIUM, PEERS } from './lib/contenders.js';
import { TROUPE } from './lib/server.js';
import { startSite } from './lib/site.js';
import { race } from './race.js';
import { scripts } from './scripts.js';

const { values, positionals } = parseArgs({ options: { chart: { type: 'string' } }, allowPositionals: true });

/** @type {Record<string, (site: string) => Promise<unknown>>} */
const PARTS = {
  async race(site) {
    const rows = await race(site);
    if (values.chart) writeFileSync(values.chart, chart(rows));
  },
  floor,
  async tasks() {
    execFileSync(process.execPath, [join(import.meta.dirname, '../tests/apps/compare.js')], { stdio: 'inherit' });
  },
  sessions,
  streams,
  neighbours,
  inputs,
  scripts,
};

const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

const programs = [TROUPE, CHROMIUM].map((path) => execFileSync(path, ['--version'], { encoding: 'utf8' }).trim());
const peers = Object.entries(JSON.parse(readFileSync(join(PEERS, '../package.json'), 'utf8')).dependencies);
console.log([...programs, ...peers.map((peer) => peer.join(' ')), `Node ${process.versions.node}`].join(', '));
console.log(`${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB\n`);

const site = await startSite();
for (const name of positionals.length ? positionals : Object.keys(PARTS)) await PARTS[name](site);
