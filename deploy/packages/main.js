// Makes a release's packages from the programs that have been built. It publishes nothing.
//
//   node deploy/packages/main.js BUILDS OUTPUT
//
// BUILDS has a folder for each target, such as x86_64-unknown-linux-gnu/troupe.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

import { writeBundle } from './bundle.js';
import { writeNpmPackages } from './npm.js';
import { DESCRIPTION, NAME, REPOSITORY, SERVER_NAME, VERSION, jsonFile, readBuilds } from './release.js';
import { writeWheel } from './wheel.js';

/**
 * The entry for the MCP registry.
 * @param {{ name: string, sha256: string }[]} bundles
 */
function serverEntry(bundles) {
  const transport = { type: 'stdio' };
  const downloads = `https://github.com/${REPOSITORY}/releases/download/v${VERSION}`;
  return {
    $schema: 'https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json',
    name: SERVER_NAME,
    title: 'Troupe',
    description: DESCRIPTION,
    version: VERSION,
    repository: { url: `https://github.com/${REPOSITORY}`, source: 'github' },
    packages: [
      { registryType: 'npm', identifier: NAME, version: VERSION, runtimeHint: 'npx', transport },
      { registryType: 'pypi', identifier: NAME, version: VERSION, runtimeHint: 'uvx', transport },
      { registryType: 'oci', identifier: `ghcr.io/${REPOSITORY.toLowerCase()}:${VERSION}`, transport },
      ...bundles.map(({ name, sha256 }) => ({
        registryType: 'mcpb',
        identifier: `${downloads}/${name}`,
        fileSha256: sha256,
        transport,
      })),
    ],
  };
}

const [input, output] = process.argv.slice(2).map((path) => resolve(path));
const builds = output ? readBuilds(input) : [];
if (builds.length === 0) {
  console.error('Usage: node deploy/packages/main.js BUILDS OUTPUT, with a program at BUILDS/TARGET/troupe');
  process.exit(2);
}

mkdirSync(output, { recursive: true });
writeNpmPackages(builds, output);
for (const build of builds) writeWheel(build, output);
const bundles = builds.map((build) => writeBundle(build, output));
writeFileSync(join(output, 'server.json'), jsonFile(serverEntry(bundles)));
