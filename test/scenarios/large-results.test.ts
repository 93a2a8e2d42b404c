import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CHANGES } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

test('status says where the judgment calls are that were not kept, and a result over the limit is not paid for twice', async () => {
  const calls = (amount: number) => ({
    result: { judgmentCalls: Array.from({ length: amount }, (_, n) => `Call ${n}: ${'why '.repeat(30)}`) },
  });
  const huge = `{ printf '{"outcome":"done","summary":"'; head -c 20000000 /dev/zero | tr '\\0' a; printf '"}'; } > "$WAVE_RESULT"`;
  const box = await createWaveBox({
    A: { worker: [calls(400), calls(500)], reviewer: [CHANGES, {}] },
    B: { worker: [{ sh: huge, result: null }] },
  });
  const { value } = await box.start();

  const notes = [
    ...(await box.must('status')).matchAll(/^A: Wave kept only 40 of (\d+) judgment calls\. The rest are in (.+)$/gm),
  ];
  expect(notes.map(([, all, file]) => [all, JSON.parse(readFileSync(file, 'utf8')).judgmentCalls.length])).toEqual([
    ['400', 400],
    ['500', 500],
  ]);
  expect(value.rows[1].stop.question).toMatch(/result\.json, has 20 MB, and the limit is 16 MB/);
  expect(box.runs('B')).toEqual([1, 0]);
});
