import { deepStrictEqual } from 'node:assert';

import { stored } from '../lib/check.js';
import { pdfOf } from '../lib/pdf.js';
import { USER } from '../lib/programs.js';

const SHOP = `/${USER.name}/shop`;

/** Signs in on the way to the page. */
async function open(agent, { url }, path) {
  await agent.go(`${url}/user/login?redirect_to=${path}`);
  await agent.fill(['textbox "Username', USER.name], ['textbox "Password', USER.password]);
  await agent.click('button "Sign In"');
}

export const tasks = {
  async 'create a private repository'(agent, gitea) {
    await open(agent, gitea, '/explore/repos');
    await agent.click('"Create…"');
    await agent.click('menuitem "New Repository"');
    await agent.fill(['textbox "Repository Name', 'ledger'], ['checkbox "Make repository private', 'true']);
    await agent.select('combobox "License"', 'MIT');
    await agent.click('button "Create Repository"');
    await stored(async () => (await gitea.api(`/repos/${USER.name}/ledger`)).private, true);
  },

  async 'find an issue and close it with a comment'(agent, gitea) {
    await open(agent, gitea, SHOP);
    await agent.click('link "Issues', { after: 'link "Code"' });
    await agent.type(/(searchbox|textbox) "Search/, 'price list', { submit: true });
    await agent.click('link "Drop the old price list"');
    await agent.type('textbox "Leave a comment"', 'Gone since Tuesday.');
    await agent.click('button "Close with Comment"');
    await stored(async () => (await gitea.api(`/repos${SHOP}/issues/3`)).state, 'closed');
    await stored(async () => (await gitea.api(`/repos${SHOP}/issues/3/comments`))[0].body, 'Gone since Tuesday.');
  },

  async 'open an issue'(agent, gitea) {
    await open(agent, gitea, `${SHOP}/issues`);
    await agent.click('link "New Issue"');
    await agent.fill(['textbox "Title', 'Receipts fade'], ['textbox "Leave a comment"', 'After a week.']);
    await agent.click('button "Create Issue"');
    const issue = async () => (await gitea.api(`/repos${SHOP}/issues`)).find(({ title }) => title === 'Receipts fade');
    await stored(async () => (await issue()).body, 'After a week.');
  },

  async 'read a PDF in a private repository'(agent, gitea) {
    const contracts = `/${USER.name}/contracts`;
    await gitea.api('/user/repos', { name: 'contracts', private: true, auto_init: true });
    const content = pdfOf('Lease of the shop', 'The rent is 840 a month.').toString('base64');
    await gitea.api(`/repos${contracts}/contents/lease.pdf`, { content });
    await open(agent, gitea, contracts);
    await agent.click('link "lease.pdf"');
    await agent.click('link "View Raw"');
    const text = await agent.act('read', () => ({ query: 'a month' }));
    deepStrictEqual(/## Page 2\s+The rent is (\d+)/.exec(text)?.[1], '840');
  },

  async 'edit a comment'(agent, gitea) {
    await open(agent, gitea, `${SHOP}/issues/1`);
    await agent.click(/menu "[^"]*kebab/, { after: 'Seen at the till.' });
    await agent.click('menuitem "Edit"');
    await agent.type(/textbox.*It happens on Mondays/, 'It happens on Tuesdays.');
    await agent.click('button "Save"');
    await agent.see('text: It happens on Tuesdays.');
    await stored(async () => (await gitea.api(`/repos${SHOP}/issues/1/comments`))[0].body, 'It happens on Tuesdays.');
  },

  async 'open a pull request with a label and an assignee'(agent, gitea) {
    await open(agent, gitea, `${SHOP}/compare/main...lower-tax`);
    await agent.click('button "New Pull Request"');
    await agent.type('textbox "Title', 'Lower the tax');
    await agent.select(/combobox.*: Labels/, 'urgent');
    await agent.select(/combobox.*: Assignees/, USER.name);
    await agent.click('button "Create Pull Request"');
    const opened = async () => {
      const pull = (await gitea.api(`/repos${SHOP}/pulls`)).find(({ title }) => title === 'Lower the tax');
      return [pull.labels.map(({ name }) => name), pull.assignee.login];
    };
    await stored(opened, [['urgent'], USER.name]);
  },

  async 'comment on the line that a pull request adds'(agent, gitea) {
    await open(agent, gitea, `${SHOP}/pulls/4/files`);
    const added = await agent.see(/row: .*\| \+ \|/);
    await agent.click(/button "Add line comment"/, { after: added });
    await agent.type('textbox "Leave a comment"', `Is ${/TAX = \S+/.exec(added)} agreed?`);
    await agent.click('button "Add single comment"');
    const comment = async () => {
      const [review] = await gitea.api(`/repos${SHOP}/pulls/4/reviews`);
      const [{ body, position }] = await gitea.api(`/repos${SHOP}/pulls/4/reviews/${review.id}/comments`);
      return [body, position];
    };
    await stored(comment, ['Is TAX = 0.21 agreed?', 1]);
  },

  async 'move a card to a column that is off screen'(agent, gitea) {
    await open(agent, gitea, `${SHOP}/projects/new`);
    await agent.type('textbox "Title"', 'Season');
    await agent.select('combobox "Template"', 'Basic Kanban');
    await agent.click('button "Create Project"');
    await agent.go(`${gitea.url}${SHOP}/issues/2`);
    await agent.select(/combobox.*: Projects/, 'Season');
    await agent.act('resize', () => ({ width: 800, height: 600 }));
    await agent.go(`${gitea.url}${SHOP}/projects/1`);
    await agent.act('drag', async () => ({
      startTarget: await agent.ref('link "Explain the tax rate"'),
      endTarget: await agent.ref('clickable "cards"', { after: 'text: Done' }),
    }));
    // Gitea's API has no projects, so the board is read as it is served.
    const board = async () => (await fetch(`${gitea.url}${SHOP}/projects/1`)).text();
    const order = async () => (await board()).match(/In Progress|Done|Explain the tax rate/g);
    await stored(order, ['In Progress', 'Done', 'Explain the tax rate']);
  },

  async 'read a file with its indentation'(agent, gitea) {
    await agent.go(gitea.url + SHOP);
    await agent.click('link "prices.py"');
    const shown = [await agent.see(/ {4}net = /), await agent.see(/ {4}return /)];
    const { content } = await gitea.api(`/repos${SHOP}/contents/prices.py`);
    deepStrictEqual(shown, atob(content).split('\n').slice(4, 6));
  },

  async 'write a new file'(agent, gitea) {
    const code = 'def net(prices):\n    return [\n        price * 0.8 for price in prices\n    ]\n';
    await open(agent, gitea, `${SHOP}/_new/main/`);
    await agent.type('textbox "Name your file', 'net.py');
    await agent.type('textbox "Editor content"', code);
    await agent.click('button "Commit Changes"');
    await stored(async () => atob((await gitea.api(`/repos${SHOP}/contents/net.py`)).content), code);
  },

  // This comes last, since it changes the titles of the repository's pages, which the other tasks' flows expect.
  async 'describe a repository in its settings'(agent, gitea) {
    await open(agent, gitea, SHOP);
    await agent.click('link "Settings"', { after: 'link "Code"' });
    await agent.type('textbox "Description"', 'Prices and taxes');
    await agent.click('button "Update Settings"');
    await stored(async () => (await gitea.api(`/repos${SHOP}`)).description, 'Prices and taxes');
  },
};
