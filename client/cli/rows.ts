import type { Project } from '../../adapters/project/project.js';
import { UsageError } from '../../domain/base/errors.js';
import { namesRow } from '../../domain/base/ids.js';
import { findWave, isWaveName } from '../../history/waves/registry.js';
import { withServer } from '../session/service.js';

/** The words after a command, in order. Commander's own split is a guess, since the wave's name may be left out. */
export const wordsOf = (args: (string | string[] | undefined)[]): string[] => args.flatMap((words) => words ?? []);

/** Reads `[WAVE] ROW…`. A first word that names a wave is the wave, unless it is all there is and a row is needed. */
export async function namedRows(
  project: Project,
  words: string[],
  usage: string,
  most = Infinity,
): Promise<{ name: string | undefined; rows: [string, ...string[]] }> {
  const [first = '', ...rest] = words;
  const isWave =
    rest.length > 0 &&
    (rest.length === most || (await withServer(project, (client) => isWaveName(client, project, first))));
  const [row, ...others] = isWave ? rest : words;
  if (row === undefined || others.length >= most) throw new UsageError(`Write: ${usage}`);
  return { name: isWave ? first : undefined, rows: [row, ...others] };
}

/** Reads a word that names a wave or a row. Any other word is taken for a wave, whose absence is then reported. */
export const waveOrRow = (project: Project, word: string): Promise<{ wave: string; isRow: boolean }> =>
  withServer(project, async (client) => {
    const spine =
      !(await isWaveName(client, project, word)) &&
      (await findWave(client, project, undefined, word).catch(() => null));
    const isRow = spine ? spine.rows.some(({ spec }) => namesRow(word, spec.id)) : false;
    return { wave: spine && isRow ? spine.wave.name : word, isRow };
  });
