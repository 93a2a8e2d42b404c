import type { RoleName } from '../../agents/results.js';

/** The folder, in the repository's root, of the files that Wave writes from history. */
export const PROJECTIONS = '.wave';

export const waveFolder = (wave: string): string => `${PROJECTIONS}/waves/${wave}`;
export const spinePath = (wave: string): string => `${waveFolder(wave)}.md`;
export const prPath = (wave: string, row: string): string => `${waveFolder(wave)}/prs/${row}.md`;

export function sidecarPath(wave: string, role: RoleName, row: string, iteration: number): string {
  return `${waveFolder(wave)}/${role === 'worker' ? 'reports' : 'verdicts'}/${row}-${iteration}.md`;
}

export const ARCHIVE = `${PROJECTIONS}/waves/_archive`;

/** Where a picture of a wave's proof lies while the wave is open, and once it is archived. */
export const picturePaths = (wave: string, file: string): [open: string, archived: string] => [
  `${waveFolder(wave)}/pictures/${file}`,
  `${ARCHIVE}/${wave}/pictures/${file}`,
];
