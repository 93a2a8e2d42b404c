import { expect, test } from 'vitest';
import { createForgeBox } from '../../scenarios/support/box.js';
import { until } from '../../support/sandbox.js';
import { FORGES } from './forges.js';

export const draft = (id, files, waitsOn = []) => ({
  ...{ id, files, waitsOn, title: '', description: '', check: null },
  risk: 'isolated-refactor',
  criteria: [`${files[0]} is there`],
});

/** Each case is a forge and a merge method. */
export function testIssuesLanding(...cases) {
  test.each(cases)(
    'on %s, plain issues are prepared, run, landed by %s and closed, and nothing is left',
    async (kind, mergeMethod) => {
      const forge = await FORGES[kind]();
      const rows = [draft('1', ['a.txt', 'gone.txt']), draft('2', ['b.txt', 'gone.txt'], ['1']), draft('3', ['c.txt'])];
      const box = await createForgeBox(
        forge,
        {
          planner: { planner: [{ result: { title: '', rows } }] },
          1: { worker: [{ sh: 'echo for now > gone.txt' }] },
          2: { worker: [{ sh: 'rm gone.txt' }] },
          3: {
            worker: [{ sh: 'git add -A; git commit -qm "Also fixes #4"', result: { summary: 'This fixes #4 too.' } }],
          },
        },
        { store: { kind }, host: { mergeMethod, ci: 'none' } },
      );
      for (const title of ['Greet', "don't $(touch x) | wave", 'Bow, and close #4', 'Something else'])
        await forge.addIssue({ title, body: 'Please do.' });

      await box.must('prepare', '--issues', '1,2,3', '--yes');
      if (kind === 'github' && mergeMethod === 'squash')
        for (const write of [/^POST \S+\/pulls$/, /\/merge$/, /^DELETE \S+\/labels\//]) forge.wire.loseResponse(write);
      await box.must('start', '--issues', '1,2,3', '--name', 'w', '--yes');
      await until(async () => `${(await forge.issue('2')).labels}` === 'wave/in-review');
      const dependent = (await forge.pulls()).find(({ title }) => title.startsWith('2'));
      expect(dependent).toMatchObject({
        title: "2: don't $(touch x) | wave",
        body: expect.stringMatching(/Land #\d first.*\/compare\/.*Reviewer verdict.*Closes #2\n/s),
      });
      expect(box.landedFiles()).toEqual([]);

      await box.must('land', 'w');
      await box.must('close', 'w');
      expect(box.landedFiles()).toEqual(['a.txt', 'b.txt', 'c.txt']);
      expect(forge.git('rev-list', '--count', '--merges', 'trunk')).toBe(mergeMethod === 'merge' ? '3' : '0');
      expect((await forge.pulls()).map(({ state }) => state)).toEqual(['merged', 'merged', 'merged']);
      for (const id of ['1', '2', '3']) {
        const body = expect.stringMatching(/^Please do\..*- \[x\] /s);
        expect(await forge.issue(id)).toEqual({ open: false, labels: [], comments: [], body });
      }
      expect((await forge.issue('4')).open).toBe(true);
      expect(forge.git('for-each-ref', '--format=%(refname)', 'refs/heads')).toBe('refs/heads/trunk');
      expect(await box.git('for-each-ref', 'refs/heads/wave', 'refs/remotes/origin/wave', 'refs/wave')).toBe('');
      expect((await box.git('worktree', 'list')).split('\n')).toHaveLength(1);
      expect([forge.wire.faults, forge.wire.losses]).toEqual([[], []]);
      expect(JSON.stringify([box.calls('1'), await box.spine()])).not.toContain(Object.values(forge.env)[0]);
    },
  );
}
