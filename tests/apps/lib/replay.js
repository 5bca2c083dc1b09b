// Turns a task into a flow, and holds a replay of that flow to the task's own checks.
//
// The task is first done with stand-ins for what it types, and saved. Then it is run again against an application that
// has just been seeded. This time its calls get their earlier replies, and the only real call is the replay, with the
// task's true values. So the checks pass only if the flow took the new values, and did the whole task.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { USER } from './programs.js';

/** For each value that a task gives, the one that is recorded in its place. */
const STAND_INS = new Map(
  Object.entries({
    '== March ==\nHigh water at noon.': '== June ==\nSlack water at dusk.',
    '2027-01-05': '2027-01-02',
    '2027-03-31': '2027-05-12',
    '2028-02-29': '2029-11-03',
    45670: '31230',
    'A-4000': 'A-3127',
    'After a week.': 'Within days.',
    'Berth 150': 'Berth 121',
    'Bring your own rope.': 'Fenders are lent.',
    'Gone since Tuesday.': 'Pulped last week.',
    'Is TAX = 0.21 agreed?': 'Who signed this off?',
    'It happens on Tuesdays.': 'It happens after lunch.',
    'Keep dry': 'Handle gently',
    'Lost keys cost ten crowns.': 'Spare keys hang in the shed.',
    'Meet at the gate': 'Gather by the crane',
    'News from the quay': 'Notes on the tides',
    'Often defaced': 'Sold abroad',
    'Pier 4': 'Jetty 8',
    'Port 199': 'Port 173',
    'Prices and taxes': 'Sums for the till',
    'Receipts fade': 'Labels peel',
    'Short hours': 'Brief shifts',
    'Spring opening': 'Autumn regatta',
    'The gate opens at seven.': 'The lock shuts at dusk.',
    'Tide table': 'Buoy register',
    'Until four.': 'Only at weekends.',
    'We open on Monday.': 'Crews muster early.',
    'fee = 0;': 'fee = -5;',
    'final.txt': 'proofed.txt',
    'ls -l': 'df -h',
    'net.py': 'gross.py',
    Ferry: 'Dredger',
    MIT: 'Zlib',
    Marten: 'Stoat',
    Moorings: 'Slipways',
    ledger: 'logbook',
    mooring: 'anchorage',
    south: 'leeward',
  }),
);
const GIVING_TOOLS = /^browser_(type|fill_form|select_option)$/;
const FLOW = 'task.yaml';

/** The values that differ between two installations of an application. */
const placesOf = ({ url, workspace, files }) => ({ site: url, workspace, files });

function withEachText(given, change) {
  return JSON.parse(JSON.stringify(given), (_, value) => (typeof value === 'string' ? change(value) : value));
}

/** A client that gives the server stand-ins, and shows the task its own values in the replies. */
export class Recorder {
  replies = [];
  #swapped = [];
  #sent = '';

  constructor(client) {
    this.client = client;
  }

  async attempt(tool, given) {
    const swap = (text) => {
      if (GIVING_TOOLS.test(tool) && STAND_INS.has(text) && !this.#swapped.includes(text)) this.#swapped.push(text);
      return this.#swapped.reduce((result, value) => result.replaceAll(value, STAND_INS.get(value)), text);
    };
    const sent = withEachText(given, swap);
    this.#sent += JSON.stringify(sent);
    const reply = await this.client.attempt(tool, sent);
    const text = this.#swapped.reduce((result, value) => result.replaceAll(STAND_INS.get(value), value), reply.text);
    this.replies.push({ ...reply, text });
    return this.replies.at(-1);
  }

  /** Returns the flow's text, and a function that gives the values for a replay in another installation. */
  async save(application) {
    const used = Object.entries(placesOf(application)).filter(([, place]) => place && this.#sent.includes(place));
    const typed = (pick) => this.#swapped.map((value, index) => [`value${index + 1}`, pick(value)]);
    const values = Object.fromEntries([...used, ...typed((value) => STAND_INS.get(value))]);
    await flowCall(this.client, { action: 'save', name: 'task', values });
    const yaml = await flowCall(this.client, { action: 'show', name: 'task' });
    if (yaml.includes(USER.password)) throw new Error('the flow holds the password');
    const password = yaml.includes('{{password}}') ? [['password', USER.password]] : [];
    const valuesFor = (other) => {
      const places = used.map(([name]) => [name, placesOf(other)[name]]);
      return Object.fromEntries([...places, ...password, ...typed((value) => value)]);
    };
    return { yaml, valuesFor };
  }
}

async function flowCall(client, given) {
  const { text, failed } = await client.attempt('browser_flow', given);
  if (failed) throw new Error(`browser_flow: ${text.slice(0, 900)}`);
  return text;
}

/** A client that reaches no server, and answers as the recording was answered. */
export function playbackOf({ replies }) {
  const remaining = [...replies];
  return { attempt: async () => remaining.shift() };
}

/** Runs the flow in one call, and returns the reply. */
export function replay(client, { yaml, valuesFor }, application) {
  writeFileSync(join(application.workspace, FLOW), yaml);
  return flowCall(client, { action: 'run', filename: FLOW, values: valuesFor(application) });
}
