import type { Config } from '../../config/config.js';
import { verifyCommands } from '../../task/check-commands.js';
import { type CheckResult, SET_UP } from '../../task/evidence.js';
import { beneath, type QueueEntry } from './train.js';

// Finds the row that breaks a train. This file knows neither git nor Temporal: the queue passes in a way to try a set
// of rows.

export interface CheckRules {
  config: Config;
  landedChecks: string[];
}

/** The commands that a tree with these rows must pass, each once. */
export function commandsFor(rows: readonly QueueEntry[], { config, landedChecks }: CheckRules): string[] {
  return [...new Set(config.verify.merge ?? [...rows.flatMap(({ checks }) => checks), ...landedChecks])];
}

/** The commands that apply to a tree with these rows. A row's own `Check:` applies only where that row is included. */
function applicable(commands: readonly string[], rows: readonly QueueEntry[], rules: CheckRules): string[] {
  const known = new Set([SET_UP, ...verifyCommands(rules.config), ...commandsFor(rows, rules)]);
  return commands.filter((command) => known.has(command));
}

/** Runs the commands on the default branch plus these rows, and gives the failures. */
export type TryRows = (rows: QueueEntry[], commands: string[]) => Promise<CheckResult[]>;

export type Blame =
  | { kind: 'row'; entry: QueueEntry; against: string[]; failures: CheckResult[] }
  /** These checks fail on the default branch by itself. */
  | { kind: 'red'; failures: CheckResult[] };

/** The smallest count from `low` to `high` that fails. `high` is known to fail, and `low` - 1 is assumed to pass. */
async function firstFailing(
  low: number,
  high: number,
  failures: CheckResult[],
  attempt: (count: number) => Promise<CheckResult[]>,
): Promise<[number, CheckResult[]]> {
  if (low >= high) return [high, failures];
  const middle = Math.floor((low + high) / 2);
  const found = await attempt(middle);
  return found.length ? firstFailing(low, middle, found, attempt) : firstFailing(middle + 1, high, failures, attempt);
}

const commandsOf = (failures: readonly CheckResult[]): string[] => failures.map(({ command }) => command);

/** The earlier row without which the culprit would pass. Empty if the culprit fails with only its blockers. */
async function findOpponent(
  earlier: QueueEntry[],
  culprit: QueueEntry,
  failures: CheckResult[],
  rules: CheckRules,
  trial: TryRows,
): Promise<string[]> {
  const needed = beneath(earlier, culprit.after);
  const others = earlier.filter((entry) => !needed.includes(entry));
  const rowsOf = (count: number): QueueEntry[] => [
    ...earlier.filter((entry) => others.indexOf(entry) < count),
    culprit,
  ];
  const commands = (count: number): string[] => applicable(commandsOf(failures), rowsOf(count), rules);
  const attempt = (count: number): Promise<CheckResult[]> => trial(rowsOf(count), commands(count));

  // Most often the opponent is the row that owns the failing check, so that row is tried first.
  let owner = 0;
  while (owner < others.length && !commands(owner).length) owner += 1;
  const isOwner = owner === others.length || (await attempt(owner)).length > 0;
  const [count] = isOwner ? [owner] : await firstFailing(owner + 1, others.length, failures, attempt);
  return others.slice(Math.max(0, count - 1), count).map(({ row }) => row);
}

/** `failures` are the failed checks of the whole train. Only those commands are run again. */
export async function bisect(
  train: QueueEntry[],
  failures: CheckResult[],
  rules: CheckRules,
  trial: TryRows,
): Promise<Blame> {
  const run = async (rows: QueueEntry[], failed: CheckResult[]): Promise<CheckResult[]> => {
    const commands = applicable(commandsOf(failed), rows, rules);
    return commands.length ? trial(rows, commands) : [];
  };
  const [count, found] = await firstFailing(1, train.length, failures, (size) => run(train.slice(0, size), failures));
  const red = count === 1 ? await run([], found) : [];
  const isRed = ({ command }: CheckResult): boolean =>
    commandsOf(red).some((other) => other === command || other === SET_UP);

  const own = found.filter((failure) => !isRed(failure));
  const entry = train[count - 1];
  if (own.length && entry)
    return {
      kind: 'row',
      entry,
      failures: own,
      against: await findOpponent(train.slice(0, count - 1), entry, own, rules, trial),
    };

  const others = failures.filter((failure) => !isRed(failure));
  return others.length && others.length < failures.length
    ? bisect(train, others, rules, trial)
    : { kind: 'red', failures: red };
}
