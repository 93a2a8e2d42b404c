import type { WavePlan } from '../../adapters/sources/plan-wave.js';
import { describeProblem } from '../../domain/base/errors.js';
import type { DraftOptions } from '../start/intent.js';
import { namedTasks } from './tasks.js';
import { confirm, isInteractive, progress } from './terminal.js';

export type DraftFlags = Omit<DraftOptions, 'issues'> & { issues?: string; yes?: boolean };

async function offerSkip({ failures }: WavePlan): Promise<boolean> {
  for (const failure of failures) progress(describeProblem(failure));
  return confirm('Leave those rows out, and go on with the others?', '--skip-unready');
}

/** The options that `create` and `start` share. `--yes` never drops a row. */
export function draftOptions({ issues, yes, ...flags }: DraftFlags, words: readonly string[] = []): DraftOptions {
  return {
    ...flags,
    ...namedTasks(words, issues),
    offerSkip: isInteractive() && !yes ? offerSkip : undefined,
    progress,
  };
}
