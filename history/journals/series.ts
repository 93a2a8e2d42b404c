import type { Client } from '@temporalio/client';
import { waveId } from '../../domain/base/ids.js';
import type { CampaignEntry, CampaignInput } from '../../domain/series/campaign.js';
import type { RoomInput } from '../../domain/series/room/input.js';
import { latest, type SeriesInput, type SeriesRecord, type WatchInput } from '../../domain/series/state.js';
import { describeRun, fetchEvents } from '../events/events.js';
import { journalAt } from './journal.js';

type AnySeriesInput = SeriesInput &
  Partial<Pick<RoomInput, 'room'> & Pick<CampaignInput, 'lease'> & Pick<WatchInput, 'order'>>;

/** The campaign, war room or watch of that name. Null for a wave's name, or an unknown one. */
export async function readSeries(client: Client, project: string, name: string): Promise<SeriesRecord | null> {
  // A large wave's history takes long to read, only to find that it is no series'.
  const run = await describeRun(client, waveId(project, name));
  const events = run && run.type !== 'wave' && (await fetchEvents(client, waveId(project, name)));
  if (!events) return null;
  const journal = await journalAt<AnySeriesInput, CampaignEntry>(client, waveId(project, name), events);
  const { input, entries, build, unhandledSignals, terminated, failingTask } = journal;
  const { state } = latest(entries, 'state') ?? input;
  return {
    identity: input.identity,
    state,
    room: input.room?.name ?? null,
    upcoming: (latest(entries, 'progress')?.progress ?? input).lease?.pending ?? state.watch?.upcoming ?? [],
    order: input.order,
    flags: input.settings?.flags ?? {},
    build,
    unhandledSignals,
    terminated,
    failingTask,
  };
}
