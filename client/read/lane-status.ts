import type { Project } from '../../adapters/project/project.js';
import { finishedBefore, waveFilesOf } from '../../adapters/sources/wave-files/lanes.js';
import type { WaveFileSource } from '../../adapters/sources/wave-files/read.js';
import { UsageError } from '../../domain/base/errors.js';
import { checkNames } from '../../domain/base/ids.js';
import { isDropped, landedOf } from '../../domain/row/record.js';
import { isDelivered } from '../../domain/row/steps.js';
import { type LaneSettings, resolveLane } from '../../domain/sources/wave-file/settings.js';
import { isSameSource } from '../../domain/task/plan-row.js';
import { isSmokeTest, type Spine } from '../../domain/wave/spine.js';
import { readSpines } from '../../history/waves/registry.js';
import { withSession } from '../session/service.js';
import { openSeries } from './series.js';

interface LaneChoice {
  lane?: string;
  progress?: (text: string) => void;
}

/** How far one wave file has come. */
export interface LaneWave {
  number: number;
  path: string;
  /** `finished` is a wave that wave-orchestration completed. `smoke-tested` delivered only placeholders. */
  state: 'not-started' | 'smoke-tested' | 'open' | 'delivered' | 'landed' | 'finished';
  /** The wave that ran the file last. */
  wave: string | null;
  pr: { url: string; head: string } | null;
}

export async function openLane(
  { root, config }: Project,
  options: LaneChoice,
): Promise<[LaneSettings, WaveFileSource[]]> {
  checkNames(options);
  const lane = resolveLane(config, options.lane);
  const files = await waveFilesOf(root, lane);
  if (files.length > 0) return [lane, files];
  throw new UsageError(
    `Lane ${lane.name} has no wave files in ${lane.wavesDir}. \`wave init --wave-files\` writes a first one.`,
  );
}

function progressOf(source: WaveFileSource, spines: readonly Spine[], finished: readonly number[]): LaneWave {
  const { number, path } = source;
  const runs = spines.flatMap((spine): LaneWave[] => {
    const { wave, rows, terminated } = spine;
    const record = rows.at(-1)?.record;
    if (!record || !isSameSource(wave.source, source) || isDropped(record)) return [];
    const handedIn = isSmokeTest(spine) ? 'smoke-tested' : 'delivered';
    const state = landedOf(record) ? 'landed' : isDelivered(record) ? handedIn : 'open';
    const opened = record.delivery?.pr;
    const pr = opened ? { url: opened.url, head: opened.head } : null;
    return terminated && state === 'open' ? [] : [{ number, path, state, wave: wave.name, pr }];
  });
  return (
    runs.at(-1) ?? { number, path, state: finished.includes(number) ? 'finished' : 'not-started', wave: null, pr: null }
  );
}

/** Each wave file of a lane, as history has it, and the campaign that is running them. */
export async function laneStatus(
  project: Project,
  options: LaneChoice = {},
): Promise<{ lane: string; waves: LaneWave[]; campaign: string | null }> {
  const [lane, files] = await openLane(project, options);
  const finished = await finishedBefore(project.root, lane);
  return withSession(project, { need: 'server', progress: options.progress }, async ({ client }) => {
    const spines = await readSpines(client, project, 'all');
    const series = (await openSeries(client, project)).find(({ identity }) => identity.lane === lane.name);
    return {
      lane: lane.name,
      waves: files.map((source) => progressOf(source, spines, finished)),
      campaign: series?.state.kind === 'campaign' ? series.identity.name : null,
    };
  });
}
