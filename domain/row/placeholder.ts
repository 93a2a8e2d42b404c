import type { RowRecord } from './record.js';
import type { Settings } from './signals.js';

export const hadPlaceholderWorker = ({ runs }: RowRecord): boolean =>
  runs.some(({ role, agent }) => role === 'worker' && agent.executor === 'local');

/** Its commit holds what the `local` executor wrote, in this row or one beneath it. It is neither pushed nor landed. */
export function isPlaceholder(row: RowRecord, { flags }: Pick<Settings, 'flags'>): boolean {
  // Releases up to 0.2.0 did not look. A row that only gathers others' work has no runs.
  return (
    row.checkout?.inspection?.placeholder ?? (row.runs.length ? hadPlaceholderWorker(row) : flags.executor === 'local')
  );
}
