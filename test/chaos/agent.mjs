// A `custom` executor whose answers depend on its task alone, however often it is started. It keeps a ledger.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const { WAVE_ROLE: role, WAVE_ROW: row, WAVE_ITERATION: iteration, WAVE_RUN, WAVE_TASK, WAVE_RESULT } = process.env;
const task = JSON.parse(readFileSync(WAVE_TASK, 'utf8'));
const life = {
  row,
  run: `${row}/${basename(dirname(WAVE_RUN))}`,
  number: Number(basename(WAVE_RUN)),
  pid: process.pid,
  wrapper: process.ppid,
};
const note = (event, more) =>
  appendFileSync(join(process.argv[2], 'agents.jsonl'), `${JSON.stringify({ event, ...life, ...more })}\n`);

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

note('started');
// Left behind in a session of its own, as a real agent's tools are.
spawn('sleep', ['999'], { detached: true, stdio: 'ignore' }).unref();
await sleep(200);
if (role === 'worker') {
  // No other life writes this line, so its loss cannot be made good.
  const line = `${life.run} life ${life.number}`;
  appendFileSync(task.files[0], `${line}\n`);
  note('edited', { file: task.files[0], line });
  if (task.title.includes('list')) joinList();
  if (task.title.includes('breaks') && iteration === '1') writeFileSync('quarrel', '');
  else rmSync('quarrel', { force: true });
}
await sleep(400);
writeFileSync(
  WAVE_RESULT,
  JSON.stringify({ ...(role === 'worker' ? report() : verdict()), summary: role, costUsd: 1 }),
);
note('finished');
await sleep(100);
