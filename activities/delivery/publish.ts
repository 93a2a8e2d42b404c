import { isAncestor } from '../../adapters/git/repository.js';
import type { PullRequestStore } from '../../adapters/hosted/forge/pull-request-store.js';
import { localPullRequests } from '../../adapters/project/local-pull-requests.js';
import { openSource } from '../../adapters/sources/index.js';
import { releasePorts } from '../../adapters/system/port-ranges.js';
import { redact, redactedJson } from '../../adapters/system/secrets/secrets.js';
import { pushChecked } from '../../adapters/worktrees/check/pre-push.js';
import { refuseSecrets } from '../../adapters/worktrees/check/refuse-secrets.js';
import { returnToPool } from '../../adapters/worktrees/make/worktrees.js';
import type { RowPaths, Workspace } from '../../adapters/worktrees/place/place.js';
import { openRemote, type Remote } from '../../adapters/worktrees/place/remote.js';
import { isAccountedFor } from '../../adapters/worktrees/place/row-branch.js';
import { HeadMovedError, WaveError } from '../../domain/base/errors.js';
import type { PullRequest } from '../../domain/task/evidence.js';
import type { SourceRef } from '../../domain/task/plan-row.js';
import { carriedWork } from '../../domain/views/documents/carried-work.js';
import type { PullRequestFacts } from '../../domain/views/documents/pull-request.js';
import { pullRequestText, revisionComment } from '../../domain/views/documents/pull-request-body.js';
import { readSpine } from '../../history/journals/spine.js';
import type { HostContext } from '../common/context.js';
import type { Delivered } from './delivered.js';

export interface Publication extends Delivered {
  account: PullRequestFacts;
  awaitsApproval: boolean;
  source: SourceRef;
  landFirst: string[];
  draft?: boolean;
}

/** With no PR, it must be one of the row's own commits: a stale branch of the same name is an ancestor too. */
async function mayReplace(place: RowPaths, there: string, { anchor, pr }: Delivered, head: string): Promise<boolean> {
  if (pr) return isAccountedFor(place, there, pr, head);
  return (await isAncestor(place.root, there, head)) && !(await isAncestor(place.root, there, anchor));
}

/** Replaces only what Wave itself pushed, or what the new head contains. */
export async function pushHead(workspace: Workspace, remote: Remote, request: Delivered, head: string): Promise<void> {
  const { branch, pr, base, admitted } = request;
  const there = await remote.fetch(branch);
  if (there === head) return;
  if (there && !(await mayReplace(workspace.place, there, request, head))) {
    if (pr) throw new HeadMovedError(branch, there, request.head);
    throw new WaveError(
      `Origin's ${branch} is at ${there}, which Wave did not push. Rename or delete it there, then retry.`,
    );
  }
  // An auto-merge that was armed for the old head must not take the new one unchecked.
  if (pr) await remote.forge?.disarm(pr);
  await pushChecked(workspace, remote, { branch, commit: head, expected: there, base, admitted });
}

export async function pullRequestsOf({ place, config }: Workspace, home: string): Promise<PullRequestStore> {
  return (await openRemote(place.root, config))?.forge ?? localPullRequests(home);
}

/** A wave file's one PR begins with what each of its agents did. */
async function carriedBy({ client, project }: HostContext, { job, source }: Publication): Promise<string | false> {
  const spine = source.kind === 'wave-file' && (await readSpine(client, project, job.ref.wave));
  return spine ? redact(carriedWork(spine)) : false;
}

export async function openPullRequest(
  context: HostContext,
  workspace: Workspace,
  publication: Publication,
): Promise<PullRequest | null> {
  const { job, branch, anchor, head, base, source, landFirst, awaitsApproval } = publication;
  const account: PullRequestFacts = JSON.parse(redactedJson(publication.account));
  const home = context.root;
  const { root, dir } = workspace.place;
  const remote = await openRemote(root, workspace.config);
  await (remote
    ? pushHead(workspace, remote, publication, head)
    : refuseSecrets(workspace, { head, base, admitted: publication.admitted, vetted: [anchor] }));

  const ownChange = remote?.forge?.compareUrl(anchor, head) ?? `\`git diff ${anchor} ${head}\``;
  const closePhrase = remote?.forge
    ? await openSource(home, source).closePhrase(job.ref.row, remote.forge.address)
    : null;
  const forge = remote?.forge;
  const around = {
    ...{ landFirst, ownChange, closePhrase, awaitsApproval, carried: await carriedBy(context, publication) },
    replies: Boolean(forge && workspace.config.host.replies),
    folds: forge?.foldsDetails ?? false,
    limit: forge?.bodyLimit ?? Infinity,
  };
  const pr = await (await pullRequestsOf(workspace, home)).open({
    ...job.ref,
    branch,
    head,
    base,
    known: publication.pr?.number,
    text: pullRequestText(account, around),
    amend: (current) => pullRequestText(account, around, current),
    draft: publication.draft,
    onlyAsDraft: awaitsApproval,
  });
  const comment = revisionComment(account, head);
  if (pr && forge && comment && !(await forge.look(pr)).remarks.some(({ body }) => body.startsWith(comment.name)))
    await forge.conversations.say(String(pr.number), comment.body);
  await Promise.all([releasePorts(dir), returnToPool(workspace, job.spec, branch)]);
  return pr;
}
