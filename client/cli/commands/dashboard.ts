import { blocks } from '../../../domain/base/markdown.js';
import { laneStatus } from '../../read/lane-status.js';
import type { Call, Outcome } from '../command.js';
import { renderLane } from '../render/lane.js';
import { currentProject, progress } from '../terminal.js';
import { run as showStatus } from './status.js';

export async function run({ options }: Call<{ lane?: string; watch?: boolean; attach?: string }>): Promise<Outcome> {
  const lane = await laneStatus(await currentProject(), { lane: options.lane, progress });
  const latest = lane.waves.find(({ state }) => state === 'open') ?? lane.waves.findLast(({ wave }) => wave);
  const name = lane.campaign ?? latest?.wave;
  const watch = options.watch || options.attach !== undefined;
  const status = name ? await showStatus({ command: 'status', args: [name], options: { watch } }) : null;
  return { json: { ...lane, status: status?.json ?? null }, text: blocks(renderLane(lane), status?.text) };
}
