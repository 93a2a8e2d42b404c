import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { everythingIn } from '../adapters/agents/support.js';
import { createWaveBox } from '../scenarios/support/box.js';

const GIVEN = 'dummy-forge-token-0123456789';
const LOOKED_UP = 'dummy-docs-key-9876543210';
const ANY_SECRET = new RegExp(`${GIVEN}|${LOOKED_UP}`);

/** A history's payloads are bytes, in which a search of its JSON would find nothing. */
function textOf(value: unknown): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return value && typeof value === 'object' ? Object.values(value).map(textOf).join('\n') : String(value);
}

test('a token that an agent, a check or git prints is kept nowhere, and none of them inherits it', async () => {
  const box = await createWaveBox(
    {
      A: {
        lines: ['Check: `sh check.sh`'],
        worker: [{ sh: 'cat "$STAGE/tokens"', result: { summary: `I saw ${GIVEN}`, judgmentCalls: [LOOKED_UP] } }],
        reviewer: [{ sh: 'cat "$STAGE/tokens" >&2', result: { summary: `I saw ${LOOKED_UP}` } }],
      },
    },
    { apart: true },
  );
  const at = (name: string) => join(box.stage, name);
  await box.write(at('tokens'), `${GIVEN}\n${LOOKED_UP}\n`);
  Object.assign(box.env, { GITHUB_TOKEN: GIVEN, CONTEXT7_API_KEY_CMD: `tail -n 1 ${at('tokens')}` });
  // The check fails in the first iteration, so that what it printed goes into history and a brief.
  await box.write('check.sh', `env > ${at('check.env')}; cat ${at('tokens')}; grep 'iteration 2' A.txt`);
  await box.configure({
    host: { kind: 'git' },
    worktree: { setup: [`env > ${at('setup.env')}; cat ${at('tokens')}`] },
    notify: { command: ['sh', '-c', `env > ${at('notify.env')}; cat >> ${at('told')}`] },
  });
  await box.commit();
  await box.git('clone', '--quiet', '--bare', '.', at('origin'));
  await box.git('remote', 'add', 'origin', at('origin'));
  const hook = at('origin/hooks/pre-receive');
  await box.write(
    hook,
    `#!/bin/sh\nenv > ${at('hook.env')}; echo Refused: $(cat ${at('tokens')}); test -e ${at('go')}`,
  );
  chmodSync(hook, 0o755);

  const stopped = await box.start();
  expect(stopped.value.rows[0].stop).toMatchObject({
    reason: 'step-failed',
    question: expect.stringContaining('Refused: [redacted] [redacted]'),
  });
  box.open('go');
  await box.must('retry', 'w', 'A', '--reason', `Origin takes ${GIVEN} and ${LOOKED_UP} now`);
  const { exitCode, value } = await box.json('wait');
  expect(exitCode).toBe(0);

  const historyOf = async (path: string) => textOf(await (await box.handle(path)).fetchHistory());
  const places = {
    start: JSON.stringify(stopped),
    waveHistory: await historyOf('w'),
    rowHistory: await historyOf('w/A'),
    logs: await box.must('logs', 'w', 'A'),
    workerLog: readFileSync(join(box.checkoutHome, 'worker.log'), 'utf8'),
    home: everythingIn(box.home),
    projections: everythingIn(join(box.root, '.wave')),
    pr: await box.read(value.rows[0].pr),
    notices: await box.read(at('told')),
    brief: box.calls('A')[1].brief,
  };
  for (const [place, text] of Object.entries(places)) {
    expect(text, place).toContain('redacted');
    expect(text, place).not.toMatch(ANY_SECRET);
  }

  const environments = [
    ...[...box.calls('A'), ...box.calls('A', 'reviewer')].map(({ env }) => JSON.stringify(env)),
    ...['check', 'setup', 'notify', 'hook'].map((name) => readFileSync(at(`${name}.env`), 'utf8')),
  ];
  for (const environment of environments) {
    expect(environment).toContain('WAVE_HOME');
    expect(environment).not.toMatch(ANY_SECRET);
    expect(environment).not.toMatch(/GITHUB_TOKEN|CONTEXT7|TEMPORAL_ADDRESS/);
  }
});
