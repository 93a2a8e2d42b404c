// Opens every kind of work with a released build, and finishes it with this one.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { releasedBuild } from '../support/released.js';
import { until } from '../support/sandbox.js';
import { createWaveBox, gate, HUMAN, kill, PUBLIC, planOf } from '../support/waves.js';

const ASKS = { result: { outcome: 'needs-context', questions: [{ question: 'Up or down?', options: ['up'] }] } };
const GATED = [{ sh: gate('go') }];
const agent = (id) => `## Agent ${id}: Part\n\n### Prompt\n\n~~~\nDo it.\n\nFile ownership:\n- ${id}.txt\n~~~\n`;

/** Its check holds up only the landing, which is the only time that the file `landing` is there. */
const SLOW_CHECK =
  'Check: `if [ -e "$STAGE/landing" ]; then echo >> "$STAGE/merge-checks"; until [ -e "$STAGE/go" ]; do sleep 0.1; done; fi`';

const PLANS = {
  w: { running: { worker: GATED }, stopped: { lines: PUBLIC }, held: { lines: HUMAN }, asking: { worker: [ASKS, {}] } },
  paused: { first: { worker: GATED }, second: { waitsOn: 'first' } },
  landing: { lands: { lines: [SLOW_CHECK] } },
  campaign: { one: { reviewer: GATED }, two: { waitsOn: 'one' } },
  draft: { drafted: {} },
  closed: { done: {} },
};

const PARTS = {
  A1: { worker: GATED },
  A2: {},
  PM: { specialist: [{ result: { decisions: [{ what: 'Cents', why: 'Exact' }] } }, ...GATED, {}] },
};

export async function openLocalWork() {
  const files = {
    ...Object.fromEntries(Object.entries(PLANS).map(([name, rows]) => [`plans/${name}.md`, planOf(rows)])),
    'docs/plans/waves/wave-0.md': `# Wave 0\n\n${agent('A1')}\n${agent('A2')}`,
    'war-rooms/r/BRIEF.md': 'Build a shop.',
    'war-rooms/r/DNA.md': 'Be brief.',
    'war-rooms/r/room.json': '{ "roles": { "PM": { "description": "Design it." } } }',
  };
  const script = Object.assign({ CHAOS: { chaos: [{ sh: gate('pivoted') }] } }, PARTS, ...Object.values(PLANS));
  const box = await createWaveBox(script, { files });
  box.env.STAGE = box.stage;
  box.install(await releasedBuild());
  const run = (command, name, ...flags) =>
    box.must(command, `plans/${name}.md`, '--name', name, '--lane', name, ...flags);

  await run('start', 'closed', '--yes', '--land');
  await box.must('close', 'closed');
  const bundle = (await box.json('trace', 'closed')).value.path;
  await run('start', 'landing', '--yes');
  box.open('landing');
  await (await box.handle('landing')).signal('control', { action: 'land' });
  await box.must('room', 'run', 'r', '--yes', '--detach');
  await box.must(
    'dep',
    'post',
    '--id',
    'd',
    '--owner-lane',
    'api',
    '--requester-lane',
    'main',
    '--summary',
    'Orders',
    '--required',
  );
  await box.must('start', 'docs/plans/waves/wave-0.md', '--name', 'file', '--yes', '--detach');
  for (const name of ['w', 'paused']) await run('start', name, '--yes', '--detach');
  await run('autonomous', 'campaign', '--yes', '--detach');
  await run('create', 'draft');

  // The room is in the rework that a pivot has asked for, which is the deepest that it nests.
  await until(() => box.calls('CHAOS', 'chaos').length, 200);
  await (await box.handle('r')).signal('pivot', { text: 'No cents, so D001 goes.' });
  box.open('pivoted');
  const agents = [['running'], ['first'], ['one', 'reviewer'], ['A1']];
  await until(
    () => agents.every(([row, role]) => box.calls(row, role).length) && box.calls('PM', 'specialist').length === 2,
    200,
  );
  await until(async () => (await box.status()).rows.filter(({ stop }) => stop).length === 2);
  await until(() => existsSync(join(box.stage, 'merge-checks')));
  await box.must('pause', 'paused');

  await kill((await box.workerPid()) as number);
  await (await box.handle('w/asking')).signal('decide', { action: 'answer', stopId: 'asking.1', text: 'Up' });
  box.install();
  return { ...box, bundle };
}

const statesOf = ({ rows }) => Object.fromEntries(rows.map(({ id, state, stop }) => [id, stop?.id ?? state]));

export async function finishLocalWork(box: Awaited<ReturnType<typeof openLocalWork>>) {
  const settled = async (name) => statesOf((await box.json('wait', name)).value);
  box.open('go');
  expect(await settled('w')).toEqual({
    running: 'pr-created',
    stopped: 'stopped.1',
    held: 'planned',
    asking: 'pr-created',
  });
  expect((await box.status()).notices).toEqual([expect.stringContaining('carried over')]);
  expect(await settled('paused')).toEqual({ first: 'report-in', second: 'planned' });
  expect(await settled('landing')).toEqual({ lands: 'landed' });
  expect(await settled('campaign')).toEqual({ one: 'landed', two: 'landed' });
  expect(await settled('file')).toEqual({ A1: 'approved', A2: 'approved', PR: 'PR.1' });

  await (await box.handle('w/stopped')).signal('decide', { action: 'approve', stopId: 'stopped.1', reason: 'Wanted' });
  await box.must('release', 'w', 'held');
  await box.must('resume', 'paused');
  await box.must('dep', 'resolve', '--id', 'd');
  await box.must('start', 'draft', '--yes');
  await box.must('wait', 'r');
  for (const name of ['w', 'paused', 'file', 'draft', 'r']) await box.must('land', name);
  await box.must('close', 'w');

  const rows = [...Object.values(PLANS).flatMap(Object.keys), 'A1', 'A2'];
  expect(rows.filter((id) => `${box.runs(id)}` !== (id === 'asking' ? '2,1' : '1,1'))).toEqual([]);
  expect(rows.filter((id) => !existsSync(join(box.root, `${id}.txt`)))).toEqual([]);
  const waves = (await box.json('list')).value.filter(({ name }) => name.startsWith('r.')).map(({ title }) => title);
  expect(waves).toEqual([
    ...['Prove it', 'Specialists, layer 1', 'CHAOS', 'Rework after D002', 'CHAOS'],
    ...['Blueprint', 'CHAOS on the blueprint', 'TLDR and plan', 'Post-mortem', 'Delivery'],
  ]);
  expect(box.calls('PM', 'specialist')).toHaveLength(2);

  for (const name of ['closed', 'w']) expect((await box.json('status', name)).value.status).toBe('closed');
  expect((await box.json('replay', box.bundle)).value).toMatchObject({ ok: true, histories: 2, replayed: false });
  expect(await box.must('replay', box.bundle)).toContain('2 histories of another build read but not replayed');
  const { path } = (await box.json('trace', 'w')).value;
  expect((await box.json('replay', path)).value).toMatchObject({ ok: true, replayed: true });
}
