import { count, oneLine } from '../../../domain/base/text.js';
import { replayTrace } from '../../read/trace.js';
import type { Call, Outcome } from '../command.js';

export async function run({ args: [bundle = ''] }: Call): Promise<Outcome> {
  const replay = await replayTrace(bundle);
  const { ok, files, histories, replayed, differences } = replay;
  const treated = replayed ? 'replayed' : 'of another build read but not replayed';
  const matches = `${count(files, 'file')} unchanged, ${count(histories, 'history', 'histories')} ${treated}, the same gates and quality`;
  const text = ok
    ? `The bundle holds: ${matches}.`
    : [`${count(differences.length, 'difference')}:`, ...differences.map((line) => `  ${oneLine(line)}`)].join('\n');
  return { json: replay, text, exitCode: ok ? 0 : 1 };
}
