import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { RESULTS } from '../adapters/agents/support.js';
import { createWaveBox } from '../scenarios/support/box.js';
import { MODELS, REAL_EXECUTORS, type Step, startModel, type Turn } from '../support/model.js';
import { until } from '../support/sandbox.js';
import { testTelling } from './journeys/telling.js';

const AS_TERMINAL = '--import=data:text/javascript,process.stderr.isTTY=true;process.stderr.columns=200';
const QUESTION = { question: 'Which greeting?', options: ['hello', 'ahoy'] };

const rowOf = ({ prompt }: Turn) => /Task (\w+)/.exec(prompt)?.[1];
const reviews = ({ prompt }: Turn) => prompt.includes('You are the Reviewer');

/** A Worker writes its file. A Reviewer reads it, and gives what it read as its evidence. */
function usual(turn: Turn): Step {
  const [row, seen] = [rowOf(turn), turn.outputs.at(-1)];
  if (!reviews(turn))
    return seen === undefined ? { run: `echo by ${turn.cli} > ${row}.txt` } : { result: RESULTS.worker };
  if (seen === undefined) return { run: `cat ${row}.txt` };
  return { result: { ...RESULTS.reviewer, criteria: [{ number: 1, met: 'met', evidence: seen }] } };
}

async function arrange(ids: string[], script: (turn: Turn) => Step, { executors, ...config }) {
  const model = await startModel(script);
  onTestFinished(model.stop);
  const box = await createWaveBox(Object.fromEntries(ids.map((id) => [id, {}])), {
    config: { ...config, executors: { ...REAL_EXECUTORS, default: 'claude', ...executors } },
  });
  Object.assign(box.env, model.environment(box.env.HOME));
  return { box, model };
}

function follow(command, stream: 'stdout' | 'stderr') {
  const seen = { text: '', ended: command };
  command[stream].on('data', (chunk) => {
    seen.text += chunk;
  });
  return seen;
}

const runsOf = (row) => row.runs.map(({ role, agent, end }) => `${role} ${agent.executor} ${end}`);

