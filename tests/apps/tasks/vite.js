// Once the shop is open, each planted fault must be traced to its source line or its cause in at most two calls.

import { match, ok } from 'node:assert';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const needsDebuggingTools = true;

const MOST_CALLS = 2;

/** A pattern for the file's name, followed by the number of the line that holds the words. */
function placeOf(file, words) {
  const lines = readFileSync(join(import.meta.dirname, '../vite/src', file), 'utf8').split('\n');
  return new RegExp(`${file}(">)?:${lines.findIndex((line) => line.includes(words)) + 1}\\b`);
}

const FAULTS = {
  async 'an exception'(agent) {
    const reply = await agent.click('button "Pay"');
    match(reply, /TypeError: Cannot read properties of null/);
    match(reply, placeOf('prices.js', 'rope.price.cents'));
  },

  async 'a request that CORS blocks'(agent) {
    const reply = await agent.click('button "Check stock"');
    match(reply, /\/api\/stock blocked by CORS: the response has no Access-Control-Allow-Origin header/);
    match(reply, placeOf('Shop.jsx', '/api/stock'));
  },

  async 'an overridden style'(agent, { isBuilt }) {
    const target = await agent.ref('button "Pay"');
    const reply = await agent.act('inspect', () => ({ target, properties: ['background-color'] }));
    match(reply, /by \.catalogue button \{ background-color: gray \}.*\n {2}overrides \.primary \{ background/);
    // Vite makes no source map for a build's CSS.
    if (!isBuilt) match(reply, placeOf('theme.css', 'background-color'));
  },

  async 'a layout shift'(agent) {
    const reply = await agent.act('performance');
    match(reply, /main\.catalogue .* px down, probably pushed by aside\.offer .* the request for \/api\/offer/);
  },

  async 'a slow handler'(agent) {
    await agent.click('button "Sort by popularity"');
    const reply = await agent.act('performance');
    match(reply, /INP \d+ ms \(poor\): click on button "Sort by popularity"/);
    match(reply, placeOf('Shop.jsx', 'function sortByPopularity'));
  },
};

function tracing(trace, isBuilt) {
  return async (agent, app) => {
    await agent.go(isBuilt ? app.builtUrl : app.url);
    await agent.waitFor('A tenth off');
    const before = agent.calls;
    await trace(agent, { isBuilt });
    ok(agent.calls - before <= MOST_CALLS, `it took ${agent.calls - before} calls`);
  };
}

function comparingFigures(isBuilt) {
  return async (agent, app) => {
    await agent.go(`${isBuilt ? app.builtUrl : app.url}/?vitals`);
    await agent.waitFor('A tenth off');
    await agent.click('button "Sort by popularity"');
    const report = await agent.act('performance');
    // The library works out INP when the page is idle.
    const read = `async () => {
      while (!vitals.INP) await new Promise(requestIdleCallback);
      return vitals;
    }`;
    const theirs = JSON.parse(/^\{.*\}$/m.exec(await agent.act('evaluate', () => ({ function: read })))[0]);
    for (const name of ['LCP', 'CLS', 'INP', 'FCP', 'TTFB']) {
      const ours = Number(new RegExp(`^${name} ([\\d.]+)`, 'm').exec(report)[1]);
      const rounding = name === 'CLS' ? 0.0005 : 0.5;
      ok(Math.abs(ours - theirs[name]) <= rounding, `${name} is ${ours}, and ${theirs[name]} by web-vitals`);
    }
  };
}

export const tasks = {};
for (const [kind, isBuilt] of Object.entries({ 'in development': false, 'in a build': true })) {
  for (const [fault, trace] of Object.entries(FAULTS)) tasks[`trace ${fault}, ${kind}`] = tracing(trace, isBuilt);
  tasks[`get the figures of web-vitals, ${kind}`] = comparingFigures(isBuilt);
}
