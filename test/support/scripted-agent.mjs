// A `custom` executor that plays a script: for each row and role, a list of turns, of which the last repeats.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOM_ROLES } from './room-agent.mjs';

const stage = process.argv[2];
const { WAVE_ROLE: role, WAVE_ROW: row, WAVE_ITERATION: iteration } = process.env;
const task = JSON.parse(readFileSync(process.env.WAVE_TASK, 'utf8'));
const log = join(stage, `${row}-${role}.jsonl`);
const played = existsSync(log) ? readFileSync(log, 'utf8').split('\n').length - 1 : 0;
const call = { pid: process.pid, cwd: process.cwd(), task, brief: readFileSync(0, 'utf8'), env: process.env };
appendFileSync(log, `${JSON.stringify(call)}\n`);

const turns = JSON.parse(readFileSync(join(stage, 'script.json'), 'utf8'))[row]?.[role] ?? [{}];
const turn = turns[Math.min(played, turns.length - 1)];
if (role === 'worker' && turn.edit !== false) {
  const [file = `${row}.txt`] = task.files;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${row} iteration ${iteration}\n`);
}
const ofRole = ROOM_ROLES[role]?.(task, turn);
if (turn.sh) spawnSync('sh', ['-c', turn.sh], { stdio: 'inherit', env: { ...process.env, STAGE: stage } });
if (turn.exit) process.exit(turn.exit);

const criteria = task.criteria.map((_, index) => ({ number: index + 1, met: 'met', evidence: 'seen' }));
const usual = role === 'reviewer' ? { verdict: 'approve', criteria } : { outcome: 'done', ...ofRole };
if (turn.result !== null) {
  writeFileSync(
    process.env.WAVE_RESULT,
    JSON.stringify({ ...usual, costUsd: 0, summary: `${role} of ${row}`, ...turn.result }),
  );
}
