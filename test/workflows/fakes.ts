// What each activity answers unless a test says otherwise: every agent succeeds, and nothing is in the way.

import { inspected } from '../support/rows.js';

const NO_LISTS = { reviewerFocusItems: [], questions: [] };

const ran = (result, costUsd = 0) => ({
  end: { kind: 'result', result },
  usage: { inputTokens: 1, outputTokens: 1, costUsd },
  conversation: null,
});

export const report = (fields = {}, costUsd = 0) =>
  ran({ outcome: 'done', summary: 'Done.', judgmentCalls: [], ...NO_LISTS, ...fields }, costUsd);

export const verdict = (fields = {}, costUsd = 0) =>
  ran({ verdict: 'approve', summary: 'Fine.', criteria: [], findings: [], ...NO_LISTS, ...fields }, costUsd);

const nothing = () => null;

let commits = 0;
let pulls = 0;

export const FAKES = {
  pickHost: () => 'home',
  sharedHosts: () => [],
  readText: () => ({ body: 'Do it.', criteria: ['It is done'] }),
  claimBranch: ({ job, bases }) => ({
    branch: `wave/${job.ref.row}`,
    anchor: bases[0]?.head ?? 'anchor',
    builtOn: bases,
    upstream: [],
  }),
  runWorker: () => report(),
  inspect: ({ anchor }) => ({ anchor, inspection: inspected({ head: `commit-${++commits}` }).inspection }),
  runChecks: () => [],
  runReviewer: () => verdict(),
  openPullRequest: ({ head }) => ({ url: `https://forge.example/pull/${++pulls}`, number: pulls, head }),
  lookAtDefaultBranch: () => ({ tip: 'main', dropped: '' }),
  join: ({ onto, entries: [{ head }] }) => [
    { onto, head, joined: { kind: 'joined', commit: `merge-of-${head}`, tree: head, needsPush: false } },
  ],
  findMerged: () => ({}),
  findMovedHeads: () => [],
  checkTrain: () => [],
  awaitCi: () => [],
  merge: ({ commit, entries }) => ({
    kind: 'landed',
    landed: entries.map(() => ({ commit, squashed: false })),
    asChecked: true,
  }),
  watchPullRequestsAndReplies: () => new Promise(() => {}),
  gatherWave: ({ log }) => `gathered-${log.length}`,
  ...Object.fromEntries(
    [
      ...['scribe', 'scribeSpine', 'mark', 'complete', 'amend', 'prepareWorktree', 'fetchWork', 'notify'],
      ...[
        'holdsDroppedCommit',
        'resetBranch',
        'closePullRequest',
        'hearReplies',
        'interruptAgent',
        'disarm',
        'putAway',
        'readOpposition',
      ],
      ...[
        'commitRecord',
        'clearAway',
        'finishLocally',
        'retire',
        'archive',
        'handOff',
        'planJoining',
        'saveRoomTexts',
        'dropRoomBranch',
      ],
    ].map((name) => [name, nothing]),
  ),
};
