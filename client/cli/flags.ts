// The kinds of flag, the flags that several commands share, and the readers of what was typed.
import { createOption, InvalidArgumentError } from '@commander-js/extra-typings';
import { UsageError } from '../../domain/base/errors.js';
import { clip, listed } from '../../domain/base/text.js';

/** A switch, or with `<value>` in its usage a flag that takes text. */
export const flag = createOption;

/** A flag that takes a whole number above 0. */
export const countFlag = <Usage extends string>(usage: Usage, help: string) =>
  flag(usage, help).argParser((typed) => positive(typed, Number.isInteger, 'whole number'));

/** A flag that takes any number above 0. */
export const amountFlag = <Usage extends string>(usage: Usage, help: string) =>
  flag(usage, help).argParser((typed) => positive(typed, Number.isFinite, 'number'));

/** A flag that takes a list, and may be given several times. */
export const listFlag = <Usage extends string>(usage: Usage, help: string) =>
  flag(usage, help).argParser((typed, earlier: string[] = []) => [...earlier, ...(listOf(typed) ?? [])]);

function positive(typed: string, isValid: (amount: number) => boolean, kind: string): number {
  const amount = Number(typed);
  if (isValid(amount) && amount > 0) return amount;
  throw new InvalidArgumentError(`It must be a ${kind} above 0.`);
}

export const YES = flag('--yes', 'do not ask');
export const REASON = flag('--reason <text>', 'why; it goes on the record');
export const WATCH = flag('--watch', 'keep it up to date');

export const ISSUES = flag('--issues <ids>', 'take these issues, separated by commas');
export const ISSUE_FLAGS = [
  ISSUES,
  flag('--label <label>', 'take the open issues with this label'),
  flag('--milestone <name>', 'take the open issues of this milestone'),
  flag('--jql <query>', 'take the open issues that this query finds on Jira'),
] as const;
export const LIMIT = countFlag('--limit <n>', 'take at most this many rows');
export const READY_ONLY = flag('--ready-only', 'take only the rows that can start at once');
export const SKIP_UNREADY = flag('--skip-unready', 'leave out the rows that fail readiness');
export const NAME_FLAGS = [
  flag('--name <name>', "the wave's name (default: the date and the plan's title)"),
  flag('--lane <lane>', 'one wave is in flight per lane (default: main)'),
] as const;

export const DETACH = flag('--detach', 'return as soon as it runs');
export const ALLOW_RED = flag('--allow-red', 'go on although the checks fail on the default branch');
export const NO_SANDBOX = flag('--no-sandbox', 'run agents and checks with your own rights');
export const EXECUTOR = flag('--executor <id>', 'the agent program to use');
export const MODEL = flag('--model <model>', "the main executor's model, where a row names none");
export const BUDGET = amountFlag('--budget-usd <usd>', 'end its agents once this much is spent');
export const LAND = flag('--land', 'merge each row as it is approved');
const PARALLEL = countFlag('--parallel <n>', 'rows at work at once');
/** For every command that starts agents on rows. */
export const RUN_FLAGS = [YES, DETACH, PARALLEL, ALLOW_RED, NO_SANDBOX, EXECUTOR, MODEL] as const;

export const LANE = flag('--lane <lane>', 'the lane (default: defaultLane, or main)');
export const WAVE_FILE_FLAGS = [
  flag('--lane <lane>', "a wave file's lane"),
  flag('--wave <number>', "a wave file's number"),
] as const;
export const MESSAGE_FLAGS = [
  flag('--summary <text>', 'what it says'),
  flag('--detail <text>', 'more'),
  listFlag('--target <list>', 'agent:<id> or capability:<name>'),
] as const;

/** The word after a command such as `coord`. */
export function subcommand<Word extends string>(
  command: string,
  typed: string | undefined,
  words: readonly Word[],
): Word {
  const word = words.find((known) => known === typed);
  if (word) return word;
  throw new UsageError(
    `"${clip(typed ?? '', 40)}" is not something that \`wave ${command}\` does. Use ${listed(words, 'or')}.`,
  );
}

/** Wave files are numbered from 0. */
export function waveNumber(typed: string | undefined, flag = '--wave'): number | undefined {
  if (typed === undefined) return undefined;
  if (/^\d{1,9}$/.test(typed)) return Number(typed);
  throw new UsageError(`${flag} must be a wave's number, such as 0 or 12, not "${clip(typed, 40)}".`);
}

export const listOf = (typed: string | undefined): string[] | undefined => typed?.split(/[\s,]+/).filter(Boolean);

export function required(value: string | undefined, command: string, what: string): string {
  if (value === undefined) throw new UsageError(`\`wave ${command}\` needs ${what}.`);
  return value;
}
