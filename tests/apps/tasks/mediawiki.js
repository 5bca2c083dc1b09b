import { deepStrictEqual } from 'node:assert';

import { stored } from '../lib/check.js';
import { USER } from '../lib/programs.js';
import { HANDBOOK } from '../servers/mediawiki.js';

async function signIn(agent, { url }, page) {
  await agent.go(`${url}/index.php?title=Special:UserLogin&returnto=${page}`);
  await agent.fill(['textbox "Username', USER.name], ['textbox "Password', USER.password]);
  await agent.click('button "Log in"');
}

export const tasks = {
  async 'tell what a revision changed'(agent, wiki) {
    await agent.go(`${wiki.url}/index.php?title=Handbook`);
    await agent.click('link "View history"');
    await agent.click('link "prev"');
    const change = /~~(\w+) ?~~.*\+\+(\w+) ?\+\+/.exec(await agent.see('Claim expenses'));
    const { query } = await wiki.api(
      'action=query&prop=revisions&titles=Handbook&rvprop=content&rvlimit=2&rvdir=newer',
    );
    const days = query.pages[0].revisions.map(({ content }) => /within (\w+) days/.exec(content)[1]);
    deepStrictEqual(change?.slice(1), days);
  },

  async 'change one paragraph in VisualEditor'(agent, wiki) {
    await signIn(agent, wiki, 'Handbook');
    await agent.click('link "Edit"');
    await agent.waitFor('Start editing');
    await agent.click('button "Start editing"');
    await agent.onText('type', 'Lost keys are replaced on Fridays.', { text: 'Lost keys cost ten crowns.' });
    await agent.click('button "Save changes…"');
    await agent.click('button "Save changes"');
    await stored(() => wiki.source('Handbook'), HANDBOOK.replace('are replaced on Fridays', 'cost ten crowns'));
  },

  async 'change a word and make a phrase bold in VisualEditor'(agent, wiki) {
    const before = await wiki.source('Handbook');
    await agent.go(`${wiki.url}/index.php?title=Handbook`);
    await agent.click('link "Edit"');
    await agent.waitFor('Start editing');
    await agent.click('button "Start editing"');
    await agent.type(/textbox.*Rules of the harbour/, 'mooring', { replacing: 'berth has' });
    await agent.act('select_text', () => ({ text: 'one account' }));
    await agent.press('ControlOrMeta+b');
    await agent.click('button "Save changes…"');
    await agent.click('button "Save changes"');
    await stored(() => wiki.source('Handbook'), before.replace('berth has one account', "mooring '''one account'''"));
  },

  async 'create a page from a search'(agent, wiki) {
    await agent.go(`${wiki.url}/index.php?title=Main_Page`);
    await agent.type(/(searchbox|combobox) "Search Harbour"/, 'Tide table', { submit: true });
    await agent.click('link "Tide table"');
    await agent.waitFor('Start editing');
    await agent.click('button "Start editing"');
    await agent.type(/textbox "(Wikitext source editor|wpTextbox1)/, '== March ==\nHigh water at noon.');
    await agent.click('button "Save page"');
    await stored(() => wiki.source('Tide table'), '== March ==\nHigh water at noon.');
  },

  async 'list all pages, over three screens'(agent, wiki) {
    await agent.go(`${wiki.url}/index.php?title=Special:ShortPages&limit=100`);
    const rows = await agent.extract(/link "Boat \d+"/, { next: 'link "next 100"' });
    const found = rows.flatMap((row) => Object.values(row).filter((text) => /^Boat \d+$/.test(text)));
    const { query } = await wiki.api('action=query&list=allpages&apprefix=Boat&aplimit=500');
    deepStrictEqual(found.sort(), query.allpages.map(({ title }) => title).sort());
  },

  async 'delete a page'(agent, wiki) {
    await signIn(agent, wiki, 'Boat_012');
    await agent.click(/(button|checkbox) "More"/);
    await agent.click('link "Delete"');
    await agent.type('textbox "Other/additional reason', 'Often defaced');
    await agent.click('button "Delete page"');
    const latest = async () => (await wiki.api('action=query&list=logevents&letype=delete')).query.logevents[0];
    await stored(async () => (await latest()).comment, 'Often defaced');
  },

  async 'move a page'(agent, wiki) {
    await signIn(agent, wiki, 'Boat_007');
    await agent.click(/(button|checkbox) "More"/);
    await agent.click('link "Move"');
    await agent.type(/(textbox|combobox).*: Boat 007/, 'Ferry');
    await agent.click('button "Move page"');
    await stored(() => wiki.source('Ferry'), 'Boat 007 is moored.');
  },
};
