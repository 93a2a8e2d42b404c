import { blocks } from '../../domain/base/markdown.js';
import type { Status } from '../read/status.js';
import type { CommandOutcome } from './command.js';
import type { Followed } from './live.js';
import { hints } from './render/columns.js';
import { renderStatus } from './render/status.js';
import { progress } from './terminal.js';

/** The exit codes other than 0 and a UsageError's 2. */
export const EXIT = { failed: 1, needsPerson: 3, timedOut: 4, interrupted: 130 };

export const statusOutcome = (status: Status, exitCode = 0): CommandOutcome => ({
  json: status,
  text: renderStatus(status),
  exitCode,
});

/** The outcome of a command that has followed a wave. */
export function settledOutcome({ status, interrupted }: Followed): CommandOutcome {
  if (interrupted) {
    const { name, series } = status;
    progress(
      series?.watch
        ? `The watch goes on without this terminal. See it with \`wave status ${name}\`, and end it with \`wave cancel ${name}\`.`
        : `The wave goes on without this terminal. Follow it again with: wave wait ${name}`,
    );
    return statusOutcome(status, EXIT.interrupted);
  }
  if (status.fault) return statusOutcome(status, EXIT.failed);
  if (!status.settled) return statusOutcome(status, EXIT.timedOut);
  const isBlocked = status.questions.length > 0 || status.trains.some(({ state }) => state === 'blocked');
  // A watch is never finished, but may have done all that there is.
  const isCaughtUp =
    status.series?.watch && !status.halted && !status.series.stop && !status.rows.some((row) => row.stop ?? row.hold);
  return statusOutcome(status, (status.finished || isCaughtUp) && !isBlocked ? 0 : EXIT.needsPerson);
}

/** The outcome of a command that has sent a signal. `effect` is printed if a workflow has accepted the signal. */
export function sentOutcome(sent: { applied: boolean }, effect: string, ...next: string[]): CommandOutcome {
  const pending = 'Sent. No Temporal worker has read it yet; it is judged as soon as one does.';
  return { json: sent, text: blocks(sent.applied ? effect : pending, hints(next)) };
}
