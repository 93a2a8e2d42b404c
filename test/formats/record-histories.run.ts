// `npm run record-histories -- -t NAME` records with this build, and `RELEASE=0.2.0 npm run …` with that release.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { JOURNAL_VERSION } from '../../domain/base/journal.js';
import { historyToJSON } from '../../history/events/proto-json.js';
import { RELEASES, type Release, releasedBuild } from '../support/released.js';
import { temporalClient } from '../support/sandbox.js';
import { createWaveBox } from '../support/waves.js';
import { foldOf, PRESENT_READER, type Reader } from './fold.js';
import { hasFold, loadRecording, recordedNames, saveFiles, saveFold, saveRecording, unpackFiles } from './recording.js';
import { SCENARIOS } from './scenarios.js';
import { scrubbedFiles, scrubbedHistory } from './scrubbing.js';

const release = process.env.RELEASE as Release | undefined;
const format = release ? RELEASES[release].format : JOURNAL_VERSION;
const isReleased = Object.values(RELEASES).some((other) => other.format === format);

async function readerOfBuild(): Promise<Reader> {
  if (!release) return PRESENT_READER;
  const load = async (path: string) => import(join(await releasedBuild(release), 'dist', `${path}.js`));
  const folder = format === 1 ? 'activities/history' : 'history';
  const [{ foldHistories }, { statusOf }] = [await load(`${folder}/histories`), await load('domain/wave/status')];
  const { entriesOf, journalOf } = await load(format === 1 ? `${folder}/events` : `${folder}/journal`);
  return { foldHistories, statusOf, entriesOf: entriesOf ?? ((events) => journalOf(events).entries) };
}

async function record(name: string) {
  const { rows, config, configOfFormat2, play, ends, keeps } = SCENARIOS[name];
  const settings = { ...config, ...(format === 2 && configOfFormat2) };
  const box = await createWaveBox(rows, { config: settings });
  const folder = release && (await releasedBuild(release));
  box.install(folder);
  box.env.STAGE = box.stage;
  // Otherwise it holds the machine's name.
  await box.write(join(box.checkoutHome, 'host-id'), 'host-a\n');
  await play({
    ...box,
    install: (other = folder) => box.install(other),
    configure: (more) => box.configure({ ...settings, ...more }),
  });
  if (ends) expect((await box.status()).rows.map(({ state, stop }) => stop?.reason ?? state)).toEqual(ends);

  const client = await temporalClient();
  const histories = [];
  for await (const run of client.workflow.list({ query: `WorkflowId STARTS_WITH "${box.project}/"` })) {
    const history = await client.workflow.getHandle(run.workflowId, run.runId).fetchHistory();
    histories.push({ workflowId: run.workflowId, history: scrubbedHistory(box.root, format, historyToJSON(history)) });
  }
  expect(histories.length).toBeGreaterThan(Object.keys(rows).length);
  if (keeps) {
    saveFiles(format, name, scrubbedFiles(box.root, keeps));
    unpackFiles(format, name, box.stage);
    // The build that wrote a trace must still accept it, scrubbed.
    for (const trace of keeps.filter((kept) => kept.includes('traces')))
      await box.must('replay', join(box.stage, trace));
  }
  saveRecording(format, name, histories);
}

const names = Object.keys(SCENARIOS).filter((name) => SCENARIOS[name].formats?.includes(format) ?? format > 1);

test.each([...new Set([...names, ...recordedNames(format)])])('%s', async (name) => {
  expect(!isReleased || release, `Format ${format} is released. Name the release in RELEASE.`).toBeTruthy();
  if (!isReleased || !recordedNames(format).includes(name)) await record(name);
  if (!isReleased || !hasFold(format, name))
    saveFold(format, name, foldOf(loadRecording(format, name), await readerOfBuild()));
});
