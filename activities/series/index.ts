import type { CampaignInput } from '../../domain/series/campaign.js';
import type { RoomInput } from '../../domain/series/room/input.js';
import type { RoomTask } from '../../domain/series/room/tasks.js';
import type { WatchInput } from '../../domain/series/state.js';
import type { HostContext } from '../common/context.js';
import { activityWatch, guarded } from '../common/guard.js';
import { lookForIssues } from '../watch/look.js';
import { handOffWave, planJoining, planNextWave } from './campaign.js';
import { type Gathering, gatherWave, readResults, saveRoomTexts } from './room.js';
import { dropRoomBranch } from './room-branch.js';
import { awaitWaveEnd, readSettlement } from './settlement.js';

/** What campaigns, watches and war rooms do between their waves. */
export function seriesActivities(context: HostContext) {
  return {
    readSettlement: guarded((wave: string) => readSettlement(context, wave)),
    awaitWaveEnd: guarded((wave: string, series: string) => awaitWaveEnd(context, wave, series)),
    planNextWave: guarded((campaign: CampaignInput) => planNextWave(context, campaign)),
    planJoining: guarded((campaign: CampaignInput, wave: string) => planJoining(context, campaign, wave)),
    handOff: guarded((campaign: CampaignInput, wave: string) => handOffWave(context, campaign, wave)),
    lookForIssues: guarded((input: WatchInput) => lookForIssues(context, input, activityWatch().signal)),

    saveRoomTexts: guarded((input: RoomInput, tasks: RoomTask[]) => saveRoomTexts(context, input, tasks)),
    readResults: guarded((input: RoomInput) => readResults(context, input)),
    gatherWave: guarded((gathering: Gathering) => gatherWave(context, gathering)),
    dropRoomBranch: guarded((branch: string, head: string) => dropRoomBranch(context.root, branch, head)),
  };
}
