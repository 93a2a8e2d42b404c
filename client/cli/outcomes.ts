import { blocks } from '../../domain/base/markdown.js';
import type { Status } from '../read/status.js';
import type { Outcome } from './command.js';
import type { Followed } from './live.js';
import { hints } from './render/columns.js';
import { renderStatus } from './render/status.js';
import { progress } from './terminal.js';

/** The codes beside 0, and beside 2, which a UsageError gives. */
export const EXIT = { failed: 1, needsPerson: 3, timedOut: 4, interrupted: 130 };

export const statusOutcome = (status: Status, exitCode = 0): Outcome => ({
  json: status,
  text: renderStatus(status),
  exitCode,
});

/** What a command that follows a wave ends with. */
export function settledOutcome({ status, interrupted }: Followed): Outcome {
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

/** What a command that sends a signal ends with. `effect` is what it did, once it has been judged. */
export function sentOutcome(sent: { applied: boolean }, effect: string, ...next: string[]): Outcome {
  const pending = 'Sent. No Temporal worker has read it yet; it is judged as soon as one does.';
  return { json: sent, text: blocks(sent.applied ? effect : pending, hints(next)) };
}
