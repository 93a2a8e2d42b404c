import type { Client } from '@temporalio/client';
import type { Project } from '../../../adapters/project/project.js';
import type { WavePlan } from '../../../adapters/sources/plan-wave.js';
import { UsageError } from '../../../domain/base/errors.js';
import { clip } from '../../../domain/base/text.js';
import { parseSignal } from '../../../domain/row/signals.js';
import { type RoomInput, roomFolder, type WarRoom } from '../../../domain/series/room/input.js';
import { chaosTask, designTask, proofTask } from '../../../domain/series/room/tasks.js';
import type { SeriesRecord } from '../../../domain/series/state.js';
import { Pivot } from '../../../domain/wave/signals.js';
import { sendRequest } from '../../act/signal.js';
import { findSeries, openSeries } from '../../read/series.js';
import { asSeries, requireOpenSeries } from '../../read/wave-or-series.js';
import { refuseInsideRun } from '../../session/operator.js';
import { envelope, redacted, valid } from '../../session/requests.js';
import { withServer } from '../../session/service.js';
import { preflight, type StartOptions } from '../statement.js';
import type { Started } from '../wave.js';
import { readRoom } from './room-files.js';
import { type CheckedSeries, startSeries } from './start.js';

export type RoomOptions = Pick<
  StartOptions,
  'lane' | 'parallel' | 'executor' | 'model' | 'budgetUsd' | 'allowRed' | 'sandbox' | 'confirm' | 'signal' | 'progress'
>;

/** The room in the shape of a plan, for the preflight and the statement. */
function outline(room: WarRoom): WavePlan {
  const layers = [
    [proofTask(room)],
    ...room.layers.map((layer) => layer.map((role) => designTask(room, role))),
    [chaosTask(room, 'Challenge each wave', '', [])],
  ];
  const rows = layers.flatMap((layer, index) =>
    layer.map(({ spec }) => ({
      ...spec,
      waitsOn: (spec.id === 'CHAOS' ? layers[1] : layers[index - 1])?.map((task) => task.spec.id) ?? [],
    })),
  );
  const empty = { texts: {}, declared: {}, gates: [], conflicts: [], failures: [], leftOut: [], notes: [] };
  return {
    source: { kind: 'room', room: room.name },
    title: `War room ${room.name}`,
    rows,
    ...empty,
    nothingToRun: null,
  };
}

/** A room's later runs have other names than the room. */
async function runningRoom(client: Client, project: Project, name: string): Promise<SeriesRecord | undefined> {
  return (await openSeries(client, project)).find(({ room }) => room === name);
}

/** Starts a run of the room, or attaches to the one under way. `waitForWave` follows it by the name returned. */
export async function runRoom(project: Project, name: string, options: RoomOptions = {}): Promise<Started> {
  refuseInsideRun();
  const { room, notes } = await readRoom(project, name);
  const check = async (): Promise<CheckedSeries<RoomInput>> => {
    const { statement: checked, trial } = await preflight(project, outline(room), options);
    const uncommitted = checked.uncommitted.filter((file) => !file.startsWith(roomFolder('')));
    const statement = { ...checked, uncommitted, notes: [...notes, ...checked.notes] };
    return { statement, trial, input: { room, settings: checked.settings } };
  };
  return startSeries<RoomInput>(project, options, {
    kind: 'room',
    lane: options.lane ?? `room-${name}`,
    findRunning: (client) => runningRoom(client, project, name),
    propose: async () => ({ usualName: name, check }),
  });
}

/** Tells a running room that a basic assumption has changed. The room acts on that at its next gate. */
export async function pivotRoom(
  project: Project,
  name: string,
  request: Pivot,
): Promise<{ room: string; applied: boolean }> {
  refuseInsideRun();
  const pivot = valid(parseSignal(Pivot, await redacted(request)));
  const record = await withServer(
    project,
    async (client) => (await runningRoom(client, project, name)) ?? findSeries(client, project, name),
  );
  if (record?.state.kind !== 'room') throw new UsageError(`No war room "${clip(name, 80)}" is running.`);
  requireOpenSeries(record);
  const payload = { ...envelope(), action: 'pivot', ...pivot };
  const { wave, applied } = await sendRequest(project, asSeries(project, record), 'pivot', payload);
  return { room: wave, applied };
}
