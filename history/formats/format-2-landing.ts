// Format 2 kept a wish to land as a flag on the row and a list of ids in the wave. Format 3 has consents instead.

import type { Stamped } from '../../domain/base/journal.js';
import type { RowEntry } from '../../domain/row/entries.js';
import { plannedRow } from '../../domain/row/record.js';
import { transition } from '../../domain/row/transition.js';
import type { Signal } from '../../domain/wave/carry.js';
import type { Control, LandControl } from '../../domain/wave/signals.js';

type OldEntry = Stamped<(RowEntry & { stillAsked?: boolean }) | { type: 'asked-to-land' }>;

function withoutFlag(entry: OldEntry): Stamped<RowEntry> {
  // The stand-in counts as an entry, as the flag's entry did, and changes nothing.
  if (entry.type === 'asked-to-land') return { v: entry.v, at: entry.at, type: 'observed', key: entry.type };
  // With auto-merge on, as in a merge queue, the forge would merge by itself, so it must be told when the yes ends.
  const isArmed = entry.type === 'turn-ended' && entry.held?.endsWith('Auto-merge is on.');
  return isArmed ? { ...entry, queued: true } : entry;
}

export const withoutFlags = (entries: readonly OldEntry[]): Stamped<RowEntry>[] => entries.map(withoutFlag);

/** Whether the row wants to land after this entry. Undefined if the entry says nothing of that. */
function wishAfter(entry: Stamped<RowEntry> & { stillAsked?: boolean }): boolean | undefined {
  if (entry.type === 'observed') return entry.key === 'asked-to-land' || undefined;
  if (entry.type === 'turn-begun') return entry.step === 'land' || undefined;
  if (entry.type === 'turn-ended') return entry.stillAsked === true || entry.queued === true;
  return undefined;
}

/** A wish that still stands becomes a yes to the commit that the row had when it was first told to land. */
export function withConsent(id: string, entries: Stamped<RowEntry>[]): Stamped<RowEntry>[] {
  const ended = entries.findLastIndex((entry) => wishAfter(entry) === false);
  const wishes = entries.filter((entry, index) => index > ended && wishAfter(entry));
  if (!wishes.length) return entries;
  let [record, yes]: [ReturnType<typeof plannedRow>, Stamped<RowEntry> | null] = [plannedRow(id), null];
  for (const entry of entries) {
    record = transition(record, entry);
    const content = record.offer?.commits.at(-1);
    const isWithdrawn = entry.type === 'decided' && !record.offer && entry.decision.action !== 'retry';
    if (isWithdrawn) yes = null;
    else if (!yes && content && wishes.includes(entry))
      yes = {
        v: entry.v,
        at: entry.at,
        type: 'consented',
        consent: { question: 'land', content, by: null, at: entry.at },
      };
  }
  return yes ? [...entries, yes] : entries;
}

/** Each `land` that the wave had not seen through, to be judged again as of when it was said. */
export function openLandings(
  entries: readonly { type?: string; control?: Control; asked?: string[]; at?: number }[],
): Signal[] {
  let open: LandControl[] = [];
  for (const { type, control, asked, at } of entries) {
    if (type === 'settled' || control?.action === 'pause' || control?.action === 'cancel') open = [];
    else if (control?.action === 'land') open.push({ ...control, saidAt: at });
    // A word that was said of all rows did not reach those that were added later.
    else if (type === 'added') open = open.map((earlier) => ({ ...earlier, rows: earlier.rows ?? asked }));
  }
  return open.map(({ requestId: _, ...payload }) => ({ name: 'control', payload }));
}
