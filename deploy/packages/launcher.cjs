#!/usr/bin/env node
// The npm package's command. It runs the program from the package for this system, and passes everything through:
// the standard streams, signals, and the exit status.

const { spawn } = require('node:child_process');

const system = `${process.platform}-${process.arch}`;
const file = process.platform === 'win32' ? 'troupe.exe' : 'troupe';

function findProgram() {
  try {
    return require.resolve(`troupe-mcp-${system}/${file}`);
  } catch {
    const hasBuild = `troupe-mcp-${system}` in require(`${__dirname}/package.json`).optionalDependencies;
    const problem = hasBuild
      ? `the package troupe-mcp-${system} is missing. Install troupe-mcp again with --include=optional. It needs glibc on Linux`
      : `there is no build for ${system}. Build Troupe from its source with cargo`;
    console.error(`troupe: ${problem}`);
    return process.exit(1);
  }
}

const program = spawn(findProgram(), process.argv.slice(2), { stdio: 'inherit' });

/** @type {NodeJS.Signals[]} */
const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
for (const signal of signals) {
  // On Windows, the console tells the program itself, and a signal from here would end it before it has saved.
  process.on(signal, () => process.platform !== 'win32' && program.kill(signal));
}

program.on('error', (error) => {
  console.error(`troupe: ${error.message}`);
  process.exit(1);
});

program.on('exit', (status, signal) => {
  if (!signal) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
