// The npm packages: one with the launcher, which depends on one for each platform. None runs a script on install.

import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { DESCRIPTION, LICENSE, LICENSE_FILES, NAME, PLATFORMS, REPOSITORY, SERVER_NAME, VERSION } from './release.js';
import { jsonFile, projectFile } from './release.js';

/** @param {import('./release.js').Platform} platform */
const packageFor = ({ os, cpu }) => `${NAME}-${os}-${cpu}`;

/**
 * @param {import('./release.js').Build[]} builds
 * @param {string} output
 */
export function writeNpmPackages(builds, output) {
  for (const build of builds) {
    const libc = build.os === 'linux' ? ['glibc'] : undefined;
    const fields = { name: packageFor(build), os: [build.os], cpu: [build.cpu], libc, preferUnplugged: true };
    pack(fields, { [build.file]: build.program }, output);
  }
  const fields = {
    name: NAME,
    mcpName: SERVER_NAME,
    // npx runs the command that has the package's name.
    bin: { troupe: 'launcher.cjs', [NAME]: 'launcher.cjs' },
    engines: { node: '>=18' },
    optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [packageFor(platform), VERSION])),
  };
  pack(fields, { 'launcher.cjs': projectFile('deploy/packages/launcher.cjs') }, output);
}

/**
 * @param {object} fields The fields of package.json that are this package's own.
 * @param {Record<string, Buffer>} programs
 * @param {string} output
 */
function pack(fields, programs, output) {
  const folder = mkdtempSync(join(tmpdir(), 'troupe-npm-'));
  const repository = { type: 'git', url: `git+https://github.com/${REPOSITORY}.git` };
  const manifest = { ...fields, version: VERSION, description: DESCRIPTION, license: LICENSE, repository };
  writeFileSync(join(folder, 'package.json'), jsonFile(manifest));
  for (const name of ['README.md', ...LICENSE_FILES]) writeFileSync(join(folder, name), projectFile(name));
  for (const [name, content] of Object.entries(programs)) writeFileSync(join(folder, name), content, { mode: 0o755 });
  execFileSync('npm', ['pack', '--silent', '--pack-destination', output], { cwd: folder });
  rmSync(folder, { recursive: true });
}
