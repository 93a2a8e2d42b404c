import { blocks } from '../../../domain/base/markdown.js';
import { clip, count, oneLine, shellWord } from '../../../domain/base/text.js';
import { replayTrace, traceWave } from '../../read/trace.js';
import { defineCommand } from '../command.js';
import { flag } from '../flags.js';
import { hints } from '../render/columns.js';
import { progress, projectWithWaves } from '../terminal.js';

export const traceCommand = defineCommand({
  usage: 'trace [name]',
  flags: [flag('--out <folder>', 'a new or empty folder to write it to')],
  async run([name], flags) {
    const trace = await traceWave(await projectWithWaves(), name, flags);
    const { missingRuns, files, path } = trace;
    if (missingRuns.length)
      progress(`Warning: this machine has no brief or log of these runs: ${clip(missingRuns.join(', '), 300)}`);
    const text = blocks(
      `Wrote the trace of wave ${trace.name}: ${count(files, 'file')}.`,
      hints([`wave replay ${shellWord(path)}`]),
    );
    return { json: trace, text };
  },
});

export const replayCommand = defineCommand({
  usage: 'replay <bundle>',
  async run([bundle]) {
    const replay = await replayTrace(bundle);
    const { ok, files, histories, replayed, differences } = replay;
    const treated = replayed ? 'replayed' : 'of another build read but not replayed';
    const matches = `${count(files, 'file')} unchanged, ${count(histories, 'history', 'histories')} ${treated}, the same gates and quality`;
    const text = ok
      ? `The bundle holds: ${matches}.`
      : [`${count(differences.length, 'difference')}:`, ...differences.map((line) => `  ${oneLine(line)}`)].join('\n');
    return { json: replay, text, exitCode: ok ? 0 : 1 };
  },
});
