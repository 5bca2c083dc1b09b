// Starts the machine's Chromium through Playwright, as an independent witness.

import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export function launch() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium-headless-shell || command -v chromium'], {
    encoding: 'utf8',
  }).trim();
  return chromium.launch({ executablePath, args: ['--disable-background-networking'] });
}
