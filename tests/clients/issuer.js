// An OAuth issuer on loopback, which signs whatever claims are posted to /sign/HOW.
// Usage: node issuer.js PORT

import { createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const port = Number(process.argv[2]);
const base = `http://127.0.0.1:${port}`;
const curve = () => generateKeyPairSync('ec', { namedCurve: 'P-256' });
const pairs = {
  RS256: generateKeyPairSync('rsa', { modulusLength: 2048 }),
  ES256: curve(),
  rotated: curve(),
  forged: curve(),
};
const published = new Set(['RS256', 'ES256']);
const encode = (bytes) => Buffer.from(bytes).toString('base64url');
let fetches = 0;

function token(how, claims) {
  if (how === 'rotated') published.add(how);
  const alg = /^(rotated|forged)$/.test(how) ? 'ES256' : how;
  const signed = `${encode(JSON.stringify({ alg, kid: how === 'forged' ? 'ES256' : how === 'HS256' ? 'RS256' : how }))}.${encode(claims)}`;
  if (how === 'none') return `${signed}.`;
  if (how === 'HS256')
    return `${signed}.${createHmac('sha256', pairs.RS256.publicKey.export({ type: 'spki', format: 'pem' }))
      .update(signed)
      .digest('base64url')}`;
  return `${signed}.${encode(sign('sha256', Buffer.from(signed), { key: pairs[how].privateKey, dsaEncoding: 'ieee-p1363' }))}`;
}

const documents = {
  '/realm/.well-known/openid-configuration': () => ({ issuer: `${base}/realm`, jwks_uri: `${base}/keys` }),
  '/keys': () => (
    fetches++,
    {
      keys: [
        { kty: 'unheard-of' },
        ...[...published].map((kid) => ({ ...pairs[kid].publicKey.export({ format: 'jwk' }), kid })),
      ],
    }
  ),
  '/fetches': () => fetches,
};

createServer(async (request, response) => {
  if (request.url.startsWith('/sign/'))
    return response.end(token(request.url.slice('/sign/'.length), await text(request)));
  response.writeHead(documents[request.url] ? 200 : 404).end(JSON.stringify(documents[request.url]?.()));
}).listen(port, '127.0.0.1');
