import { expect, test } from 'vitest';
import { createWaveBox } from './support/box.js';

const SOURCE = 'echo "process.exit(process.argv.length === 2 ? 0 : 1);" >';
const guarded = (file) => ({
  owns: file,
  lines: [`Check: \`node ${file}\``],
  worker: [{ edit: false, sh: `mkdir -p auth; ${SOURCE} ${file}` }],
});
const finding = { severity: 'blocking', file: './auth/real.js:1', text: 'It exits with 1.' };
const objection = JSON.stringify({
  verdict: 'changes-requested',
  summary: 'It fails.',
  findings: [finding],
  costUsd: 0.25,
});
const approval = JSON.stringify({
  verdict: 'approve',
  summary: 'Ran it.',
  criteria: [{ number: 1, met: 'met', evidence: 'ran' }],
});

test('a Reviewer that approves everything is stopped, and one that runs the code passes', async () => {
  const box = await createWaveBox(
    {
      LAZY: guarded('auth/lazy.js'),
      REAL: {
        ...guarded('auth/real.js'),
        reviewer: [
          { result: null, sh: `(node auth/real.js && echo '${approval}' || echo '${objection}') > "$WAVE_RESULT"` },
        ],
      },
      PROSE: { owns: 'auth/notes.txt' },
      PLAIN: guarded('plain.js'),
    },
    { config: { host: { kind: 'git' } } },
  );
  await box.git('clone', '--bare', '.', '../origin.git');
  await box.git('remote', 'add', 'origin', '../origin.git');
  const { value } = await box.start();
  expect(value.rows.map(({ id, stop }) => [stop?.reason, box.runs(id)])).toEqual([
    ['review-unreliable', [1, 2]],
    [undefined, [1, 2]],
    [undefined, [1, 1]],
    [undefined, [1, 1]],
  ]);
  expect(await box.read(value.rows[2].pr)).toContain('No control ran');
  expect(await box.must('spine', 'w')).toContain('| custom | 1 of 2 | $0.25 |');

  const plain = ({ brief }) => brief.replace(/\b[\da-f]{40}\b|\d-reviewer/g, '');
  const [original, control] = box.calls('LAZY', 'reviewer');
  expect(plain(control)).toBe(plain(original));

  await box.must('approve', 'w', 'LAZY', '--reason', 'I read it myself');
  await box.must('land', 'w');
  for (const { record } of (await box.spine()).rows.slice(0, 2)) {
    const { commit, proven } = record.reviews[0].control ?? {};
    expect([proven, await box.git('for-each-ref', `--contains=${commit}`)]).toEqual([true, '']);
    await expect(box.git('-C', '../origin.git', 'cat-file', '-e', `${commit}`)).rejects.toThrow();
  }
});