test('Claude Code works and reviews in view, asks a question, and is refused a login', async () => {
  let loggedIn = false;
  const script = (turn: Turn): Step => {
    const row = rowOf(turn);
    if (row === 'denied' && !loggedIn) return { status: 401 };
    if (row === 'shown' && reviews(turn) && !turn.outputs.length)
      return { run: `until [ -e ${join(box.stage, 'go')} ]; do sleep 0.05; done; cat shown.txt` };
    if (row !== 'asks' || reviews(turn)) return usual(turn);
    if (!turn.outputs.length) return { run: 'echo a thing learnt' };
    if (!turn.prompt.includes('Say ahoy'))
      return { result: { ...RESULTS.worker, outcome: 'needs-context', questions: [QUESTION] } };
    return turn.outputs.includes('written')
      ? { result: RESULTS.worker }
      : { run: 'echo ahoy > asks.txt; echo written' };
  };
  const notify = { command: ['sh', '-c', 'echo "$0" >> ../told'] };
  const { box, model } = await arrange(['shown', 'asks', 'denied'], script, { executors: {}, notify });

  await box.start('--detach');
  const logs = follow(box.spawn(['logs', 'w', 'shown', '-f']), 'stdout');
  const watch = follow(box.spawn(['status', '--watch'], { env: { NODE_OPTIONS: AS_TERMINAL } }), 'stderr');
  await until(() => /shown .* working +Reviewer · \d+ s · \$0\.01 · \$ until \[/.test(watch.text));
  await until(() => logs.text.includes('$ until ['));
  box.open('go');
  expect((await logs.ended).stdout).toMatch(
    /^── worker, iteration 1, claude.*\n\$ echo by claude > shown.txt\n.*── reviewer.*cat shown.txt\n {4}by claude\n.*It works\./s,
  );

  const { exitCode, value } = await box.json('wait');
  const [shown, asks, denied] = value.rows;
  expect([exitCode, shown.state, shown.costUsd]).toEqual([3, 'pr-created', 0.01]);
  expect(runsOf(shown)).toEqual(['worker claude result', 'reviewer claude result']);
  expect(await box.git('show', `${shown.head}:shown.txt`)).toBe('by claude');
  expect(await box.read(shown.pr)).toContain('by claude');
  expect(asks.stop).toMatchObject({ reason: 'worker-question', question: expect.stringContaining('Which greeting?') });
  expect(denied.stop).toMatchObject({ reason: 'step-failed', question: expect.stringMatching(/401.*login/s) });
  expect(runsOf(denied)).toEqual(['worker claude unavailable']);
  const told = await until(() => box.read('../told').then((text) => text.includes('has settled') && text));
  expect(told).toMatch(/asks needs you \(worker-question\)/);
  expect(told).toMatch(/denied needs you \(step-failed\)/);

  loggedIn = true;
  await box.must('answer', 'w', 'asks', 'Say ahoy');
  await box.must('retry', 'w', 'denied', '--reason', 'Logged in again');
  const after = await box.json('wait');
  expect([after.exitCode, ...after.value.rows.map(({ iteration }) => iteration)]).toEqual([0, 1, 1, 1]);
  expect(model.turns.find(({ prompt }) => prompt.includes('Say ahoy'))?.outputs).toContain('a thing learnt');
  const [asked, answered] = (await box.spine()).rows[1].record.runs;
  expect(answered.conversation?.id).toBe(asked.conversation?.id);
  expect(await box.git('show', `${after.value.rows[1].head}:asks.txt`)).toBe('ahoy');
  expect((await watch.ended).stdout).toMatch(/^Wave w: 3 ready · .* · \$0\.04/);
});

test('a 429 pauses a row, and costs it no attempt', async () => {
  let limited = true;
  const script = (turn: Turn): Step =>
    limited && turn.outputs.length ? { status: 429, retryAfter: 3600 } : usual(turn);
  const { box, model } = await arrange(['A'], script, { executors: {}, budget: { backoffMinutes: 0.02 } });

  await box.start('--detach');
  await until(async () => /A .* waiting +for claude, at its limit until/.test(await box.must('status')));
  limited = false;
  const { exitCode, value } = await box.json('wait');
  expect([exitCode, value.rows[0].iteration]).toEqual([0, 1]);
  expect(runsOf(value.rows[0]).join()).toMatch(
    /^(worker claude limited,)+worker claude result,reviewer claude result$/,
  );
  expect(model.turns.filter((turn) => !reviews(turn) && !turn.outputs.length)).toHaveLength(1);
});

test("at a limit a Worker moves to its fallback, and another vendor's Reviewer judges it", async () => {
  const script = (turn: Turn): Step => (turn.cli === 'claude' ? { status: 429, retryAfter: 3600 } : usual(turn));
  const { box } = await arrange(['A'], script, { executors: { reviewer: 'codex', fallbacks: ['opencode'] } });

  const { exitCode, value, stderr } = await box.start();
  const [row] = value.rows;
  expect([exitCode, row.iteration, value.costKnown], stderr).toEqual([0, 1, true]);
  expect(row.runs).toMatchObject([
    { role: 'worker', agent: { executor: 'claude' }, end: 'limited', fallback: false },
    { role: 'worker', agent: { executor: 'opencode', model: MODELS.opencode }, end: 'result', fallback: true },
    { role: 'reviewer', agent: { executor: 'codex', model: MODELS.codex }, end: 'result', fallback: false },
  ]);
  expect(await box.read(row.pr)).toContain('by opencode');
  expect(await box.must('spine')).toMatch(/opencode.*fallback/);
  expect(await box.must('logs', 'w', 'A')).toMatch(/\$ echo by opencode.*codex.*cat A.txt.*\n {4}by opencode/s);
});

testTelling('claude');
