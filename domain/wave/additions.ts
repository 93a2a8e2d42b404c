import { NAME_PATTERN, rowName } from '../base/ids.js';
import { clip } from '../base/text.js';
import { isSameSource, MAX_ROWS, type RowSpec, sourceOfRow } from '../task/plan-row.js';
import type { Plan, Settings } from '../task/settings.js';
import type { WaveIdentity } from './input.js';
import type { Board } from './row-update.js';
import type { Addition } from './signals.js';
import type { WaveView } from './view.js';

// Rows that join a wave after its start.

export const planWith = (plan: Plan, { added }: Pick<WaveView, 'added'>): Plan => ({
  ...plan,
  rows: [...plan.rows, ...added.flatMap(({ rows }) => rows)],
  gates: [...plan.gates, ...added.flatMap(({ gates }) => gates)],
});

export function settingsWith(settings: Settings, { added }: Pick<WaveView, 'added'>): Settings {
  if (added.length === 0) return settings;
  const all = [...added, settings];
  return {
    ...settings,
    repos: Object.fromEntries(all.flatMap(({ repos = {} }) => Object.entries(repos))),
    confirmed: Object.fromEntries(all.flatMap(({ confirmed = {} }) => Object.entries(confirmed))),
  };
}

/** Why the wave takes no new row now, or null if it does. */
export function whyShut({ name, source }: WaveIdentity, { status, pending, cancelled }: WaveView): string | null {
  if (status === 'closed' || pending.close) return `Wave ${name} is closed. Start another with: wave start`;
  if (status === 'draft') return `Wave ${name} is a draft. Run it first: wave start ${name}`;
  if (cancelled || pending.cancel)
    return `Wave ${name} was cancelled. Start another, or go on with this one: wave resume ${name}`;
  if (source.kind === 'wave-file' || source.kind === 'room')
    return `Wave ${name} ends in one pull request for all its agents, so no row can join it.`;
  return null;
}

/** Judges an addition, and keeps the rows that are new to the wave. A repeated addition has none. */
export function judgeAddition(
  wave: WaveIdentity,
  view: WaveView,
  board: Board,
  addition: Addition,
): { addition: Addition } | { refusal: string } {
  const { rows, gates, settledAt } = addition;
  const shut = whyShut(wave, view);
  if (shut) return { refusal: shut };
  if (settledAt !== undefined && settledAt !== view.settled?.at) return { refusal: 'The wave has moved on.' };
  const known = new Map<string, RowSpec>(board.rows.map((row) => [row.id.toLowerCase(), row]));
  const fresh: Addition['rows'] = [];
  for (const row of rows) {
    const twin = known.get(row.id.toLowerCase());
    if (twin && isSameSource(sourceOfRow(wave, twin), sourceOfRow(wave, row))) continue;
    if (twin) return { refusal: `Wave ${wave.name} already has another row ${rowName(twin.id)}.` };
    if (!NAME_PATTERN.test(row.id) || row.part) return { refusal: `"${clip(row.id, 80)}" cannot be a row.` };
    // A new row may wait only on an earlier row, which rules out a circle.
    const missing = [...row.waitsOn, ...row.overlaps].find((id) => known.get(id.toLowerCase())?.id !== id);
    if (missing !== undefined) return { refusal: `Wave ${wave.name} has no row "${clip(missing, 80)}" to wait on.` };
    known.set(row.id.toLowerCase(), row);
    fresh.push(row);
  }
  if (known.size > MAX_ROWS) return { refusal: `A wave holds at most ${MAX_ROWS} rows.` };
  return {
    addition: { ...addition, rows: fresh, gates: gates.filter(({ row }) => fresh.some(({ id }) => id === row)) },
  };
}
