import { describeLowDisk } from '../../adapters/system/disk.js';
import { clip, printable } from '../../domain/base/text.js';
import { watchRemarks } from '../../domain/views/watch-status.js';
import { detail, stateInWords } from '../../domain/views/wording.js';
import type { Status } from '../read/status.js';
import { heading, rowLines } from './render/status.js';
import { interruptible, progress, type Terminal, terminal } from './terminal.js';

export interface Followed {
  status: Status;
  /** By Ctrl-C. */
  interrupted: boolean;
}

interface Display {
  show(status: Status): void;
  clear(): void;
}

/** Redraws one table in place, with the rows that move first where they do not all fit. */
function liveTable(): Display {
  let drawn = 0;
  const erase = (): string => (drawn ? `\u001b[${drawn}A\u001b[J` : '');
  return {
    show(status) {
      const { rows: height, columns } = terminal().stderr;
      const room = Math.max(3, (height || 24) - 6);
      const lively = (row: Status['rows'][number]): number =>
        Number(['working', 'needs you'].includes(stateInWords(row, status)));
      const kept = new Set(status.rows.toSorted((a, b) => lively(b) - lively(a)).slice(0, room));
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
      // Wrapping is off meanwhile, since a wide character would otherwise add a line that is never erased.
      const text = lines.map((line) => clip(printable(line), columns || 80)).join('\n');
      terminal().stderr.write(`${erase()}\u001b[?7l${text}\n\u001b[?7h`);
      drawn = lines.length;
    },
    clear() {
      terminal().stderr.write(erase());
      drawn = 0;
    },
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

const keptPlain = new WeakSet<Terminal>();

/** Plain lines from now on, also on a terminal. */
export function keepPlain(): void {
  keptPlain.add(terminal());
}

const openDisplay = (): Display =>
  !keptPlain.has(terminal()) && terminal().stderr.isTTY && process.env.TERM !== 'dumb' ? liveTable() : plainLines();

/** Shows the wave while `follow` runs. */
export async function displayed(
  follow: (options: { onStatus: Display['show']; signal: AbortSignal }) => Promise<Status>,
): Promise<Followed> {
  const display = openDisplay();
  try {
    return await interruptible(async (signal) => ({
      status: await follow({ onStatus: display.show, signal }),
      interrupted: signal.aborted,
    }));
  } finally {
    display.clear();
  }
}
