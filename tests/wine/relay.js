// Runs a Linux Chromium for each stand-in browser that connects, and carries CDP between the two.
// It prints its port. Every message ends with a zero byte, and the first holds the browser's flags, one on each line.

import { spawn } from 'node:child_process';
import { createServer } from 'node:net';

/** Wine shows the Linux root as drive Z. */
const toLinux = (text) => (text.includes('Z:\\') ? text.replace('Z:\\', '/').replaceAll('\\', '/') : text);

const withLinuxPaths = (message) =>
  JSON.stringify(JSON.parse(message), (_, value) =>
    typeof value === 'string' && value.startsWith('Z:\\') ? toLinux(value) : value,
  );

function launch(flags, socket) {
  const linuxFlags = flags.filter((flag) => !flag.startsWith('--remote-debugging-io-pipes')).map(toLinux);
  if (process.getuid() === 0) linuxFlags.push('--no-sandbox');
  const stdio = ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'];
  const browser = spawn('chromium-headless-shell', linuxFlags, { stdio, detached: true });
  const [, , , input, output] = browser.stdio;
  output.pipe(socket);
  for (const pipe of [input, output]) pipe.on('error', () => socket.destroy());
  socket.on('close', () => {
    if (browser.exitCode === null && browser.signalCode === null) process.kill(-browser.pid, 'SIGKILL');
  });
  return input;
}

const server = createServer({ noDelay: true }, (socket) => {
  let browserInput;
  let unfinished = '';
  socket.setEncoding('utf8');
  socket.on('error', () => socket.destroy());
  socket.on('data', (text) => {
    const messages = (unfinished + text).split('\0');
    unfinished = messages.pop();
    for (const message of messages) {
      if (browserInput) browserInput.write(`${withLinuxPaths(message)}\0`);
      else browserInput = launch(message.split('\n'), socket);
    }
  });
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
