import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { HUMAN } from '../support/waves.js';
import { createWaveBox } from './support/box.js';

test('a handoff carries one wave into the next, through git alone', async () => {
  const box = await createWaveBox(
    {
      A: { lines: ['Specs: old-spec.md', ...HUMAN], worker: [{ result: { judgmentCalls: ['Chose tabs.'] } }] },
      B: { waitsOn: 'A', lines: ['Specs: new-spec.md, ARCH.md, gone.md'] },
    },
    {
      files: { 'old-spec.md': 'old', 'new-spec.md': 'The new spec', 'ARCH.md': 'Layers', 'STATE.md': 'State' },
      config: { handoff: { arch_files: ['./ARCH.md'], state_pointer: 'STATE.md' } },
    },
  );
  const none = await box.wave('rehydrate', '--yes');
  expect([none.exitCode, none.stderr]).toEqual([1, expect.stringMatching(/^RehydrationError:.*wave handoff/)]);

  await box.start('--limit', '1', '--land');
  expect((await box.wave('handoff', 'w')).exitCode).toBe(2);
  await box.must('release', 'w', 'A');
  await box.must('wait', 'w');
  const made = (await box.json('handoff', 'w')).value;
  expect((await box.json('handoff', 'w')).value).toEqual({ ...made, changed: false });
  expect(parse(await box.git('show', 'factory-artifacts:HANDOFF.md'))).toMatchObject({
    wave_id: 1,
    last_verified_develop_sha: await box.git('rev-parse', 'trunk'),
    active_bcs: ['old-spec.md'],
    next_wave_stories: [{ id: 'B', status: 'pending' }],
    open_decisions: [{ id: 'A.1', anchor_type: 'commit_hash', anchor_ref: (await box.row('A')).head }],
    precompact_flush_sha: null,
  });
  expect(await box.git('status', '--porcelain')).toBe('');

  await box.write('wave-state.yaml', 'stories: [{ id: Z, spec_files: [old-spec.md] }]');
  await box.write('new-spec.md', 'Edited, not committed');
  expect(await box.must('rehydrate', '--yes')).toMatch(
    /^ {2}new-spec.md\n {2}ARCH.md\n {2}gone.md\n {2}STATE.md\nINJECTED_FILE_COUNT=4\nWARNING: gone.md /,
  );
  expect((await box.wave('rehydrate')).exitCode).toBe(2);
  expect(await box.must('rehydrate', '--print')).toContain('The new spec');

  await box.must('reset', '--yes', '--name', 'next', '--land');
  for (const role of ['worker', 'reviewer']) {
    const { brief } = box.calls('B', role)[0];
    expect(brief).toMatch(/as of commit \w{40}[\s\S]*new-spec.md[\s\S]*ARCH.md[\s\S]*STATE.md/);
    expect(brief).not.toMatch(/old-spec|Chose tabs|A is there/);
  }

  await box.must('handoff', 'next');
  expect(await box.git('ls-tree', '--name-only', 'factory-artifacts')).toBe('HANDOFF.md');
  expect(await box.must('rehydrate')).toMatch(/INJECTED_FILE_COUNT=2\nEpic complete — no next-wave stories/);
});
