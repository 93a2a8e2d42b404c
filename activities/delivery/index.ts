import { redactedJson } from '../../adapters/system/secrets/secrets.js';
import { retireWorktrees } from '../../adapters/worktrees/make/worktrees.js';
import type { Job } from '../../adapters/worktrees/place/place.js';
import { openRemote } from '../../adapters/worktrees/place/remote.js';
import type { Config } from '../../domain/config/config.js';
import { oppositionOf } from '../../domain/row/forge-events.js';
import { countedRemarks, type HeardRemark, newRemarks } from '../../domain/row/remarks.js';
import type { PullRequest } from '../../domain/task/evidence.js';
import type { HostContext } from '../common/context.js';
import { activityWatch, forJob, guarded } from '../common/guard.js';
import { hearReplies } from '../replies/replies.js';
import { adoptBranch, fetchWork, pushBranch } from './between-hosts.js';
import { clearAway } from './clear-away.js';
import { closePullRequest, openPullRequest, type Publication, pullRequestsOf, putAway } from './publish.js';
import { adapt, holdsDroppedCommit, rebuild, resetBranch, restack } from './rebase.js';
import { commitRecord, finishLocally } from './record.js';
import { type PollRequest, watchPullRequestsAndReplies } from './watch.js';

/** The activities of a row from its first PR on. */
export function deliveryActivities(context: HostContext) {
  const { root } = context;
  return {
    openPullRequest: forJob(root, (workspace, publication: Publication) =>
      openPullRequest(context, workspace, publication),
    ),
    makeDraft: forJob(root, async ({ place, config }, { pr }: { job: Job; pr: PullRequest }) => {
      const forge = (await openRemote(place.root, config))?.forge;
      return (await forge?.makeDraft?.(pr)) ?? true;
    }),
    disarm: forJob(root, async ({ place, config }, { pr }: { job: Job; pr: PullRequest }) =>
      (await openRemote(place.root, config))?.forge?.disarm(pr),
    ),
    hearReplies: guarded((wave: string, config: Config) => hearReplies(context, wave, config, activityWatch().signal)),
    watchPullRequestsAndReplies: guarded((wave: string, request: PollRequest) =>
      watchPullRequestsAndReplies(context, wave, request, activityWatch().signal),
    ),

    readRemarks: forJob(
      root,
      async ({ place, config }, { pr, observed }: { job: Job; pr: PullRequest; observed: string[] }) => {
        const all = (await (await openRemote(place.root, config))?.forge?.remarks(pr)) ?? [];
        const remarks: HeardRemark[] = JSON.parse(redactedJson(newRemarks(all, config.host, observed)));
        return { remarks, standing: countedRemarks(all, config.host).map(({ id }) => id) };
      },
    ),

    readOpposition: forJob(
      root,
      async ({ place, config }, { pr, observed }: { job: Job; pr: PullRequest; observed: string[] }) => {
        const state = await (await openRemote(place.root, config))?.forge?.look(pr);
        return state ? oppositionOf(state, config.host, observed) : null;
      },
    ),
    pushBranch: forJob(root, pushBranch),
    fetchWork: forJob(root, fetchWork),
    adoptBranch: forJob(root, adoptBranch),
    rebuild: forJob(root, rebuild),
    adapt: forJob(root, adapt),
    restack: forJob(root, restack),
    resetBranch: forJob(root, resetBranch),
    holdsDroppedCommit: forJob(root, holdsDroppedCommit),
    closePullRequest: forJob(root, closePullRequest),
    putAway: forJob(root, putAway),
    commitRecord: forJob(root, commitRecord),
    clearAway: forJob(root, clearAway),
    finishLocally: forJob(root, finishLocally),
    retire: forJob(
      root,
      async (workspace, { job, branch, pr }: { job: Job; branch: string; pr: PullRequest | null }) => {
        const saved = await retireWorktrees(workspace, job.spec, branch);
        if (pr) await (await pullRequestsOf(workspace, root)).close(pr);
        return saved;
      },
    ),
  };
}
