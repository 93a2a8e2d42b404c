// Which rows the page offers to land, and how it words a row's clearance to land.

import { rowName } from '../../domain/base/ids.js';
import { listed } from '../../domain/base/text.js';
import type { SeriesRecord } from '../../domain/series/state.js';
import type { RowStatus, WaveStatus } from '../../domain/views/status.js';
import type { Spine } from '../../domain/wave/spine.js';
import type { Landable } from './model.js';

/** A campaign or war room that is under way lands its own waves. */
function takesLand(spine: Spine, status: WaveStatus, series: SeriesRecord[]): boolean {
  const parent = series.find(({ identity, state }) => identity.name === spine.wave.parent && !state.watch);
  return !spine.terminated && status.status === 'ready' && !(parent && !parent.state.ended && !parent.terminated);
}

const companionsOf = ({ landing }: RowStatus, { rows }: WaveStatus): RowStatus[] =>
  landing?.with.length ? rows.filter(({ id }) => landing.with.includes(id)) : [];

const isBarred = ({ landing }: RowStatus): boolean => landing?.is === 'barred';

/** The rows that lack only a person's yes, and the rows whose work their commits hold. */
export function landableOf(spine: Spine, wave: WaveStatus, series: SeriesRecord[], rows = wave.rows): Landable[] {
  if (!takesLand(spine, wave, series)) return [];
  const taken = rows.flatMap((row) => {
    const companions = companionsOf(row, wave);
    return row.landing?.is === 'ready' && !companions.some(isBarred) ? [...companions, row] : [];
  });
  return [...new Set(taken)].flatMap(({ id, head, nothingToDo }) =>
    head ? { wave: wave.name, id, head, closes: nothingToDo !== null } : [],
  );
}

/** Null unless the row is reviewed, takes no step and asks nothing. */
export function clearanceInWords(row: RowStatus, wave: WaveStatus): string | null {
  const { landing, state, active, stop, wait } = row;
  if (landing && row.nothingToDo)
    return `It needs no change. ${landing.why ?? (landing.is === 'ready' ? 'Landing it closes its task.' : 'It is being closed.')}`;
  if (!landing || state !== 'pr-created' || active || stop) return null;
  const stuck = companionsOf(row, wave).filter(isBarred);
  switch (landing.is) {
    case 'clear':
      return wait?.on === 'ci' ? 'It has its yes, and waits for CI.' : 'It is being landed.';
    case 'waiting':
      return `It has its yes, and waits to land. ${landing.why}`;
    case 'barred':
      return `It is not ready to land. ${landing.why}`;
    case 'ready':
      if (stuck.length)
        return `This commit holds the work of ${listed(stuck.map(({ id }) => rowName(id)))}, which cannot land yet.`;
      return landing.why ? `It has not landed. ${landing.why}` : 'It is ready to land.';
  }
}
