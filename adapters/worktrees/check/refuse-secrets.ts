import { WaveError } from '../../../domain/base/errors.js';
import { findingsOf, type SecretMatch, unapproved } from '../../../domain/base/secrets/findings.js';
import { type CommitRange, findSecrets } from '../../git/secrets/search.js';
import type { GitWorkspace } from '../place/place.js';
import { openRemote } from '../place/remote.js';

/** The commits that others have already: all of origin or, with no remote, the default branch. */
export async function published(
  { place, config }: GitWorkspace,
  base: string | null,
): Promise<Omit<CommitRange, 'head'>> {
  const remote = await openRemote(place.root, config);
  const tip = base ? [`refs/${remote ? 'remotes/origin' : 'heads'}/${base}`] : [];
  return { before: remote ? ['--remotes=origin', '--remotes=wave-parent'] : tip, base: tip[0] };
}

export interface OutgoingCommit {
  head: string;
  /** The default branch. */
  base: string;
  /** The keys of what a person has approved. */
  admitted?: readonly string[];
  /** Commits in which only a known secret counts, such as those that passed here with approvals of their own. */
  vetted?: string[];
}

/** Throws unless all that is new in the commit is free of secrets. Every push and every landing passes here. */
export async function refuseSecrets(
  workspace: GitWorkspace,
  { head, base, admitted = [], vetted = [] }: OutgoingCommit,
): Promise<void> {
  const { place, config } = workspace;
  const range = { head, ...(await published(workspace, base)) };
  const search = async (also: string[]): Promise<SecretMatch[]> =>
    unapproved(await findSecrets(place.root, config, { ...range, before: [...range.before, ...also] }), admitted);
  let found = await search([]);
  if (found.length && vetted.length) found = [...found.filter(({ key }) => key === null), ...(await search(vetted))];
  if (!found.length) return;
  throw new WaveError(
    [
      `Commit ${head.slice(0, 10)} was neither pushed nor landed.`,
      ...findingsOf(found).map(({ text }) => text),
      'Run `wave re-review` on the row that brought it, to have that taken out or to approve it.',
    ].join('\n'),
  );
}
