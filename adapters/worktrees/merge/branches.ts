import { uniqBy } from 'es-toolkit';
import { WaveError } from '../../../domain/base/errors.js';
import { slugOfWords } from '../../../domain/base/text.js';
import type { Base } from '../../../domain/row/delivery.js';
import { someFiles } from '../../../domain/task/evidence.js';
import { git } from '../../git/git.js';
import { listRefs, updateRefs, withRepositoryLock } from '../../git/repository.js';
import { withoutSecrets } from '../../system/secrets/outgoing.js';
import type { Job, Workspace } from '../place/place.js';
import { baseTip } from '../place/remote.js';
import { mergeCommits } from './change.js';

export interface BranchRequest {
  job: Job;
  start: string;
  bases: Base[];
  /** The default branch, if the anchor must hold its present tip. */
  freshFrom: string | null;
}

export interface BranchClaim {
  branch: string;
  anchor: string;
  builtOn: Base[];
  /** The tip of the default branch, if the anchor holds that. */
  upstream: string[];
}

/** A commit that contains every base. With none, `start`. */
export async function anchorOn(workspace: Workspace, start: string, bases: Base[]): Promise<string> {
  const heads = bases.map(({ head }) => head);
  const tips =
    heads.length > 1 ? await git(workspace.place.root, ['merge-base', '--independent', ...heads]) : heads.join();
  const [first, ...others] = uniqBy(bases, ({ head }) => head).filter(({ head }) => tips.includes(head));
  let anchor = first?.head ?? start;
  for (const { row, head } of others) {
    const message = `Merge ${row}, for ${workspace.ref.row} to build on`;
    const merged = await mergeCommits(workspace, anchor, { head }, message);
    if ('conflicts' in merged) {
      throw new WaveError(
        `${row} conflicts with its other blockers in ${someFiles(merged.conflicts)}. For a generated file, give it a "regenerate" command under sharedFiles and retry; otherwise park this row until they have landed.`,
      );
    }
    anchor = merged.commit;
  }
  return anchor;
}

/**
 * Makes the row's branch at its anchor. A ref of the row's own, made in the same transaction, says whose it is;
 * a name that is anyone else's is passed over.
 */
export async function claimBranch(
  workspace: Workspace,
  { job: { spec }, start, bases: builtOn, freshFrom }: BranchRequest,
): Promise<BranchClaim> {
  const { root, refs } = workspace.place;
  const wanted = `wave/${[spec.id, slugOfWords(await withoutSecrets(spec.title))].filter(Boolean).join('-')}`;
  const claims = `${refs}/anchor/`;
  const tip = freshFrom ? [{ row: 'default', head: await baseTip(workspace, freshFrom), edition: 0 }] : [];
  const upstream = tip.map(({ head }) => head);
  const anchor = await anchorOn(workspace, start, [...tip, ...builtOn]);

  return withRepositoryLock(root, async () => {
    const taken = await listRefs(root, [claims, 'refs/heads/', `refs/remotes/*/${wanted}*`]);
    const own = [...taken].find(([ref]) => ref.startsWith(claims));
    if (own) return { branch: own[0].slice(claims.length), anchor: own[1], builtOn, upstream };

    // A branch called "wave" leaves no room for any name under it.
    const stem = taken.has('refs/heads/wave') ? wanted.replace('/', '-') : wanted;
    const names = [...taken.keys()].map(
      (ref) => `${ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '').toLowerCase()}/`,
    );
    let branch = stem;
    for (let number = 2; names.some((name) => name.startsWith(`${branch.toLowerCase()}/`)); number++)
      branch = `${stem}-${number}`;
    await updateRefs(root, [`create refs/heads/${branch} ${anchor}`, `create ${claims}${branch} ${anchor}`]);
    return { branch, anchor, builtOn, upstream };
  });
}
