// The MCPB bundle, which desktop clients install with a click.

import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { DESCRIPTION, LICENSE, LICENSE_FILES, NAME, VERSION, archive, jsonFile, projectFile } from './release.js';

/** @param {import('./release.js').Build} build */
function manifest({ file, os }) {
  return {
    manifest_version: '0.3',
    name: NAME,
    display_name: 'Troupe',
    version: VERSION,
    description: DESCRIPTION,
    author: { name: 'The Troupe authors' },
    license: LICENSE,
    server: {
      type: 'binary',
      entry_point: `server/${file}`,
      mcp_config: { command: `\${__dirname}/server/${file}`, args: ['--workspace', '${user_config.workspace}'] },
    },
    user_config: {
      workspace: {
        type: 'directory',
        title: 'Folder for files',
        description: 'The browser may upload files from this folder, and saves files in it.',
        required: true,
      },
    },
    tools_generated: true,
    compatibility: { platforms: [os] },
  };
}

/**
 * @param {import('./release.js').Build} build
 * @param {string} output
 * @returns {{ name: string, sha256: string }}
 */
export function writeBundle(build, output) {
  /** @type {Record<string, Buffer>} */
  const files = { 'manifest.json': jsonFile(manifest(build)), [`server/${build.file}`]: build.program };
  for (const name of LICENSE_FILES) files[name] = projectFile(name);
  const bundle = archive(files, build);
  const name = `${NAME}-${VERSION}-${build.os}-${build.cpu}.mcpb`;
  writeFileSync(join(output, name), bundle);
  return { name, sha256: createHash('sha256').update(bundle).digest('hex') };
}
