import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defaultPayloadConverter } from '@temporalio/common';
import { expect, onTestFinished, test, vi } from 'vitest';
import { replayTrace } from '../../client/read/trace.js';
import { JOURNAL_VERSION } from '../../domain/base/journal.js';
import { ARCHIVE } from '../../domain/views/documents/paths.js';
import { archivedNames, inheritedDisclosures, readArchive } from '../../history/archive/archive.js';
import { journalOf } from '../../history/journals/journal.js';
import { foldOf, runsIn, waveFold } from './fold.js';
import { loadFold, loadRecording, namesWithFiles, recordedNames, unpackFiles } from './recording.js';

const FORMATS = Array.from({ length: JOURNAL_VERSION }, (_, index) => index + 1);
const inEachFormat = (namesOf: (format: number) => string[]) =>
  FORMATS.flatMap((format) => namesOf(format).map((name): [number, string] => [format, name]));

function repositoryOf(format: number, name: string) {
  const root = mkdtempSync(join(tmpdir(), 'wave-test-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  vi.stubEnv('WAVE_HOME', join(root, 'state'));
  unpackFiles(format, name, root);
  return root;
}

test.each(inEachFormat(recordedNames))('format %i of %s reads as the build that wrote it read it', (format, name) => {
  const recording = loadRecording(format, name);
  expect(foldOf(recording)).toEqual(loadFold(format, name));
  for (const events of runsIn(recording).values())
    expect(journalOf(events).unhandled.filter((signal) => signal.name === 'decide')).toEqual([]);
});

test.each(inEachFormat(namesWithFiles))('the archive of format %i in %s opens whole', async (format, name) => {
  const root = repositoryOf(format, name);
  const [wave] = await archivedNames(root);
  expect(waveFold(await readArchive(root, wave))).toEqual(loadFold(format, name)[wave]);
});

test("a disclosure that a watch's archive of format 2 left open is still open", async () => {
  const root = repositoryOf(2, 'watch');
  for (const _ of ['listed', 'remembered'])
    expect(await inheritedDisclosures(root)).toMatchObject([{ wave: 'watch.1', text: 'I chose blue.' }]);
  cpSync(join(root, ARCHIVE, 'watch.1'), join(root, ARCHIVE, 'watch.9'), { recursive: true });
  expect(await inheritedDisclosures(root, 'watch')).toHaveLength(2);
});

test.each(inEachFormat(namesWithFiles).filter(([, name]) => name === 'archive-and-trace'))(
  'a trace of format %i verifies, and gives the gates and figures that it gave',
  async (format, name) => {
    const trace = join(repositoryOf(format, name), '.wave/traces/w');
    expect(await replayTrace(trace)).toMatchObject({ ok: true, histories: 4, differences: [] });
  },
);

test('a journal of a newer format is refused, with the version to install', () => {
  const events = runsIn(loadRecording(1, 'cancel')).get('w');
  events[0].workflowExecutionStartedEventAttributes.taskQueue.name = 'wave/shop/9.1.0/abcd1234';
  const entry = defaultPayloadConverter.toPayload({ v: JOURNAL_VERSION + 1, type: 'unheard-of' });
  events.push({ workflowPropertiesModifiedEventAttributes: { upsertedMemo: { fields: { entry } } } });
  expect(() => journalOf(events)).toThrow(/written by Wave 9\.1\.0.*Install 9\.1\.0 or later/);
});
