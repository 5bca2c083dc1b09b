// Signs in to Gitea with a password and a one-time code that no reply shows, and again from an encrypted profile.

import { match, ok } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { newHome } from '../../bench/lib/server.js';

const ACCOUNT = { username: 'clerk', password: 'Ledger-lamp-71', email: 'clerk@shop.test' };
/** A second implementation of RFC 6238. It prints the codes from a minute ago to a minute from now. */
const CODES = `
import base64, hmac, sys, time
seed = base64.b32decode(sys.argv[1] + '=' * (-len(sys.argv[1]) % 8))
for step in range(-2, 3):
    digest = hmac.digest(seed, (int(time.time()) // 30 + step).to_bytes(8, 'big'), 'sha1')
    print('%06d' % (int.from_bytes(digest[digest[-1] & 15:][:4], 'big') % 2**31 % 10**6))`;

const codesOf = (seed) => execFileSync('python3', ['-c', CODES, seed], { encoding: 'utf8' }).trim().split('\n');

async function givePassword(agent, url, password) {
  await agent.go(`${url}/user/login`);
  await agent.fill(['textbox "Username', ACCOUNT.username], ['textbox "Password', password]);
  await agent.click('button "Sign In"');
}

/** Turns on the second factor, as the account's owner would have done before. Returns its seed. */
async function enrol(agent, url) {
  await givePassword(agent, url, ACCOUNT.password);
  await agent.go(`${url}/user/settings/security/two_factor/enroll`);
  const [seed] = /\b[A-Z2-7]{32,}\b/.exec(await agent.page());
  // Gitea takes each code once, and also takes the next one early. So the current one is left for signing in.
  await agent.type('textbox "', codesOf(seed)[3], { submit: true });
  await agent.see('successfully enrolled');
  return seed;
}

/** `withAgent` runs its function with an agent whose server has those flags, and returns the result. */
export async function signIn(withAgent, { url, api }) {
  await api('/admin/users', { ...ACCOUNT, must_change_password: false });
  const seed = await withAgent([], (agent) => enrol(agent, url));

  const folder = newHome();
  const secrets = join(folder, 'secrets.toml');
  const origins = `origins = ['${url}']`;
  writeFileSync(
    secrets,
    `[PASSWORD]\nvalue = '${ACCOUNT.password}'\n${origins}\n[CODE]\ntotp = '${seed}'\n${origins}\n`,
  );
  const flags = ['--secrets', secrets, '--data-dir', folder, '--profile', 'clerk'];
  flags.push('--profile-key', randomBytes(32).toString('hex'));

  await withAgent(flags, async (agent) => {
    await givePassword(agent, url, 'PASSWORD');
    await agent.type('textbox "Passcode', 'CODE');
    await agent.act('snapshot');
    await agent.click('button "Verify"');
    match(await agent.page(), /clerk - Dashboard/);
    await agent.act('network_requests');
    const replies = agent.transcript.join('\n');
    for (const secret of [ACCOUNT.password, seed, ...codesOf(seed)])
      ok(!replies.includes(secret), 'a secret was shown');
  });
  ok(!readFileSync(join(folder, 'profiles/anonymous/clerk.json'), 'utf8').includes('gitea'), 'the profile is plain');
  await withAgent(flags, async (agent) => match(await agent.go(url), /clerk - Dashboard/));
}
