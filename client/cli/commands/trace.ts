import { blocks } from '../../../domain/base/markdown.js';
import { clip, count, shellWord } from '../../../domain/base/text.js';
import { traceWave } from '../../read/trace.js';
import type { Call, Outcome } from '../command.js';
import { hints } from '../render/columns.js';
import { currentProject, progress } from '../terminal.js';

export async function run({ args: [name], options }: Call<{ out?: string }>): Promise<Outcome> {
  const trace = await traceWave(await currentProject(), name, options);
  const { missingRuns, files, path } = trace;
  if (missingRuns.length)
    progress(`Warning: this machine has no brief or log of these runs: ${clip(missingRuns.join(', '), 300)}`);
  const text = blocks(
    `Wrote the trace of wave ${trace.name}: ${count(files, 'file')}.`,
    hints([`wave replay ${shellWord(path)}`]),
  );
  return { json: trace, text };
}
