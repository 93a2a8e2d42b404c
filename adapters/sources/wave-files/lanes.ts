import { readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { waveNumberOf } from '../../../domain/sources/wave-file/read.js';
import { type LaneSettings, laneNames, resolveLane } from '../../../domain/sources/wave-file/settings.js';
import type { Project } from '../../project/project.js';
import type { WaveFileSource } from './read.js';

const RunState = z.object({ completedWaves: z.array(z.coerce.number()) });

/** Where wave-orchestration keeps a lane's state, and where a dry run writes. */
export const launcherFolder = ({ stateRoot, name }: LaneSettings): string => `${stateRoot}/${name}-wave-launcher`;

/** A lane's wave files, by number. */
export async function waveFilesOf(root: string, lane: LaneSettings): Promise<WaveFileSource[]> {
  const names = await readdir(resolve(root, lane.wavesDir)).catch(() => []);
  return names
    .flatMap((name): WaveFileSource[] => {
      const number = waveNumberOf(name);
      return number === null ? [] : [{ kind: 'wave-file', path: join(lane.wavesDir, name), lane: lane.name, number }];
    })
    .sort((a, b) => a.number - b.number);
}

/** The wave files of the default lane and of every configured one. */
export async function allWaveFiles({ root, config }: Pick<Project, 'root' | 'config'>): Promise<WaveFileSource[]> {
  return (await Promise.all(laneNames(config).map((name) => waveFilesOf(root, resolveLane(config, name))))).flat();
}

/** The waves that wave-orchestration finished in this checkout, which must not be run and paid for again. */
export async function finishedBefore(root: string, lane: LaneSettings): Promise<number[]> {
  try {
    const text = await readFile(resolve(root, launcherFolder(lane), 'run-state.json'), 'utf8');
    return RunState.parse(JSON.parse(text)).completedWaves;
  } catch {
    return [];
  }
}
