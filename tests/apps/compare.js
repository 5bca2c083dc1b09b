// Does the same tasks in real applications through Troupe and its peers. `bench/run tasks` runs this.
// Usage: compare.js [WORDS...] keeps to the peers whose names hold any of the words.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { troupe } from '../../bench/lib/contenders.js';
import { printTable } from '../../bench/lib/figures.js';
import { Server, freePort, newHome } from '../../bench/lib/server.js';
import { Agent } from './lib/agent.js';
import { checking } from './lib/check.js';
import { INSTALLED, stopPrograms } from './lib/programs.js';
import { PeerAgent } from './peers/agent.js';
import { DRIVERS } from './peers/drivers.js';

/**
 * The tasks that need only what every peer has: to open, click, hover, type, and choose in a native list. Each comes
 * with the words by which the page shows that it was done.
 */
const TASKS = {
  gitea: {
    'find an issue and close it with a comment': 'closed this issue',
    'open an issue': '· 0 comments',
    'describe a repository in its settings': 'settings have been updated',
  },
  mediawiki: {
    'create a page from a search': 'last edited on',
    'move a page': 'has been moved to',
    'delete a page': 'has been deleted',
  },
  wordpress: {
    'retitle a post by quick edit': '“Short hours” (Edit)',
    'move a post to the bin by a bulk action': 'moved to the Trash',
    'change the tagline': 'Settings saved',
  },
};
const TRANSCRIPTS = join(INSTALLED, 'transcripts/compared');

async function throughTroupe() {
  const server = new Server(troupe('process').command);
  return { agent: new Agent(await server.stdioClient()), close: () => server.stop() };
}

async function throughPeer(driver) {
  const peer = await driver();
  return { agent: new PeerAgent(peer), close: peer.close };
}

/** The clock runs from the first call until the agent has seen the result. The checks of the task come after that. */
async function doTask(task, resultWords, application, agent) {
  const began = performance.now();
  let ms;
  checking.before = async () => {
    if (ms) return;
    await agent.see(resultWords);
    ms = performance.now() - began;
  };
  await task(agent, application);
  return { calls: agent.calls, actions: agent.actions, bytes: agent.bytes, ms };
}

/** What each task that was done cost, by its name. Each contender gets applications that have just been seeded. */
async function costsOf(contender, connect) {
  const costs = new Map();
  for (const [name, chosen] of Object.entries(TASKS)) {
    console.error(`Measuring ${contender} in ${name}`);
    const { tasks } = await import(`./tasks/${name}.js`);
    const { start } = await import(`./servers/${name}.js`);
    const application = await start(newHome(), await freePort());
    for (const [title, resultWords] of Object.entries(chosen)) {
      const { agent, close } = await connect();
      try {
        costs.set(title, await doTask(tasks[title], resultWords, application, agent));
      } catch (error) {
        console.error(`  Not done: ${title}: ${error.message.split('\n')[0]}`);
      }
      await close();
      const file = `${contender} ${title}`.replace(/\W+/g, '-');
      writeFileSync(join(TRANSCRIPTS, `${file}.txt`), `${agent.transcript.join('\n\n')}\n`);
    }
    stopPrograms();
  }
  return costs;
}

/** Troupe is compared with each peer on the tasks that both did. */
function rowOf(name, costs, own) {
  const titles = [...costs.keys()].filter((title) => own.has(title));
  const total = (of, key) => titles.reduce((sum, title) => sum + of.get(title)[key], 0);
  const share = (key) => (costs === own ? '' : (total(own, key) / total(costs, key)).toFixed(2));
  const callsForEachAction = (total(costs, 'calls') / total(costs, 'actions')).toFixed(2);
  const [kilobytes, seconds] = [total(costs, 'bytes') / 1000, total(costs, 'ms') / 1000];
  return [name, titles.length, callsForEachAction, kilobytes, seconds, share('bytes'), share('ms')];
}

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
mkdirSync(TRANSCRIPTS, { recursive: true });
const words = process.argv.slice(2);
const own = await costsOf('Troupe', throughTroupe);
const rows = [rowOf('Troupe', own, own)];
for (const [name, driver] of Object.entries(DRIVERS)) {
  if (words.length && !words.some((word) => name.includes(word))) continue;
  rows.push(rowOf(name, await costsOf(name, () => throughPeer(driver)), own));
}
const header = ['Real tasks', 'Done by both', 'Calls for each action', 'Text, KB', 'Time, s'];
printTable([...header, "Troupe's text / its", "Troupe's time / its"], rows);
process.exit(own.size === Object.values(TASKS).flatMap(Object.keys).length ? 0 : 1);
