import { messageOf, OutageError, WaveError } from '../../../domain/base/errors.js';
import type { Config } from '../../../domain/config/config.js';
import { git } from '../../git/git.js';
import { resolveCommit, withRepositoryLock } from '../../git/repository.js';
import { readRepository, usesLfs } from '../../git/settings.js';
import type { Forge } from '../../hosted/forge/forge.js';
import { openForge } from '../../hosted/open.js';
import { deliveryKind, readOrigin } from '../../hosted/origin.js';
import { localTip } from '../../project/default-branch.js';
import type { RepositoryWorkspace } from './place.js';

const UNREACHABLE =
  /Could not resolve host|Failed to connect|Connection (refused|reset|timed out|closed)|Empty reply|unexpected disconnect|(error|HTTP):? (5\d\d|429)/i;

const FETCH = ['fetch', '--verbose', '--no-tags'];

/** Origin, for every `host.kind` but `local`. */
export class Remote {
  constructor(
    private readonly root: string,
    private readonly minutes: number,
    readonly forge: Forge | null,
  ) {}

  async git(args: string[]): Promise<string> {
    const env = await this.forge?.gitEnvironment();
    try {
      return await git(this.root, args, { env, minutes: this.minutes });
    } catch (error) {
      throw UNREACHABLE.test(messageOf(error)) ? new OutageError(messageOf(error)) : error;
    }
  }

  /** The branch's tip on origin, now in this clone. Null if origin has no such branch. */
  fetch(branch: string, from = 'origin', tracking = `refs/remotes/origin/${branch}`): Promise<string | null> {
    return withRepositoryLock(this.root, async () => {
      try {
        await this.git([...FETCH, '--no-write-fetch-head', from, `+refs/heads/${branch}:${tracking}`]);
      } catch (error) {
        if (/couldn't find remote ref/i.test(messageOf(error))) return null;
        throw error;
      }
      return resolveCommit(this.root, tracking);
    });
  }

  async fetchRowBranches(): Promise<void> {
    const args = [...FETCH, '--prune', 'origin', '+refs/heads/wave/*:refs/remotes/origin/wave/*'];
    await withRepositoryLock(this.root, () => this.git(args));
  }

  /** If PRs go from a fork to its parent: the parent's URL, in the same form as origin's. */
  private async parentUrl(): Promise<string | null> {
    if (!this.forge || !(await this.forge.fork?.())) return null;
    const url = await git(this.root, ['config', '--get', 'remote.origin.url']);
    return url.replace(/[\w.-]+\/[\w.-]+\/*$/, `${this.forge.address.repo}.git`);
  }

  /** The tip of a branch that PRs go into. A fork's own copy of it lags. */
  async tip(branch: string): Promise<string> {
    const parent = await this.parentUrl();
    const tip = await (parent ? this.fetch(branch, parent, `refs/remotes/wave-parent/${branch}`) : this.fetch(branch));
    if (!tip) throw new WaveError(`${parent ? this.forge?.address.repo : 'Origin'} has no branch "${branch}".`);
    return tip;
  }

  /** Sets the branch, or with no commit deletes it, only if origin still has it at `expected`. */
  async push(branch: string, commit: string | null, expected: string | null): Promise<void> {
    const ref = `refs/heads/${branch}`;
    if (commit && usesLfs(await readRepository(this.root))) await this.git(['lfs', 'push', 'origin', commit]);
    // `pushChecked` has run the hook already. Here it would run on the user's own files.
    const flags = ['--no-verify', `--force-with-lease=${ref}:${expected ?? ''}`];
    // Only this commit was searched for secrets.
    flags.push('--recurse-submodules=no', '--no-follow-tags');
    await this.git(['push', ...flags, 'origin', `${commit ?? ''}:${ref}`]);
  }
}

/** Remotes are kept by checkout and configuration, so that a forge's cache of answers lasts. */
const remotes = new Map<string, Remote | null>();

export async function openRemote(root: string, config: Config): Promise<Remote | null> {
  if (config.host.kind === 'local') return null;
  // Origin is part of the key, since a Temporal worker outlives a change of it.
  const key = JSON.stringify([root, config.host, config.git, await readOrigin(root)]);
  if (!remotes.has(key)) {
    const isLocal = (await deliveryKind(root, config)) === 'local';
    remotes.set(key, isLocal ? null : new Remote(root, config.git.minutes, await openForge(root, config)));
  }
  return remotes.get(key) ?? null;
}

/** The default branch's tip: freshly fetched, or the local one where `host.kind` is `local`. */
export async function baseTip({ place: { root }, config }: RepositoryWorkspace, base: string): Promise<string> {
  const remote = await openRemote(root, config);
  return remote ? remote.tip(base) : localTip(root, base);
}
