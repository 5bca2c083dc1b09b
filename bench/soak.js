// A seeded soak: many clients at work while browsers die and pages and clients misbehave, a server killed as it saves,
// and pages of growing size.
// Usage: node bench/soak.js [--seed N] [--clients N] [--calls N] [--kills N] [--rows N,N,...]

import assert from 'node:assert/strict';
import { readFileSync, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

import { CLIENT_FAULTS, FAULT_FLAGS, pageFaults } from './lib/faults.js';
import { allProcesses, descendants, descriptors, isAlive, kill, megabytes, readProc } from './lib/processes.js';
import { Server, TROUPE, newHome, until } from './lib/server.js';
import { startSite } from './lib/site.js';

const option = (/** @type {string} */ fallback) => /** @type {const} */ ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: {
    seed: option('1'),
    clients: option('16'),
    calls: option('10000'),
    kills: option('200'),
    rows: option('5000,15000,50000'),
  },
});
const HANG_MS = 120_000;
const CALLS_PER_KILL = 50;
const CALLS_PER_FAULT = 70;
const site = await startSite();

/** @param {number} seed */
function randomNumbers(seed) {
  let state = ((Number(values.seed) * 7919 + seed) * 104_729) % 2_147_483_647;
  return (/** @type {number} */ below) => (state = (state * 48_271) % 2_147_483_647) % below;
}

/**
 * @template T
 * @param {Promise<T>} work
 * @param {string} what
 * @returns {Promise<T>}
 */
function unlessHanging(work, what) {
  const hang = setTimeout(() => assert.fail(`${what} hangs`), HANG_MS);
  return work.finally(() => clearTimeout(hang));
}

/** @param {string} home */
async function assertNothingIsLeft(home) {
  await until(
    () => !allProcesses().some((pid) => isAlive(pid) && readProc(pid, 'cmdline').includes(home)),
    'every browser is gone',
  );
  assert.deepEqual(readdirSync(join(home, 'tmp')), [], 'temporary files are left');
}

/**
 * Signs in, and returns once the login is on disk, which is when it is promised to last.
 * @param {import('./lib/server.js').Client} client
 * @param {string} user
 */
async function signIn(client, user) {
  await client.call('browser_navigate', { url: `${site}/login` });
  await client.call('browser_type', { target: '[name=user]', text: user, submit: true });
  await client.call('browser_evaluate', { function: `localStorage.user = '${user}'` });
  await client.call('browser_session', { action: 'save' });
}

async function chaos() {
  const server = await Server.overHttp([TROUPE, '--max-browsers', values.clients, ...FAULT_FLAGS]);
  const counts = {
    calls: 0,
    interrupted: 0,
    pagesLeftClosed: 0,
    browsersKilled: 0,
    renderersKilled: 0,
    clientsDropped: 0,
    pagesCutShort: 0,
    faults: 0,
    slowestMs: 0,
  };
  /** @type {{ calls: number, serverMB: number, descriptors: number }[]} */
  const samples = [];
  const fate = randomNumbers(0);
  const strike = () => {
    const renderer = fate(2) === 0;
    const wanted = (/** @type {string} */ line) =>
      renderer
        ? line.includes('--type=renderer')
        : /^\S*chrom.*--remote-debugging-pipe/.test(line) && !/^\/bin\/|--type=/.test(line);
    const victims = descendants(server.pid).filter((pid) => wanted(readProc(pid, 'cmdline')));
    if (!victims.length) return;
    kill(victims[fate(victims.length)]);
    counts[renderer ? 'renderersKilled' : 'browsersKilled']++;
  };

  /** @type {Promise<unknown>[]} */
  const unrulyClients = [];
  /**
   * Any reply to an unruly page will do, so long as it comes.
   * @param {import('./lib/server.js').Client} client
   */
  const misbehave = async (client) => {
    const turn = counts.faults++;
    const pages = pageFaults(site);
    unrulyClients.push(unlessHanging(CLIENT_FAULTS[turn % CLIENT_FAULTS.length](server.port), 'an unruly client'));
    for (const [tool, given] of pages[turn % pages.length]) await unlessHanging(client.attempt(tool, given), tool);
  };

  const users = Array.from({ length: Number(values.clients) }, (_, index) => `user${index}x`);
  const connect = (/** @type {string} */ user) => server.httpClient(`/mcp?profile=${user}`);
  for (const user of users) await signIn(await connect(user), user);
  await Promise.all(
    users.map(async (user, index) => {
      const choose = randomNumbers(index + 1);
      let client = await connect(user);
      // Set while the tab may show something other than one of the ordinary pages, whole.
      let mustGoHome = false;
      /** @type {string[]} */
      const history = [];
      /** @type {[string, object, RegExp][]} */
      const steps = [
        ['browser_navigate', { url: `${site}/home` }, new RegExp(`Welcome ${user}`)],
        ['browser_navigate', { url: `${site}/orders` }, /Customer 24/],
        ['browser_evaluate', { function: 'localStorage.user' }, new RegExp(`"${user}"`)],
        ['browser_snapshot', {}, /heading/],
        ['browser_click', { target: 'h1' }, /Clicked/],
      ];
      while (counts.calls < Number(values.calls)) {
        const number = ++counts.calls;
        if (number % Math.ceil(Number(values.calls) / 10) === 0)
          samples.push({
            calls: number,
            serverMB: +megabytes([server.pid]).toFixed(1),
            descriptors: descriptors(server.pid),
          });
        if (number % CALLS_PER_KILL === 0) strike();
        if (number % CALLS_PER_FAULT === 0) {
          await misbehave(client);
          mustGoHome = true;
        }
        /** @type {[string, object, RegExp]} */
        const step = steps[mustGoHome ? 0 : choose(steps.length)];
        const [tool, given, expected] = step;
        const start = performance.now();
        const pending = client.attempt(tool, given);
        if (choose(100) === 0) {
          pending.catch(() => {});
          await client.close();
          client = await connect(user);
          counts.clientsDropped++;
          history.push(`${tool}: dropped`);
          continue;
        }
        const { text, failed } = await unlessHanging(pending, tool);
        counts.slowestMs = Math.max(counts.slowestMs, Math.round(performance.now() - start));
        history.push(`${tool}: ${text.slice(0, 500)}`);
        const story = [`${user}'s last replies:`, ...history.slice(-4)].join('\n> ');
        const others = (text.match(/user\d+x|stranger/g) ?? []).filter((name) => name !== user);
        assert.deepEqual(others, [], story);
        // After several crashes in a row, or one during the restore, the server leaves the page closed and says so.
        const leftClosed = text.includes('Not restored: the page');
        if (leftClosed) counts.pagesLeftClosed++;
        // A client that drops just as its page arrives leaves that page half loaded.
        const cutShort = text.includes('The page is incomplete');
        const interrupted = failed || leftClosed || text.includes('could not be read afterwards');
        if (!cutShort) assert.match(text, interrupted ? /crashed|did not start/ : expected, story);
        if (cutShort) counts.pagesCutShort++;
        if (interrupted) counts.interrupted++;
        // A checkpoint lags behind the calls, so a restart can bring back an unruly page that was just left.
        const restarted = text.includes('was restarted');
        mustGoHome = leftClosed || cutShort || restarted || (mustGoHome && interrupted);
      }
    }),
  );
  await Promise.all(unrulyClients);
  /** @type {() => Promise<any>} */
  const health = () => fetch(`http://127.0.0.1:${server.port}/health`).then((response) => response.json());
  await until(async () => (await health()).activeSessions === users.length, "only the users' sessions are left");
  assert.equal(await server.stop(), 0);
  await assertNothingIsLeft(server.home);
  console.log('Chaos: no hang, no cross-talk, no lost login, nothing left.', counts);
  console.table(samples);
}

