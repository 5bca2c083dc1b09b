// Installs each package in a fresh folder outside the checkout, and uses it there. scripts/test-packages runs this.

import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const packages = (pattern) =>
  readdirSync(process.env.PACKAGES)
    .filter((name) => pattern.test(name))
    .map((name) => join(process.env.PACKAGES, name));

const site = createServer((request, response) => {
  const user = new URL(request.url, 'http://site').searchParams.get('user');
  response.setHeader('Content-Type', 'text/html');
  response.end(user === 'ann' ? '<h1>Welcome ann</h1>' : '<form><label>User <input name=user></label></form>');
});
await once(site.listen(0, '127.0.0.1').unref(), 'listening');
const url = `http://127.0.0.1:${site.address().port}/`;

/** Each installs a package with `run`, and returns the command that starts it. */
const INSTALLERS = {
  npm(run, folder) {
    run('npm', 'install', '--offline', '--no-audit', '--prefix', folder, ...packages(/\.tgz$/));
    return [join(folder, 'node_modules/.bin/troupe')];
  },
  uvx: () => ['uvx', '--offline', '--quiet', '--from', ...packages(/\.whl$/), 'troupe-mcp'],
  pipx(run, folder) {
    run('pipx', 'install', '--backend', 'uv', ...packages(/\.whl$/));
    return [join(folder, '.local/bin/troupe')];
  },
  mcpb(run, folder) {
    run('unzip', '-q', ...packages(/\.mcpb$/));
    const { command, args } = JSON.parse(readFileSync(join(folder, 'manifest.json'))).server.mcp_config;
    return [command, ...args].map((word) => word.replace(/\$\{(__dirname|user_config\.workspace)\}/, folder));
  },
};

for (const [name, install] of Object.entries(INSTALLERS)) {
  describe(name, { timeout: 120_000 }, () => {
    const folder = mkdtempSync(join(tmpdir(), 'troupe-package-'));
    const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder }, encoding: 'utf8' };
    let command, args;
    before(() => {
      [command, ...args] = install((program, ...words) => execFileSync(program, words, options), folder);
    });
    after(() => rmSync(folder, { recursive: true }));

    test('signs in over stdio', async (context) => {
      const client = new Client({ name: 'packages', version: '1' });
      context.after(() => client.close());
      await client.connect(new StdioClientTransport({ command, args, ...options, stderr: 'ignore' }));
      await client.callTool({ name: 'browser_navigate', arguments: { url } });
      const reply = await client.callTool({
        name: 'browser_type',
        arguments: { target: 'input', text: 'ann', submit: true },
      });
      assert.match(reply.content[0].text, /Welcome ann/);
    });

    test('passes exit statuses on, and keeps a session between commands', (context) => {
      const troupe = (...words) => spawnSync(command, [...args, ...words], options);
      context.after(() => troupe('stop'));
      assert.equal(troupe('open', 'data:text/html,<button>Kept</button>').status, 0);
      assert.match(troupe('snapshot').stdout, /button "Kept"/);
      assert.equal(troupe('click', 'e99').status, 1);
      assert.equal(troupe('click').status, 2);
    });

    test('passes a signal on', async () => {
      const server = spawn(command, args, options);
      let log = '';
      server.stderr.on('data', (text) => (log += text));
      while (!log.includes('Server ready')) await once(server.stderr, 'data');
      server.kill('SIGTERM');
      assert.deepEqual(await once(server, 'close'), [0, null]);
      assert.match(log, /Shutdown signal received/);
    });
  });
}
