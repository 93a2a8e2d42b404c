import { existsSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { git } from '../../../adapters/git/git.js';
import { updateRefs } from '../../../adapters/git/repository.js';
import { ensureWorktree } from '../../../adapters/worktrees/make/worktrees.js';
import { mergeCommits } from '../../../adapters/worktrees/merge/change.js';
import { placeOf, type Workspace } from '../../../adapters/worktrees/place/place.js';
import { WaveError } from '../../../domain/base/errors.js';
import { Config } from '../../../domain/config/config.js';
import { createSandbox, type Sandbox, UNCONTAINED, until } from '../../support/sandbox.js';
import { watch } from '../agents/support.js';

const ref = { wave: 'w', run: '0123abcd', row: 'A' };
let box: Sandbox;
let bench: Workspace;

beforeEach(async () => {
  box = await createSandbox({ embedded: true, files: { lock: 'base\n' } });
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  bench = { ref, place: placeOf(box.root, ref), config: Config.parse(UNCONTAINED), watch };
  await box.git('branch', 'wave/A');
});

const makeWorktree = () => ensureWorktree(bench, bench.place.worktree, { branch: 'wave/A' });
const inGit = (path: string) => resolve(box.root, '.git', path.replace('WORKTREE', `${bench.place.worktree}.git`));

function leaveLock(path: string, ageSeconds: number) {
  const time = Date.now() / 1000 - ageSeconds;
  writeFileSync(inGit(path), '');
  utimesSync(inGit(path), time, time);
}

test('a worktree that a crash left half made is made again', async () => {
  await makeWorktree();
  for (const lost of ['.json', '/lock', '.git/index']) rmSync(bench.place.worktree + lost);
  await makeWorktree();
  expect(await git(bench.place.worktree, ['status', '--porcelain', '--branch'])).toBe('## wave/A');
});

test("a fetch that meets the user's half-made worktree is worth another try", async () => {
  await box.git('worktree', 'add', '--quiet', '../worktree');
  await box.git('clone', '--quiet', '.', '../origin');
  await box.git('-C', '../origin', 'commit', '--quiet', '--allow-empty', '--message', 'RowUpdate');
  writeFileSync(inGit('worktrees/worktree/HEAD'), `${'0'.repeat(40)}\n`);
  const error = await git(box.root, ['fetch', '../origin']).catch((thrown) => thrown);
  expect(error.message).toContain('bad object worktrees/worktree/HEAD');
  expect(error).not.toBeInstanceOf(WaveError);
});

const move = (branch: string) => updateRefs(box.root, [`update refs/heads/${branch} HEAD`]);
const stageIn = (dir: string) => git(dir, ['add', '--all']);

test.each([
  ['refs/heads/wave/A.lock', 5, false, () => move('wave/A')],
  ['refs/heads/wave/A.lock', -60, true, () => move('wave/A')],
  ['WORKTREE/index.lock', 5, false, () => stageIn(bench.place.worktree)],
  ['refs/heads/trunk.lock', 5, true, () => move('trunk')],
  ['index.lock', 5, true, () => stageIn(box.root)],
  ['index.lock', 1e9, false, () => stageIn(box.root)],
])('%s, made %d s ago, stays for the next try: %s', async (lock, age, stays, command) => {
  await makeWorktree();
  leaveLock(lock, age);
  await expect(command()).rejects.toThrow('File exists');
  expect(existsSync(inGit(lock))).toBe(stays);
});

test('a retry keeps what a regenerate command had written', async () => {
  await box.write('lock', 'ours\n');
  const ours = await box.commit();
  await box.git('checkout', '--quiet', 'wave/A');
  await box.write('lock', 'theirs\n');
  const merge = [ours, { head: await box.commit() }, 'Merge'] as const;
  const at = (name: string) => join(box.root, '..', name);
  const regenerate = `echo regenerated > lock; touch ${at('written')}; until [ -e ${at('go')} ]; do sleep 0.02; done`;
  bench.config.sharedFiles = [{ path: 'lock', regenerate }];

  const lost = new AbortController();
  const first = mergeCommits({ ...bench, watch: { ...watch, signal: lost.signal } }, ...merge);
  await until(() => existsSync(at('written')));
  lost.abort();
  await expect(first).rejects.toThrow();
  writeFileSync(at('go'), '');
  const { commit } = await mergeCommits(bench, ...merge);
  expect(await box.git('show', `${commit}:lock`)).toBe('regenerated');
});

test('git is told when its input is empty', async () => {
  expect(await git(box.root, ['hash-object', '--stdin'], { input: '' })).toMatch(/^e69de29/);
});
