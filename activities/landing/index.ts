import type { HostContext } from '../common/context.js';
import { forQueue } from '../common/queue-job.js';
import { checkTrain } from './check.js';
import { awaitCi, findMovedHeads } from './ci.js';
import { findOpponents, findSameChange } from './culprits.js';
import { findMerged, findTainted, joinTrain, lookAtDefaultBranch } from './join.js';
import { merge } from './merge.js';

/** The steps of a merge queue. */
export function landingActivities({ root }: HostContext) {
  return {
    lookAtDefaultBranch: forQueue(root, lookAtDefaultBranch),
    findTainted: forQueue(root, findTainted),
    findMerged: forQueue(root, findMerged),
    join: forQueue(root, joinTrain),
    findOpponents: forQueue(root, findOpponents),
    findSameChange: forQueue(root, findSameChange),
    findMovedHeads: forQueue(root, findMovedHeads),
    checkTrain: forQueue(root, checkTrain),
    awaitCi: forQueue(root, awaitCi),
    merge: forQueue(root, merge),
  };
}
