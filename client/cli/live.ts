import type { Project } from '../../adapters/project/project.js';
import { describeLowDisk } from '../../adapters/system/disk.js';
import { watchRemarks } from '../../domain/views/watch-status.js';
import { detail, stateInWords } from '../../domain/views/wording.js';
import { type Status, waitForWave, watchWave, waveStatus } from '../read/status.js';
import { canRedraw, spinner, withLiveLines } from './live-lines.js';
import { heading, rowLines } from './render/status.js';
import { interruptible, progress, terminal } from './terminal.js';

export interface Followed {
  status: Status;
  /** Whether Ctrl-C ended the following. */
  interrupted: boolean;
}

/** One table, which prefers the active rows where not all fit. */
function tableLines(status: Status): string[] {
  const room = Math.max(3, (terminal().stderr.rows || 24) - 7);
  const activity = (row: Status['rows'][number]): number =>
    Number(['working', 'needs you'].includes(stateInWords(row, status)));
  const kept = new Set(status.rows.toSorted((a, b) => activity(b) - activity(a)).slice(0, room));
  const hidden = status.rows.length - kept.size;
  return [
    heading(status),
    status.lowDisk ? describeLowDisk(status.lowDisk) : '',
    ...rowLines(
      status,
      status.rows.filter((row) => kept.has(row)),
    ),
    ...(hidden ? [`  and ${hidden} more`] : []),
    ...watchRemarks(status).slice(0, 2),
  ];
}

/** Prints what is new in each status. */
function plainLines(): (status: Status) => void {
  let said = new Set<string>();
  let wasLow = false;
  return (status) => {
    if (status.lowDisk && !wasLow) progress(describeLowDisk(status.lowDisk));
    wasLow = status.lowDisk !== null;
    const rows = status.rows.map(
      (row) => `${row.id}  ${[stateInWords(row, status), detail(row, status)].filter(Boolean).join(': ')}`,
    );
    const lines = new Set([...rows, ...watchRemarks(status)]);
    for (const line of lines) if (!said.has(line)) progress(line);
    said = lines;
  };
}

/** Shows the wave while `follow` runs: on a terminal as a live table, and elsewhere or with `plain` as plain lines. */
export function displayed(
  follow: (options: { onStatus(status: Status): void; signal: AbortSignal }) => Promise<Status>,
  plain = false,
): Promise<Followed> {
  const followed = (onStatus: (status: Status) => void): Promise<Followed> =>
    interruptible(async (signal) => ({ status: await follow({ onStatus, signal }), interrupted: signal.aborted }));
  if (plain || !canRedraw()) return followed(plainLines());
  let table: string[] = [];
  return withLiveLines(
    () => [...table, `${spinner()} Ctrl-C ends only this view.`],
    () =>
      followed((status) => {
        table = tableLines(status);
      }),
  );
}

/** Shows the wave until it settles, or until `until` holds. */
export function followWave(
  project: Project,
  name: string,
  { until, plain }: { until?: (status: Status) => boolean; plain?: boolean } = {},
): Promise<Followed> {
  return displayed((watch) => waitForWave(project, name, { ...watch, progress, until }), plain);
}

/** The wave's status now, or with `watch` its last status after showing it until Ctrl-C. */
export async function watchedStatus(project: Project, name: string | undefined, watch?: boolean): Promise<Status> {
  return watch ? (await displayed((options) => watchWave(project, name, options))).status : waveStatus(project, name);
}
