// Takes timings, and prints them.

import { setTimeout as sleep } from 'node:timers/promises';

/** Lets the last sample's after-effects, such as painting, pass. */
const REST_MS = 30;

/**
 * @param {number[]} samples
 * @param {number} share
 */
export function percentile(samples, share) {
  return samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
}

/** @param {number[]} samples */
export function median(samples) {
  return percentile(samples, 0.5);
}

/**
 * @param {() => Promise<unknown>} work
 * @returns {Promise<number>} Milliseconds.
 */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/**
 * @param {number} count
 * @param {(run: number) => Promise<unknown>} work
 */
export async function sample(count, work, rest = REST_MS) {
  const times = [];
  for (let run = 1; run <= count; run++) {
    await sleep(rest);
    times.push(await timed(() => work(run)));
  }
  return times;
}

/** @param {number | string | undefined} value */
export function figure(value) {
  if (typeof value !== 'number') return value ?? '';
  return value.toLocaleString('en', { maximumFractionDigits: value < 1 ? 2 : value < 100 ? 1 : 0 });
}

/**
 * @param {string[]} header
 * @param {(number | string | undefined)[][]} rows
 */
export function printTable(header, rows) {
  for (const row of [header, header.map(() => '---'), ...rows]) console.log(`| ${row.map(figure).join(' | ')} |`);
  console.log();
}
