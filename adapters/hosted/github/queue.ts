import { clip, oneLine } from '../../../domain/base/text.js';
import type { PullRequestState } from '../../../domain/row/forge-events.js';
import type { GitHub } from './api.js';

// GitHub's merge queue, which only GraphQL can reach.
const PLACE = `query($owner: String!, $repo: String!, $number: Int!) { viewer { login }
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { isInMergeQueue
    timelineItems(last: 1, itemTypes: [ADDED_TO_MERGE_QUEUE_EVENT, REMOVED_FROM_MERGE_QUEUE_EVENT]) {
      nodes { ... on RemovedFromMergeQueueEvent { id reason actor { login } } } } } } }`;
const ENQUEUE = 'mutation($input: EnqueuePullRequestInput!) { enqueuePullRequest(input: $input) { clientMutationId } }';
const DEQUEUE = 'mutation($input: DequeuePullRequestInput!) { dequeuePullRequest(input: $input) { clientMutationId } }';

interface Answer {
  viewer: { login: string };
  repository: {
    pullRequest: {
      isInMergeQueue: boolean;
      timelineItems: { nodes: { id?: string; reason?: string | null; actor?: { login: string } | null }[] };
    };
  };
}

type Pull = { number: number; node_id: string };

export async function placeInQueue(
  github: GitHub,
  { number }: Pull,
): Promise<{ isQueued: boolean; ejection?: PullRequestState['ejection'] }> {
  const { viewer, repository } = await github.graphql<Answer>(PLACE, { ...github.at, number });
  const { isInMergeQueue: isQueued, timelineItems } = repository.pullRequest;
  const [{ id, reason, actor } = {}] = timelineItems.nodes;
  // Wave itself takes a PR out before a push, and the queue does as it merges one.
  const isExpected = actor?.login === viewer.login.replace(/\[bot\]$/, '') || /^merged?$/i.test(reason ?? '');
  if (isQueued || !id || isExpected) return { isQueued };
  return { isQueued, ejection: { id, reason: clip(oneLine(reason ?? 'no reason is given'), 200) } };
}

export async function enqueue(github: GitHub, pull: Pull, head: string): Promise<void> {
  await github.graphql(ENQUEUE, { input: { pullRequestId: pull.node_id, expectedHeadOid: head } });
}

/** GitHub refuses a push to a branch that is queued. */
export async function dequeue(github: GitHub, pull: Pull): Promise<void> {
  if ((await placeInQueue(github, pull)).isQueued) await github.graphql(DEQUEUE, { input: { id: pull.node_id } });
}
