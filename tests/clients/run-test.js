// Runs a test of the current folder under @playwright/test, in the machine's Chromium.

import { spawnSync } from 'node:child_process';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { launchOptions } from './chromium.js';

const packages = join(import.meta.dirname, '../../node_modules');
rmSync('node_modules', { force: true });
symlinkSync(packages, 'node_modules');
const settings = { workers: 1, reporter: 'line', expect: { timeout: 3000 }, use: { launchOptions: launchOptions() } };
writeFileSync('playwright.config.mjs', `export default ${JSON.stringify(settings)};`);
const command = [join(packages, '@playwright/test/cli.js'), 'test', process.argv[2]];
process.exit(spawnSync(process.execPath, command, { stdio: 'inherit' }).status ?? 1);
