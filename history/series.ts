import type { Client } from '@temporalio/client';
import { waveId } from '../domain/ids.js';
import type { RoomInput } from '../domain/room/input.js';
import type { SeriesEntry, SeriesRecord } from '../domain/series/state.js';
import { entriesOf, fetchEvents, healthOf, inputOf, workflowTypeOf } from './events.js';

/** The campaign or war room of that name, if it is one. */
export async function readSeries(client: Client, project: string, name: string): Promise<SeriesRecord | null> {
  const events = await fetchEvents(client, waveId(project, name));
  if (!events || workflowTypeOf(events) === 'wave') return null;
  const { identity, state, room } = inputOf(events) as Pick<SeriesRecord, 'identity' | 'state'> & Partial<RoomInput>;
  const entries = entriesOf<SeriesEntry>(events).filter(({ type }) => type === 'state');
  return { identity, state: entries.at(-1)?.state ?? state, room: room?.name ?? null, ...healthOf(events) };
}
