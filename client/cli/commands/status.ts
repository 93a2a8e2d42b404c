import type { Project } from '../../../adapters/project/project.js';
import { shownWaves } from '../../../domain/series/state.js';
import { openWaveNames } from '../../../history/waves/registry.js';
import { openSeries } from '../../read/series.js';
import { watchWave, waveStatus } from '../../read/status.js';
import { withSession } from '../../session/service.js';
import type { Call, Outcome } from '../command.js';
import { displayed } from '../live.js';
import { statusOutcome } from '../outcomes.js';
import { renderStatus } from '../render/status.js';
import { currentProject } from '../terminal.js';

/** A series' waves are shown as part of it. */
const openNames = (project: Project): Promise<string[]> =>
  withSession(project, { need: 'server' }, async ({ client }) => {
    const [waves, series] = await Promise.all([openWaveNames(client, project), openSeries(client, project)]);
    const parts = series.flatMap(shownWaves);
    return [...series.map(({ identity }) => identity.name), ...waves.filter((wave) => !parts.includes(wave))];
  });

export async function run({ args: [name], options }: Call<{ watch?: boolean }>): Promise<Outcome> {
  const project = await currentProject();
  const open = name || options.watch ? [] : await openNames(project);
  if (open.length > 1) {
    const waves = await Promise.all(open.map((each) => waveStatus(project, each)));
    return { json: { waves }, text: waves.map(renderStatus).join('\n\n\n') };
  }
  if (!options.watch) return statusOutcome(await waveStatus(project, name));
  return statusOutcome((await displayed((watch) => watchWave(project, name, watch))).status);
}
