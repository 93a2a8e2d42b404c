import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { defaultPayloadConverter } from '@temporalio/common';
import { historyFromJSON } from '@temporalio/common/proto-utils';
import { expect, test } from 'vitest';
import { JOURNAL_VERSION } from '../../domain/journal.js';
import { isSettled } from '../../domain/wave/spine.js';
import { workflowTypeOf } from '../../history/events.js';
import { foldHistories } from '../../history/histories.js';
import { journalOf } from '../../history/journal.js';
import { releasedBuild } from '../support/released.js';
import { folderOf, loadRecording } from './recording.js';
import { SCENARIOS } from './scenarios.js';

const recordings = Array.from({ length: JOURNAL_VERSION }, (_, index) => index + 1).flatMap((format) =>
  readdirSync(folderOf(format)).flatMap((file) =>
    file.endsWith('.json.gz') ? [[format, file.replace('.json.gz', '')]] : [],
  ),
);

const eventsOf = (format, name) =>
  loadRecording(format, name).map(({ workflowId, history }) => ({
    workflowId,
    events: historyFromJSON(history).events,
  }));

function wavesIn(runs) {
  const waves = runs.filter(({ events }) => workflowTypeOf(events) === 'wave');
  return waves.map(({ workflowId, events }) => {
    const own = runs.filter((run) => run.workflowId.startsWith(`${workflowId}/`));
    return { wave: events, rows: new Map(own.map((run) => [run.workflowId.split('/').at(-1), run.events])) };
  });
}

test.each(recordings)('every journal of format %i in %s opens, and its wave is settled as it was', (format, name) => {
  const runs = eventsOf(format, name);
  for (const { events } of runs)
    expect(journalOf(events).unhandled.filter((signal) => signal.name === 'decide')).toEqual([]);
  const spines = wavesIn(runs).map(foldHistories);
  expect(spines.filter((spine) => !isSettled(spine))).toEqual([]);
  const { ends } = SCENARIOS[name];
  if (ends) expect(spines[0].rows.map(({ view }) => view.state)).toEqual(ends);
});

test.each(recordings.filter(([format]) => format === 1))(
  'format %i of %s reads as its own release read it',
  async (format, name) => {
    const released = await import(join(await releasedBuild(), 'dist/activities/history/histories.js'));
    for (const histories of wavesIn(eventsOf(format, name))) {
      const [then, now] = [released.foldHistories(histories), foldHistories(histories)];
      // A row that handed in its commit had a PR with no address.
      for (const { view } of then.rows) if (view.pr?.url === '') [view.handedIn, view.pr] = [view.pr.head, null];
      expect(now).toMatchObject(then);
    }
  },
);

test('a journal of a newer format is refused, with the version to install', () => {
  const [{ events }] = eventsOf(1, 'cancel');
  events[0].workflowExecutionStartedEventAttributes.taskQueue.name = 'wave/shop/9.1.0/abcd1234';
  const entry = defaultPayloadConverter.toPayload({ v: JOURNAL_VERSION + 1, type: 'unheard-of' });
  events.push({ workflowPropertiesModifiedEventAttributes: { upsertedMemo: { fields: { entry } } } });
  expect(() => journalOf(events)).toThrow(/written by Wave 9\.1\.0.*npm install -g wave-runner@9\.1\.0/);
});
