// Runs the applications' programs, and ends them when the suite ends.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const INSTALLED = join(import.meta.dirname, '../../../.tools/apps');
/** The one account that each application has. */
export const USER = { name: 'keeper', password: 'made-up-4-tests' };
const START_LIMIT_MS = 120_000;

const running = new Set();

/** Ends each program that `serve` has started, with its process group. */
export function stopPrograms() {
  for (const child of running) process.kill(-child.pid, 'SIGKILL');
  running.clear();
}

// This comes before the programs' folders are removed.
process.prependListener('exit', stopPrograms);

/** A program's environment has no proxy or token of the person who runs the suite. */
function environment(folder, extra) {
  return { PATH: `${process.env.PATH}:/usr/sbin`, HOME: folder, LANG: 'C.UTF-8', ...extra };
}

/** Runs a program to its end, and returns what it printed. */
export function run(folder, [program, ...flags], { env, input } = {}) {
  return execFileSync(program, flags, { cwd: folder, env: environment(folder, env), input, stdio: 'pipe' }).toString();
}

/** Starts a program in a process group of its own, and waits until `isReady` resolves to true. */
export async function serve(folder, [program, ...flags], isReady, { env } = {}) {
  const logPath = join(folder, `${basename(program)}.log`);
  const log = openSync(logPath, 'a');
  const options = { cwd: folder, env: environment(folder, env), stdio: ['ignore', log, log], detached: true };
  const child = spawn(program, flags, options);
  await once(child, 'spawn');
  child.unref();
  running.add(child);
  child.on('exit', () => running.delete(child));

  const deadline = Date.now() + START_LIMIT_MS;
  while (!(await isReady().catch(() => false))) {
    if (child.exitCode !== null || Date.now() > deadline)
      throw new Error(`${program} did not start:\n${readFileSync(logPath, 'utf8').slice(-2000)}`);
    await sleep(100);
  }
}

/** A readiness check for `serve`. */
export function answers(url) {
  return async () => (await fetch(url)).ok;
}

/** Serves a folder with PHP's own web server. */
export function servePhp(folder, root, port) {
  const command = ['php', '-d', 'opcache.enable_cli=1', '-S', `127.0.0.1:${port}`, '-t', root];
  return serve(folder, command, answers(`http://127.0.0.1:${port}/`), { env: { PHP_CLI_SERVER_WORKERS: '3' } });
}
