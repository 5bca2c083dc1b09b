// Signs in and takes a screenshot through an official TypeScript client.
// Usage: sdk.js v1|v2 stdio|sse|http|modern|modern-stdio SERVER SITE

import assert from 'node:assert/strict';

const [major, kind, server, site] = process.argv.slice(2);
const modules =
  major === 'v1'
    ? ['index', 'sse', 'stdio', 'streamableHttp'].map((name) => `@modelcontextprotocol/sdk/client/${name}.js`)
    : ['@modelcontextprotocol/client', '@modelcontextprotocol/client/stdio'];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(name)))));

const options = kind.startsWith('modern') ? { versionNegotiation: { mode: { pin: '2026-07-28' } } } : {};
const client = new sdk.Client({ name: 'tests', version: '1' }, options);
if (kind.endsWith('stdio')) await client.connect(new sdk.StdioClientTransport({ command: server, env: process.env }));
else if (kind === 'sse') await client.connect(new sdk.SSEClientTransport(new URL(server)));
else await client.connect(new sdk.StreamableHTTPClientTransport(new URL(server)));

let session;
async function call(name, given, requestOptions) {
  const params = { name, arguments: { ...given, session } };
  const result = await (major === 'v1'
    ? client.callTool(params, undefined, requestOptions)
    : client.callTool(params, requestOptions));
  assert.ok(!result.isError, result.content[0].text);
  return result.content;
}

const { tools } = await client.listTools();
assert.equal(tools.find(({ name }) => name === 'browser_snapshot').annotations.readOnlyHint, true);
const [{ text }] = await call('browser_navigate', { url: `${site}/login` });
session = /New session: ([\w-]+)/.exec(text)?.[1];
assert.equal(!!session, kind === 'modern');
const [welcome] = await call('browser_type', {
  target: /textbox "User" \[ref=(\w+)/.exec(text)[1],
  text: 'ann',
  submit: true,
});
assert.match(welcome.text, /Welcome ann/);
assert.equal((await call('browser_take_screenshot', {}))[1].mimeType, 'image/png');

// The first progress notification cancels the call, and the session goes on.
const abort = new AbortController();
await assert.rejects(
  call('browser_wait_for', { time: 200 }, { signal: abort.signal, onprogress: () => abort.abort() }),
);
assert.ok(abort.signal.aborted);
assert.match((await call('browser_snapshot', {}))[0].text, /Welcome ann/);
await client.close();
