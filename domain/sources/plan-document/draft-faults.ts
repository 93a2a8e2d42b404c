import { InputError } from '../../base/errors.js';
import type { Config } from '../../config/config.js';
import { composeWave } from '../common/wave-plan.js';
import { readPlanDocument } from './read.js';

/** What is wrong with a plan document that an agent drafted. The agent must give every row files and criteria. */
export function planFaults(text: string, config: Config): string[] {
  const source = { kind: 'plan', path: 'PLAN.md' } as const;
  try {
    const content = readPlanDocument(source.path, text);
    const plan = composeWave({ source, content, config, inventory: null, claims: [], only: null });
    if (plan.nothingToRun) return [plan.nothingToRun];
    const gaps = content.rows.flatMap(({ id, files, text, done }) => [
      ...(done || files.length > 0 ? [] : [`row ${id} has no files. List them after "Owns:".`]),
      ...(done || text.criteria.length > 0 ? [] : [`row ${id} has no criteria. Add "- [ ] …" items.`]),
    ]);
    return [...plan.failures.map(({ cause }) => cause), ...gaps];
  } catch (error) {
    if (error instanceof InputError) return error.problems.map(({ cause }) => cause);
    throw error;
  }
}
