// Starts the machine's Chromium through Playwright, as an independent witness.

import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export function launchOptions() {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium-headless-shell || command -v chromium'], {
    encoding: 'utf8',
  }).trim();
  return { executablePath, args: ['--disable-background-networking'] };
}

export function launch() {
  return chromium.launch(launchOptions());
}
