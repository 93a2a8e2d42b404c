import type { LaneWave } from '../../read/lane-status.js';
import { aligned } from './columns.js';

const STATES: Record<LaneWave['state'], string> = {
  'not-started': 'not started',
  'smoke-tested': 'smoke-tested',
  open: 'open',
  delivered: 'delivered',
  landed: 'landed',
  finished: 'finished by wave-orchestration',
};

export function renderLane({ lane, waves }: { lane: string; waves: LaneWave[] }): string {
  const rows = waves.map(({ number, state, wave, pr }) => [`wave ${number}`, STATES[state], wave ?? '', pr?.url ?? '']);
  return [`Lane ${lane}`, '', ...aligned(rows)].join('\n');
}
