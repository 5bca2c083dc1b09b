// What every package of a release has in common.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { zipSync } from 'fflate';

const ROOT = join(import.meta.dirname, '../..');

/**
 * @typedef {object} Platform
 * @property {string} target Rust's name for it.
 * @property {'linux' | 'darwin' | 'win32'} os
 * @property {'x64' | 'arm64'} cpu
 * @property {string} wheelTag
 *
 * @typedef {Platform & { file: string, program: Buffer }} Build
 */

/** @type {Platform[]} */
export const PLATFORMS = [
  { target: 'x86_64-unknown-linux-gnu', os: 'linux', cpu: 'x64', wheelTag: 'manylinux_2_17_x86_64' },
  { target: 'aarch64-unknown-linux-gnu', os: 'linux', cpu: 'arm64', wheelTag: 'manylinux_2_17_aarch64' },
  { target: 'x86_64-apple-darwin', os: 'darwin', cpu: 'x64', wheelTag: 'macosx_10_12_x86_64' },
  { target: 'aarch64-apple-darwin', os: 'darwin', cpu: 'arm64', wheelTag: 'macosx_11_0_arm64' },
  { target: 'x86_64-pc-windows-msvc', os: 'win32', cpu: 'x64', wheelTag: 'win_amd64' },
];

/** @param {string} path */
export const projectFile = (path) => readFileSync(join(ROOT, path));

/** @param {string} key */
function fromCargo(key) {
  const value = new RegExp(`^${key} = "(.*)"`, 'm').exec(projectFile('Cargo.toml').toString())?.[1];
  if (!value) throw new Error(`Cargo.toml has no ${key}`);
  return value;
}

export const NAME = fromCargo('name');
export const VERSION = fromCargo('version');
export const DESCRIPTION = fromCargo('description');
export const LICENSE = fromCargo('license');
export const LICENSE_FILES = ['LICENSE-MIT', 'LICENSE-APACHE'];

/** GitHub's workflows set this to OWNER/NAME. The default is for trying the packages out. */
export const REPOSITORY = process.env.GITHUB_REPOSITORY ?? 'example/troupe';
/** The name in the MCP registry. Each package repeats it, which is how the registry knows that it is ours. */
export const SERVER_NAME = `io.github.${REPOSITORY}`;

/**
 * Reads the programs that have been built. Each lies in a folder that is named for its target.
 * @param {string} folder
 * @returns {Build[]}
 */
export function readBuilds(folder) {
  return PLATFORMS.flatMap((platform) => {
    const file = platform.os === 'win32' ? 'troupe.exe' : 'troupe';
    const path = join(folder, platform.target, file);
    return existsSync(path) ? [{ ...platform, file, program: readFileSync(path) }] : [];
  });
}

/**
 * Makes a zip archive, in which the files that hold the program may be run.
 * @param {Record<string, Buffer>} files
 * @param {Build} build
 */
export function archive(files, build) {
  const UNIX = 3;
  const entries = Object.entries(files).map(([path, content]) => {
    const mode = content === build.program ? 0o100755 : 0o100644;
    return [path, [content, { os: UNIX, attrs: mode << 16 }]];
  });
  return zipSync(Object.fromEntries(entries));
}

/** @param {unknown} value */
export const jsonFile = (value) => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
