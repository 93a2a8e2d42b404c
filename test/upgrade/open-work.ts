// What the upgrade tests share: waves that run side by side in one repository, each from a plan of its own.
import { expect } from 'vitest';
import { waveViewOf } from '../../domain/wave/view.js';
import { isWhole, journalOf } from '../../history/journals/journal.js';
import { until } from '../support/sandbox.js';
import { planOf, type ScriptedRow, statesOf, type WaveBox } from '../support/waves.js';

export type Plans = Record<string, Record<string, ScriptedRow>>;

export const ASKS = { result: { outcome: 'needs-context', questions: [{ question: 'Up or down?', options: ['up'] }] } };
/** Holds an agent until the test calls `open`. A dozen are held for a minute, so each looks seldom. */
export const gate = (name: string) => `until [ -e "$STAGE/${name}" ]; do echo waiting; sleep 1; done`;
/** It runs from before the upgrade until after it. */
export const GATED = { sh: gate('go') };

export const planFiles = (plans: Plans) =>
  Object.fromEntries(Object.entries(plans).map(([name, rows]) => [`plans/${name}.md`, planOf(rows)]));

export const begin = (box: WaveBox, command: string, name: string, ...flags: string[]) =>
  box.must(command, `plans/${name}.md`, '--name', name, '--lane', name, ...flags);

export const eventually = <T>(condition: () => T | Promise<T>) => until(condition, 300);

export const signal = async (box: WaveBox, path: string, name: string, payload: object) =>
  (await box.handle(path)).signal(name, payload);

export async function settled(box: WaveBox, name: string) {
  const workflow = await box.handle(name);
  const status = await eventually(async () => {
    // The rows' histories are read only once the wave's own says so.
    const { events } = await workflow.fetchHistory();
    if (!isWhole(events) || !waveViewOf(journalOf(events).entries).settled) return null;
    const status = await box.status(name);
    return status.settled && status;
  });
  return statesOf(status);
}

export async function expectToLand(box: WaveBox, name: string) {
  await settled(box, name);
  await signal(box, name, 'control', { action: 'land' });
  const states = await settled(box, name);
  expect(states).toEqual(Object.fromEntries(Object.keys(states).map((id) => [id, 'landed'])));
}

/** Each row's Worker and Reviewer ran once, but for those in `more`. */
export function expectRuns(box: WaveBox, ids: string[], more: Record<string, number[]>) {
  const byId = (runsOf: (id: string) => number[]) => Object.fromEntries(ids.map((id) => [id, runsOf(id)]));
  expect(byId(box.runs)).toEqual(byId((id) => more[id] ?? [1, 1]));
}

/** With a release: runs the plan `closed` to its archive, and returns the folder of its trace. */
export async function archiveAndTrace(box: WaveBox): Promise<string> {
  await begin(box, 'start', 'closed', '--yes', '--land');
  await box.must('close', 'closed');
  return (await box.json('trace', 'closed')).value.path;
}

/** The release's archive and trace, and those that this build makes of `w`, which it carried over. */
export async function expectRecordsToOpen(box: WaveBox, oldTrace: string) {
  await box.must('close', 'w');
  for (const name of ['closed', 'w']) expect((await box.json('status', name)).value.status).toBe('closed');
  expect(await box.must('replay', oldTrace)).toContain('2 histories of another build read but not replayed');
  const { path } = (await box.json('trace', 'w')).value;
  expect((await box.json('replay', path)).value).toMatchObject({ ok: true, replayed: true });
}
