// Draws Troupe's figures as shares of the best peer's.

import { figure } from './figures.js';

const [WIDTH, LABELS, PEER_BAR, ROW, TOP] = [900, 290, 290, 26, 40];

/** @param {{ label: string, ours: number, best: number, unit: string }[]} rows */
export function chart(rows) {
  const height = TOP + rows.length * ROW + 12;
  const bars = rows.map(({ label, ours, best, unit }, index) => {
    const [y, length] = [TOP + index * ROW, Math.round((ours / best) * PEER_BAR)];
    return `<text x="${LABELS - 10}" y="${y + 14}" text-anchor="end">${label}</text>
<rect x="${LABELS}" y="${y}" width="${PEER_BAR}" height="19" fill="#dde2e8"/>
<rect x="${LABELS}" y="${y + 4}" width="${length}" height="11" fill="#2f62d9"/>
<text x="${LABELS + Math.max(length, PEER_BAR) + 8}" y="${y + 14}">${figure(ours)} against ${figure(best)} ${unit}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13" fill="#1d2430">
<title>Troupe against the best peer on each measure</title>
<rect width="${WIDTH}" height="${height}" rx="8" fill="#fff"/>
<text x="${LABELS}" y="24" font-weight="bold"><tspan fill="#2f62d9">Troupe</tspan> against the best peer on each measure. Shorter is better.</text>
${bars.join('\n')}
</svg>
`;
}
