import { expect, test } from 'vitest';
import { releasedBuild } from '../support/released.js';
import { createWaveBox, HUMAN, PUBLIC } from '../support/waves.js';

const ASKS = { result: { outcome: 'needs-context', questions: [{ question: 'Up or down?', options: ['up'] }] } };
const QUESTION = "wave coord post --kind human-feedback --id q --summary 'Which?'";

const ROWS = {
  A: { worker: [{ sh: QUESTION, result: { judgmentCalls: ['Rounded up'], costUsd: 0.5 } }] },
  B: { lines: PUBLIC },
  C: { lines: HUMAN },
  D: { worker: [ASKS, { exit: 1 }] },
};

/** In an order in which each has something to say. `wait` lets the wave settle. */
const COMMANDS = `
  up | doctor | init --adopt-existing | changelog | upgrade | plan PLAN.md | start PLAN.md --dry-run | create PLAN.md --name w
  start w --yes | status w | list | inbox | spine w | logs w A | diff w A | ui w | report w | trace w | replay .wave/traces/w
  coord show w | coord inbox w --agent A | coord render w | coord post w --kind claim --summary Mine
  feedback list w | feedback show w --id q | feedback respond w --id q --response That
  dep post --id d --owner-lane api --requester-lane main --summary Orders | dep show | dep render
  pause w | resume w | disclose w A Untested | dispose w --all resolved-in-slice | approve w B --reason Wanted
  answer w D Up | wait w | park w D | abandon w C --reason Never | land w | handoff w | rehydrate --yes | clean --dry-run | close w
  room init r | room run r --yes --detach | room pivot r Online | cancel r`
  .trim()
  .split(/\s*[|\n]\s*/);

function pathsIn(value, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [path];
  return Object.entries(value).flatMap(([key, inner]) => [`${path}.${key}`, ...pathsIn(inner, `${path}.${key}`)]);
}

async function surfaceOf(build?: string) {
  const box = await createWaveBox(ROWS);
  box.install(build);
  const found = new Set<string>();
  for (const command of COMMANDS) {
    const { exitCode, value } = await box.json(...command.split(' '));
    expect(value.error, command).toBeUndefined();
    // What a room has done by then differs from run to run.
    const steady = { ...value, rows: [], series: { ...value.series, waves: [] } };
    for (const path of [`${command} exits ${exitCode}`, ...pathsIn(command.includes('room') ? steady : value, command)])
      found.add(path);
    const workflows = { 'dep show': ['w', 'w/A', '@tickets'], 'room pivot r Online': ['r'] }[command] ?? [];
    for (const id of workflows) {
      const { definition } = await (await box.handle(id)).query('__temporal_workflow_metadata');
      for (const { name } of definition.signalDefinitions) found.add(`${definition.type} takes the signal ${name}`);
    }
  }
  return found;
}

test('every command gives the exit code and the JSON fields that 0.1.0 gave, and every workflow takes its signals', async () => {
  const [then, now] = await Promise.all([surfaceOf(await releasedBuild()), surfaceOf()]);
  expect([...then]).toEqual(expect.arrayContaining(['row takes the signal decide', 'status w.rows[].stop.question']));
  expect([...then].filter((path) => !now.has(path))).toEqual([]);
}, 600_000);
