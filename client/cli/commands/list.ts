import { headline } from '../../../domain/views/wording.js';
import { listWaves } from '../../read/status.js';
import type { Outcome } from '../command.js';
import { aligned } from '../render/columns.js';
import { currentProject } from '../terminal.js';

export async function run(): Promise<Outcome> {
  const waves = await listWaves(await currentProject());
  const lines = aligned(waves.map((wave) => [wave.name, wave.fault ?? headline(wave)]));
  return { json: waves, text: lines.join('\n') || 'No wave yet. Start one with: wave start PLAN.md' };
}
