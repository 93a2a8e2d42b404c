import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { processIdentity } from '../../adapters/processes/processes.js';
import type { WaveBox } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

describe('eight rows at once, with awkward agents', () => {
  const TITLE = "-n don't $(touch x) | `id` \u001b[31mred";
  // Fails if two checks ever hold the folder at once.
  const serial =
    'mkdir ../../../busy && grep -q secret .env.local && test -e installed && sleep 0.05 && rmdir ../../../busy';
  let box: WaveBox;
  let rows: Record<string, { state: string; branch: string; head: string; pr: string; stop: { question: string } }>;

  beforeAll(async () => {
    box = await createWaveBox(
      {
        title: { title: TITLE.replace('`id`', '\\`id\\`') },
        big: { lines: ['', 'word '.repeat(30_000)] },
        loud: { lines: ['Check: `yes "a long line of test output" | head -c 20000000; false`'] },
        sleeper: { worker: [{ sh: 'sleep 999 & echo $! > "$STAGE/pid"' }] },
        greedy: { worker: [{ sh: 'git add -Af . && git commit -qm everything' }] },
        deleted: { worker: [{ sh: 'git add deleted.txt && git commit -qm kept && rm -rf "$PWD"' }] },
        unlinked: { worker: [{ sh: 'rm .git' }] },
        wanderer: { worker: [{ sh: 'git checkout -q -b elsewhere' }] },
      },
      {
        files: { '.gitignore': '.env.local\n' },
        config: {
          parallel: 8,
          worktree: { copy: ['.env.local'], setup: ['touch installed'] },
          verify: { serial: true, profiles: [{ name: 'all', appliesTo: ['*.txt'], commands: [{ command: serial }] }] },
        },
      },
    );
    await box.write('.env.local', 'secret');
    // A repository around Wave's home, for a git that looks upward to find.
    await box.git('init', '-q', join(box.root, '..'));
    rows = Object.fromEntries((await box.start()).value.rows.map((row) => [row.id, row]));
  });
  afterAll(() => box.dispose());

  test('all but the red one are delivered, each with its own file alone, and no check met another', async () => {
    for (const [id, row] of Object.entries(rows).filter(([id]) => id !== 'loud')) {
      expect(row.state, `${id}: ${row.stop?.question}`).toBe('pr-created');
      expect(await box.git('diff', '--name-only', 'trunk', row.branch)).toBe(`${id}.txt`);
    }
    expect((await box.status()).disclosures).toEqual([]);
    expect(new Set(Object.keys(rows).map((id) => box.calls(id)[0].env.WAVE_PORT)).size).toBe(8);
  });

  test('a title stays text', async () => {
    expect(rows.title.branch).toBe('wave/title-n-dont-touch-x-id-red');
    expect(await box.git('log', '-1', '--format=%s', rows.title.head)).toContain("-n don't $(touch x) | `id`");
    expect(existsSync(join(box.root, 'x'))).toBe(false);
    expect(await box.must('status')).not.toContain('\u001b');
    expect(await box.read('.wave/waves/w.md')).toContain('$(touch x) \\| \\`id\\`');
  });

  test('a 150 KB task arrives whole, and a huge log is quoted in part', () => {
    expect(box.calls('big')[0].brief).toContain('word '.repeat(29_999));
    expect(box.calls('loud')[1].brief).toContain('a long line of test output');
    expect(box.calls('loud')[1].brief.length).toBeLessThan(10_000);
  });

  test('what an agent left running is gone', async () => {
    expect(await processIdentity(Number(readFileSync(join(box.stage, 'pid'), 'utf8')))).toBeNull();
  });

  test('a copied secret is in no commit, even one that the agent made', async () => {
    expect(await box.git('log', '--branches', '--format=%h', '--', '.env.local')).toBe('');
  });

  test('git never ran in the repository above a lost worktree', async () => {
    expect(await box.git('-C', '..', 'ls-files')).toBe('');
  });
});

test('a failed set-up, a hook that hangs and a signer that fails each stop the row, and retry goes on from there', async () => {
  const box = await createWaveBox({ A: {} }, { config: { worktree: { setup: ['echo no registry; false'] } } });
  const question = async () => {
    await box.settle();
    const { stop } = await box.row('A');
    expect(stop?.reason).toBe('step-failed');
    return stop?.question;
  };
  const retry = () => box.must('retry', 'w', 'A', '--reason', 'Fixed');
  await box.start('--allow-red');
  expect(await question()).toContain('no registry');

  const hook = join(box.root, '.git/hooks/pre-commit');
  await box.write(hook, `#!/bin/sh\necho $$ > ${box.stage}/hook\nexec sleep 999\n`);
  chmodSync(hook, 0o755);
  await box.configure({ git: { minutes: 0.05 } });
  await retry();
  expect(await question()).toMatch(/git commit failed.*hook, commit signing/);
  expect(await processIdentity(Number(await box.read(`${box.stage}/hook`)))).toBeNull();

  rmSync(hook);
  await box.git('config', 'commit.gpgsign', 'true');
  await box.git('config', 'gpg.program', 'false');
  await retry();
  expect(await question()).toContain('failed to sign');

  await box.git('config', 'commit.gpgsign', 'false');
  await retry();
  await box.settle();
  expect([(await box.row('A')).state, box.runs('A')]).toEqual(['pr-created', [1, 1]]);
});
