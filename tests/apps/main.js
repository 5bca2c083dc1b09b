// Runs tasks in real applications, and prints what each one cost. scripts/test-apps installs them and runs this.

import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { troupe } from '../../bench/lib/contenders.js';
import { Server, TROUPE, freePort, newHome } from '../../bench/lib/server.js';
import { Agent } from './lib/agent.js';
import { checking } from './lib/check.js';
import { Oracle } from './lib/oracle.js';
import { Recorder, playbackOf, replay } from './lib/replay.js';
import { signIn } from './sign-in.js';

const USAGE = `scripts/test-apps [OPTIONS] [WORDS...]
Runs the tasks whose names hold any of the words, or all of them.
  --browser ENGINE  chromium (the default), firefox or webkit
  --busy            keep every core busy meanwhile
  --oracle          after each action, compare the snapshot with Chromium's accessibility tree
  --replay          save each task as a flow, and replay it with other values in a second installation
  --serve           only start the applications, to try them by hand`;
const APPLICATIONS = ['gitea', 'mediawiki', 'wordpress', 'jupyter', 'streamlit', 'gallery', 'vite'];
/** WordPress's editor, for one, asks its makers' site for pictures. */
const ONLY_LOOPBACK = ['--allowed-origins', 'http://127.0.0.1:*'];
const TRANSCRIPTS = join(import.meta.dirname, '../../.tools/apps/transcripts');

const flag = { type: 'boolean' };
const { values: options, positionals: words } = parseArgs({
  allowPositionals: true,
  options: { browser: { type: 'string' }, busy: flag, help: flag, oracle: flag, replay: flag, serve: flag },
});

function keepCoresBusy() {
  for (let core = 0; core < availableParallelism(); core++) {
    const spinner = spawn(process.execPath, ['--eval', 'for (;;);'], { stdio: 'ignore' });
    process.on('exit', () => spinner.kill());
  }
}

function serverCommand(oracle) {
  if (oracle) return [TROUPE, '--executable-path', oracle.program];
  return options.browser ? [TROUPE, '--browser', options.browser] : troupe('process').command;
}

function printRow(verdict, { calls, wasted, bytes, ms }, name) {
  const figures = [calls, wasted, (bytes / 1000).toFixed(1), (ms / 1000).toFixed(1)];
  console.log(`${verdict.padEnd(6)}${figures.map((figure) => String(figure).padStart(8)).join('')}  ${name}`);
}

/** Each task has a server and a browser of its own. */
async function withServer(command, application, work) {
  const server = new Server([...command, ...ONLY_LOOPBACK, ...(application.flags ?? [])]);
  try {
    return await work(await server.stdioClient(), { ...application, workspace: server.home });
  } finally {
    await server.stop();
  }
}

/** Adds to `run` what the task cost, and its transcript. */
async function doTask(task, [installation], run) {
  const oracle = options.oracle ? await Oracle.create() : undefined;
  await withServer(serverCommand(oracle), installation, async (client, application) => {
    const afterEachAction = oracle && (() => oracle.check(client));
    const agent = new Agent(client, afterEachAction);
    const began = Date.now();
    await task(agent, application).finally(() => {
      const { actions, calls, wasted, bytes, transcript } = agent;
      Object.assign(run, { actions, calls, wasted, bytes, transcript, ms: Date.now() - began });
    });
  });
}

/** Adds to `run` what the replay cost, the flow, and the replay's reply. */
async function recordAndReplay(task, [first, second], run) {
  const command = [...serverCommand(), '--caps', 'flows'];
  Object.assign(checking, { isOn: false, before: undefined });
  const [recorder, flow] = await withServer(command, first, async (client, application) => {
    const recording = new Recorder(client);
    await task(new Agent(recording), application);
    return [recording, await recording.save(application)];
  });
  run.transcript.push(flow.yaml);

  await withServer(command, second, async (client, application) => {
    const replayOnce = async () => {
      if (run.calls++) return;
      const began = Date.now();
      const reply = await replay(client, flow, application);
      Object.assign(run, { bytes: Buffer.byteLength(reply), ms: Date.now() - began });
      run.transcript.push(reply);
    };
    Object.assign(checking, { isOn: true, before: replayOnce });
    await task(new Agent(playbackOf(recorder)), application);
    await replayOnce();
    run.calls = 1;
  });
}

/** Adds to `run` what it cost to do a job that starts its own servers, and its transcript. */
async function doJob(job, [installation], run) {
  const withAgent = (flags, work) =>
    withServer([...serverCommand(), ...flags], installation, async (client) => {
      const agent = new Agent(client);
      const began = Date.now();
      return work(agent).finally(() => {
        for (const figure of ['actions', 'calls', 'wasted', 'bytes']) run[figure] += agent[figure];
        run.ms += Date.now() - began;
        run.transcript.push(...agent.transcript);
      });
    });
  await job(withAgent, installation);
}

function runnerOf(task) {
  if (task === signIn) return doJob;
  return options.replay ? recordAndReplay : doTask;
}

async function runTask(name, task, installations) {
  const run = { actions: 0, calls: 0, wasted: 0, bytes: 0, ms: 0, transcript: [] };
  const failure = await runnerOf(task)(task, installations, run).catch((error) => error);
  writeFileSync(join(TRANSCRIPTS, `${name.replace(/\W+/g, '-')}.txt`), `${run.transcript.join('\n\n')}\n`);
  printRow(failure ? 'FAIL' : 'ok', run, name);
  if (failure) console.log(failure.message.replace(/^/gm, '        '));
  return { ...run, failed: !!failure };
}

async function runAll() {
  const results = [];
  mkdirSync(TRANSCRIPTS, { recursive: true });
  console.log(`      ${['calls', 'wasted', 'KB', 's'].map((title) => title.padStart(8)).join('')}`);
  for (const name of APPLICATIONS) {
    const { tasks, needsDebuggingTools } = await import(`./tasks/${name}.js`);
    // Those tools are Troupe's own, need Chromium, and are no steps of a flow.
    if (needsDebuggingTools && (options.replay || (options.browser ?? 'chromium') !== 'chromium')) continue;
    const named = Object.entries(tasks).map(([title, task]) => [`${name}: ${title}`, task]);
    if (name === 'gitea' && !options.replay) named.push(['gitea: sign in with secrets', signIn]);
    const chosen = named.filter(([title]) => !words.length || words.some((word) => title.includes(word)));
    if (!chosen.length) continue;
    const installations = options.replay ? [await start(name), await start(name)] : [await start(name)];
    for (const [title, task] of chosen) results.push(await runTask(title, task, installations));
  }
  const sum = (key) => results.reduce((total, result) => total + Number(result[key]), 0);
  const total = { calls: sum('calls'), wasted: sum('wasted'), bytes: sum('bytes'), ms: sum('ms') };
  printRow('', total, `${results.length - sum('failed')} of ${results.length} tasks done`);
  if (!options.replay) console.log(`${(sum('calls') / sum('actions')).toFixed(2)} calls for each action`);
  if (options.oracle) console.log(`${Oracle.compared} interactive nodes compared`);
  console.log(`Transcripts are in ${TRANSCRIPTS}`);
  return results.length > 0 && sum('failed') === 0;
}

async function start(name) {
  const server = await import(`./servers/${name}.js`);
  return server.start(newHome(), await freePort());
}

// Exiting is what ends the applications.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
if (options.help) {
  console.log(USAGE);
} else if (options.serve) {
  for (const name of APPLICATIONS) console.log(name, (await start(name)).url);
} else {
  if (options.busy) keepCoresBusy();
  process.exit((await runAll()) ? 0 : 1);
}
