import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { GitHub } from '../../../adapters/forges/github-api.js';
import { PullRequestPoller } from '../../../adapters/forges/pull-request-poller.js';
import { startGitHub } from '../../support/hosted/github.js';
import { until } from '../../support/sandbox.js';
import { cloneOf } from './support.js';

let github: Awaited<ReturnType<typeof startGitHub>>;
let clone: Awaited<ReturnType<typeof cloneOf>>;
let usual: object;
beforeAll(async () => {
  github = await startGitHub();
  clone = await cloneOf(github);
  usual = { ...github.settings };
});
afterAll(() => clone.dispose());
beforeEach(() => clone.enter());
afterEach(() => {
  Object.assign(github.settings, usual);
  expect(github.wire.faults.splice(0)).toEqual([]);
});

const opened = async (name: string) => clone.forge.open(await clone.propose(name));
const merge = (pr) =>
  until(async () => {
    const answer = await clone.forge.merge(pr, { head: pr.head, method: 'merge', title: 'Merge', message: '' });
    return answer.kind !== 'stale' && answer;
  });
const watching = (pr) => [{ row: 'A', repo: '', revision: 1, head: pr.head, pr, observed: [], stopped: false }];

test('the stand-in refuses what GitHub does not describe', async () => {
  const { api } = new GitHub(github.host);
  const send = (method, path, body?) => api.call(method, `/repos/acme/shop${path}`, body).catch((error) => error.said);
  expect(await send('POST', '/pulls/1/merge')).toContain('no such operation');
  expect(await send('GET', '/pulls?limit=5')).toContain('no parameter "limit"');
  expect(await send('PUT', '/pulls/1/merge', { merge_method: 'Squash' })).toContain('does not fit');
  expect(await send('PUT', '/pulls/1/merge', { head_commit_id: 'abc' })).toContain('head_commit_id');
  expect(github.wire.faults.splice(0)).toHaveLength(4);
});

test('a failed status outweighs a passed check run', async () => {
  const pr = await opened('both');
  await github.reportCi(pr.head, 'passed');
  github.reportStatus(pr.head, 'error', 'Coverage fell');
  expect(await clone.forge.look(pr)).toMatchObject({ ci: 'failed', ciFailure: 'outside failed.\nCoverage fell' });
});

test('the preflight refuses a merge method that is switched off, and a merge queue holds a merge', async () => {
  Object.assign(github.settings, { allowsMergeCommits: false, mergeQueue: true, allowsAutoMerge: false });
  await expect(clone.forge.preflight('trunk', 'merge')).rejects.toThrow('Set host.mergeMethod to "squash"');
  expect(await clone.forge.preflight('trunk', 'squash')).toEqual([expect.stringContaining('merge queue')]);
  expect(await merge(await opened('queued'))).toEqual({
    kind: 'held',
    why: expect.stringMatching(/merge queue.*land it again/),
  });
});

test('a branch that protection wants up to date is not merged, though the token could', async () => {
  const [first, second] = [await opened('first'), await opened('second')];
  github.settings.upToDate = true;
  expect([(await merge(first)).kind, (await merge(second)).kind]).toEqual(['merged', 'behind']);
});

test('a closed PR whose branch was rewritten gets a successor', async () => {
  const first = await opened('rewritten');
  await clone.forge.close(first);
  expect((await opened('rewritten')).number).toBeGreaterThan(first.number);
});

test('an idle PR is looked at ever more rarely, and a change is seen in the next round', async () => {
  const pr = await opened('idle');
  const poller = new PullRequestPoller(clone.forge);
  const from = github.wire.log.length;
  for (let round = 0; round < 40; round++) expect(await poller.round(watching(pr))).toEqual([]);
  const log = github.wire.log.slice(from);
  expect(log.filter(({ line }) => line.endsWith(`/pulls/${pr.number}`))).toHaveLength(6);
  expect(log.filter(({ status }) => status !== 304).length).toBeLessThanOrEqual(6);

  await github.review(pr.number, 'colleague', 'object');
  for (const _ of [1, 2])
    expect(await poller.round(watching(pr))).toMatchObject([{ event: { kind: 'changes-requested' } }]);
});

test('the watcher switches auto-merge off when a commit is pushed after the verdict', async () => {
  github.settings.approvals = 1;
  const pr = await opened('armed');
  expect((await merge(pr)).why).toContain('Auto-merge is on');
  await clone.remote.push('wave/armed', await clone.commit('late.txt'), pr.head);
  await new PullRequestPoller(clone.forge).round(watching(pr));
  await github.review(pr.number, 'colleague', 'approve');
  expect((await clone.forge.look(pr)).state).toBe('open');
});

test('the credential does not follow a link to another server', async () => {
  const link = `<${github.wire.url.replace('127.0.0.1', 'localhost')}/page/2>; rel="next"`;
  github.wire.refuse(/\/rules\//, { status: 200, headers: { link }, body: [] });
  await expect(clone.forge.preflight('trunk', 'merge')).rejects.toThrow('points to http://localhost');
});

test("a token that cannot read check runs still gets the lines before the error in an Actions job's log", async () => {
  github.settings.hidesCheckRuns = true;
  expect(await clone.forge.preflight('trunk', 'merge')).toEqual([expect.stringContaining('cannot read check runs')]);
  const pr = await opened('fine');
  await github.reportCi(pr.head, 'failed', 'expected 2, got 3');
  const { ciFailure } = await clone.forge.look(pr);
  expect(ciFailure).toMatch(/\nInstalling\nexpected 2, got 3\n##\[error\][^\n]*$/);
  expect(ciFailure.length).toBeLessThan(2000);
});

test('where the plan has no drafts, the PR is opened and updated all the same', async () => {
  github.settings.hasDrafts = false;
  const proposal = { ...(await clone.propose('no-drafts')), draft: true };
  const pr = await clone.forge.open(proposal);
  expect(await clone.forge.open(proposal)).toEqual(pr);
  expect((await github.pulls()).at(-1)).toMatchObject({ number: pr.number, state: 'open', draft: false });
});

test('a draft that GitHub will not make ready is an error that names the PR', async () => {
  const proposal = await clone.propose('stays-a-draft');
  const pr = await clone.forge.open({ ...proposal, draft: true });
  const errors = [{ message: 'Resource not accessible by personal access token' }];
  github.wire.refuse(/markPullRequestReadyForReview/, { status: 200, body: { errors } });
  await expect(clone.forge.open({ ...proposal, draft: false })).rejects.toThrow(`${pr.url} ready for review`);
});
