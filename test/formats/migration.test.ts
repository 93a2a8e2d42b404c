// What no recording holds: copies of journals on disk, and signals that no workflow had judged yet.
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkoutHome } from '../../adapters/system/checkout-identity.js';
import { saveJson } from '../../adapters/system/files.js';
import { Config } from '../../domain/config/config.js';
import { evidenceOf } from '../../domain/row/offer.js';
import { stopOf } from '../../domain/row/record.js';
import { recordOf } from '../../domain/row/transition.js';
import { Control, LaunchRequest } from '../../domain/wave/signals.js';
import { fromFormat2, signalFromFormat2 } from '../../history/formats/format-2.js';
import { keptJournal } from '../../history/journals/kept-journals.js';
import { specOf } from '../support/rows.js';
import { makeScratch, removeScratch } from '../support/scratch.js';

const { host, review, ...rest } = Config.parse({});
const { replies: _, ciSettleSeconds: __, ...oldHost } = host;
/** As 0.2.0 stored it with no key set. */
const config = { ...rest, host: oldHost, review: { control: review.control, trustPaths: review.trustPaths } };
const settings = { config, flags: { allowOverlap: false } };
const plan = { rows: [specOf()], gates: [], sharedFiles: [], allowOverlap: false };
const pastOf = (input) => ({ input, entries: [], unhandled: [], createdAt: 0 });
const OFF = { host: { replies: false, ciSettleSeconds: 0 }, review: { proveTests: false } };

test('a copy of a journal is migrated if 0.2.0 made it, and only then', async () => {
  const root = makeScratch();
  vi.stubEnv('WAVE_HOME', root);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    removeScratch(root);
  });
  const read = async (kept) => {
    await saveJson(join(checkoutHome(root), 'journals/w.json'), { type: 'wave', runId: 'r', ...kept });
    return keptJournal(root, 'shop/w');
  };
  expect(await read(pastOf({ settings, plan }))).toMatchObject({ runId: 'r', input: { settings: { config: OFF } } });
  const present = { config: Config.parse({}), flags: {} };
  expect((await read({ ...pastOf({ settings: present, plan }), format: 3 })).input.settings).toEqual(present);
});

test('a stored resume or launch brings no later default once it is judged', () => {
  const resume = signalFromFormat2({ name: 'control', payload: { action: 'resume', config } });
  expect(Control.parse(resume.payload).config).toMatchObject(OFF);
  const launch = signalFromFormat2({ name: 'launch', payload: { requestId: 'r', settings, plan } });
  expect(LaunchRequest.parse(launch.payload)).toMatchObject({
    settings: { config: { ...OFF, verify: { batch: 1 } } },
    plan: { rows: [{ rules: { ownsFiles: true } }] },
  });
});

test.each([
  ['control', null],
  ['decide', 'approve'],
  ['tickets', [{ id: 'd' }]],
  ['launch', { settings: { config: Config.parse({}), flags: {} }, plan: { rows: [] } }],
])('any other %s is left as it is', (name, payload) => {
  expect(signalFromFormat2({ name, payload })).toEqual({ name, payload });
});

test.each([
  [2, true],
  [null, undefined],
])('a campaign with --max-waves %s keeps its order', (maxWaves, fixedWaves) => {
  expect(fromFormat2('campaign', pastOf({ settings, maxWaves })).input.settings.flags.pinned.fixedWaves).toBe(
    fixedWaves,
  );
});

const round = (head) => [
  { type: 'dispatched', branch: 'b', anchor: 'a', builtOn: [] },
  { type: 'inspected', anchor: 'a', inspection: { head, outside: [] } },
];
const published = (head, gated = false) => ({ type: 'published', pr: { url: 'u', number: 1, head }, gated });
const stop = (reason) => ({ type: 'routed', route: { to: 'stop', reason, question: '?', findings: [] } });
const decided = (action) => ({ type: 'decided', decision: { action, text: 'More' } });
const BOARDED = [...round('h'), published('h'), { type: 'turn-begun', step: 'land' }];

function rowFrom(entries) {
  const past = { ...pastOf({ spec: specOf() }), entries: entries.map((entry, at) => ({ ...entry, at })) };
  return recordOf('W1', fromFormat2('row', past).entries);
}

test.each([
  ['stopped at its merge', [stop('step-failed')], ['h']],
  ['held with auto-merge on', [{ type: 'turn-ended', held: 'It needs an approval. Auto-merge is on.' }], ['h']],
  ['held, and to be landed again by a person', [{ type: 'turn-ended', held: 'It needs an approval.' }], []],
  ['revised', [stop('step-failed'), decided('revise'), ...round('i'), published('i')], []],
  [
    'mended after failed CI',
    [stop('ci-failed'), decided('retry'), ...round('i'), published('i'), { type: 'asked-to-land' }],
    [],
  ],
])('a row that 0.2.0 was landing, and that was then %s, has a yes to %j', (_, entries, commits) => {
  const row = rowFrom([...BOARDED, ...entries]);
  expect([evidenceOf(row).consents.map(({ content }) => content), row.revision]).toEqual([
    commits,
    BOARDED.length + entries.length,
  ]);
});

test("0.2.0's approval of a doubtful review is none of the public API", () => {
  const row = rowFrom([...round('h'), stop('review-unreliable'), decided('approve'), published('h', true)]);
  expect(stopOf(row).reason).toBe('public-api-approval-required');
});

test('a `land` that 0.2.0 had not seen through is judged again, for the rows that it spoke of', () => {
  const land = (rows?) => ({ type: 'controlled', at: 7, control: { action: 'land', requestId: 'r', rows } });
  const entries = [land(['A']), { type: 'settled' }, land(), { type: 'added', asked: ['A', 'B'] }];
  expect(fromFormat2('wave', { ...pastOf({}), entries }).unhandled).toEqual([
    { name: 'control', payload: { action: 'land', rows: ['A', 'B'], saidAt: 7 } },
  ]);
});

test.each([
  ['0.1.0', 'control', { type: 'controlled', control: { caught: true } }],
  ['0.2.0', 'test-reviewer', { type: 'reviewer-tested', trial: { caught: true } }],
])("%s's test of the Reviewer reads as an optional step", (_, to, ended) => {
  const verdict = { verdict: 'approve', criteria: [], reviewerFocusItems: [] };
  const begun = [...round('h'), { type: 'reviewed', verdict, criteria: [] }, { type: 'routed', route: { to } }];
  expect(rowFrom(begun).phase).toEqual({ is: 'due', step: 'control' });
  expect(rowFrom([...begun, ended]).reviews.at(-1).control).toEqual({ caught: true });
});
