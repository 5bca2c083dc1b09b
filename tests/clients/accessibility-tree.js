// Prints "role name" for each named control and heading of a page, by Chromium's own accessibility tree.

import { launch } from './chromium.js';

const ROLES = /^(button|checkbox|combobox|heading|link|radio|searchbox|slider|spinbutton|switch|tab|textbox)$/;

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
await page.goto(process.argv[2]);
const { nodes } = await (await page.context().newCDPSession(page)).send('Accessibility.getFullAXTree');
const byId = new Map(nodes.map((node) => [node.nodeId, node]));
for (const { ignored, role, name, parentId } of nodes) {
  // A snapshot leaves out a link that only repeats the tab around it.
  const repeats = byId.get(parentId)?.role.value === 'tab';
  const words = name?.value.replace(/\s+/g, ' ').trim();
  if (!ignored && !repeats && ROLES.test(role.value) && words) console.log(role.value, words);
}
await browser.close();
