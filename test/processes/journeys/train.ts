import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createForgeBox } from '../../scenarios/support/box.js';
import { until } from '../../support/sandbox.js';
import { PUBLIC, statesOf } from '../../support/waves.js';
import { FORGES } from './forges.js';

// Gitea looks at every open PR again after each merge.
vi.setConfig({ testTimeout: 900_000 });

const landedRows = (...ids: string[]) => Object.fromEntries(ids.map((id) => [id, 'landed']));
const sentBack = (box, ...ids: string[]) => ids.filter((id) => box.calls(id).length > 1);

/** Each case is a forge, a merge method, and what becomes of a pair of rows that break each other. */
export function testBusyTrain(...cases) {
  test.each(cases)(
    'on %s, eight rows land by %s while a teammate pushes, with a conflict mended and a broken pair %s',
    async (kind, mergeMethod, pair) => {
      const forge = await FORGES[kind]();
      const conflicting = { worker: [{ sh: 'echo $WAVE_ROW > list' }, { sh: 'printf "A\\nB\\n" > list' }] };
      const breaking = { worker: [{}, { sh: pair === 'mended' ? 'touch truce' : 'true' }] };
      const rows = {
        // These start first, so that the first batch has several rows.
        ...{ G: { lines: ['Check: `test -e G.txt`'] }, H: {} },
        ...{ A: conflicting, B: conflicting, C: breaking, D: breaking },
        E: { worker: [{ sh: 'echo for now > gone.txt' }] },
        F: { waitsOn: 'E', worker: [{ sh: 'rm gone.txt' }] },
      };
      const check = '[ ! -e C.txt -o ! -e D.txt -o -e truce ] || { echo C and D disagree; exit 1; }';
      const box = await createForgeBox(forge, rows, {
        parallel: 3,
        verify: { profiles: [{ commands: [check] }] },
        host: { mergeMethod, ci: 'none', pollSeconds: 1 },
      });
      const theirs = join(box.stage, 'teammate');
      await box.git('clone', '--quiet', forge.pushUrl, theirs);
      async function teammatePushes(file: string) {
        await box.git('-C', theirs, 'pull', '--quiet');
        await box.write(join(theirs, file), 'Mine\n');
        for (const args of [['add', file], ['commit', '-m', `Add ${file}`], ['push']])
          await box.git('-C', theirs, ...args);
      }
      // Once while rows are being delivered, and once in the middle of the batch.
      const writes = { pulls: 0, merge: 0 };
      forge.wire.afterWrite = async (line) => {
        const kind = /^(?:POST|PUT) .*\/(pulls|merge)$/.exec(line)?.[1];
        if (kind && ++writes[kind] === 1) await teammatePushes(`during-${kind}`);
      };

      await box.start();
      const [[adapted], [culprit]] = [sentBack(box, 'A', 'B'), sentBack(box, 'C', 'D')];
      expect(box.calls(adapted)[1].brief).toMatch(/conflicts with [AB] in list/);
      expect(box.calls(culprit)[1].brief).toMatch(/Merged with [CD], it fails.*C and D disagree/s);
      const landing = Object.keys(rows)
        .sort()
        .filter((id) => pair === 'mended' || id !== culprit);
      expect(await box.wave('status', 'w')).toMatchObject({
        stdout: expect.stringContaining(`${landing.length} ready, checked together`),
      });
      expect(box.landedFiles()).toEqual([]);

      await box.wave('land', 'w');
      expect(statesOf(await box.status())).toEqual({
        [culprit]: 're-dispatch-cap-exhausted',
        ...landedRows(...landing),
      });
      if (pair === 'stopped') expect(JSON.stringify((await box.row(culprit)).stop)).toContain('C and D disagree');
      expect(sentBack(box, ...Object.keys(rows))).toEqual([adapted, culprit]);
      expect(box.landedFiles()).toEqual(landing.map((id) => `${id}.txt`));
      expect(forge.git('show', 'trunk:list', 'trunk:during-pulls', 'trunk:during-merge')).toBe('A\nB\nMine\nMine');
      expect(forge.git('log', '--format=%s', '--diff-merges=on', '-G^<<<<<<<', '--all')).toBe('');
      const merges = forge.git('log', '--first-parent', '--format=%s', 'trunk').match(/^\w(?=: .*\(#\d+\)$)/gm);
      expect(merges?.sort()).toEqual(landing);
      expect((await forge.pulls()).filter(({ state }) => state === 'merged')).toHaveLength(landing.length);
      expect((await box.status()).notices).toEqual([
        expect.stringMatching(/^Only 1 of .*since trunk moved. Checked afterwards, trunk passes/),
      ]);
    },
  );
}

/** Each case is a forge. */
export function testRewrittenHistory(...cases) {
  test.each(cases)('shared files, a gate, a merge by hand and a purged commit, on %s', async (kind) => {
    const forge = await FORGES[kind]();
    const lock = 'cat *.dep | tr -d "\\n" > deps.lock';
    const sharing = { worker: [{ sh: `echo $WAVE_ROW | tee $WAVE_ROW.dep >> CHANGELOG.md; ${lock}` }] };
    const box = await createForgeBox(
      forge,
      {
        A: sharing,
        B: sharing,
        G: { lines: PUBLIC },
        H: { waitsOn: 'G' },
        P: {},
        Q: { waitsOn: 'P', worker: [{ sh: 'echo Q > P.txt' }] },
      },
      {
        parallel: 6,
        sharedFiles: [
          { path: 'CHANGELOG.md', merge: 'union' },
          { path: 'deps.lock', regenerate: lock },
        ],
        host: { mergeMethod: 'squash', ci: 'none', pollSeconds: 3600 },
      },
    );
    await box.write('CHANGELOG.md', '# Changes\n');
    const clean = await box.commit();
    await box.write('secret', 'hunter2\n');
    const secret = await box.commit();
    await box.git('push', forge.pushUrl, 'trunk');
    const drafts = async () =>
      (await forge.pulls()).flatMap(({ draft, title }) => (draft ? title.replace('WIP: ', '')[0] : [])).sort();
    const branchesWithSecret = () => forge.git('branch', '--contains', secret);

    await box.start();
    expect(await drafts()).toEqual(['G', 'H']);
    await box.git('push', '--force', forge.pushUrl, `${clean}:refs/heads/trunk`);
    await box.wave('land', 'w', 'A', 'B');
    const waiting = { G: 'public-api-approval-required', H: 'pr-created', P: 'pr-created', Q: 'pr-created' };
    expect(statesOf(await box.status())).toEqual({ ...waiting, ...landedRows('A', 'B') });
    expect(forge.git('show', 'trunk:CHANGELOG.md').split('\n').sort()).toEqual(['# Changes', 'A', 'B']);
    expect([forge.git('show', 'trunk:deps.lock'), branchesWithSecret(), await drafts()]).toEqual([
      'AB',
      '',
      ['G', 'H'],
    ]);

    // The watcher will not look again, and P now conflicts with the default branch.
    await forge.mergeByHand(await box.prOf('Q'), 'squash');
    await box.must('approve', 'w', 'G', '--reason', 'We want this export');
    await until(async () => !(await drafts()).length);
    await box.must('land', 'w');
    await box.must('dispose', 'w', '--all', 'resolved-in-slice');
    await box.must('close', 'w');
    const ids = ['A', 'B', 'G', 'H', 'P', 'Q'];
    expect([box.landedFiles(), sentBack(box, ...ids)]).toEqual([ids.map((id) => `${id}.txt`), []]);
    expect(forge.git('show', 'trunk:P.txt')).toBe('Q');
    expect((await forge.pulls()).filter(({ state }) => state === 'open')).toEqual([]);
    expect([forge.git('log', '--format=%s', 'trunk', '--', 'secret'), branchesWithSecret()]).toEqual(['', '']);
    expect(forge.git('for-each-ref', '--format=%(refname)', 'refs/heads')).toBe('refs/heads/trunk');
  });
}
