import { UsageError } from '../../../domain/base/errors.js';
import { listed } from '../../../domain/base/text.js';
import type { Decision } from '../../../domain/row/signals.js';
import { type Decided, decide, requireRows } from '../../act/decide.js';
import type { Call, Outcome } from '../command.js';
import { sentOutcome } from '../outcomes.js';
import { namedRows } from '../rows.js';
import { currentProject } from '../terminal.js';

const WITH_TEXT = ['tell', 'answer', 'revise', 'disclose'];

export async function run({ command, args, options }: Call): Promise<Outcome> {
  const project = await currentProject();
  const hasText = WITH_TEXT.includes(command);
  const [words, text] = hasText ? [args.slice(0, -1), args.at(-1)] : [args, undefined];
  const { name, rows } = await namedRows(project, words, `wave ${command} [WAVE] ROW…${hasText ? ' "TEXT"' : ''}`);
  // A mistyped row, or text without its quotes, must not leave the rest half decided.
  if (rows.length > 1) await requireRows(project, name, rows);
  const decisions: Decided[] = [];
  const refusals: string[] = [];
  for (const row of new Set(rows)) {
    try {
      decisions.push(await decide(project, name, row, { ...options, action: command, text } as Decision));
    } catch (error) {
      if (rows.length === 1 || !(error instanceof UsageError)) throw error;
      refusals.push(error.message);
    }
  }
  const [first] = decisions;
  if (!first) throw new UsageError(refusals.join('\n'));
  if (command === 'disclose')
    return sentOutcome(
      first,
      `Disclosed as ${listed(decisions.map(({ disclosures }) => disclosures.at(-1)?.ref ?? ''))}.`,
    );
  const effects = [...decisions.map(({ did }) => did), ...refusals].join('\n');
  const outcome = sentOutcome(
    { ...first, applied: decisions.every(({ applied }) => applied) } as Decided,
    effects,
    `wave wait ${name ?? first.wave}`,
  );
  return rows.length === 1 ? outcome : { ...outcome, json: { decisions, refusals }, exitCode: refusals.length ? 2 : 0 };
}
