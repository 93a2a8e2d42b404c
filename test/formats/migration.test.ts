// What no recording holds: copies of journals on disk, and signals that no workflow had judged yet.
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkoutHome } from '../../adapters/system/checkout-identity.js';
import { saveJson } from '../../adapters/system/files.js';
import { Config } from '../../domain/config.js';
import { Control, Launch } from '../../domain/signals.js';
import { fromFormat2, signalFromFormat2 } from '../../history/formats/format-2.js';
import { keptJournal } from '../../history/kept-journals.js';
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
  expect(Launch.parse(launch.payload)).toMatchObject({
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
