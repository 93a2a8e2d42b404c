// What campaigns, watches and war rooms do between their waves: read the source again, plan the next wave, and read how
// the last one ended. The workflows in workflows/series/ decide when; these activities touch git, trackers and history.

import type { HostContext } from '../common/context.js';
import { guarded } from '../common/guard.js';
import { lookForIssues } from '../watch/look.js';
import { handOffWave, planJoining, planNextWave } from './campaign.js';
import { gatherWave, readResults, saveRoomTexts } from './room.js';
import { dropRoomBranch } from './room-branch.js';
import { awaitWaveEnd, readSettlement } from './settlement.js';

export function seriesActivities(context: HostContext) {
  const onHost = <Args extends unknown[], Result>(activity: (context: HostContext, ...args: Args) => Promise<Result>) =>
    guarded((...args: Args) => activity(context, ...args));
  return {
    readSettlement: onHost(readSettlement),
    awaitWaveEnd: onHost(awaitWaveEnd),
    planNextWave: onHost(planNextWave),
    planJoining: onHost(planJoining),
    handOff: onHost(handOffWave),
    lookForIssues: onHost(lookForIssues),
    saveRoomTexts: onHost(saveRoomTexts),
    readResults: onHost(readResults),
    gatherWave: onHost(gatherWave),
    dropRoomBranch: guarded((branch: string, head: string) => dropRoomBranch(context.root, branch, head)),
  };
}
