// The faulty shop of ../vite, from Vite's development server and as a production build, with its backend.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { freePort } from '../../../bench/lib/server.js';
import { answers, run, serve } from '../lib/programs.js';

const PROJECT = join(import.meta.dirname, '../vite');
const VITE = [process.execPath, join(PROJECT, 'node_modules/vite/bin/vite.js')];
const OFFER_DELAY_MS = 700;

async function startBackend() {
  const server = createServer(async (request, response) => {
    const isOffer = request.url === '/api/offer';
    if (isOffer) await sleep(OFFER_DELAY_MS);
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify({ text: isOffer ? 'A tenth off all manila' : 'All in stock' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

export async function start(folder, port) {
  const env = { SHOP_FOLDER: folder, VITE_BACKEND: await startBackend() };
  const listen = async (command, ownPort) => {
    const url = `http://127.0.0.1:${ownPort}`;
    const address = ['--host', '127.0.0.1', '--port', String(ownPort), '--strictPort'];
    await serve(folder, [...VITE, command, PROJECT, ...address], answers(url), { env });
    return url;
  };
  run(folder, [...VITE, 'build', PROJECT], { env });
  const builtUrl = await listen('preview', await freePort());
  return { url: await listen('dev', port), builtUrl, flags: ['--caps', 'devtools'] };
}