/** Kills the server at a random moment after a write of the profile has begun. */
async function killsDuringWrites() {
  const home = newHome();
  const folder = join(home, 'state');
  const choose = randomNumbers(99);
  let [saved, halfWritten] = [0, 0];
  for (let round = 1; round <= Number(values.kills) + 1; round++) {
    const server = new Server([TROUPE, '--state-dir', folder], { home });
    const client = await server.stdioClient();
    if (round === 1) await signIn(client, 'ann');
    assert.match(await client.call('browser_snapshot'), /Welcome ann/);
    assert.match(
      await client.call('browser_evaluate', { function: `(localStorage.round ?? 0) + '!'` }),
      new RegExp(`"${saved}!"`),
    );
    if (round > Number(values.kills)) {
      await server.stop();
      break;
    }
    const watcher = watch(folder);
    const writing = new Promise((resolve) =>
      watcher.on('change', (_, name) => String(name).startsWith('.troupe-') && resolve(0)),
    );
    await client.call('browser_evaluate', {
      function: `void (localStorage.round = ${round}, localStorage.bulk = '${round} '.repeat(400000))`,
    });
    await writing;
    if (choose(2)) await sleep(choose(6));
    await server.stop('SIGKILL');
    watcher.close();
    halfWritten += Number(readdirSync(folder).some((name) => name.startsWith('.troupe-')));
    const { localStorage } = JSON.parse(readFileSync(join(folder, 'session.json'), 'utf8')).origins[0];
    const found = Number(localStorage.find((/** @type {{ name: string }} */ { name }) => name === 'round')?.value ?? 0);
    assert.ok(found === saved || found === round);
    saved = found;
  }
  await assertNothingIsLeft(home);
  assert.deepEqual(readdirSync(folder), ['session.json', 'session.json.lock']);
  console.log(`Kills: ${values.kills}, of which ${halfWritten} cut a write short. The profile was whole after each.`);
}

async function growth() {
  const table = [];
  for (const rows of values.rows.split(',').map(Number)) {
    const server = new Server([TROUPE]);
    const client = await server.stdioClient();
    await client.call('browser_navigate', { url: `${site}/home` });
    const time = async (/** @type {string} */ tool, /** @type {object} */ given, /** @type {RegExp} */ expected) => {
      const start = performance.now();
      assert.match(await client.call(tool, given), expected);
      return Math.round(performance.now() - start);
    };
    table.push({
      rows,
      navigateMs: await time('browser_navigate', { url: `${site}/orders?rows=${rows}` }, /Customer 0/),
      snapshotMs: await time('browser_snapshot', {}, /Customer 0/),
      clickMs: await time('browser_click', { target: 'h1' }, /Clicked/),
      findMs: await time('browser_find', { text: `Customer ${rows - 1}` }, /1 match/),
      serverMB: Math.round(megabytes([server.pid])),
      browserMB: Math.round(megabytes(descendants(server.pid))),
    });
    await server.stop();
  }
  console.table(table);
}

if (Number(values.calls)) await chaos();
if (Number(values.kills)) await killsDuringWrites();
if (values.rows) await growth();
