// The wheel, for uvx and pipx. It holds no Python: the installer puts the program itself on the path.

import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { DESCRIPTION, LICENSE, LICENSE_FILES, NAME, SERVER_NAME, VERSION, archive, projectFile } from './release.js';

const STEM = `${NAME.replaceAll('-', '_')}-${VERSION}`;

/** @param {string[]} lines */
const textFile = (lines) => Buffer.from(`${lines.join('\n')}\n`);

function metadata() {
  return textFile([
    'Metadata-Version: 2.4',
    `Name: ${NAME}`,
    `Version: ${VERSION}`,
    `Summary: ${DESCRIPTION}`,
    `License-Expression: ${LICENSE}`,
    ...LICENSE_FILES.map((name) => `License-File: ${name}`),
    'Description-Content-Type: text/markdown',
    '',
    projectFile('README.md').toString(),
    `<!-- mcp-name: ${SERVER_NAME} -->`,
  ]);
}

/**
 * @param {import('./release.js').Build} build
 * @param {string} output
 */
export function writeWheel(build, output) {
  const tag = `py3-none-${build.wheelTag}`;
  const info = `${STEM}.dist-info`;
  /** @type {Record<string, Buffer>} */
  const files = {
    [`${STEM}.data/scripts/${build.file}`]: build.program,
    // uvx runs the command that has the package's name, and a wheel can hold no link.
    [`${STEM}.data/scripts/${build.file.replace('troupe', NAME)}`]: build.program,
    [`${info}/METADATA`]: metadata(),
    [`${info}/WHEEL`]: textFile(['Wheel-Version: 1.0', `Generator: ${NAME}`, 'Root-Is-Purelib: false', `Tag: ${tag}`]),
  };
  for (const name of LICENSE_FILES) files[`${info}/licenses/${name}`] = projectFile(name);
  const records = Object.entries(files).map(([path, content]) => {
    return `${path},sha256=${createHash('sha256').update(content).digest('base64url')},${content.length}`;
  });
  files[`${info}/RECORD`] = textFile([...records, `${info}/RECORD,,`]);
  writeFileSync(join(output, `${STEM}-${tag}.whl`), archive(files, build));
}
