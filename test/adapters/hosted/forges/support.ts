import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { openPullRequest } from '../../../../activities/delivery/publish.js';
import { awaitCi } from '../../../../activities/landing/ci.js';
import type { Forge } from '../../../../adapters/hosted/forge/forge.js';
import { placeOf } from '../../../../adapters/worktrees/place/place.js';
import { openRemote, type Remote } from '../../../../adapters/worktrees/place/remote.js';
import { Config } from '../../../../domain/config/config.js';
import { outputOf } from '../../../support/apart.js';
import { bareRepository, gitIn } from '../../../support/hosted/bare-repository.js';
import type { TestForge } from '../../../support/hosted/services.js';
import { specOf } from '../../../support/rows.js';
import { until } from '../../../support/sandbox.js';
import { makeScratch, removeScratch } from '../../../support/scratch.js';

/** An empty repository that has an origin, with its environment in this process. */
async function checkoutOf(service: Pick<TestForge, 'env' | 'cloneUrl' | 'stop'>) {
  const root = makeScratch();
  const env = { ...service.env, HOME: root, WAVE_HOME: join(root, '.git', 'wave'), GIT_CONFIG_NOSYSTEM: '1' };
  const enter = () => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  };
  enter();
  const git = (...args: string[]) =>
    outputOf('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: root,
      env: process.env,
    });
  const commit = async (file: string, line = 'more') => {
    appendFileSync(join(root, file), `${line}\n`);
    await git('add', file);
    await git('commit', '--quiet', '--message', `Change ${file}`);
    return git('rev-parse', 'HEAD');
  };
  await git('init', '--quiet', '--initial-branch=trunk');
  await git('remote', 'add', 'origin', service.cloneUrl);
  const dispose = () => {
    vi.unstubAllEnvs();
    service.stop();
    removeScratch(root);
  };
  return { root, git, commit, enter, dispose };
}

/** A clone of the forge's repository, and Wave's adapter for it in this process. */
export async function cloneOf(service: TestForge) {
  const { root, git, commit, enter, dispose } = await checkoutOf(service);
  const remote = (await openRemote(root, Config.parse({ host: service.host }))) as Remote;
  const forge = remote.forge as Forge;
  await remote.push('trunk', await commit('README.md'), null);
  await service.awaitFirstPush?.();

  /** Pushes a branch with one commit of its own. */
  async function propose(name: string, file = `${name}.txt`) {
    const branch = `wave/${name}`;
    await git('checkout', '--quiet', '--detach', await remote.tip('trunk'));
    const head = await commit(file, `${name} ${Date.now()}`);
    await remote.push(branch, head, await remote.fetch(branch));
    return { wave: 'w', row: name, branch, head, base: 'trunk', text: { title: `Add ${name}`, body: 'A summary.' } };
  }

  /** Waits as a landing does, for a row that has its yes. */
  function waitForCi(row, host: object, consents: object[] = [], signal = new AbortController().signal) {
    const config = Config.parse({ host: { ...service.host, ciSettleSeconds: 0, ...host } });
    const ref = { wave: 'w', run: 'r', row: 'queue' };
    const offer = { since: 0, commits: [row.head], same: [row.head], isReviewed: true, isChecked: true, consents };
    const candidate = { offer, isResting: true, question: null, held: null, awaited: [], landsAll: true };
    return awaitCi(
      { ref, config, place: placeOf(root, ref), watch: { signal } },
      { job: { base: 'trunk' }, attempt: '1', entries: [{ ...row, observed: [], candidate }] },
    );
  }
  /** Asks until the forge has made up its mind, as a landing does. */
  const merge = (pr, method = 'merge') =>
    until(async () => {
      const answer = await forge.merge(pr, { head: pr.head, method, title: 'Merge', message: '' });
      return answer.kind !== 'stale' && answer;
    });
  const opened = async (name: string, file?: string) => forge.open(await propose(name, file));
  return { root, git, remote, forge, commit, propose, opened, merge, awaitCi: waitForCi, enter, dispose };
}

/** A clone of a plain repository. With no forge to ask, its rows go through the delivery's own steps. */
export async function cloneWithoutForge(kind: 'local' | 'git') {
  const origin = bareRepository('');
  const cloneUrl = origin.git('rev-parse', '--absolute-git-dir');
  const checkout = await checkoutOf({ env: {}, cloneUrl, stop: origin.remove });
  const { root, git, commit } = checkout;
  await git('config', 'user.name', 'Test');
  await git('config', 'user.email', 'test@example.com');
  await commit('README.md');
  await git('push', '--quiet', 'origin', 'trunk');
  const config = Config.parse({ host: { kind } });
  const tip = () => (kind === 'git' ? origin.git : gitIn(join(root, '.git')))('rev-parse', 'trunk');

  /** A row with one commit of its own. */
  async function propose(row: string, file = `${row}.txt`) {
    const [branch, anchor, ref] = [`wave/${row}`, tip(), { wave: 'w', run: 'r', row }];
    await git('checkout', '--quiet', '-b', branch, anchor);
    const job = { ref, spec: specOf({ id: row }), config };
    const request = { job, branch, anchor, head: await commit(file, row), base: 'trunk', pr: null };
    const workspace = {
      ref,
      config,
      place: placeOf(root, ref),
      watch: { signal: new AbortController().signal },
    };
    const account = {
      title: `Add ${row}`,
      description: 'A summary.',
      review: null,
      attention: [],
      rulings: [],
      answers: [],
      round: 1,
    };
    const publication = { ...request, account, source: { kind: 'plan', path: 'PLAN.md' } as const, landFirst: [] };
    const publish = (changes = {}) => openPullRequest({ root }, workspace, { ...publication, ...changes });
    return { workspace, request, account, publish };
  }
  const pushed = (branch: string) => origin.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  return { ...checkout, tip, pushed, propose };
}
