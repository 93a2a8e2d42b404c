import type { Project } from '../../adapters/project/project.js';
import { describeLowDisk } from '../../adapters/system/disk.js';
import { printable } from '../../domain/base/text.js';
import { watchRemarks } from '../../domain/views/watch-status.js';
import { detail, stateInWords } from '../../domain/views/wording.js';
import { type Status, waitForWave, watchWave, waveStatus } from '../read/status.js';
import { clipToWidth } from './render/columns.js';
import { heading, rowLines } from './render/status.js';
import { interruptible, progress, terminal } from './terminal.js';

export interface Followed {
  status: Status;
  /** Whether Ctrl-C ended the following. */
  interrupted: boolean;
}

interface Display {
  show(status: Status): void;
  clear(): void;
}

/** Redraws one table in place, and prefers the active rows where not all fit. */
async function liveTable(): Promise<Display> {
  const { createLogUpdate } = await import('log-update');
  const { stderr } = terminal();
  // A terminal that has been given no size reports 0 rows and columns, on which log-update would draw nothing.
  const screen = { isTTY: true, rows: 0, columns: 0, write: (text: string) => stderr.write(text) };
  const draw = createLogUpdate(screen as unknown as NodeJS.WritableStream, { showCursor: true });
  return {
    show(status) {
      screen.rows = stderr.rows || 24;
      screen.columns = stderr.columns || 80;
      const room = Math.max(3, screen.rows - 6);
      const activity = (row: Status['rows'][number]): number =>
        Number(['working', 'needs you'].includes(stateInWords(row, status)));
      const kept = new Set(status.rows.toSorted((a, b) => activity(b) - activity(a)).slice(0, room));
      const hidden = status.rows.length - kept.size;
      const table = rowLines(
        status,
        status.rows.filter((row) => kept.has(row)),
      );
      const lines = [
        heading(status),
        status.lowDisk ? describeLowDisk(status.lowDisk) : '',
        ...table,
        ...(hidden ? [`  and ${hidden} more`] : []),
        ...watchRemarks(status).slice(0, 2),
      ];
      // Left to itself, log-update rewrites only the lines that differ, and loses those below an inserted line.
      draw.clear();
      draw(lines.map((line) => clipToWidth(printable(line), screen.columns)).join('\n'));
    },
    clear: draw.clear,
  };
}

function plainLines(): Display {
  let said = new Set<string>();
  let wasLow = false;
  return {
    show(status) {
      if (status.lowDisk && !wasLow) progress(describeLowDisk(status.lowDisk));
      wasLow = status.lowDisk !== null;
      const rows = status.rows.map(
        (row) => `${row.id}  ${[stateInWords(row, status), detail(row, status)].filter(Boolean).join(': ')}`,
      );
      const lines = new Set([...rows, ...watchRemarks(status)]);
      for (const line of lines) if (!said.has(line)) progress(line);
      said = lines;
    },
    clear() {},
  };
}

/** Shows the wave while `follow` runs: on a terminal as a live table, and elsewhere or with `plain` as plain lines. */
export async function displayed(
  follow: (options: { onStatus: Display['show']; signal: AbortSignal }) => Promise<Status>,
  plain = false,
): Promise<Followed> {
  const display = !plain && terminal().stderr.isTTY && process.env.TERM !== 'dumb' ? await liveTable() : plainLines();
  try {
    return await interruptible(async (signal) => ({
      status: await follow({ onStatus: display.show, signal }),
      interrupted: signal.aborted,
    }));
  } finally {
    display.clear();
  }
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
