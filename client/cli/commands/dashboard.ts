import { blocks } from '../../../domain/base/markdown.js';
import { laneStatus } from '../../read/lane-status.js';
import { defineCommand } from '../command.js';
import { flag, LANE, WATCH } from '../flags.js';
import { watchedStatus } from '../live.js';
import { renderLane } from '../render/lane.js';
import { renderStatus } from '../render/status.js';
import { progress, projectWithWaves } from '../terminal.js';

export const dashboardCommand = defineCommand({
  usage: 'dashboard',
  flags: [LANE, WATCH, flag('--attach <which>', 'the same as --watch')],
  retired: ['--dashboard-file <value>', '--message-board <value>', '--refresh-ms <value>'],
  async run(_, flags) {
    const project = await projectWithWaves();
    const lane = await laneStatus(project, { lane: flags.lane, progress });
    const latest = lane.waves.find(({ state }) => state === 'open') ?? lane.waves.findLast(({ wave }) => wave);
    const name = lane.campaign ?? latest?.wave;
    const status = name ? await watchedStatus(project, name, flags.watch || flags.attach !== undefined) : null;
    return { json: { ...lane, status }, text: blocks(renderLane(lane), status && renderStatus(status)) };
  },
});
