// The poller's clock. Each reading has its own time to be due, so a reading that fails is put off while the others go on.

import { setTimeout as sleep } from 'node:timers/promises';
import type { RowEvent } from '../../adapters/hosted/forge/pull-request-poller.js';
import { DiskFullError, namingFullDisk } from '../../adapters/system/disk.js';
import { redact } from '../../adapters/system/secrets/secrets.js';
import { messageOf, OutageError, UsageError, WaveError } from '../../domain/base/errors.js';
import { clip } from '../../domain/base/text.js';
import type { Config } from '../../domain/config/config.js';

export interface PollResult {
  events: RowEvent[];
  /** `repo` names the repository whose PRs could not be read. It is null if the replies could not be. */
  failures: { repo: string | null; cause: string }[];
}

export interface TimedReading {
  /** The repository whose PRs are read, or null for the replies. */
  repo: string | null;
  config: Config;
  dueAt: number;
  /** Errors in a row whose cause Wave does not know. */
  faults: number;
}

/** After a failure that only a person can cure, such as a dead token. */
const RETRY_AFTER_MS = 30 * 60_000;
const MOST_FAULTS = 4;

/** Puts a failed reading off. Returns the cause if a person must hear of it, and null for what may pass by itself. */
function putOff(reading: TimedReading, error: unknown): string | null {
  if (error instanceof OutageError) reading.dueAt = error.retryAt ?? 0;
  if (error instanceof OutageError || error instanceof DiskFullError) return null;
  if (!(error instanceof WaveError || error instanceof UsageError) && ++reading.faults < MOST_FAULTS) return null;
  reading.dueAt = Date.now() + RETRY_AFTER_MS;
  reading.faults = 0;
  return clip(redact(messageOf(error)), 3000);
}

export async function pollUntilNews(
  readings: TimedReading[],
  read: (reading: TimedReading, roundBegan: number) => Promise<RowEvent[]>,
  signal: AbortSignal,
): Promise<PollResult> {
  const result: PollResult = { events: [], failures: [] };
  while (!result.events.length && !result.failures.length) {
    const next = Math.min(Date.now() + RETRY_AFTER_MS, ...readings.map(({ dueAt }) => dueAt));
    await sleep(Math.max(0, next - Date.now()), undefined, { signal });
    const began = Date.now();
    const due = readings.filter(({ dueAt }) => dueAt <= began);
    for (const reading of due) {
      try {
        result.events.push(...(await read(reading, began)));
        reading.faults = 0;
      } catch (error) {
        signal.throwIfAborted();
        const cause = putOff(reading, namingFullDisk(error));
        if (cause !== null) result.failures.push({ repo: reading.repo, cause });
      }
      signal.throwIfAborted();
    }
    const ended = Date.now();
    for (const reading of due) reading.dueAt = Math.max(reading.dueAt, ended + reading.config.host.pollSeconds * 1000);
  }
  return result;
}
