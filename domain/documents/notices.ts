import type { RowSpec } from '../plan/row.js';
import { advisedAction, decisionCommand } from '../row/commands.js';
import type { Stop } from '../row/stops.js';
import { clip, oneLine } from '../text.js';
import type { RowUpdate } from '../wave/row-update.js';

/** What `notify` sends. */
export interface Notice {
  event: 'stop' | 'settled' | 'crash';
  wave: string | null;
  row: string | null;
  text: string;
}

export function stopNotice(wave: string, { id }: RowSpec, stop: Stop): Notice {
  const command = decisionCommand(wave, id, advisedAction(stop));
  const text = `Wave ${wave}: ${id} needs you (${stop.reason}). ${clip(oneLine(stop.question), 300)} Next: ${command}`;
  return { event: 'stop', wave, row: id, text };
}

export function settledNotice(wave: string, rows: readonly RowUpdate[]): Notice {
  const inPhase = (phase: RowUpdate['phase']): number => rows.filter((row) => row.phase === phase).length;
  const counts = `${inPhase('delivered')} ready, ${inPhase('stopped')} stopped, ${inPhase('due')} waiting`;
  return { event: 'settled', wave, row: null, text: `Wave ${wave} has settled: ${counts}. Next: wave status ${wave}` };
}
