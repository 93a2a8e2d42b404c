// Stands in for a model in `wave demo`, and shows all that a `custom` executor has to do.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { ROOM_ROLES } from './room.mjs';

const { WAVE_ROLE, WAVE_TASK, WAVE_RESULT } = process.env;
const task = JSON.parse(readFileSync(WAVE_TASK, 'utf8'));
const change = (name) => fileURLToPath(new URL(`changes/${name}`, import.meta.url));

/** Applies a prepared change. W2's first one has a real bug, and claims success all the same. */
function work() {
  const mends = task.findings.length > 0 && existsSync(change(`${task.id}-again`));
  for (const finding of task.findings) console.log(`Reading: ${finding.split('\n')[0]}`);
  cpSync(change(mends ? `${task.id}-again` : task.id), '.', { recursive: true });
  console.log(`Edited ${task.files.join(', ')}`);
  return {
    outcome: 'done',
    summary: `${task.title}, with tests.`,
    judgmentCalls: task.id === 'W4' ? ['formatMoney assumes US dollars.'] : [],
  };
}

/** Runs the row's own tests, and believes only those. */
function review() {
  const tests = task.files.filter((file) => file.endsWith('.test.js'));
  const passed = spawnSync(process.execPath, ['--test', ...tests]).status === 0;
  const evidence = `node --test ${tests.join(' ')} ${passed ? 'passes' : 'fails'}`;
  console.log(evidence);
  return {
    verdict: passed ? 'approve' : 'changes-requested',
    summary: `${evidence}.`,
    criteria: task.criteria.map((_, index) => ({ number: index + 1, met: passed ? 'met' : 'not-met', evidence })),
  };
}

const inRoom = () => ({ outcome: 'done', summary: `${task.title}.`, ...ROOM_ROLES[WAVE_ROLE](task) });
const play = { worker: work, reviewer: review }[WAVE_ROLE] ?? inRoom;
writeFileSync(WAVE_RESULT, JSON.stringify({ ...play(), costUsd: 0 }));
