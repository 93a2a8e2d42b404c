// A `custom` executor whose answers depend on its task alone, however often it is started. It keeps a ledger.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const { WAVE_ROLE: role, WAVE_ROW: row, WAVE_ITERATION: iteration, WAVE_RUN, WAVE_TASK, WAVE_RESULT } = process.env;
const task = JSON.parse(readFileSync(WAVE_TASK, 'utf8'));
const stage = process.argv[2];
const life = {
  row,
  run: `${row}/${basename(dirname(WAVE_RUN))}`,
  number: Number(basename(WAVE_RUN)),
  dir: WAVE_RUN,
  // In the sandbox this is a number of the sandbox's own.
  pid: process.pid,
  wrapper: JSON.parse(readFileSync(join(WAVE_RUN, 'wrapper.json'), 'utf8')).pid,
};
/** What the operator has told this row. */
const heard = [...new Set(readFileSync(0, 'utf8').match(/(?<=Mind the )[a-z]+/g))].sort();
const note = (event, more) =>
  appendFileSync(join(stage, 'agents.jsonl'), `${JSON.stringify({ event, ...life, ...more })}\n`);

function report() {
  if (!task.title.includes('asks') || task.answers.length) return { outcome: 'done' };
  return { outcome: 'needs-context', questions: [{ question: 'Up or down?', options: ['up', 'down'] }] };
}

function verdict() {
  if (!task.title.includes('sent back') || iteration !== '1')
    return { verdict: 'approve', criteria: [{ number: 1, met: 'met', evidence: 'seen' }] };
  return { verdict: 'changes-requested', findings: [{ severity: 'blocking', file: null, text: 'Handle zero.' }] };
}

/** Adds its row to the list, keeping both sides of any conflict. */
function joinList() {
  const lines = existsSync('list') ? readFileSync('list', 'utf8').split('\n') : [];
  const rows = new Set([...lines.filter((line) => /^\w+$/.test(line)), row]);
  writeFileSync('list', `${[...rows].sort().join('\n')}\n`);
}

/** Stays at work until the operator has told it something, and knows that the words got through. */
async function listen() {
  const awaited = task.title.includes('to be told') && !heard.length ? ['never'] : heard;
  while (!awaited.every((word) => existsSync(join(stage, `told-${word}`)))) await sleep(100);
}

note('started', { heard });
// Left behind in a session of its own, as a real agent's tools are.
spawn('sleep', ['999'], { detached: true, stdio: 'ignore' }).unref();
await sleep(200);
if (role === 'worker') {
  // No other life writes this line, so its loss cannot be made good.
  const line = `${life.run} life ${life.number}`;
  const [file = `${row}.txt`] = task.files;
  appendFileSync(file, `${line}\n`);
  note('edited', { file, line });
  if (task.title.includes('list')) joinList();
  if (task.title.includes('breaks') && iteration === '1') writeFileSync('quarrel', '');
  else rmSync('quarrel', { force: true });
  await listen();
}
await sleep(400);
writeFileSync(
  WAVE_RESULT,
  JSON.stringify({ ...(role === 'worker' ? report() : verdict()), summary: role, costUsd: 1 }),
);
note('finished');
await sleep(100);
