import { onPage } from './on-page.js';

const MUI_BOOKING = { boat: 'Marten', size: 'Large', port: 'Lisbon', power: true, nights: 9, arrival: '2027-01-19' };
const ANT_BOOKING = { boat: 'Marten', berth: 'Berth 150', from: '2027-01-05', to: '2027-01-09', power: true };

export const tasks = {
  'MUI, book a berth': onPage('mui', MUI_BOOKING, async (agent) => {
    await agent.fill(
      ['textbox "Boat"', 'Marten'],
      ['combobox "Size', 'Large'],
      ['combobox "Home port"', 'Lisbon'],
      ['switch "Shore power"', 'true'],
      ['slider "Nights"', '9'],
    );
    await agent.click('button "Choose date');
    await agent.click('"19"');
    await agent.click('button "Book"');
    await agent.click('button "Confirm"');
  }),

  'Ant Design, book a berth': onPage('antd', ANT_BOOKING, async (agent) => {
    await agent.type(/textbox "[* ]*Boat/, 'Marten');
    await agent.select('combobox "Berth', 'Berth 150');
    await agent.fill(['textbox "From', '2027-01-05'], ['textbox "To', '2027-01-09']);
    await agent.click('checkbox "Shore power"');
    await agent.click('button "Book"');
  }),

  'Ant Design, void the largest invoice': onPage('antd', { voided: 117 }, async (agent) => {
    await agent.click('"Amount"');
    await agent.click(/(link|generic).*Void/, { after: /\b99\b/ });
    await agent.click('button "OK"');
  }),

  'Radix, edit a profile in a dialog': onPage(
    'radix',
    { office: 'Pier 4', shift: 'Night', alerts: 'on' },
    async (agent) => {
      await agent.click('button "Account"');
      await agent.click('menuitem "Edit profile"');
      await agent.fill(['textbox "Office"', 'Pier 4'], ['combobox "Shift"', 'Night'], ['switch "Alerts"', 'true']);
      await agent.click('button "Save"');
    },
  ),
};
