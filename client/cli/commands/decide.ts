import { UsageError } from '../../../domain/base/errors.js';
import { listed } from '../../../domain/base/text.js';
import type { Decision } from '../../../domain/row/signals.js';
import { type Decided, decide, requireRows } from '../../act/decide.js';
import { type CommandDefinition, type CommandOutcome, defineCommand, type Flag } from '../command.js';
import { countFlag, EXECUTOR, flag, REASON } from '../flags.js';
import { sentOutcome } from '../outcomes.js';
import { namedRows, wordsOf } from '../rows.js';
import { projectWithWaves } from '../terminal.js';

/** Sends one decision to each row that the words name. With `hasText`, the last word is the decision's text. */
async function decideRows(
  action: Decision['action'],
  typed: string[],
  flags: object,
  hasText = false,
): Promise<CommandOutcome> {
  const project = await projectWithWaves();
  const [words, text] = hasText ? [typed.slice(0, -1), typed.at(-1)] : [typed, undefined];
  const { name, rows } = await namedRows(project, words, `wave ${action} [WAVE] ROW…${hasText ? ' "TEXT"' : ''}`);
  // A mistyped row, or text without its quotes, must not leave the rest half decided.
  if (rows.length > 1) await requireRows(project, name, rows);
  const decisions: Decided[] = [];
  const refusals: string[] = [];
  for (const row of new Set(rows)) {
    try {
      decisions.push(await decide(project, name, row, { ...flags, action, text } as Decision));
    } catch (error) {
      if (rows.length === 1 || !(error instanceof UsageError)) throw error;
      refusals.push(error.message);
    }
  }
  const [first] = decisions;
  if (!first) throw new UsageError(refusals.join('\n'));
  if (action === 'disclose')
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

const rowsCommand = (action: Decision['action'], flags: Flag[] = [REASON]): CommandDefinition =>
  defineCommand({
    usage: `${action} [name] [rows...]`,
    flags,
    run: (args, values) => decideRows(action, wordsOf(args), values),
  });

const textCommand = (action: Decision['action'], flags: Flag[] = []): CommandDefinition =>
  defineCommand({
    usage: `${action} [name] [rows-and-text...]`,
    flags,
    run: (args, values) => decideRows(action, wordsOf(args), values, true),
  });

export const approveCommand = rowsCommand('approve');
export const ruleCommand = rowsCommand('rule');
export const retryCommand = rowsCommand('retry', [REASON, EXECUTOR]);
export const reReviewCommand = rowsCommand('re-review', [
  REASON,
  EXECUTOR,
  flag('--anchor <rev>', 'the commit to diff against'),
]);
export const releaseCommand = rowsCommand('release');
export const parkCommand = rowsCommand('park');
export const abandonCommand = rowsCommand('abandon');
export const tellCommand = textCommand('tell');
export const answerCommand = textCommand('answer', [
  countFlag('--criterion <n>', 'the criterion to rewrite'),
  flag('--rewrite <text>', 'its new wording'),
]);
export const discloseCommand = textCommand('disclose');
export const reviseCommand = textCommand('revise');
